"""What prospect theory predicts, the best fit, and how far each parameter can move from it.

Starts, resamples and profiles take thousands of fits of a few parameters. SciPy makes one at a
time, and its overhead would be nearly all of the cost, so every step here runs over a batch.
"""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit

from subrational.fitting.prospect._answers import ProspectAnswers
from subrational.players import Array
from subrational.theory.prospect import weight

SENSITIVITY = "sensitivity"
Shared = bool | Literal["curvature"] | None
_GAIN_TWINS = {"beta": "alpha", "delta": "gamma"}
_NUDGE = 1e-7
_LONGEST_STEP = 1.0
_ITERATIONS = 300
_STARTS = 24
_PROFILE_STEPS = 60
# Fits times questions in one batch, so that memory does not grow with the number of fits.
_BATCH_CELLS = 40_000

BOUNDS = {
    **dict.fromkeys(("alpha", "beta", "gamma", "delta"), (0.01, 4.0)),
    "lambda": (0.01, 100.0),
    SENSITIVITY: (1e-4, 1e6),
}


class _Side:
    """The gains of some lotteries, or the sizes of their losses, valued without loss aversion.

    Value is the gains' worth less lambda times the losses' worth. Powers and weights are taken
    once for each distinct amount and chance, which is most of a fit's time.
    """

    def __init__(self, far: Array, near: Array, chance: Array) -> None:
        sizes = np.maximum(np.stack([far, near]), 0)
        self._sizes, (self._far, self._near) = np.unique(sizes, return_inverse=True)
        self._chances, self._chance = np.unique(chance, return_inverse=True)

    def worth(self, exponent: Array, distortion: Array, weighting: str) -> Array:
        felt = self._sizes**exponent
        near = felt[:, self._near]
        on_far = weight(self._chances, distortion, weighting)[:, self._chance]
        return near + on_far * (felt[:, self._far] - near)


class ProspectModel:
    """The fit's free parameters and its deviance. A point holds the logs of the free parameters."""

    def __init__(
        self, answers: ProspectAnswers, weighting: str, noise: bool, shared: Shared, fixed: dict
    ) -> None:
        self.answers, self.weighting, self.fixed = answers, weighting, fixed
        best, worst, chance = np.moveaxis(answers.lotteries, -1, 0)
        self._gains, self._losses = _Side(best, worst, chance), _Side(-worst, -best, 1 - chance)
        self.has_gains, self.has_losses = bool((best > 0).any()), bool((worst < 0).any())
        self.has_trade_offs = bool(((best > 0).any(axis=1) & (worst < 0).any(axis=1)).any())
        both = self.has_gains and self.has_losses
        if shared is None:
            risky = best > worst
            shared = both and not ((risky & (worst >= 0)).any() and (risky & (best <= 0)).any())
        twins = {"beta": "alpha"} if shared == "curvature" else _GAIN_TWINS if shared else {}
        self.tied = {name: twin for name, twin in twins.items() if name not in fixed}
        matters = {
            **{name: self.has_gains or name in twins.values() for name in ("alpha", "gamma")},
            **dict.fromkeys(("beta", "delta"), self.has_losses),
            # Between choices with no trade-off, lambda still lets losses have their own noise.
            "lambda": self.has_trade_offs or (both and answers.are_choices),
            SENSITIVITY: noise and answers.are_choices,
        }
        self.free = [
            name for name in BOUNDS if matters[name] and name not in fixed and name not in self.tied
        ]
        self.low, self.high = np.log([BOUNDS[name] for name in self.free]).reshape(-1, 2).T
        # Errors and sensitivity are measured against a typical stake, so no limit needs a currency.
        stakes = np.abs(answers.lotteries[..., :2])
        self.stake = float(np.median(stakes[stakes > 0])) if stakes.any() else 1.0

    def named(self, points: Array) -> dict[str, Array]:
        """Every parameter as a column, with a row for each point."""
        values = {name: np.full((len(points), 1), self.fixed.get(name, 1.0)) for name in BOUNDS}
        values.update(zip(self.free, np.exp(points).T[..., None], strict=True))
        values |= {name: values[twin] for name, twin in self.tied.items()}
        if SENSITIVITY in self.free:
            values[SENSITIVITY] /= self.stake ** values["alpha" if self.has_gains else "beta"]
        return values

    def predict(self, points: Array) -> Array:
        """By point and question: the log odds of B, or the answer in dollars."""
        at = self.named(points)
        gains = self._gains.worth(at["alpha"], at["gamma"], self.weighting)
        losses = self._losses.worth(at["beta"], at["delta"], self.weighting)
        losses *= at["lambda"][..., None]
        worth = gains - losses
        if self.answers.are_choices:
            return at[SENSITIVITY] * (worth[..., 1] - worth[..., 0])
        worth, matched = worth[..., 0], self.answers.break_even
        worth[:, matched] = losses[:, matched, 0] / gains[:, matched, 0]
        good = worth >= 0
        size = np.where(good, worth, -worth / at["lambda"])
        dollars = size ** np.where(good, 1 / at["alpha"], 1 / at["beta"])
        return np.sign(worth) * dollars * np.where(matched, self.answers.lotteries[:, 0, 2], 1)

    def slopes(self, points: Array, predicted: Array) -> Array:
        """The derivative of each prediction, by point, parameter and question."""
        nudged = (points[:, None] + _NUDGE * np.eye(len(self.free))).reshape(-1, len(self.free))
        changes = self.predict(nudged).reshape(*points.shape, -1) - predicted[:, None]
        return np.nan_to_num(changes / _NUDGE, posinf=0, neginf=0)

    def deviance(self, predicted: Array, counts: Array, means: Array) -> Array:
        """Twice the negative log-likelihood, or the squared error of each question's mean."""
        if self.answers.are_choices:
            against = np.maximum(predicted, 0) * (1 - means) + np.maximum(-predicted, 0) * means
            terms = 2 * (against + np.log1p(np.exp(-np.abs(predicted))))
        else:
            terms = ((predicted - means) / self.stake) ** 2
        return np.nan_to_num((counts * terms).sum(axis=1), nan=np.inf, posinf=np.inf)

    def pull(self, predicted: Array, counts: Array, means: Array) -> tuple[Array, Array]:
        """Half the deviance's first and second derivatives in each prediction."""
        if self.answers.are_choices:
            chance = expit(predicted)
            return counts * (chance - means), counts * chance * (1 - chance)
        return counts * (predicted - means) / self.stake**2, counts / self.stake**2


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
