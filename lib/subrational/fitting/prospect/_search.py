"""The best fit, and how far each parameter can move from it before the data object.

Starts, resamples and profiles take thousands of fits of a few parameters. SciPy makes one at a
time, and its overhead would be nearly all of the cost, so the steps here run over a batch.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from subrational.fitting._rows import Array
from subrational.fitting.prospect._model import SENSITIVITY, ProspectModel

_LONGEST_STEP = 1.0
_ITERATIONS = 300
_STARTS = 24
_PROFILE_STEPS = 60
# Fits times questions in one batch, so that memory does not grow with the number of fits.
_BATCH_CELLS = 40_000


def best_point(model: ProspectModel) -> tuple[Array, float]:
    """The point of least deviance from a fixed spread of starts, and that deviance."""
    starts = np.random.default_rng(0).uniform(-1, 1, size=(_STARTS, len(model.free)))
    starts[0] = 0
    points, deviances = _minimise(model, starts)
    return points[deviances.argmin()], float(deviances.min())


def profile(
    model: ProspectModel, point: Array, least: float, places: list[int], rises: Array
) -> Array:
    """By rise, place and side: where the deviance, with the rest refitted, has risen that much.

    An end is infinite if the parameter reaches its bound first.
    """
    rise, place, side = (
        x.ravel() for x in np.meshgrid(rises, np.array(places, int), [-1, 1], indexing="ij")
    )
    held = np.eye(len(point), dtype=bool)[place]
    room = np.where(side > 0, model.high[place] - point[place], point[place] - model.low[place])
    # The distances from the best point that lie just inside and just outside each end. A `root`
    # is the square root of the rise found there over the rise sought, so it is 1 at the end.
    inner, inner_root = np.zeros(len(place)), np.zeros(len(place))
    outer, outer_root = np.full(len(place), np.inf), np.full(len(place), np.inf)
    inner_points = np.tile(point, (len(place), 1))
    ends = side * np.inf
    live = np.flatnonzero(room > 0)
    for _ in range(_PROFILE_STEPS):
        if not len(live):
            break
        near, near_root = inner[live], inner_root[live]
        far, far_root = outer[live], outer_root[live]
        # Walk outwards until past the end. The root is nearly linear in the distance, so then
        # interpolate, keeping clear of the two points that are already known.
        onward = np.minimum(near + np.clip(near, 0.02, 0.5), room[live])
        share = ((1 - near_root) / (far_root - near_root)).clip(0.02, 0.98)
        share = np.where(far_root > 1 + 20 * (1 - near_root), np.maximum(share, 0.3), share)
        distance = np.where(np.isinf(far), onward, near + share * (far - near))
        position = point[place[live]] + side[live] * distance
        starts = np.where(held[live], position[:, None], inner_points[live])
        points, deviances = _refit(model, starts, held[live])
        root = np.sqrt(np.maximum(deviances - least, 0) / rise[live])
        within = root <= 1
        inside, outside = live[within], live[~within]
        inner[inside], inner_root[inside] = distance[within], root[within]
        inner_points[inside] = points[within]
        outer[outside], outer_root[outside] = distance[~within], root[~within]
        at_bound = within & (distance >= room[live])
        ends[live] = np.where(at_bound, side[live] * np.inf, position)
        found = (np.abs(root - 1) < 2e-3) | (outer[live] - inner[live] < 1e-5)
        live = live[~(at_bound | found)]
    return ends.reshape(len(rises), len(places), 2)


def resampled(model: ProspectModel, point: Array, resamples: int, seed: int) -> Array:
    """By parameter and side: the middle 95% of the fits to respondents drawn with replacement."""
    generator, people = np.random.default_rng(seed), model.answers.respondents
    size = max(1, min(_BATCH_CELLS // len(model.answers.lotteries), 1_000_000 // people))
    fits = []
    for done in range(0, resamples, size):
        draws = generator.multinomial(people, [1 / people] * people, min(size, resamples - done))
        fits.append(_minimise(model, np.tile(point, (len(draws), 1)), draws=draws)[0])
    ends = np.quantile(np.concatenate(fits), [0.025, 0.975], axis=0).T
    ends[ends[:, 0] <= model.low, 0] = -np.inf
    ends[ends[:, 1] >= model.high, 1] = np.inf
    return ends


def _refit(model: ProspectModel, starts: Array, held: NDArray[np.bool_]) -> tuple[Array, Array]:
    if SENSITIVITY not in model.free:
        return _minimise(model, starts, held)
    # Choices that are fitted almost perfectly give no slope to follow, so also start from noisier.
    noisier = starts - 3.0 * np.equal(model.free, SENSITIVITY)
    points, deviances = _minimise(model, np.vstack([starts, noisier]), np.vstack([held, held]))
    better = deviances.reshape(2, -1).argmin(axis=0) * len(starts) + np.arange(len(starts))
    return points[better], deviances[better]


def _minimise(
    model: ProspectModel, starts: Array, held: ArrayLike = False, draws: NDArray | None = None
) -> tuple[Array, Array]:
    """The nearest minimum to each start, and its deviance. What is `held` stays at its start.

    `draws` says for each start how often each respondent counts. By default each does once.
    """
    totals = model.answers.totals(draws)
    counts, means = (np.broadcast_to(x, (len(starts), x.shape[1])) for x in totals)
    held, size = np.broadcast_to(held, starts.shape), max(1, _BATCH_CELLS // counts.shape[1])
    batches = [slice(first, first + size) for first in range(0, len(starts), size)]
    # A wild trial step may overflow. Its deviance is then infinite, and the step is refused.
    with np.errstate(all="ignore"):
        found = [_descend(model, starts[b], counts[b], means[b], held[b]) for b in batches]
    points, deviances = map(np.concatenate, zip(*found, strict=True))
    return points, deviances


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
        jacobian = model.slopes(here, predicted[live])
        pull, stiffness = model.pull(predicted[live], *data)
        gradient = (jacobian @ pull[..., None])[..., 0]
        pressed = ((here <= model.low) & (gradient > 0)) | ((here >= model.high) & (gradient < 0))
        moving = ~(held[live] | pressed)
        step = _step(jacobian * moving[..., None], gradient * moving, stiffness, damping[live])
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


def _step(jacobian: Array, gradient: Array, stiffness: Array, damping: Array) -> Array:
    curvature = (jacobian * stiffness[:, None]) @ jacobian.transpose(0, 2, 1)
    diagonal = np.einsum("bii->bi", curvature)
    # Every parameter is a logarithm, so all are damped alike. Damping each by its own curvature
    # would let one with no slope, as gamma has at 1 for a coin toss, leap about and stall the rest.
    diagonal += damping[:, None] * diagonal.max(axis=1, keepdims=True) + 1e-30
    step = -np.linalg.solve(curvature, gradient[..., None])[..., 0]
    longest = np.abs(step).max(axis=1, keepdims=True)
    return np.nan_to_num(step / np.maximum(1, longest / _LONGEST_STEP))
