"""The variances between and within studies, and the regression that they weight."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from subrational.fitting._rows import Array


@dataclass(frozen=True)
class Sample:
    """Estimates `y` with sampling variances `v`, design `x`, and each row's study from 0."""

    y: Array
    v: Array
    x: Array
    study: NDArray[np.intp]

    def weigh(self, columns: Array, between: float, within: float) -> tuple[Array, float]:
        """The inverse covariance times `columns`, and the covariance's log determinant.

        A study's block is a diagonal plus a constant, so the cost is linear in the rows.
        """
        w = 1 / (self.v + within)
        totals = np.bincount(self.study, w)
        means = np.column_stack([np.bincount(self.study, w * c) / totals for c in columns.T])
        kept = means / (1 + between * totals[:, None])
        weighed = w[:, None] * (columns - means[self.study] + kept[self.study])
        return weighed, float(np.log1p(between * totals).sum() - np.log(w).sum())

    def regress(self, between: float, within: float) -> tuple[Array, Array, float, float]:
        """Coefficients, their covariance, the weighted residual squares and the REML deviance."""
        weighed, log_determinant = self.weigh(self.x, between, within)
        information = self.x.T @ weighed
        covariance: Array = np.linalg.inv(information).astype(float)
        coefficients = covariance @ (weighed.T @ self.y)
        residuals = self.y - self.x @ coefficients
        squares = float(residuals @ self.weigh(residuals[:, None], between, within)[0][:, 0])
        deviance = log_determinant + np.linalg.slogdet(information)[1] + squares
        return coefficients, covariance, squares, float(deviance)


def reml_variances(sample: Sample, nested: bool) -> tuple[float, float]:
    """The variances between studies (0 unless `nested`) and within them.

    Neither statsmodels nor PyMARE fits three levels, and PyMARE's search in two loses digits when
    a few standard errors are vast.
    """
    from scipy.optimize import minimize

    def variances(spreads: Array) -> tuple[float, float]:
        return float(spreads[0] ** 2) if nested else 0.0, float(spreads[-1] ** 2)

    def deviance(spreads: Array) -> float:
        return sample.regress(*variances(spreads))[3]

    # The surface can have two minima, so a wide grid picks the start.
    size = 2 if nested else 1
    grid = np.geomspace(np.sqrt(sample.v.min()) / 10, np.ptp(sample.y) + 1, 12 if nested else 60)
    start = min(map(np.array, product(grid, repeat=size)), key=deviance)
    options = {"xatol": 1e-8 * start.max(), "fatol": 1e-9, "maxiter": 1000}
    found = minimize(deviance, start, method="Nelder-Mead", options=options)
    # The search only nears an edge. A variance that adds nothing is exactly zero.
    edges = (found.x * kept for kept in product((0, 1), repeat=size))
    return variances(next(edge for edge in edges if deviance(edge) <= found.fun + 1e-9))
