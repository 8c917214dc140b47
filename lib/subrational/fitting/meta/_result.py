"""What a meta-analysis returns."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from subrational.fitting.meta._design import DesignMatrix
from subrational.stats import Estimate

if TYPE_CHECKING:
    import altair as alt


class Pooled(NamedTuple):
    """A pooled figure, its standard error and its 95% interval."""

    estimate: float
    se: float
    low: float
    high: float


@dataclass(frozen=True)
class Regression:
    """The fitted coefficients, which are on a design that `rescale` has centred and scaled."""

    design: DesignMatrix
    rescale: NDArray[np.float64]
    coefficients: NDArray[np.float64]
    covariance: NDArray[np.float64]
    critical: float

    def combine(self, row: NDArray[np.float64]) -> Pooled:
        row = row @ self.rescale
        value, se = float(row @ self.coefficients), float(np.sqrt(row @ self.covariance @ row))
        return Pooled(value, se, value - self.critical * se, value + self.critical * se)


@dataclass(frozen=True)
class MetaAnalysis:
    """A fitted model. With moderators, `estimate` is at their means and the rest is residual.

    Attributes:
        tau2: the variance of true effects. In three levels it is the sum of `tau2_between` and
            `tau2_within` studies, which are None in two.
        q, q_p: Cochran's test that `tau2` is zero.
        i2: `tau2` as a percentage of itself plus a typical sampling variance.
        prediction: where 95% of new true effects should lie.
        coefficients: `term, estimate, se, low, high, p`.
        rows: each estimate's `label, estimate, low, high` and its `weight` in the pooled one.
    """

    estimate: float
    se: float
    low: float
    high: float
    tau2: float
    tau2_between: float | None
    tau2_within: float | None
    q: float
    q_p: float
    i2: float
    prediction: tuple[float, float]
    estimates: int
    studies: int
    method: str
    notes: tuple[str, ...]
    coefficients: pd.DataFrame = field(repr=False)
    rows: pd.DataFrame = field(repr=False)
    _regression: Regression = field(repr=False)

    @property
    def levels(self) -> int:
        return 2 if self.tau2_between is None else 3

    def at(self, /, **moderators: Any) -> Pooled:
        """The pooled figure at these moderator values, with the others at their means."""
        return self._regression.combine(self._regression.design.row(moderators))

    def forest(self) -> "alt.LayerChart":
        """A forest plot: each estimate with its interval and weight, above the pooled one."""
        from subrational.fitting.meta._forest import forest

        return forest(self.rows, Estimate(self.estimate, self.low, self.high))

    def to_dict(self) -> dict[str, Any]:
        """What `subrational meta --json` prints."""
        names = ["estimate", "se", "low", "high", "tau2"]
        names += ["tau2_between", "tau2_within"] if self.levels == 3 else []
        names += ["q", "q_p", "i2", "prediction", "estimates", "studies", "levels", "method"]
        found = {name: getattr(self, name) for name in names}
        if len(self.coefficients) > 1:
            found["coefficients"] = self.coefficients.to_dict("records")
        return {**found, "notes": list(self.notes)}
