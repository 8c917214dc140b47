"""Real people's answers to a task, and how near to all of them a few of them come."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from subrational.card._distance import (
    Array,
    by_unit,
    contrast,
    counts_of,
    item_distances,
    item_weights,
    shares_of,
)
from subrational.card._uncertainty import draws_for, errors
from subrational.errors import SubrationalError
from subrational.llm.questions import CardTask
from subrational.stats import Estimate

MOST_WORTH = 200
SAMPLE = 30

_DRAWS = 4000
_MOST_CELLS = 30_000_000


@dataclass(frozen=True)
class Yardstick:
    """All that a card needs of the people. It says nothing of any one of them.

    Attributes:
        counts: the people's answers, by item and action.
        curve: for 1, 2, ... people drawn at random, their mean distance from all, on each item.
        bar: the distance that 95% of samples of 30 people keep within.
    """

    task: CardTask
    source: str
    people: int
    counts: Array
    curve: Array
    bar: float
    effects: dict[str, Estimate]

    @property
    def shares(self) -> Array:
        return shares_of(self.counts)

    def weights(self, answered: Array | None = None) -> Array:
        return item_weights(self.task, self.counts, self.counts if answered is None else answered)

    def distance(self, shares: Array, weights: Array) -> float:
        return float(item_distances(self.task, shares, self.shares) @ weights)

    def worth(self, distance: float, weights: Array) -> int:
        """The most people who lie on average at least as far from all people."""
        (as_far,) = np.nonzero(self.curve @ weights >= distance)
        return int(as_far.max(initial=-1)) + 1

    def bar_for(self, weights: Array) -> float:
        """On only some of the items, the bar is scaled as the mean distance is."""
        whole = self.curve[SAMPLE - 1] @ self.weights()
        return float(self.bar * (self.curve[SAMPLE - 1] @ weights) / whole) if whole else 0.0


def yardstick(task: CardTask, answers: pd.DataFrame, source: str) -> Yardstick:
    """Each unit of `answers` is a person."""
    rng = np.random.default_rng(0)
    counts, units = counts_of(task, answers), by_unit(task, answers)
    if (cells := units.shape[0] * counts.size) > _MOST_CELLS:
        raise SubrationalError(
            f"People times states times answers is {cells:,}, over the limit of {_MOST_CELLS:,}."
        )
    each = units.toarray().reshape(-1, *counts.shape)
    met = each.sum(axis=2) > 0
    # On each item, those who answered it come first.
    stand_ins, answering = np.argsort(~met, axis=0, kind="stable"), met.sum(axis=0)
    items, draws = np.arange(len(counts)), draws_for(counts.size, _DRAWS)
    everyone, weights = shares_of(counts), item_weights(task, counts, counts)

    drawn, curve, bar = np.zeros((draws, *counts.shape)), [], np.nan
    for size in range(1, MOST_WORTH + 1):
        person = rng.integers(len(each), size=(draws, 1))
        # Where that person has no answer, another who has one stands in.
        other = stand_ins[(rng.random((draws, len(items))) * answering).astype(int), items]
        drawn += each[np.where(met[person, items], person, other), items]
        apart = item_distances(task, shares_of(drawn), everyone)
        curve.append(apart.mean(axis=0))
        if size == SAMPLE:
            bar = float(np.quantile(apart @ weights, 0.95))
    effects = effect_sizes(task, counts, errors(task, answers, False, rng))
    return Yardstick(task, source, len(each), counts, np.array(curve), bar, effects)


def effect_sizes(task: CardTask, counts: Array, error: Array) -> dict[str, Estimate]:
    """Each effect whose items were all answered."""
    sizes = {}
    for effect in task.effects:
        weights = contrast(task, effect)
        if counts[weights.any(axis=1)].sum(axis=1).all():
            size = float((shares_of(counts) * weights).sum())
            reach = np.quantile((error * weights).sum(axis=(1, 2)), [0.025, 0.975]).tolist()
            sizes[effect.name] = Estimate(size, *(size + end for end in reach))
    return sizes
