"""Means and intervals over demonstrations, with the respondent as the unit."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from pandas.api.typing import SeriesGroupBy

Range = tuple[float, float]
ANY: Range = (-np.inf, np.inf)
SHARE: Range = (0.0, 1.0)
GAP_IN_SHARES: Range = (-1.0, 1.0)

_Z = 1.959963984540054
_RESAMPLES = 2000


class Estimate(NamedTuple):
    """A figure and its 95% interval. The ends are NaN where the data give no interval."""

    value: float
    low: float = np.nan
    high: float = np.nan

    def cut_to(self, within: Range) -> "Estimate":
        """The same figure, with the ends kept to what is possible."""
        return Estimate(float(self.value), *np.clip([self.low, self.high], *within).tolist())

    def scaled(self, factor: float) -> "Estimate":
        """The same figure in other units, such as per cent for a `factor` of 100."""
        return Estimate(*(factor * each for each in self))


def mean_action(demonstrations: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """The weighted `mean` of the readable actions in each group. For 0 and 1 it is a share."""
    rows = demonstrations[demonstrations["action"].notna()]
    sums = (
        rows.assign(total=rows["action"] * rows["weight"])
        .groupby(list(by), observed=True)[["total", "weight"]]
        .sum()
    )
    return (sums["total"] / sums["weight"]).rename("mean").reset_index()


def share(units: NDArray[np.float64]) -> Estimate:
    """The mean of independent units from 0 to 1, with Wilson's interval.

    Unlike a bootstrap, it keeps some width when all units agree.
    """
    n = len(units)
    if n < 2:
        return Estimate(float(units[0]) if n else np.nan)
    p = float(np.mean(units))
    centre = (p + _Z**2 / (2 * n)) / (1 + _Z**2 / n)
    reach = _Z * np.sqrt(p * (1 - p) / n + _Z**2 / (4 * n**2)) / (1 + _Z**2 / n)
    return Estimate(p, 0.0 if p == 0 else centre - reach, 1.0 if p == 1 else centre + reach)


def t_interval(units: ArrayLike, within: Range = ANY) -> Estimate:
    """The mean of independent units, with Student's interval. Missing units are left out.

    Args:
        within: the least and the most that the mean can be. The interval is cut to them.
    """
    values = pd.Series(np.asarray(units, dtype=float)).dropna()
    mean, margin = values.mean(), t_margin(values.sem(), len(values) - 1)
    return Estimate(mean, mean - margin, mean + margin).cut_to(within)


def t_intervals(groups: SeriesGroupBy, count: str, within: Range = ANY) -> pd.DataFrame:
    """`t_interval` of each group: its keys, its units under `count`, `mean`, `low` and `high`."""
    table = groups.agg(**{count: "count"}, mean="mean")
    mean, margin = table["mean"], t_margin(groups.sem(), table[count] - 1)
    low, high = (mean - margin).clip(*within), (mean + margin).clip(*within)
    return table.assign(low=low, high=high).reset_index()


def t_margin(error: Any, freedom: Any) -> Any:
    """Half the width of Student's 95% interval, for standard errors as numbers or columns."""
    from scipy.special import stdtrit

    return stdtrit(freedom, 0.975) * error


def difference(first: Estimate, second: Estimate) -> Estimate:
    """`first` less `second`, for independent groups, by Newcombe's method of joining intervals."""
    gap = first.value - second.value
    below = np.hypot(first.value - first.low, second.high - second.value)
    above = np.hypot(first.high - first.value, second.value - second.low)
    return Estimate(gap, float(gap - below), float(gap + above))


def bootstrap(
    units: NDArray, statistic: Callable[[NDArray], float] = np.mean, *, seed: int = 0
) -> Estimate:
    """`statistic` of the rows of `units`, with a percentile interval from resampling the rows."""
    if len(units) < 2:
        return Estimate(float(statistic(units)) if len(units) else np.nan)
    picks = np.random.default_rng(seed).integers(len(units), size=(_RESAMPLES, len(units)))
    draws = [statistic(units[pick]) for pick in picks]
    low, high = np.quantile(draws, [0.025, 0.975], method="nearest")
    return Estimate(float(statistic(units)), float(low), float(high))
