"""The kernel density estimate over states, and from it the chances in any state."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.spatial import KDTree

from subrational.imitation._across_actions import smooth
from subrational.imitation._features import Feature
from subrational.imitation._kernels import (
    TRACE,
    batches,
    gaussian,
    joint_likeness,
    likeness,
    profile,
    shares,
)
from subrational.players import Array

_MOST_ONE_HOT = 12
_ROWS_AT_ONCE = 20_000
# Below this share of all the weight, the rounding in a tree's running bounds swamps the density.
_FAINT = np.log(1e-8)
_GRID_STEPS_PER_WIDTH = 16


class StateDensity:
    """For each action, scikit-learn's `KernelDensity` of the states in which it was taken.

    A number becomes its rank over its width. A label becomes one-hot columns, spaced so that
    another label's answer has the weight `width`. A kernel of width 1 on those is the product of
    every column's kernel.
    """

    def __init__(
        self, features: Sequence[Feature], widths: Sequence[float], places: Array, weights: Array
    ) -> None:
        self._features, self._widths = features, widths
        self._places, self._weights = places, weights
        labels = (n for n, feature in enumerate(features) if feature.scale == "label")
        self._labels = {number: np.unique(places[:, number]) for number in labels}
        many = [number for number, shown in self._labels.items() if len(shown) > _MOST_ONE_HOT]
        self._split_by = many[0] if many else None
        self._parts: dict[float | None, StateDensity] = {}
        self._kernels: dict[bool, dict[int, Any]] = {}

    def log_weights(self, asked: Array) -> Array:
        """Per asked state and action, the log of the answers' summed weights times kernels."""
        if self._split_by is not None:
            return self._split(asked, self._split_by)
        points = self._points(asked)
        logs = self._scores(points, pruned=True)
        if (faint := ~(logs.max(axis=1) > _FAINT + np.log(self._weights.sum()))).any():
            logs[faint] = self._scores(points[faint], pruned=False)
        return logs

    def _scores(self, points: Array, *, pruned: bool) -> Array:
        """A `pruned` search skips far answers. With one leaf in its tree, it adds up every one."""
        if pruned not in self._kernels:
            from sklearn.neighbors import KernelDensity

            shown = self._points(self._places)
            options = {"rtol": 1e-8, "leaf_size": 20 if pruned else len(shown)}
            self._kernels[pruned] = {
                action: KernelDensity(bandwidth=1, **options).fit(
                    shown[taken > 0], sample_weight=taken[taken > 0]
                )
                for action, taken in enumerate(self._weights.T)
                if taken.any()
            }
        logs = np.full((len(points), self._weights.shape[1]), -np.inf)
        for action, kernel in self._kernels[pruned].items():
            logs[:, action] = kernel.score_samples(points) + np.log(self._weights[:, action].sum())
        # Undo the bell's own scale, so that an answer counts in full in its own state.
        return logs + points.shape[1] * np.log(2 * np.pi) / 2

    def _points(self, places: Array) -> Array:
        columns = [] if self._features else [np.zeros(len(places))]
        for number, (column, width) in enumerate(zip(places.T, self._widths, strict=True)):
            if number in self._labels:
                same = column[:, None] == self._labels[number]
                columns.append(np.column_stack([same, ~same.any(axis=1)]) * np.sqrt(-np.log(width)))
            else:
                columns.append(column / width)
        return np.column_stack(columns)

    def _split(self, asked: Array, number: int) -> Array:
        """Hundreds of one-hot columns are slow, so add everyone's density to the label's own."""
        width, rest = self._widths[number], np.delete(asked, number, axis=1)
        logs = np.log(width) + self._part(number, None).log_weights(rest)
        for label in np.intersect1d(asked[:, number], self._labels[number]) if width < 1 else ():
            rows = asked[:, number] == label
            own = np.log1p(-width) + self._part(number, label).log_weights(rest[rows])
            logs[rows] = np.logaddexp(logs[rows], own)
        return logs

    def _part(self, number: int, label: float | None) -> "StateDensity":
        if label not in self._parts:
            rows = slice(None) if label is None else self._places[:, number] == label
            self._parts[label] = StateDensity(
                [feature for n, feature in enumerate(self._features) if n != number],
                [width for n, width in enumerate(self._widths) if n != number],
                np.delete(self._places[rows], number, axis=1),
                self._weights[rows],
            )
        return self._parts[label]


