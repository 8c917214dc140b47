"""Many personas as a few groups, since each may have answered only a question or two."""

import pandas as pd

from subrational.errors import SubrationalError, check_choice
from subrational.llm.questions import RESERVED

_MOST_APART = 12
_MOST_GROUPS = 6


def groups(answers: pd.DataFrame, built_in: set[str], split_by: str) -> "pd.Series[str]":
    """The name of each row's group, which is empty for a persona that stands alone."""
    names = answers.get("population", pd.Series("", answers.index)).fillna("").astype(str)
    own = (names == "") & ~answers["persona"].isin(built_in)
    has_trait = split_by in answers and answers.loc[own, split_by].notna().any()
    if has_trait or answers.loc[own, "persona"].nunique() > _MOST_APART:
        names = names.mask(own, "own personas")
    if not split_by:
        return names
    pooled = answers[names != ""]
    if pooled.empty:
        raise SubrationalError(
            f"There is no population to split by {split_by!r}. Set `model` to one that was "
            "recorded with --population, or with personas of your own that have that trait."
        )
    columns = pooled.dropna(axis=1, how="all").columns.difference([*RESERVED, "population"])
    most = pooled.groupby("persona")[list(columns)].nunique().max()
    try:
        check_choice("trait", split_by, most.index[most <= 1])
    except SubrationalError as error:
        raise SubrationalError(
            f"{error} To add a column of the population, at no cost, record again with --trait."
        ) from None
    levels = _levels(pooled.groupby("persona")[split_by].first())
    return names.mask(names != "", names + f", {split_by} " + pooled["persona"].map(levels))


def _levels(values: pd.Series) -> "pd.Series[str]":
    """Few enough levels for one chart: quarters of a number, or the commonest words."""
    known = values.dropna().infer_objects()
    if known.dtype.kind not in "if":
        words = known.astype(str)
        if words.nunique() > _MOST_GROUPS:
            words = words.where(words.isin(words.value_counts().index[: _MOST_GROUPS - 1]), "other")
    elif known.nunique() > _MOST_GROUPS:
        quarters = known.groupby(pd.qcut(known, 4, labels=False, duplicates="drop"))
        words = quarters.transform(lambda part: f"{part.min():.10g} to {part.max():.10g}")
    else:
        words = known.map("{:.10g}".format)
    return words.reindex(values.index, fill_value="unknown")
