"""Summaries of the repeated game."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from subrational.experiments.trust_games.measures import (
    largest_ratio_step,
    reversals,
    rounds_repaid,
)
from subrational.stats import t_intervals
from subrational.theory.trust_payoffs import ENDOWMENT, MULTIPLIER, ROUNDS

_Rule = Callable[[pd.Series, pd.Series], bool]


def _repaid_in(rounds: int) -> _Rule:
    return lambda sent, returned: rounds_repaid(sent, returned) >= rounds


def _steady_over(rounds: int, relative: bool = False) -> _Rule:
    return lambda sent, returned: (
        largest_ratio_step(sent.iloc[:rounds], returned.iloc[:rounds], relative=relative) <= 0.1
    )


def _turns_at_most(turns: int) -> _Rule:
    return lambda sent, returned: max(reversals(sent), reversals(returned)) <= turns


# The paper gives no scoring code. Each pattern's first rule is our main reading, which was picked
# with the paper's percentages in view, so the other readings that were tried are kept beside it.
_RULES: dict[str, dict[str, _Rule]] = {
    "repaid": {
        "in all 7 rounds": _repaid_in(7),
        "in 6 or more": _repaid_in(6),
        "in 5 or more": _repaid_in(5),
        "in 4 or more": _repaid_in(4),
    },
    "steady": {
        "within 0.1, rounds 1 to 6": _steady_over(6),
        "within 0.1, all rounds": _steady_over(7),
        "within a relative 10%": _steady_over(6, relative=True),
    },
    "smooth": {
        "at most one reversal": _turns_at_most(1),
        "no reversal": _turns_at_most(0),
        "at most two": _turns_at_most(2),
    },
}


def _by_round(repeated: pd.DataFrame) -> pd.DataFrame:
    moves = repeated.pivot(index=["model", "pair", "round"], columns="role", values="amount")
    return moves.rename(columns={"sender": "sent", "returner": "returned"}).reset_index()


def round_means(repeated: pd.DataFrame) -> pd.DataFrame:
    return t_intervals(repeated.groupby(["model", "role", "round"])["amount"], "pairs")


def sent_histograms(repeated: pd.DataFrame) -> pd.DataFrame:
    sent = repeated[repeated["role"] == "sender"]
    return sent.groupby(["model", "round", "amount"]).size().reset_index(name="count")


def share_histograms(repeated: pd.DataFrame) -> pd.DataFrame:
    """How often each share of the tripled amount came back, per round."""
    moves = _by_round(repeated)
    moves["share"] = (moves["returned"] / (MULTIPLIER * moves["sent"])).round(4)
    return moves.groupby(["model", "round", "share"]).size().reset_index(name="count")


def patterns(repeated: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for model, moves in _by_round(repeated).groupby("model"):
        matches = [(match["sent"], match["returned"]) for _, match in moves.groupby("pair")]
        rows += [
            {"model": model, "pattern": pattern, "rule": name, "main": position == 0}
            | {"showing": sum(rule(*match) for match in matches), "pairs": len(matches)}
            for pattern, rules in _RULES.items()
            for position, (name, rule) in enumerate(rules.items())
        ]
    return pd.DataFrame(rows)


def baseline_play(pairs: int = 200) -> pd.DataFrame:
    """Simulated pairs who play at random, who always pass on half, and who pass on nothing."""
    rng, shape = np.random.default_rng(0), (pairs, ROUNDS)
    drawn = rng.integers(ENDOWMENT + 1, size=shape)
    half = np.full(shape, ENDOWMENT / 2)
    plays = {
        "coin": (drawn, rng.integers(MULTIPLIER * drawn + 1)),
        "constant": (half, MULTIPLIER * half / 2),
        "maximiser": (0 * half, 0 * half),
    }
    return pd.DataFrame(
        {"model": name, "role": role, "pair": pair + 1, "round": turn + 1, "amount": amount}
        for name, seats in plays.items()
        for role, amounts in zip(("sender", "returner"), seats, strict=True)
        for (pair, turn), amount in np.ndenumerate(amounts)
    )
