"""Tests that the studies' analyses need, beyond those of `stats`."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import integrate, stats

from subrational.stats import Estimate

_CAUCHY_SCALE = np.sqrt(2) / 2


def bayes_factor(t: float, n: int, m: int | None = None, *, one_sided: bool = False) -> float:
    """The JZS Bayes factor for an effect (Rouder et al. 2009), from one or two samples' t.

    `one_sided` allows only positive effects.
    """
    size, df = (n, n - 1) if m is None else (n * m / (n + m), n + m - 2)

    # The Cauchy prior is a normal whose variance g is inverse gamma. Given g, t is a scaled
    # Student variable, and the chance that the effect is positive is a Student tail.
    def given(log_g: np.ndarray) -> np.ndarray:
        spread = 1 + size * np.exp(log_g)
        scaled = t / np.sqrt(spread)
        ratio = np.exp(stats.t.logpdf(scaled, df) - stats.t.logpdf(t, df)) / np.sqrt(spread)
        if one_sided:
            slant = scaled * np.sqrt((spread - 1) * (df + 1) / (df + scaled**2))
            ratio *= 2 * stats.t.cdf(slant, df + 1)
        prior = stats.invgamma.pdf(np.exp(log_g), 0.5, scale=_CAUCHY_SCALE**2 / 2)
        return ratio * prior * np.exp(log_g)

    grid = np.linspace(-10, 30, 2001)
    return float(integrate.trapezoid(given(grid), grid))


def t_test(*samples: ArrayLike) -> dict[str, float]:
    """Of one sample of gaps, or Welch's of two. Their d and Bayes factor pool the variances."""
    arrays = [np.asarray(sample, dtype=float) for sample in samples]
    if len(arrays) == 1:
        test = pooled = stats.ttest_1samp(*arrays, 0)
    else:
        test, pooled = (stats.ttest_ind(*arrays, equal_var=equal) for equal in (False, True))
    low, high = test.confidence_interval()
    return {
        "gap": (low + high) / 2,
        "low": low,
        "high": high,
        "t": test.statistic,
        "df": test.df,
        "p": test.pvalue,
        "d": pooled.statistic * np.sqrt(sum(1 / len(each) for each in arrays)),
        "bayes_factor": bayes_factor(pooled.statistic, *map(len, arrays)),
    }


def clustered(values: ArrayLike, units: ArrayLike, predictors: ArrayLike | None = None) -> Estimate:
    """The mean of `values`, or their slope on the first predictor, clustered by unit."""
    from statsmodels.regression.linear_model import OLS

    y = np.asarray(values, dtype=float)
    x = np.ones_like(y) if predictors is None else np.asarray(predictors, dtype=float)
    fit = OLS(y, x).fit(cov_type="cluster", cov_kwds={"groups": np.array(units, int)}, use_t=True)
    return Estimate(fit.params[0], *fit.conf_int()[0])
