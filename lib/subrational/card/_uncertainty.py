"""How far a subject's shares would move if it were asked again, in these words or in others."""

from statistics import NormalDist

import numpy as np
import pandas as pd

from subrational.card._distance import Array, by_unit, counts_of, gaps, shares_of
from subrational.llm.questions import CardTask
from subrational.stats import Estimate

_MOST_DRAWS = 2000
_MOST_NUMBERS = 4_000_000
# A gap within this many standard errors of zero may be no gap at all.
_CLEAR_GAP = 2
# Verdicts rest on the upper end. It takes little of the 5%, so that a coin is seldom credited on
# any of ten tasks.
_MISS_ABOVE, _MISS_BELOW = 0.001, 0.049


def draws_for(cells: int, most: int = _MOST_DRAWS) -> int:
    """As many as fit in a fixed amount of memory."""
    return int(np.clip(_MOST_NUMBERS // cells, 200, most))


def errors(task: CardTask, answers: pd.DataFrame, exact: bool, rng: np.random.Generator) -> Array:
    """Draws of the error in the shares. Probabilities read from logits are `exact`."""
    counts = counts_of(task, answers)
    noise = np.zeros((draws_for(counts.size), *counts.shape))
    if not exact:
        redrawn = shares_of(_resampled(task, answers, counts, len(noise), rng))
        noise = redrawn - redrawn.mean(axis=0)
    return noise + _between_wordings(task, answers, counts, noise, rng)


def _resampled(
    task: CardTask, answers: pd.DataFrame, counts: Array, draws: int, rng: np.random.Generator
) -> Array:
    """The Bayesian bootstrap over units.

    One more answer is spread over each item's actions, so that unanimity is not certainty.
    """
    prior = np.full(counts.shape, 1 / len(task.actions))
    if answers["unit"].is_unique:
        return rng.gamma(counts + prior, size=(draws, *counts.shape))
    units = by_unit(task, answers)
    totals = np.array([rng.exponential(size=units.shape[0]) @ units for _ in range(draws)])
    return totals.reshape(draws, *counts.shape) + rng.gamma(prior, size=(draws, *counts.shape))


def _between_wordings(
    task: CardTask, answers: pd.DataFrame, counts: Array, noise: Array, rng: np.random.Generator
) -> Array | float:
    """The error of a mean over a few wordings, less the part that `noise` already holds."""
    if "wording" not in answers or (wordings := answers["wording"].nunique()) < 2:
        return 0.0
    each = np.array([counts_of(task, rows) for _, rows in answers.groupby("wording")])
    apart = (shares_of(each) - shares_of(counts)) * (each.sum(axis=-1, keepdims=True) > 0)
    apart /= np.sqrt(wordings * (wordings - 1))
    seen = np.square(gaps(task, apart)).sum()
    expected = np.square(gaps(task, noise)).sum() / len(noise)
    real = np.sqrt(1 - expected / seen) if seen > expected else 0.0
    return real * np.tensordot(rng.standard_normal((len(noise), wordings)), apart, 1)


def distance_interval(task: CardTask, difference: Array, error: Array, weights: Array) -> Estimate:
    """The distance, with a 95% interval from the draws of `error`.

    Noise only ever adds to a small distance, so plain percentiles would sit too high. The lower
    end allows that every unclear gap is truly zero, where noise adds most. The upper end allows
    that every gap is real, where it adds nothing.
    """
    gap, noise = (gaps(task, part) * weights[:, None] for part in (difference, error))
    distance = float(np.abs(gap).sum())
    clear = gap * (np.abs(gap) > _CLEAR_GAP * noise.std(axis=0))
    added = np.abs(clear + noise).sum(axis=(1, 2)) - np.abs(clear).sum()
    low = distance - float(np.quantile(added, 1 - _MISS_BELOW))
    high = distance + float(
        NormalDist().inv_cdf(1 - _MISS_ABOVE) * (np.sign(gap) * noise).sum(axis=(1, 2)).std()
    )
    return Estimate(distance, min(max(low, 0.0), distance), min(high, 1.0))
