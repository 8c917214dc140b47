"""The eight cognitive models: one six-parameter learner, with some parameters tied or fixed.

The learner sees a payout in two ways: by its size, and by its standing within its trial. Payouts
are arrays over trials and listed positions, with NaN where nothing was shown.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from subrational.envs.bandit import Task, get_task
from subrational.errors import SubrationalError, check_choice, check_number, check_whole
from subrational.players import Array

OUTCOME_RANGES = ("cell", "run")
# One of those names, the lowest and the highest payout, or "run" followed by those two.
OutcomeRange = str | tuple[float, float] | tuple[str, float, float]


class Parameters(NamedTuple):
    """The learner of Hayes, Yax and Palminteri (2024).

    Attributes:
        alpha_con, alpha_dis: the learning rates for news that confirms the choice (the chosen
            machine did better than expected, or another did worse), and for news against it.
        beta_train, beta_transfer: how strongly learned values decide a choice, in each phase.
        bias_first: the pull of the machine listed first, in log odds.
        omega: the weight on an outcome's standing within its trial, against its size.
    """

    alpha_con: float = 0.3
    alpha_dis: float = 0.3
    beta_train: float = 10.0
    beta_transfer: float = 10.0
    bias_first: float = 0.0
    omega: float = 0.0

    @classmethod
    def of(cls, row: Mapping[str, Any]) -> "Parameters":
        """The parameters in a row of fits."""
        if missing := [name for name in cls._fields if name not in row]:
            raise SubrationalError(f"The row of fits has no {missing[0]!r}.")
        return cls(*(row[name] for name in cls._fields))


LOWEST = Parameters(0.001, 0.001, 0.001, 0.001, -100, 0)
HIGHEST = Parameters(0.999, 0.999, 99.999, 99.999, 100, 1)


def checked(parameters: Parameters) -> Array:
    """The parameters as an array, refused if they make no sense. Fitting has tighter bounds."""
    limits = [(0, 1), (0, 1), (0, np.inf), (0, np.inf), (-np.inf, np.inf), (0, 1)]
    named = zip(Parameters._fields, Parameters(*parameters), limits, strict=True)
    return np.array([check_number(name, value, *limit) for name, value, limit in named])


class LearningModel(NamedTuple):
    relative: bool
    two_alphas: bool
    two_betas: bool

    @property
    def ties(self) -> Array:
        """Ones and zeros, with a row for each of the six parameters and a column per free one."""
        sources = [0, 1 if self.two_alphas else 0, 2, 3 if self.two_betas else 2, 4, 5]
        free = sorted(set(sources if self.relative else sources[:-1]))
        return np.equal.outer(sources, free).astype(float)

    @property
    def size(self) -> int:
        return 3 + sum(self)

    def extends(self, other: "LearningModel") -> bool:
        """Whether this is `other` with one more parameter set free."""
        return self.size == other.size + 1 and all(np.greater_equal(self, other))

    def at_bounds(self, parameters: Parameters) -> list[str]:
        """The free parameters that a fit left on a bound, where the data may want to go further."""
        bounded = np.isclose([LOWEST, HIGHEST], parameters, rtol=1e-4, atol=1e-6).any(axis=0)
        return np.array(Parameters._fields)[bounded & self.ties.any(axis=1)].tolist()


# In the authors' order, in which every model comes after those that it extends.
MODELS = {
    f"{family}{variant}": LearningModel(family == "REL", two_alphas, two_betas)
    for family in ("ABS", "REL")
    for variant, two_alphas, two_betas in (
        ("", False, False),
        ("-2beta", False, True),
        ("-2alpha", True, False),
        ("-full", True, True),
    )
}


def read_range(outcome_range: OutcomeRange) -> tuple[bool, tuple[float, float] | None]:
    """Whether payouts are scaled by those that a run has seen, and their limits if stated."""
    match outcome_range:
        case ("run", low, high) | (low, high):
            low = check_number("The outcome range's low end", low)
            high = check_number("The outcome range's high end", high, low)
            return outcome_range[0] == "run", (low, high)
    return check_choice("outcome range", outcome_range, OUTCOME_RANGES) == "run", None


def scaled_outcomes(payouts: Array, outcome_range: OutcomeRange) -> tuple[Array, Array]:
    """The absolute and the relative outcomes, each from a lowest payout (0) to a highest (1).

    For the first, these are the whole array's, or with "run" those seen up to and including each
    trial. It is 0.5 while they are equal. For the second they are the trial's own, and equal
    payouts share 1 among them.
    """
    by_run, limits = read_range(outcome_range)
    low, high = (end.reduce(payouts, axis=-1, keepdims=True) for end in (np.fmin, np.fmax))
    shown = np.isfinite(payouts).sum(axis=-1, keepdims=True)
    relative = _scaled(payouts, low, high, 1 / np.maximum(shown, 1))
    if by_run:
        seen = np.fmin.accumulate(low, axis=-2), np.fmax.accumulate(high, axis=-2)
        return _scaled(payouts, *seen, 0.5), relative
    lowest, highest = limits or (np.nanmin(low), np.nanmax(high))
    return _scaled(payouts, lowest, highest, 0.5), relative


def _scaled(payouts: Array, low: Any, high: Any, if_equal: float | Array) -> Array:
    return np.where(high > low, (payouts - low) / np.where(high > low, high - low, 1), if_equal)


def simulate(
    task: int | Task,
    parameters: Parameters,
    runs: int = 30,
    *,
    seed: int = 0,
    outcome_range: OutcomeRange = "cell",
) -> pd.DataFrame:
    """The trials of a learner with `parameters`, in the columns that `fit` and `score` read.

    Args:
        task: one of the study's tasks, from 1 to 5, or your own.
        runs: how many times the learner plays it, each from the start.
        outcome_range: what payouts are scaled by, as in `fit`.

    >>> trials = simulate(3, Parameters(omega=0.25), runs=2)
    >>> trials.groupby("id").size().tolist()
    [88, 88]
    """
    rng = np.random.default_rng(check_whole("seed", seed))
    schedule = get_task(task).draw(runs, rng)
    alpha_con, alpha_dis, beta_train, beta_transfer, bias_first, omega = checked(parameters)
    runs, trials, width = schedule.options.shape
    absolute, relative = scaled_outcomes(schedule.payouts[:, : schedule.training], outcome_range)
    outcomes = np.nan_to_num((1 - omega) * absolute + omega * relative)

    # The largest of log odds plus Gumbel noise is a draw from their softmax.
    pulls = np.where(schedule.options >= 0, rng.gumbel(size=(runs, trials, width)), -np.inf)
    pulls[..., 0] += bias_first
    # An empty position points at a spare last column, which no choice reads.
    options = np.maximum(schedule.options, -1)
    values = np.full((runs, options.max() + 2), 0.5)
    run, choices = np.arange(runs)[:, None], np.empty((runs, trials), dtype=np.int64)
    for trial in range(trials):
        offered = values[run, options[:, trial]]
        training = trial < schedule.training
        beta = beta_train if training else beta_transfer
        choices[:, trial] = (beta * offered + pulls[:, trial]).argmax(axis=1)
        if training:
            surprise = outcomes[:, trial] - offered
            confirms = (np.arange(width) == choices[:, [trial]]) == (surprise >= 0)
            values[run, options[:, trial]] += np.where(confirms, alpha_con, alpha_dis) * surprise
    return schedule.table(choices)
