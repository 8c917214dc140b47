"""Summaries of the repeated game."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from subrational.stats import t_intervals
from subrational.theory.trust_payoffs import ENDOWMENT, MULTIPLIER, ROUNDS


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
    """How many pairs show each pattern by each rule. A pattern's first rule is its `main` one."""
    rows = pd.DataFrame(
        {"model": model, "pattern": pattern, "rule": rule, "main": place == 0, "shown": shown}
        for (model, _), match in _by_round(repeated).groupby(["model", "pair"])
        for pattern, rules in _readings(*match[["sent", "returned"]].to_numpy().T).items()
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
