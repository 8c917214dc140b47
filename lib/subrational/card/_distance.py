"""Answers as a table of items by actions, and how far one such table lies from another.

Answers are rows of `item`, `action` (NaN if unreadable), `weight` and perhaps `unit`. A unit is
what is independent of the rest, such as a match or a person. Without that column each row is one.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from subrational.llm.questions import CardTask
from subrational.players import Array


def by_unit(task: CardTask, answers: pd.DataFrame) -> tuple[sparse.csr_array, pd.Index]:
    """Each unit's readable answers, with a column for each item and action, and the units."""
    rows = answers[answers["action"].notna()]
    units, names = pd.factorize(rows["unit"])
    cells, weights = _places(task, rows)
    shape = (len(names), len(task.items) * len(task.actions))
    return sparse.csr_array((weights, (np.tile(units, 2), cells)), shape=shape), names


def counts_of(task: CardTask, answers: pd.DataFrame) -> Array:
    cells, weights = _places(task, answers)
    counts = np.bincount(cells, weights, len(task.items) * len(task.actions))
    return counts.reshape(len(task.items), -1).astype(float)


def _places(task: CardTask, answers: pd.DataFrame) -> tuple[NDArray[np.int64], Array]:
    """Where each readable answer falls in a flat table of counts, and with what weight.

    An amount between two whole ones is shared between them, which keeps its mean. So every answer
    is listed twice: first its part below, and then its part above.
    """
    given, weight = (answers[name].to_numpy(dtype=float) for name in ("action", "weight"))
    readable, width = ~np.isnan(given), len(task.actions)
    start = width * pd.Index(list(task.items)).get_indexer(answers["item"])[readable]
    place = np.interp(given[readable], list(task.actions), np.arange(width))
    below = np.minimum(place.astype(int), width - 2)
    above = (place - below) * weight[readable]
    cells = np.concatenate([start + below, start + below + 1])
    return cells, np.concatenate([weight[readable] - above, above])


def shares_of(counts: Array | NDArray[np.int64]) -> Array:
    """An item with no answer has no shares, and stays at zero."""
    totals = counts.sum(axis=-1, keepdims=True)
    return counts / np.where(totals > 0, totals, 1)


def gaps(task: CardTask, difference: Array) -> Array:
    """A difference of shares as terms whose sizes sum, on each item, to its distance.

    That is total variation for a choice, and Wasserstein-1 over the range for an amount.
    """
    if not task.is_amount:
        return difference / 2
    steps = np.diff(list(task.actions))
    return difference.cumsum(axis=-1)[..., :-1] * steps / steps.sum()


def item_distances(task: CardTask, first: Array, second: Array) -> Array:
    return np.abs(gaps(task, first - second)).sum(axis=-1)
