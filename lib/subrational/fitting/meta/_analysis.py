"""The variances between and within studies, and the regression that they weight."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import chdtrc, stdtr

from subrational.errors import SubrationalError, check_choice, check_flag
from subrational.fitting._rows import Array, check_table, numbers
from subrational.fitting.meta import _table
from subrational.fitting.meta._result import MetaAnalysis, Regression
from subrational.stats import t_margin
from subrational.tables import place

_FEW_STUDIES = 10


def meta_analysis(
    table: pd.DataFrame,
    *,
    moderators: Sequence[str] = (),
    method: str = "reml",
    small_sample: bool = False,
    independent: bool = False,
) -> MetaAnalysis:
    """Pool estimates whose true effects vary.

    Args:
        table: `estimate`, and `se` or `variance`. With `study`, the estimates of one study share a
            random effect, which makes three levels. An optional `label` names each row.
        moderators: columns to regress on. Text is a set of levels, set against the first in order.
        method: "reml", or "dl" (DerSimonian and Laird; two levels only).
        small_sample: take intervals from Student's t, on as many degrees of freedom as there are
            studies less coefficients, and not from the normal.
        independent: take every row for a study of its own, whatever the other columns suggest.

    >>> table = pd.DataFrame({"estimate": [0.35, 0.4, 0.3], "se": [0.1, 0.15, 0.2]})
    >>> pooled = meta_analysis(table)
    >>> round(pooled.estimate, 3), round(pooled.se, 3)
    (0.356, 0.077)
    """
    check_choice("method", method, ("reml", "dl"))
    check_flag("small_sample", small_sample)
    check_table(table)
    estimates, variances = numbers(table, "estimate"), _table.read_variances(table)
    moderators = [moderators] if isinstance(moderators, str) else moderators
    _table.refuse_summary_rows(table, estimates, variances, moderators)
    values = _table.read_moderators(table, moderators)
    design = _table.design_matrix(values)
    apart = check_flag("independent", independent)
    study = np.arange(len(table)) if apart else _table.read_studies(table, moderators)
    (rows, terms), studies = design.shape, int(study.max()) + 1
    nested = studies < rows

    # Centred and scaled, so that neither the estimates' unit nor a column of years upsets the fit.
    unit, centre = float(np.sqrt(np.median(variances))), float(np.median(estimates))
    rescale = _standardiser(design)
    x = design.to_numpy() @ rescale
    sample = _Sample((estimates - centre) / unit, variances / unit**2, x, study)
    if nested:
        _check_nesting(sample, method)
    q, typical = sample.heterogeneity()
    if method == "reml":
        between, within = sample.reml_variances(nested)
    else:
        between, within = 0.0, typical * max(q / (rows - terms) - 1, 0)
    slopes, covariance, _, _ = sample.regress(between, within)
    freedom = max(studies - terms, 1) if small_sample else np.inf
    slopes = unit * slopes + centre * np.eye(terms)[0]
    regression = Regression(values, rescale, slopes, unit**2 * covariance, freedom)

    pooled, tau2 = regression.at({}), (between + within) * unit**2
    reach = float(t_margin(np.sqrt(pooled.se**2 + tau2), freedom))
    coefficients = pd.DataFrame([regression.combine(row) for row in np.eye(terms)])
    coefficients["p"] = 2 * stdtr(freedom, -abs(coefficients["estimate"] / coefficients["se"]))
    coefficients.insert(0, "term", design.columns)
    weights = sample.weigh(x, between, within)[0] @ covariance[0]
    few = f"With {studies} studies, normal intervals tend to be too narrow; try --small-sample."
    return MetaAnalysis(
        *pooled,
        tau2=tau2,
        tau2_between=between * unit**2 if nested else None,
        tau2_within=within * unit**2 if nested else None,
        q=q,
        q_p=float(chdtrc(rows - terms, q)),
        i2=100 * (between + within) / (between + within + typical),
        prediction=(pooled.estimate - reach, pooled.estimate + reach),
        estimates=rows,
        studies=studies,
        method=method,
        notes=(few,) if studies < _FEW_STUDIES and not small_sample else (),
        coefficients=coefficients,
        rows=_rows(table, estimates, variances).assign(weight=weights),
        _regression=regression,
    )


class _Sample(NamedTuple):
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

    def heterogeneity(self) -> tuple[float, float]:
        """Cochran's Q, and the typical sampling variance of Higgins and Thompson (2002)."""
        _, covariance, q, _ = self.regress(0, 0)
        weighed = self.x / self.v[:, None]
        trace = (1 / self.v).sum() - np.trace(covariance @ weighed.T @ weighed)
        return max(q, 0.0), float((len(self.y) - self.x.shape[1]) / trace)

    def reml_variances(self, nested: bool) -> tuple[float, float]:
        """The variances between studies (0 unless `nested`) and within them.

        Neither statsmodels nor PyMARE fits three levels, and PyMARE's search in two loses digits
        when a few standard errors are vast.
        """
        from scipy.optimize import minimize

        def variances(spreads: Array) -> tuple[float, float]:
            return float(spreads[0] ** 2) if nested else 0.0, float(spreads[-1] ** 2)

        def deviance(spreads: Array) -> float:
            return self.regress(*variances(spreads))[3]

        # The surface can have two minima, so a wide grid picks the start.
        size = 2 if nested else 1
        grid = np.geomspace(np.sqrt(self.v.min()) / 10, np.ptp(self.y) + 1, 12 if nested else 60)
        start = min(map(np.array, product(grid, repeat=size)), key=deviance)
        options = {"xatol": 1e-8 * start.max(), "fatol": 1e-9, "maxiter": 1000}
        found = minimize(deviance, start, method="Nelder-Mead", options=options)
        # The search only nears an edge. A variance that adds nothing is exactly zero.
        edges = (found.x * kept for kept in product((0, 1), repeat=size))
        return variances(next(edge for edge in edges if deviance(edge) <= found.fun + 1e-9))


