"""What a meta-analysis returns."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from subrational.errors import SubrationalError, check_choice, check_number
from subrational.fitting._rows import Array
from subrational.fitting.meta._table import design_matrix
from subrational.stats import t_margin

if TYPE_CHECKING:
    import altair as alt

_MOST_DRAWN = 1000


class Pooled(NamedTuple):
    """A pooled figure, its standard error and its 95% interval."""

    estimate: float
    se: float
    low: float
    high: float


class Regression(NamedTuple):
    """The fitted coefficients, which are on a design that `rescale` has centred and scaled."""

    moderators: pd.DataFrame
    rescale: Array
    coefficients: Array
    covariance: Array
    freedom: float

    def at(self, values: dict[str, Any]) -> Pooled:
        if values and self.moderators.empty:
            raise SubrationalError("This analysis has no moderators.")
        moved = self.moderators.copy()
        for name, value in values.items():
            if moved[check_choice("moderator", name, moved)].dtype == "category":
                moved.loc[:, name] = check_choice(name, str(value), moved[name].cat.categories)
            else:
                moved[name] = check_number(name, value)
        return self.combine(design_matrix(moved).mean().to_numpy())

    def combine(self, row: Array) -> Pooled:
        row = row @ self.rescale
        value, se = float(row @ self.coefficients), float(np.sqrt(row @ self.covariance @ row))
        reach = float(t_margin(se, self.freedom))
        return Pooled(value, se, value - reach, value + reach)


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
        return self._regression.at(moderators)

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
        if len(self.coefficients) > 1:
            found["coefficients"] = self.coefficients.to_dict("records")
        return {**found, "notes": list(self.notes)}
