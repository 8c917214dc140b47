"""The kernels between states as plain arrays, from which any answer can be left out for free.

The search for widths needs that. The estimate itself is scikit-learn's, in `_density`.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from subrational.imitation._features import Feature
from subrational.players import Array

# A faint, long tail lets a state that is far from every answer still follow the nearest.
_TAIL = 1e-9
_NARROWEST = 1e-100  # The square of anything much narrower underflows.
_PAIRS_AT_ONCE = 100_000
# Added to every weight, so that none of their sums underflows to zero.
TRACE = 1e-200


def gaussian(gaps: Array, width: float) -> Array:
    return np.exp(-0.5 * (gaps / max(width, _NARROWEST)) ** 2)


def profile(feature: Feature, width: float) -> Array:
    """The weight of an answer 0, 1, 2... places away. For labels, `width` is any other's weight."""
    if feature.scale == "label":
        return np.array([1, width])
    gaps = np.arange(len(feature.levels), dtype=float)
    return np.maximum(gaussian(gaps, width), _TAIL / (1 + gaps**4))


def likeness(asked: Array, shown: Array, weights: Array) -> Array:
    """On one feature, the weight of each place `shown` (columns) at each place `asked` (rows)."""
    distinct, back = np.unique(asked, return_inverse=True)
    below = distinct.astype(int)[:, None]
    gaps, beyond = below - shown.astype(int), distinct[:, None] - below
    near = weights.take(np.abs(gaps), mode="clip")
    if beyond.any():
        near += beyond * (weights.take(np.abs(gaps + 1), mode="clip") - near)
    return near[back]


def joint_likeness(asked: Array, shown: Array, profiles: Sequence[Array]) -> Array:
    joint = np.ones((len(asked), len(shown)))
    for number, weights in enumerate(profiles):
        joint *= likeness(asked[:, number], shown[:, number], weights)
    return joint


def batches(asked: int, shown: int) -> Iterator[NDArray[np.intp]]:
    """Row numbers up to `asked`, few enough at a time to keep memory small."""
    step = max(1, _PAIRS_AT_ONCE // shown)
    return (np.arange(first, min(first + step, asked)) for first in range(0, asked, step))


def shares(counts: Array) -> Array:
    return counts / counts.sum(axis=1, keepdims=True)
