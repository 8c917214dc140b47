"""Many small fits at once.

Starts, resamples and profiles take thousands of fits of a few parameters. SciPy makes one at a
time, and its overhead would be nearly all of the cost, so the steps here run over a batch.
"""

import numpy as np
from numpy.typing import NDArray

from subrational.fitting._rows import Array
from subrational.fitting.prospect._model import SENSITIVITY, ProspectModel

_NUDGE = 1e-7
_LONGEST_STEP = 1.0
_ITERATIONS = 300
_STARTS = 24
_BATCH_CELLS = 40_000


def batch_size(model: ProspectModel) -> int:
    """How many fits to make together, so that memory does not grow with their number."""
    return max(1, _BATCH_CELLS // len(model.answers.lotteries))


def best_point(model: ProspectModel) -> tuple[Array, float]:
    """The point of least deviance from a fixed spread of starts, and that deviance."""
    starts = np.random.default_rng(0).uniform(-1, 1, size=(_STARTS, len(model.free)))
    starts[0] = 0
    points, deviances = minimise(model, starts, *model.answers.totals())
    return points[deviances.argmin()], float(deviances.min())


def minimise(
    model: ProspectModel,
    starts: Array,
    counts: Array,
    means: Array,
    held: NDArray[np.bool_] | None = None,
) -> tuple[Array, Array]:
    """The nearest minimum to each start, and its deviance. What is `held` stays at its start."""
    counts, means = (np.broadcast_to(x, (len(starts), x.shape[1])) for x in (counts, means))
    held = np.zeros(starts.shape, dtype=bool) if held is None else held
    size = batch_size(model)
    batches = [slice(first, first + size) for first in range(0, len(starts), size)]
    # A wild trial step may overflow. Its deviance is then infinite, and the step is refused.
    with np.errstate(all="ignore"):
        found = [_descend(model, starts[b].copy(), counts[b], means[b], held[b]) for b in batches]
    points, deviances = zip(*found, strict=True)
    return np.concatenate(points), np.concatenate(deviances)


def _slopes(model: ProspectModel, points: Array, predicted: Array) -> Array:
    """The derivative of each prediction, by point, parameter and question."""
    many, size = points.shape
    nudged = model.predict((points[:, None] + _NUDGE * np.eye(size)).reshape(-1, size))
    return (nudged.reshape(many, size, -1) - predicted[:, None]) / _NUDGE


def blurred(model: ProspectModel, points: Array) -> Array:
    """The points with noisier choices. A near-perfect fit is too flat and too steep to start at."""
    return points - 3.0 * np.array([name == SENSITIVITY for name in model.free])


def _descend(
    model: ProspectModel, points: Array, counts: Array, means: Array, held: NDArray[np.bool_]
) -> tuple[Array, Array]:
    """Levenberg's method, kept within the bounds."""
    points = points.clip(model.low, model.high)
    predicted = model.predict(points)
    deviances = model.deviance(predicted, counts, means)
    damping = np.full(len(points), 1e-4)
    negligible = 1e-6 if model.answers.are_choices else 1e-20
    live = np.flatnonzero(np.isfinite(deviances))
    for _ in range(_ITERATIONS):
        if not len(live):
            break
        here, data = points[live], (counts[live], means[live])
        step = _step(model, here, predicted[live], data, held[live], damping[live])
        trial = (here + step).clip(model.low, model.high)
        trial_predicted = model.predict(trial)
        trial_deviances = model.deviance(trial_predicted, *data)
        gain = deviances[live] - trial_deviances
        better = gain > 0
        moved = live[better]
        points[moved], predicted[moved] = trial[better], trial_predicted[better]
        deviances[moved] = trial_deviances[better]
        damping[live] = np.maximum(damping[live] * np.where(better, 0.2, 8), 1e-12)
        settled = np.abs(gain) <= 1e-11 * deviances[live] + negligible
        live = live[~settled & (damping[live] < 1e8)]
    return points, deviances


def _step(
    model: ProspectModel,
    points: Array,
    predicted: Array,
    data: tuple[Array, Array],
    held: NDArray[np.bool_],
    damping: Array,
) -> Array:
    jacobian = np.nan_to_num(_slopes(model, points, predicted), posinf=0, neginf=0)
    pull, stiffness = model.pull(predicted, *data)
    gradient = (jacobian @ pull[..., None])[..., 0]
    pressed = ((points <= model.low) & (gradient > 0)) | ((points >= model.high) & (gradient < 0))
    moving = ~(held | pressed)
    jacobian *= moving[..., None]
    curvature = (jacobian * stiffness[:, None]) @ jacobian.transpose(0, 2, 1)
    diagonal = np.einsum("bii->bi", curvature)
    # Every parameter is a logarithm, so all are damped alike. Damping each by its own curvature
    # would let one with no slope, as gamma has at 1 for a coin toss, leap about and stall the rest.
    diagonal += damping[:, None] * diagonal.max(axis=1, keepdims=True) + 1e-30
    step = -np.linalg.solve(curvature, (gradient * moving)[..., None])[..., 0]
    longest = np.abs(step).max(axis=1, keepdims=True)
    return np.nan_to_num(step / np.maximum(1, longest / _LONGEST_STEP))
