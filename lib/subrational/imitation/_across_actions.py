"""Spreads each answer over the actions near it, as far as held-out answers warrant."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np

from subrational.imitation._kernels import gaussian, shares
from subrational.players import Array

# Candidate bandwidths, as shares of the range of the actions. Zero means plain frequencies.
_BANDWIDTHS = (0.0, *np.geomspace(0.005, 0.3, 12))


def positions_of(actions: Sequence[Any]) -> Array:
    """Where each action lies: at its amount, or for words at its place in the list."""
    numeric = all(isinstance(action, Real) for action in actions)
    return np.array(actions if numeric else range(len(actions)), dtype=float)


def smooth(counts: Array, positions: Array, bandwidth: float) -> Array:
    """Per row of weighted `counts`, the distribution over the actions at `positions`.

    A row in which every answer agrees stays unanimous: it shows no spread to smooth.
    """
    if not bandwidth:
        return shares(counts)
    unanimous = (counts > 0).sum(axis=1, keepdims=True) == 1
    return shares(np.where(unanimous, counts, counts @ _spread(positions, bandwidth)))


def choose_bandwidth(counts: Array, borrowed: Array, positions: Array) -> float:
    """The bandwidth that best predicts each answer from the rest, own or `borrowed`, of its state.

    Rules of thumb assume one bell-shaped peak, and would invent mass between two sharp ones.
    """
    pool = counts + borrowed
    informative = (pool.sum(axis=1).round(6) >= 2) & ((pool > 0).sum(axis=1) > 1)
    if len(positions) < 3 or not informative.any():
        return 0.0
    counts, pool = counts[informative], pool[informative]
    others = pool.sum(axis=1, keepdims=True) - 1

    def left_out_error(bandwidth: float) -> float:
        spread = _spread(positions, bandwidth) if bandwidth else np.eye(len(positions))
        # Without one answer of action a, the estimate is (total - spread[a]) / others.
        total = pool @ spread
        square = (total**2).sum(axis=1, keepdims=True) - 2 * total @ spread.T + (spread**2).sum(1)
        brier = square / others**2 - 2 * (total - spread.diagonal()) / others
        return round(float((counts * brier).sum() / counts.sum()), 9)

    return float(min(np.ptp(positions) * np.array(_BANDWIDTHS), key=left_out_error))


def _spread(positions: Array, bandwidth: float) -> Array:
    # Each kernel is cut off at the legal actions and scaled back up, so that an answer at a bound
    # keeps its whole weight.
    return shares(gaussian(positions[:, None] - positions, bandwidth))
