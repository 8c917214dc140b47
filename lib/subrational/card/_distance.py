"""Answers as a table of items by actions, and how far one such table lies from another.

Answers are rows of `unit`, `item`, `action` (NaN if unreadable) and `weight`. A unit is what is
independent of the rest: one call, one match, one person.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from subrational.llm.questions import CardTask, Effect

Array = NDArray[np.float64]


def by_unit(task: CardTask, answers: pd.DataFrame) -> sparse.csr_array:
    """Each unit's readable answers, with a column for each item and action."""
    rows = answers[answers["action"].notna()]
    actions, width = np.array(list(task.actions), dtype=float), len(task.actions)
    units, _ = pd.factorize(rows["unit"])
    start = width * pd.Index(list(task.items)).get_indexer(rows["item"])
    # An amount between two whole ones is shared between them, which keeps its mean.
    place = np.interp(rows["action"].to_numpy(dtype=float), actions, np.arange(width))
    below = np.minimum(place.astype(int), width - 2)
    above = (place - below) * (weight := rows["weight"].to_numpy(dtype=float))
    cells = (np.tile(units, 2), np.concatenate([start + below, start + below + 1]))
    shape = (units.max(initial=-1) + 1, len(task.items) * width)
    table = sparse.csr_array((np.concatenate([weight - above, above]), cells), shape=shape)
    table.eliminate_zeros()
    return table


def counts_of(task: CardTask, answers: pd.DataFrame) -> Array:
    return by_unit(task, answers).sum(axis=0).reshape(len(task.items), -1)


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


def item_weights(task: CardTask, people: Array, answered: Array) -> Array:
    """What each item counts for, among those with answers in both tables of counts."""
    visits = people.sum(axis=1) * (answered.sum(axis=1) > 0)
    return shares_of(visits if task.weigh_by_visits else (visits > 0).astype(float))


def contrast(task: CardTask, effect: Effect) -> Array:
    """The weight of each item and action in the effect. Random play sums to zero."""
    weights = np.zeros((len(task.items), len(task.actions)))
    if effect.amounts:
        marked = np.isin(list(task.actions), effect.amounts)
        return weights + (marked - marked.mean()) / len(task.items)
    for sign, items in ((1, effect.more), (-1, effect.less)):
        weights[np.isin(list(task.items), items), 1] = sign / len(items)
    return weights
