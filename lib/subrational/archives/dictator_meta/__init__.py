"""Other people in the dictator game, from a meta-study. Only pooled figures are stored."""

import warnings

import pandas as pd

from subrational.archives import Study
from subrational.card import PEOPLE, Offer

_TENTHS = {f"range{tenth}": 10 * tenth for tenth in range(11)}


def tidy() -> pd.DataFrame:
    """The `share` of a `treatment`'s `people` who gave each `amount` of 100.

    Only treatments named "standard" are kept, if they had 30 people or more, no way to take
    money, and shares that sum to 1.
    """
    study = Study("dictator_meta")
    with warnings.catch_warnings(action="ignore", category=UnicodeWarning):  # It is Latin-1.
        rows = pd.read_stata(study.fetch(study.paths[0])).rename_axis("treatment")
    is_whole = (rows[list(_TENTHS)].sum(axis=1) - 1).abs() <= 0.02
    rows = rows[is_whole & (rows["negrange"].fillna(0) == 0)].query(
        "treat == 'standard' and n >= 30"
    )
    rows = rows[["n", *_TENTHS]].rename(columns={"n": "people", **_TENTHS}).reset_index()
    return rows.melt(["treatment", "people"], list(_TENTHS.values()), "amount", "share").dropna()


def summarise() -> dict[str, pd.DataFrame]:
    treatments = tidy().drop_duplicates("treatment")["people"]
    return {"size": pd.DataFrame({"treatments": [len(treatments)], "people": [treatments.sum()]})}


def offers() -> list[Offer]:
    rows = tidy().rename(columns={"treatment": "group", "amount": "action"})
    answers = rows.assign(item="dictator", weight=rows["share"].astype(float) * rows["people"])
    note = (
        f"The median of {rows['group'].nunique()} standard treatments, with other stakes and gifts "
        "rounded to tenths. The bars pool them."
    )
    return [Offer("dictator", "people, other dictator games", answers, PEOPLE, note=note)]
