"""Adults who choose money sooner or more money later, from Ericson et al. (2015)."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from subrational import stats
from subrational.archives import Study
from subrational.card import PEOPLE, Offer, labelled

_FRAMINGS = {
    1: "absolute delay",
    2: "relative delay",
    3: "plain",
    4: "absolute speed-up",
    5: "relative speed-up",
}
_COLUMNS = {
    "Subject": "person",
    "Condition": "framing",
    "G": "gap",
    "R": "ratio",
    "D": "wait_weeks",
    "X1": "sooner_amount",
    "T1": "sooner_week",
    "X2": "later_amount",
    "T2": "later_week",
    "LaterOptionChosen": "chose_later",
}


def tidy() -> pd.DataFrame:
    """One row per answer. `gap` and `ratio` compare the two sums; a person had one `framing`."""
    rows = pd.read_csv(Study("ericson2015").fetch("data/choices.csv"))
    rows = rows[list(_COLUMNS)].rename(columns=_COLUMNS).dropna(ignore_index=True)
    return rows.assign(framing=rows["framing"].map(_FRAMINGS)).astype({"chose_later": int})


def summarise() -> dict[str, pd.DataFrame]:
    """Shares choosing the later sum, with intervals that resample people.

    `margins` varies one factor, and `ratios` the ratio and the sooner date. `doubling` is the
    offer of one now or two later. `present_bias` is the rise when neither sum comes today.
    """
    rows = tidy()
    factors = ["framing", "ratio", "gap", "sooner_week", "wait_weeks"]
    margins = {factor: _shares(rows, [factor]).rename_axis("level") for factor in factors}
    framings = {"all": rows, "plain": rows[rows["framing"] == "plain"]}
    return {
        "margins": pd.concat(margins, names=["factor"]),
        "ratios": _shares(rows, ["ratio", "sooner_week"]),
        "doubling": _shares(rows.query("ratio == 2 and sooner_week == 0"), ["wait_weeks"]),
        "present_bias": pd.DataFrame(
            map(_present_bias, framings.values()), pd.Index(framings, name="framing")
        ),
    }


def offers() -> list[Offer]:
    """For the card: its people on money sooner or later."""
    rows = tidy().rename(
        columns={"person": "unit", "chose_later": "action", "sooner_week": "sooner"}
    )
    answers = labelled("patience", rows)
    note = "Those of the same people who had the plain question, as a model does."
    apart = "Those who had the plain question, against those who had the other four framings."
    plain = answers[answers["framing"] == "plain"]
    return [
        Offer("patience", PEOPLE, answers),
        Offer("patience", "people, plain question only", plain, PEOPLE, note=note),
        Offer("patience", "people, one framing", plain, PEOPLE, note=apart, in_yardstick=True),
    ]


def _shares(rows: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    groups = rows.groupby(by)
    table = groups.agg(people=("person", "nunique"), n=("chose_later", "size"))
    table[["share", "low", "high"]] = [
        stats.bootstrap(_tallies(group).to_numpy(), _pooled) for _, group in groups
    ]
    return table


def _present_bias(rows: pd.DataFrame) -> stats.Estimate:
    today = rows["sooner_week"] == 0
    both = pd.concat([_tallies(rows[~today]), _tallies(rows[today])], axis=1).fillna(0)
    return stats.bootstrap(both.to_numpy(), lambda t: _pooled(t[:, :2]) - _pooled(t[:, 2:]))


def _tallies(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.groupby("person")["chose_later"].agg(["sum", "size"])


def _pooled(tallies: NDArray[np.float64]) -> float:
    return float(tallies[:, 0].sum() / tallies[:, 1].sum())
