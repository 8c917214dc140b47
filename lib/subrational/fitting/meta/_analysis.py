"""The variances between and within studies, and the regression that they weight."""

from collections.abc import Sequence
from itertools import product
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import chdtrc, stdtr

from subrational.errors import SubrationalError, check_choice, check_flag, check_number
from subrational.fitting.meta._table import design_matrix, read_estimates
from subrational.players import Array
from subrational.stats import t_margin

if TYPE_CHECKING:
    import altair as alt

_FEW_STUDIES = 10
_MOST_DRAWN = 1000


class Pooled(NamedTuple):
    """A pooled figure, its standard error and its 95% interval."""

    estimate: float
    se: float
    low: float
    high: float


class MetaAnalysis:
    """What `meta_analysis` finds. It prints as `subrational meta` does.

    Attributes:
        estimate, se, low, high: the pooled figure. With moderators it is at their means, and the
            variances below are what they leave unexplained.
        tau2: the variance of true effects. In three levels it is the sum of `tau2_between` and
            `tau2_within` studies, which are None in two.
        q, q_p: Cochran's test that `tau2` is zero.
        i2: `tau2` as a percentage of itself plus a typical sampling variance.
        prediction: where 95% of new true effects should lie.
        estimates, studies, levels: how many there are of each.
        rows: each estimate's `label, estimate, low, high` and its `weight` in the pooled one.
    """

    def __init__(
        self, rows: pd.DataFrame, moderators: pd.DataFrame, method: str, small_sample: bool
    ) -> None:
        design = design_matrix(moderators)
        # Copies, since np.bincount would copy a read-only view of the table at every call.
        y, v, study = (np.array(rows[name]) for name in ("estimate", "variance", "study"))
        self.estimates, self.studies, self.method = len(rows), int(study.max()) + 1, method
        terms, nested = len(design.columns), self.studies < self.estimates
        self.levels = 3 if nested else 2

        # Centred and scaled, so that neither the unit nor a column of years upsets the fit.
        unit, centre = float(np.sqrt(np.median(v))), float(np.median(y))
        self._moderators, self._rescale = moderators, _standardiser(design)
        sample = _Sample((y - centre) / unit, v / unit**2, design.to_numpy() @ self._rescale, study)
        if nested:
            _check_nesting(sample, method)
        self.q, typical = sample.heterogeneity()
        self.q_p = float(chdtrc(len(rows) - terms, self.q))
        if method == "reml":
            between, within = sample.reml_variances(nested)
        else:
            between, within = 0.0, typical * max(self.q / (len(rows) - terms) - 1, 0)
        self.tau2 = (between + within) * unit**2
        self.tau2_between = between * unit**2 if nested else None
        self.tau2_within = within * unit**2 if nested else None
        self.i2 = 100 * (between + within) / (between + within + typical)

        slopes, covariance, _, _ = sample.regress(between, within)
        self._slopes = unit * slopes + centre * np.eye(terms)[0]
        self._covariance = unit**2 * covariance
        self._freedom = max(self.studies - terms, 1) if small_sample else np.inf
        self.estimate, self.se, self.low, self.high = self.at()
        reach = float(t_margin(np.sqrt(self.se**2 + self.tau2), self._freedom))
        self.prediction = (self.estimate - reach, self.estimate + reach)
        weights = sample.weigh(sample.x, between, within)[0] @ covariance[0]
        self.rows = rows[["label", "estimate", "low", "high"]].assign(weight=weights)
        few = f"With {self.studies} studies, normal intervals tend to be too narrow"
        narrow = self.studies < _FEW_STUDIES and not small_sample
        self.notes = (f"{few}; try --small-sample.",) if narrow else ()

    @property
    def coefficients(self) -> pd.DataFrame:
        """A row for each `term`, with its `estimate, se, low, high, p`."""
        found = pd.DataFrame([self._combine(row) for row in np.eye(len(self._slopes))])
        found.insert(0, "term", design_matrix(self._moderators).columns)
        return found.assign(p=2 * stdtr(self._freedom, -abs(found["estimate"] / found["se"])))

    def at(self, /, **moderators: Any) -> Pooled:
        """The pooled figure at these moderator values, with the others at their means."""
        if moderators and self._moderators.empty:
            raise SubrationalError("This analysis has no moderators.")
        moved = self._moderators.copy()
        for name, value in moderators.items():
            if moved[check_choice("moderator", name, moved)].dtype == "category":
                moved.loc[:, name] = check_choice(name, str(value), moved[name].cat.categories)
            else:
                moved[name] = check_number(name, value)
        return self._combine(design_matrix(moved).mean().to_numpy())

    def _combine(self, design_row: Array) -> Pooled:
        row = design_row @ self._rescale
        value, se = float(row @ self._slopes), float(np.sqrt(row @ self._covariance @ row))
        reach = float(t_margin(se, self._freedom))
        return Pooled(value, se, value - reach, value + reach)

    def forest(self) -> "alt.LayerChart":
        """A forest plot: each estimate with its interval and weight, above the pooled one."""
        import altair as alt

        from subrational.charts import KINDS

        if (count := len(self.rows)) > _MOST_DRAWN:
            raise SubrationalError(f"A forest plot holds {_MOST_DRAWN:,} rows, not {count:,}.")
        pooled = {"label": "Pooled", "estimate": self.estimate, "low": self.low, "high": self.high}
        # Rows are placed by number, so that two with one label stay apart.
        rows = pd.concat([self.rows, pd.DataFrame([pooled])]).assign(place=range(count + 1))
        # One vast interval would squeeze the rest to dots, so it may run off the edge.
        reach = 3 * float((rows["high"] - rows["low"]).median())
        left = max(rows["low"].min(), min(rows["estimate"].min() - reach, self.low))
        right = min(rows["high"].max(), max(rows["estimate"].max() + reach, self.high))
        scale = alt.Scale(domain=[float(left), float(right)], zero=False, clamp=True)
        x = alt.X("estimate:Q", title="Estimate and 95% interval", scale=scale).axis(tickCount=6)
        base = alt.Chart(rows).encode(alt.Y("place:O", axis=None))
        total = base.transform_filter(alt.datum.place == count)
        weights = alt.Size("weight:Q", legend=None, scale={"range": [15, 150], "clamp": True})
        layers = [
            alt.Chart(rows.tail(1)).mark_rule(color=KINDS["theory"], strokeDash=[4, 3]).encode(x),
            base.mark_rule(color=KINDS["theory"]).encode(x="low:Q", x2="high:Q"),
            base.transform_filter(alt.datum.place < count)
            .mark_square(color=KINDS["archive"], opacity=1)
            .encode(x, size=weights, tooltip=["label", "estimate", "low", "high", "weight"]),
            total.mark_point(shape="diamond", size=200, color=KINDS["people"]).encode(x),
            base.mark_text(align="right", dx=-8, limit=260).encode(x=alt.value(0), text="label:N"),
        ]
        return alt.LayerChart(layer=layers).properties(width=380, height=alt.Step(18))

    def to_dict(self) -> dict[str, Any]:
        """What `subrational meta --json` prints."""
        names = ["estimate", "se", "low", "high", "tau2"]
        names += ["tau2_between", "tau2_within"] if self.levels == 3 else []
        names += ["q", "q_p", "i2", "prediction", "estimates", "studies", "levels", "method"]
        found = {name: getattr(self, name) for name in names}
        if not self._moderators.empty:
            found["coefficients"] = self.coefficients.to_dict("records")
        return {**found, "notes": list(self.notes)}

    def __repr__(self) -> str:
        studies = parts = ""
        if self.levels == 3:
            studies = f" in {self.studies} studies"
            parts = f" ({self.tau2_between:.4g} between studies, {self.tau2_within:.4g} within)"
        where = "" if self._moderators.empty else ", at the moderators' means"
        paragraphs = [
            f"{self.estimates} estimates{studies}, {self.levels} levels, {self.method.upper()}",
            f"estimate    {self.estimate:.4g} (se {self.se:.4g}){where}\n"
            f"interval    {self.low:.4g} to {self.high:.4g}\n"
            f"prediction  {self.prediction[0]:.4g} to {self.prediction[1]:.4g}\n"
            f"tau2        {self.tau2:.4g}{parts}\n"
            f"I2          {self.i2:.1f}%\n"
            f"Q           {self.q:.4g} (p = {self.q_p:.2g})",
        ]
        if not self._moderators.empty:
            # A term holds the file's own text, which must not reach a terminal as control codes.
            table = self.coefficients.replace({"term": r"[\x00-\x1f\x7f-\x9f]"}, "?", regex=True)
            paragraphs.append(table.to_string(index=False, float_format="{:.4g}".format))
        return "\n\n".join([*paragraphs, *self.notes])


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
    check_flag("independent", independent)
    names = [moderators] if isinstance(moderators, str) else moderators
    return MetaAnalysis(*read_estimates(table, names, independent), method, small_sample)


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
