"""What the studies' checks share: looking a figure up, and trying an effect on other models."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

from subrational.claims import Target, Trial
from subrational.page import comparison
from subrational.stats import Estimate


def select(table: pd.DataFrame, **where: Any) -> pd.DataFrame:
    return table[(table[list(where)] == pd.Series(where)).all(axis=1)]


def row(table: pd.DataFrame, **where: Any) -> pd.Series:
    """The one row with these values."""
    [(_, found)] = select(table, **where).iterrows()
    return found


def estimate_of(found: pd.Series, column: str = "gap") -> Estimate:
    return Estimate(found[column], found["low"], found["high"])


def recorded_trials(
    chapter: str,
    model: str | None,
    targets: Mapping[str, Target],
    measure: Callable[[pd.DataFrame], Mapping[str, Estimate]],
    **not_counted: str,
) -> dict[str, tuple[Trial, ...]]:
    """Each target's trial on `model`, and then on the shipped recordings that were asked about it.

    Args:
        measure: gives one model's figure for each target, from its answers.
        not_counted: the targets that decide nothing for any model, and why.
    """
    answers = comparison.load(chapter, model or comparison.TINY[0])
    recordings = {rows["model"].iloc[0]: rows for _, rows in answers.groupby("player")}
    found: dict[str, tuple[Trial, ...]] = dict.fromkeys(targets, ())
    for name in sorted(recordings, key=lambda n: (n != model, n in comparison.TINY)):
        figures = measure(recordings[name])
        for key, target in targets.items():
            why = comparison.why_uncounted(name) or not_counted.get(key, "")
            tried = target.tried(name, "recorded", figures[key], why)
            # A reader's model is listed even where it has no answers, so that the gap shows.
            if name == model or tried.ours is not None:
                found[key] += (tried,)
    return found
