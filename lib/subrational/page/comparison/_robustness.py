"""Whether a model's answers can be read, and whether they follow the question or its wording."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import pandas as pd

from subrational import charts, llm, page
from subrational.llm.questions import RESERVED
from subrational.page.comparison._answers import means, players

Axis = tuple[str, str]

_FACTORS = {
    "persona": "persona",
    "swapped": "option order",
    "paraphrase": "paraphrase",
    "disguised": "cover story",
}


def readability(answers: pd.DataFrame) -> pd.DataFrame:
    """`llm.outcomes` under the players' short names."""
    report = llm.outcomes(answers.assign(model=answers["player"]))
    return report.rename(columns={"cut_off": "cut off", "leftover": "mass on no legal answer"})


def across_wordings(
    answers: pd.DataFrame, chapter: str, x: Axis, y_title: str, **options: Any
) -> alt.FacetChart:
    """The panel's mean action in each wording, with a plot per persona."""
    table = means(answers[answers["model"] == "panel"], chapter, x[0])
    table["player"] = f"{charts.PANEL}, " + table["wording"]
    kinds = dict.fromkeys(table["player"], "panel")
    chart = charts.compare(table, x, ("mean", y_title), kinds, width=250, height=120, **options)
    return _by_persona(chart)


def across_models(
    answers: pd.DataFrame, chapter: str, x: Axis, y_title: str, **options: Any
) -> alt.FacetChart:
    """Each model's mean action, with a plot per persona and a menu for the wording."""
    table = means(answers, chapter, x[0])
    wording = charts.menu(
        "wording", sorted(set(table["wording"])), "Wording", llm.main_wording(answers)
    )
    kinds = players(answers)
    chart = charts.compare(table, x, ("mean", y_title), kinds, width=250, height=120, **options)
    return _by_persona(chart.transform_filter(alt.datum.wording == wording)).add_params(wording)


def show_what_moves(answers: pd.DataFrame, state_label: str, state: Sequence[str] = ()) -> None:
    """Show `llm.sensitivity` as a figure, and say what moves each player most.

    `state` names the question's columns, to tell them from the traits of a pooled population.
    """
    asked = answers.loc[answers["wording"] == llm.main_wording(answers), "player"]
    comparable = answers[answers["player"].isin(asked)]
    columns = [name for name in answers if not state or name in {*RESERVED, *state}]
    moves = llm.sensitivity(comparable[columns].assign(model=comparable["player"]))
    labels = {"state": state_label, **_FACTORS}
    moves = moves.rename(columns={"model": "player"})
    moves["factor"] = [labels.get(name, f"wording “{name}”") for name in moves["factor"]]
    found = list(moves["factor"])
    factors = list(dict.fromkeys([*(name for name in labels.values() if name in found), *found]))
    kinds = players(comparable)
    beyond_noise = moves["distance"] - moves["noise"]
    strongest = moves.loc[beyond_noise.groupby(moves["player"], sort=False).idxmax()]
    findings = " ".join(
        f"For {row.player} the largest mover is the {row.factor} ({row.distance:.2f}"
        + (f", where chance alone gives {row.noise:.2f})." if row.noise >= 0.005 else ").")
        for row in strongest.itertuples()
    )
    findings = findings.replace(f"For {charts.PANEL} ", f"For the {charts.PANEL} ")
    page.show(
        _moves_chart(moves, factors, kinds),
        "what-moves",
        "How far one factor moves each model's answers, as mean total variation: 0 is no change, "
        "and 1 a complete flip. A grey bar reaches as far as sampling noise alone would.",
        alt=findings,
    )
    page.say(findings)


def _moves_chart(moves: pd.DataFrame, factors: list[str], kinds: dict[str, str]) -> alt.LayerChart:
    base = alt.Chart().encode(
        alt.Y("factor:N", title=None, sort=factors).axis(grid=True, tickBand="extent"),
        alt.YOffset("player:N").scale(domain=list(kinds)),
    )
    x: dict[str, Any] = {"title": "How far it moves the answers", "scale": {"domain": [0, 1]}}
    noise = base.mark_bar(color=charts.KINDS["theory"], opacity=0.4, height=4)
    points = base.mark_point().encode(
        alt.X("distance:Q", **x),
        charts.colour(kinds),
        charts.shape(kinds),
        tooltip=[
            alt.Tooltip("player:N", title="Model"),
            alt.Tooltip("factor:N", title="Factor"),
            alt.Tooltip("distance:Q", title="Distance", format=".2f"),
            alt.Tooltip("noise:Q", title="By chance alone", format=".2f"),
        ],
    )
    layers = [noise.encode(alt.X("noise:Q", **x)), points]
    height = 12 * max(3, len(kinds)) * len(factors)
    return alt.LayerChart(data=moves, layer=layers, width=440, height=height)


def _by_persona(chart: alt.LayerChart) -> alt.FacetChart:
    labels = alt.Header(labelExpr="replace(replace(datum.value, '_', ' '), /^gpa/, 'GPA')")
    return chart.facet(alt.Facet("persona:N", title=None, header=labels), columns=2)
