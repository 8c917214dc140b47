"""The forest plot."""

import altair as alt
import pandas as pd

from subrational.charts import KINDS
from subrational.errors import SubrationalError
from subrational.stats import Estimate

_MOST_ROWS = 1000
_ROW_HEIGHT = 18


def forest(estimates: pd.DataFrame, overall: Estimate) -> alt.LayerChart:
    if len(estimates) > _MOST_ROWS:
        raise SubrationalError(
            f"A forest plot shows at most {_MOST_ROWS:,} estimates, not {len(estimates):,}."
        )
    pooled = pd.DataFrame([["Pooled", *overall]], columns=["label", "estimate", "low", "high"])
    # Rows are placed by number, so that two with one label stay apart.
    rows = pd.concat([estimates, pooled], ignore_index=True)
    rows["place"] = rows.index
    # One vast interval would squeeze the rest to dots, so it may run off the edge.
    reach = 3 * float((rows["high"] - rows["low"]).median())
    left = max(rows["low"].min(), min(rows["estimate"].min() - reach, overall.low))
    right = min(rows["high"].max(), max(rows["estimate"].max() + reach, overall.high))
    scale = alt.Scale(domain=[float(left), float(right)], zero=False, clamp=True)
    x = alt.X("estimate:Q", title="Estimate and 95% interval", scale=scale).axis(tickCount=6)
    base = alt.Chart(rows).encode(alt.Y("place:O", axis=None))
    total = base.transform_filter(alt.datum.place == len(estimates))
    weights = alt.Size("weight:Q", legend=None, scale=alt.Scale(range=[15, 150], clamp=True))
    layers = [
        alt.Chart(rows.tail(1)).mark_rule(color=KINDS["theory"], strokeDash=[4, 3]).encode(x),
        base.mark_rule(color=KINDS["theory"]).encode(x="low:Q", x2="high:Q"),
        base.transform_filter(alt.datum.place < len(estimates))
        .mark_square(color=KINDS["archive"], opacity=1)
        .encode(x, size=weights, tooltip=["label", "estimate", "low", "high", "weight"]),
        total.mark_point(shape="diamond", size=200, color=KINDS["people"]).encode(x),
        base.mark_text(align="right", dx=-8, limit=260).encode(x=alt.value(0), text="label:N"),
    ]
    chart = alt.LayerChart(layer=layers)
    return chart.properties(width=380, height=alt.Step(_ROW_HEIGHT))
