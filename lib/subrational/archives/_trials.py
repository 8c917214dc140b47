"""Tries a paper's effects on models that it did not test."""

from collections.abc import Callable, Mapping

import pandas as pd

from subrational.claims import Target, Trial
from subrational.page import comparison
from subrational.stats import Estimate

Trials = dict[str, tuple[Trial, ...]]


def recorded_trials(
    chapter: str,
    model: str | None,
    targets: Mapping[str, Target],
    measure: Callable[[pd.DataFrame], Mapping[str, Estimate]],
    **not_counted: str,
) -> Trials:
    """Each target's trial on `model`, and then on the shipped recordings that were asked about it.

    Args:
        measure: gives one model's figure for each target, from its answers.
        not_counted: the targets that decide nothing for any model, and why.
    """
    answers = comparison.load(chapter, model or comparison.TINY[0])
    recordings = {rows["model"].iloc[0]: rows for _, rows in answers.groupby("player")}
    found: Trials = dict.fromkeys(targets, ())
    for name in sorted(recordings, key=lambda n: (n != model, n in comparison.TINY)):
        figures = measure(recordings[name])
        for key, target in targets.items():
            why = "it is a tiny control model" if name in comparison.TINY else not_counted.get(key)
            tried = target.tried(name, "recorded", figures[key], why or "")
            # A reader's model is listed even where it has no answers, so that the gap shows.
            if name == model or tried.ours is not None:
                found[key] += (tried,)
    return found
