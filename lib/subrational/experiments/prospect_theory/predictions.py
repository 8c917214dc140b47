"""What fitted curves predict of choices that were no part of the fit."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from subrational.experiments._carded import card_answers
from subrational.experiments.gamble.tasks import PROBLEMS
from subrational.stats import mean_action
from subrational.theory.prospect import ProspectTheory, value, weight

RISK_NEUTRAL = ProspectTheory(1, 1, 1, 1, 1)

# Each amount and its chance. Any chance left over pays nothing.
Gamble = Mapping[float, float]


def worth(agent: ProspectTheory, gambles: Sequence[Gamble]) -> NDArray[np.float64]:
    """Cumulative prospect theory's value of gambles with any number of outcomes."""
    amounts, chances = np.zeros((2, len(gambles), max(map(len, gambles))))
    for row, gamble in enumerate(gambles):
        amounts[row, : len(gamble)], chances[row, : len(gamble)] = zip(*gamble.items(), strict=True)
    total = np.zeros(len(gambles))
    for sign, distortion in ((1, agent.gamma), (-1, agent.delta)):
        # An outcome's weight is what it adds to that of the outcomes further from zero.
        order = np.argsort(-sign * amounts, axis=1)
        ranked, of_each = (np.take_along_axis(each, order, axis=1) for each in (amounts, chances))
        # The weight is steep at certainty, where a sum's rounding would show.
        reached = weight(of_each.cumsum(axis=1).round(9).clip(0, 1), distortion, agent.weighting)
        felt = value(ranked, agent.alpha, agent.beta, agent.loss_aversion)
        total += (np.diff(reached, prepend=0) * felt).sum(axis=1, where=sign * ranked > 0)
    return total


def takes_second(
    agent: ProspectTheory, first: Sequence[Gamble], second: Sequence[Gamble]
) -> NDArray[np.float64]:
    """Per pair: 1 or 0, or a half where the agent is indifferent."""
    return (1 + np.sign((worth(agent, second) - worth(agent, first)).round(9))) / 2


def agreement(takes: NDArray[np.float64], rates: NDArray[np.float64]) -> NDArray[np.float64]:
    """Per pair, the chance that a player picks as a person does, from how often each takes one."""
    return takes * rates + (1 - takes) * (1 - rates)


def riskier_on_card(model: str) -> pd.Series:
    """By item, a model's share of the riskier gamble on the card. It is empty if none was asked."""
    shares = mean_action(card_answers(model, "risk"), ["item"])
    return pd.Series(shares["mean"].to_numpy(dtype=float), shares["item"].astype(int))


def problems() -> pd.DataFrame:
    """The 17 problems of 1979 by `item`, each a `safer` and a `riskier` gamble.

    As the theory has it, a first stage that both options share, or a gift beforehand, is ignored.
    """
    rows = {
        item: [{amount: percent / 100 for amount, percent in each.items()} for each in pair]
        for item, pair in PROBLEMS.items()
    }
    table = pd.DataFrame.from_dict(rows, orient="index", columns=["safer", "riskier"])
    return table.rename_axis("item")