def _standardiser(design: pd.DataFrame) -> Array:
    """The matrix that gives every column but the intercept a mean of 0 and a spread of 1."""
    matrix = design.to_numpy()
    spreads = np.append(1, matrix[:, 1:].std(axis=0))
    rescale = np.diag(1 / spreads)
    rescale[0, 1:] = -matrix[:, 1:].mean(axis=0) / spreads[1:]
    # The diagonal of the QR decomposition is the size of what each column adds to those before it.
    idle = np.abs(np.linalg.qr(matrix @ rescale).R.diagonal()) < 1e-7
    if idle.any():
        term = design.columns[idle][0]
        raise SubrationalError(f"The moderator {term!r} adds nothing to those before it.")
    return rescale


def _check_nesting(sample: _Sample, method: str) -> None:
    if method != "reml":
        raise SubrationalError("Three levels need the method reml. Use it, or --independent.")
    studies = sample.study.max() + 1
    inside = sample.x - pd.DataFrame(sample.x).groupby(sample.study).transform("mean").to_numpy()
    rank = studies + np.linalg.matrix_rank(inside, tol=1e-8)
    if rank == sample.x.shape[1]:
        cause = "every row is from one study" if studies == 1 else "the moderators tell them apart"
        raise SubrationalError(
            f"Too little data for the variance between studies: {cause}. Pass --independent."
        )
    if rank == len(sample.y):
        raise SubrationalError(
            "Too little data for the variance within studies: the moderators account for every "
            "difference within one. Drop a moderator, or pass --independent."
        )


def _rows(table: pd.DataFrame, estimates: Array, variances: Array) -> pd.DataFrame:
    named = table.filter(["label", "study"]).astype(object).fillna("")
    labels = [place(table, row) for row in table.index] if named.empty else named.iloc[:, 0]
    reach = t_margin(np.sqrt(variances), np.inf)
    ends = {"low": estimates - reach, "high": estimates + reach}
    return pd.DataFrame({"label": list(map(str, labels)), "estimate": estimates, **ends})
