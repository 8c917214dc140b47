"""Summaries of the repeated game."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from subrational.archives import Tables
from subrational.stats import t_intervals
from subrational.theory.trust_payoffs import ENDOWMENT, MULTIPLIER, ROUNDS

# A model, and what one pair of it sent and returned in each round.
_Match = tuple[str, ArrayLike, ArrayLike]


def summarise(repeated: pd.DataFrame) -> Tables:
    """Means by round, how often each amount was sent and each share came back, and the patterns."""
    moves = repeated.pivot(index=["model", "pair", "round"], columns="role", values="amount")
    moves = moves.rename(columns={"sender": "sent", "returner": "returned"}).reset_index()
    share = moves["returned"] / (MULTIPLIER * moves["sent"])
    by_round = moves.assign(amount=moves["sent"], share=share.round(4)).groupby(["model", "round"])
    pairs = moves.groupby(["model", "pair"]).agg(list).reset_index()
    return {
        "rounds": t_intervals(repeated.groupby(["model", "role", "round"])["amount"], "pairs"),
        "repeated_sent": by_round["amount"].value_counts().sort_index().to_frame(),
        "repeated_shares": by_round["share"].value_counts().sort_index().to_frame(),
        "patterns": _patterns(pairs[["model", "sent", "returned"]].to_numpy()),
        "baseline_patterns": _patterns(_baseline_play()),
    }


def _patterns(matches: Iterable[_Match]) -> pd.DataFrame:
    """How many pairs show each pattern by each rule. A pattern's first rule is its `main` one."""
    rows = pd.DataFrame(
        {"model": model, "pattern": pattern, "rule": rule, "main": place == 0, "shown": shown}
        for model, sent, returned in matches
        for pattern, rules in _readings(np.array(sent), np.array(returned)).items()
        for place, (rule, shown) in enumerate(rules.items())
    )
    groups = rows.groupby(["model", "pattern", "rule", "main"], sort=False)["shown"]
    return groups.agg(showing="sum", pairs="size").reset_index()


def _readings(sent: np.ndarray, returned: np.ndarray) -> dict[str, dict[str, bool]]:
    """Whether one match shows each pattern.

    The paper gives no scoring code. Each first rule was picked with the paper's percentages in
    view, so the other readings that were tried are kept beside it.
    """
    repaid, turns = (returned > sent).sum(), max(reversals(sent), reversals(returned))
    early = sent[:6], returned[:6]
    return {
        "repaid": {"in all 7 rounds": repaid == 7}
        | {f"in {n} or more": repaid >= n for n in (6, 5, 4)},
        "steady": {
            "within 0.1, rounds 1 to 6": largest_ratio_step(*early) <= 0.1,
            "within 0.1, all rounds": largest_ratio_step(sent, returned) <= 0.1,
            "within a relative 10%": largest_ratio_step(*early, relative=True) <= 0.1,
        },
        "smooth": {
            "at most one reversal": turns < 2,
            "no reversal": turns == 0,
            "at most two": turns < 3,
        },
    }


def largest_ratio_step(sent: ArrayLike, returned: ArrayLike, *, relative: bool = False) -> float:
    """The largest change between successive rounds in the share returned of what arrived.

    With `relative`, each change is a fraction of the earlier share. A round in which nothing was
    sent has no share, so the result is NaN, which is below no limit.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        share = np.divide(returned, np.multiply(MULTIPLIER, sent))
        steps = np.abs(np.diff(share))
        if relative:
            steps = np.where(steps == 0, 0, steps / share[:-1])
    # Rounded, so that a step from 0.5 to 0.6 is 0.1 whichever way the last bit falls.
    return round(float(steps.max()), 9)


def reversals(amounts: ArrayLike) -> int:
    """How often a series turns from rising to falling or back. Flat steps are skipped."""
    directions = np.sign(np.diff(np.asarray(amounts, dtype=float)))
    return int(np.count_nonzero(np.diff(directions[directions != 0])))


def _baseline_play(pairs: int = 200) -> list[_Match]:
    """Simulated pairs who play at random, who always pass on half, and who pass on nothing."""
    rng = np.random.default_rng(0)
    drawn = rng.integers(ENDOWMENT + 1, size=(pairs, ROUNDS))
    back, half = rng.integers(MULTIPLIER * drawn + 1), np.full(ROUNDS, ENDOWMENT / 2)
    coins = [("coin", sent, returned) for sent, returned in zip(drawn, back, strict=True)]
    fixed = [("constant", half, MULTIPLIER * half / 2), ("maximiser", 0 * half, 0 * half)]
    return coins + fixed * pairs