@dataclass(frozen=True, eq=False)
class Estimate:
    """The chances in any state. Its arrays have a row for each demonstrated state.

    Attributes:
        widths: per feature, as `profile` takes them.
        anchors: how far a state's `chances` hold there, from 0 to 1. The density gives the rest.
        positions, bandwidth: of the actions, as `smooth` takes them.
        tabulated: whether the kernels are read from `profile`'s table, as a version 1 file asks.
    """

    features: Sequence[Feature]
    widths: Sequence[float]
    places: Array
    sizes: Array
    frequencies: Array
    densities: Array
    chances: Array
    anchors: Array
    positions: Array
    bandwidth: float
    tabulated: bool = False

    def __call__(self, asked: Array) -> Array:
        """Interpolate between demonstrated states. The density stands in for any missing."""
        chances = np.zeros((len(asked), self.chances.shape[1]))
        for first in range(0, len(asked), _ROWS_AT_ONCE):
            part = slice(first, first + _ROWS_AT_ONCE)
            chances[part] = self._interpolated(asked[part])
        missing = 1 - chances.sum(axis=1)
        if (gaps := missing > 1e-9).any():
            chances[gaps] += missing[gaps, None] * self._for_many(asked[gaps])
        return shares(chances)

    def at(self, fixed: dict[int, float], *, alone: bool) -> tuple["Estimate", NDArray[np.intp]]:
        """The estimate with some features fixed at a place and dropped, and a source row for each.

        States that then coincide are pooled. `alone` drops what was answered at other places.
        """
        near, held = np.ones(len(self.places)), self.anchors
        for number, place in fixed.items():
            feature, width = self.features[number], self.widths[number]
            shown = self.places[:, number]
            if self.tabulated or feature.scale == "label":
                near = near * likeness(np.array([place]), shown, profile(feature, width))[0]
            else:
                near = near * gaussian(shown - place, width)
            held = held * (1 - np.abs(shown - place)).clip(0)
        free = [number for number in range(len(self.features)) if number not in fixed]
        grid = np.prod([float(len(self.features[number].levels)) for number in free])
        # Where its own states cover every case, the others' answers are never used.
        rows = np.flatnonzero((held > 0) | (not alone and held.sum() < grid - 1e-9))
        places, firsts, groups = np.unique(
            self.places[rows][:, free], axis=0, return_index=True, return_inverse=True
        )

        def pooled(table: Array, weights: Array) -> Array:
            totals = np.zeros((len(places), table.shape[1]))
            np.add.at(totals, groups, weights[rows, None] * table[rows])
            return totals

        sizes, ones = (near + TRACE) * self.sizes, np.ones((len(held), 1))
        estimate = replace(
            self,
            features=[self.features[number] for number in free],
            widths=[self.widths[number] for number in free],
            places=places,
            sizes=pooled(ones, sizes)[:, 0],
            frequencies=shares(pooled(self.frequencies, sizes)),
            densities=shares(pooled(self.densities, sizes)),
            chances=shares(pooled(self.chances, held + TRACE)),
            anchors=pooled(ones, held)[:, 0].clip(0, 1),
        )
        return estimate, rows[firsts]

    @cached_property
    def _density(self) -> StateDensity:
        weights = self.sizes[:, None] * self.frequencies
        return StateDensity(self.features, self.widths, self.places, weights)

    @cached_property
    def _tree(self) -> KDTree:
        return _tree_of(self.places)

    def _interpolated(self, asked: Array) -> Array:
        # The states that lie less than one place away on every feature.
        pairs = _tree_of(asked).sparse_distance_matrix(
            self._tree, 1 - 1e-12, p=np.inf, output_type="ndarray"
        )
        rows, states = pairs["i"], pairs["j"]
        nearness = (1 - np.abs(asked[rows] - self.places[states])).prod(axis=1)
        weights = nearness * self.anchors[states]
        chances = np.zeros((len(asked), self.chances.shape[1]))
        np.add.at(chances, rows, weights[:, None] * self.chances[states])
        return chances

    def _for_many(self, asked: Array) -> Array:
        """For a crowd of agents, read the density off a fine grid along the finest column.

        That moves a chance by under 0.001, and is done only where it saves most of the work.
        """
        numbers = [n for n, feature in enumerate(self.features) if feature.scale != "label"]
        if len(asked) < _ROWS_AT_ONCE or not numbers or self.tabulated:
            return self._from_density(asked)
        finest = max(numbers, key=lambda number: len(self.features[number].levels))
        step = self.widths[finest] / _GRID_STEPS_PER_WIDTH
        below, beyond = np.divmod(asked[:, finest] / step, 1)
        ends = pd.DataFrame(np.vstack([asked, asked]))
        ends[finest] = step * np.concatenate([below, below + 1])
        groups = ends.groupby(list(ends), sort=False).ngroup().to_numpy()
        if groups.max() > len(asked) / 2:
            return self._from_density(asked)
        low, high = np.split(self._from_density(ends.drop_duplicates().to_numpy())[groups], 2)
        return low + beyond[:, None] * (high - low)

    def _from_density(self, asked: Array) -> Array:
        if not self.tabulated:
            logs = self._density.log_weights(asked)
            weights = np.exp(logs - logs.max(axis=1, keepdims=True))
            return smooth(weights, self.positions, self.bandwidth)
        profiles = [profile(*pair) for pair in zip(self.features, self.widths, strict=True)]
        parts = (
            (joint_likeness(asked[rows], self.places, profiles) + TRACE)
            * self.sizes
            @ self.densities
            for rows in batches(len(asked), len(self.places))
        )
        return shares(np.vstack(list(parts)))


def _tree_of(places: Array) -> KDTree:
    return KDTree(places if places.shape[1] else np.zeros((len(places), 1)))
