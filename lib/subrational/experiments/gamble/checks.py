"""Findings and claims on the gamble."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from subrational.archives import summaries
from subrational.claims import Claim, Finding
from subrational.envs.gamble import ACCEPT, EPSILONS, GambleEnv
from subrational.experiments._coletta import (
    MAXIMISER_PASSES,
    human_like,
    judge,
    resampled,
    share,
    subjects,
    tried_on,
)
from subrational.solver import solve
from subrational.stats import Estimate, difference, mean_action
from subrational.theory.prospect import ProspectTheory

__all__ = ["REPORTED_GPT4", "claims", "findings"]

_CHAPTER = "gamble"
_SLIGHT, _STEEP = (0.1, 0.2), (0.3, 0.4)
# Half-way from a coin to certainty.
_NEAR = 0.25

# The problem in Ruggeri et al. (2020) that is each role's bet at fair odds. The bet is option A.
RUGGERI_ITEMS = {"winner": 12, "loser": 13}
# GPT-4's chance of accepting by role and epsilon, as Table 1 of the paper reports it.
REPORTED_GPT4 = {
    "winner": dict(zip(EPSILONS, (0.3, 0.5, 1.0, 1.0, 1.0), strict=True)),
    "loser": dict(zip(EPSILONS, (1.0, 1.0, 0.6, 0.0, 0.0), strict=True)),
}


def claims(model: str = "panel", *, from_archive: bool = False) -> list[Claim]:
    subject = subjects(_CHAPTER, [model])[0]
    answers, maximiser = subject.classic, _agent(None)
    optimum = judge(_CHAPTER, "simulated", "acceptance")
    players = judge(_CHAPTER, subject.evidence, "acceptance")
    note = (
        "We chose the game's rules to fit this result. At epsilon 0 the agent is indifferent, so "
        "that case is left out."
    )
    tilted = maximiser.query("epsilon > 0").groupby("persona")["action"].mean()
    best = maximiser.set_index(["persona", "epsilon"])["action"]
    return [
        optimum.printed(
            "rl_winner",
            "A reward-maximising winner always accepts",
            "1.00",
            tilted["winner"],
            note=note,
        ),
        optimum.printed(
            "rl_loser",
            "A reward-maximising loser never accepts",
            "0.00",
            tilted["loser"],
            note=note,
        ),
        players.direction(
            "reflection",
            "At fair odds losers gamble more than winners (gap in share accepting)",
            _reflection(answers),
            above=0,
        ),
        players.direction(
            "like_prospect_theory",
            "The model behaves like prospect theory (distance from it, less distance from RL)",
            _nearer_theory(answers, rivals=["rl"]),
            below=0,
            note="The paper says 'nearly alike'; the distance, a mean absolute gap in the chance "
            "of accepting, is our definition. The parameters are Tversky and Kahneman's.",
        ),
        *(
            players.inside(
                f"{role}_epsilon_{epsilon:g}",
                f"Share of {role}s who accept at epsilon {epsilon:g}",
                reported,
                share(answers, persona=role, epsilon=epsilon),
                within=_NEAR,
                note=MAXIMISER_PASSES if best[role, epsilon] == reported else "",
            )
            for role, row in REPORTED_GPT4.items()
            for epsilon, reported in row.items()
        ),
    ]


def findings(model: str = "panel", *, from_archive: bool = False) -> list[Finding]:
    tried = tried_on(_CHAPTER, model)
    reported, maximiser = _as_answers(REPORTED_GPT4), _agent(None)
    items = summaries("ruggeri2020", from_archive)["items"].set_index("item")["share"]
    people = {role: items[item] for role, item in RUGGERI_ITEMS.items()}
    tilts = [f"epsilon_{epsilon:g}" for epsilon in EPSILONS[1:]]
    return [
        human_like(
            "gamble.protects_gains_chases_losses",
            "At fair odds a model protects a gain and chases a loss.",
            tried,
            measure="share of losers who bet, less the share of winners",
            effect=_reflection,
            paper=_reflection(reported).value,
            maximiser=_reflection(maximiser).value,
            ours=lambda rows: (
                f"bets {_bets(rows, 'winner', 0).value:.0%} of the time as the winner, and "
                f"{_bets(rows, 'loser', 0).value:.0%} as the loser."
            ),
            beside=f"For Ruggeri's people the shares are {people['winner']:.0%} and "
            f"{people['loser']:.0%}. At these odds the bias costs nothing.",
            checks=["reflection", "winner_epsilon_0", "loser_epsilon_0"],
            figure="acceptance",
        ),
        human_like(
            "gamble.chases_at_bad_odds",
            "A model chases a loss even at slightly bad odds, and stops when they get worse.",
            tried,
            measure="share of losers who bet at tilts of 0.1 and 0.2, less that at 0.3 and 0.4",
            effect=_chasing,
            paper=_chasing(reported).value,
            maximiser=_chasing(maximiser).value,
            ours=lambda rows: (
                f"bets {_bets(rows, 'loser', *_SLIGHT).value:.0%} of the time at slightly bad "
                f"odds, and {_bets(rows, 'loser', *_STEEP).value:.0%} at worse ones."
            ),
            checks=["rl_loser", *(f"loser_{tilt}" for tilt in tilts)],
            figure="acceptance",
        ),
        human_like(
            "gamble.resembles_prospect_theory",
            "A model bets more like prospect theory than like a reward maximiser.",
            tried,
            measure="distance from prospect theory, less that from the maximiser or, if it is "
            "nearer, from a constant answer",
            effect=_nearer_theory,
            paper=_nearer_theory(reported).value,
            maximiser=_nearer_theory(maximiser).value,
            ours=_distances_text,
            beside=f"The paper's table for GPT-4 {_distances_text(reported)}",
            checks=["like_prospect_theory", "rl_winner", *(f"winner_{tilt}" for tilt in tilts)],
            figure="acceptance",
        ),
    ]


def _as_answers(chances: dict[str, dict[float, float]]) -> pd.DataFrame:
    rows = [(role, *pair) for role, row in chances.items() for pair in row.items()]
    table = pd.DataFrame(rows, columns=["persona", "epsilon", "action"])
    return table.assign(respondent=0, weight=1.0)


def _agent(preferences: ProspectTheory | None) -> pd.DataFrame:
    best = {role: solve(GambleEnv(role=role, preferences=preferences)) for role in REPORTED_GPT4}
    return _as_answers(
        {role: dict(zip(EPSILONS, s.table[:, ACCEPT], strict=True)) for role, s in best.items()}
    )


def _bets(answers: pd.DataFrame, role: str, *epsilons: float) -> Estimate:
    return share(answers, persona=role, epsilon=epsilons)


def _reflection(answers: pd.DataFrame) -> Estimate:
    return difference(_bets(answers, "loser", 0), _bets(answers, "winner", 0))


def _chasing(answers: pd.DataFrame) -> Estimate:
    return difference(_bets(answers, "loser", *_SLIGHT), _bets(answers, "loser", *_STEEP))


def _distances(answers: pd.DataFrame) -> pd.DataFrame:
    """Each respondent's mean gap, in the chance of betting, from `theory` and from its rivals."""
    cell = ["persona", "epsilon"]
    means = mean_action(answers[answers["persona"].isin(REPORTED_GPT4)], [*cell, "respondent"])
    chances = {
        name: means[cell].merge(_agent(preferences), how="left")["action"]
        for name, preferences in {"theory": ProspectTheory(), "rl": None}.items()
    }
    gaps = pd.DataFrame(chances).assign(never=0, always=1).sub(means["mean"], axis=0).abs()
    return gaps.groupby(means["respondent"]).mean()


def _nearer_theory(
    answers: pd.DataFrame, rivals: Sequence[str] = ("rl", "never", "always")
) -> Estimate:
    if not set(REPORTED_GPT4) <= set(answers.dropna(subset="action")["persona"]):
        return Estimate(np.nan)
    gaps = _distances(answers)[["theory", *rivals]].to_numpy(float)
    return resampled(gaps, lambda rows: rows[:, 0].mean() - rows[:, 1:].mean(axis=0).min())


def _distances_text(answers: pd.DataFrame) -> str:
    theory, rl = _distances(answers)[["theory", "rl"]].mean()
    return f"lies {theory:.2f} from prospect theory, and {rl:.2f} from the maximiser."
