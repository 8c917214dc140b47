"""How far each parameter can move before the data object."""

import numpy as np
from numpy.typing import NDArray

from subrational.fitting._rows import Array
from subrational.fitting.prospect._model import SENSITIVITY, ProspectModel
from subrational.fitting.prospect._search import batch_size, blurred, minimise

_PROFILE_STEPS = 60


def confounded(model: ProspectModel, point: Array) -> tuple[NDArray[np.bool_], int]:
    """Which parameters can change, alone or together, with no prediction changing; and the rank."""
    nudges = 1e-5 * np.eye(len(point))
    with np.errstate(all="ignore"):
        above, below = model.predict(point + nudges), model.predict(point - nudges)
        jacobian = np.nan_to_num(above - below, posinf=0, neginf=0).T
    # Each question counts alike, unless it is so nearly unmoved that its slopes are rounding.
    lengths = np.linalg.norm(jacobian, axis=1, keepdims=True)
    moved = lengths[:, 0] > 1e-8 * np.abs(above[0])
    rows = np.vstack([jacobian[moved] / lengths[moved], np.zeros((len(point), len(point)))])
    _, strengths, directions = np.linalg.svd(rows, full_matrices=False)
    flat = strengths <= 1e-7 * strengths[0]
    return np.linalg.norm(directions[flat], axis=0) > 1e-3, int((~flat).sum())


def mirrored(model: ProspectModel, point: Array) -> NDArray[np.bool_]:
    """Which weighting parameters predict the same at 2 as at 1/2, though not as at 1."""
    weights = np.isin(model.free, ["gamma", "delta"])
    with np.errstate(all="ignore"):
        half, one, two = (
            model.predict(np.where(np.diag(weights), np.log(x), point)) for x in (0.5, 1, 2)
        )
    return np.isclose(half, two, atol=0).all(axis=1) & ~np.isclose(one, two, atol=0).all(axis=1)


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
    # Distances from the best point, each with the root of its rise as a share of the one sought.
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
        # Walk outwards until past the end, then close in on it. The root is nearly linear.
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
    generator = np.random.default_rng(seed)
    respondents = model.answers.respondents
    size = max(1, min(batch_size(model), 1_000_000 // respondents))
    fits = []
    for done in range(0, resamples, size):
        many = min(size, resamples - done)
        draws = generator.multinomial(respondents, np.full(respondents, 1 / respondents), many)
        counts, means = model.answers.totals(draws.astype(float))
        fits.append(minimise(model, np.tile(point, (many, 1)), counts, means)[0])
    ends = np.quantile(np.concatenate(fits), [0.025, 0.975], axis=0).T
    ends[ends[:, 0] <= model.low, 0] = -np.inf
    ends[ends[:, 1] >= model.high, 1] = np.inf
    return ends


def _refit(model: ProspectModel, starts: Array, held: NDArray[np.bool_]) -> tuple[Array, Array]:
    totals = model.answers.totals()
    if SENSITIVITY not in model.free:
        return minimise(model, starts, *totals, held)
    both = np.vstack([starts, blurred(model, starts)])
    points, deviances = minimise(model, both, *totals, np.vstack([held, held]))
    better = deviances.reshape(2, -1).argmin(axis=0) * len(starts) + np.arange(len(starts))
    return points[better], deviances[better]
