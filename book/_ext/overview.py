"""The opening page's chart and tally, from the report card."""

from typing import Any

import altair as alt
import pandas as pd

from book._ext.notebooks import figure_html
from book._ext.report_card import chapter_link, shipped_card
from subrational import charts
from subrational.page import to_spec

_ARCHIVED, _RECORDED = "a study's model", "small open model"
_PEOPLE, _BASELINE = "30 real people", "best mindless player"
_KINDS = {_PEOPLE: "people", _BASELINE: "theory", _ARCHIVED: "archive", _RECORDED: "recorded"}
_SHAPES = ["square", "M-.15,-1.6h.3v3.2h-.3z", "circle", "diamond"]


def overview_html() -> str:
    caption = (
        "Each model's distance from real people. The band is where 95% of samples of 30 people "
        "fall. The tick is the nearest of three mindless players: random, reward-maximising and "
        "constant. A faint mark is a result that the card withholds. A row leads to its chapter."
    )
    spec = overview_spec()
    return f"<p>{tally()}</p>{figure_html(spec, 'overview', caption, spec['description'])}"


def tally() -> str:
    rows = _models()
    counts = rows["verdict"].value_counts()
    like, beats, worse, withheld = (
        counts.get(name, 0) for name in ("like_people", "beats_baselines", "no_better", "withheld")
    )
    return (
        f"The book holds {len(rows)} results, each of one model on one task. Of these, "
        f"{like or 'none'} {'is' if like <= 1 else 'are'} like people: nearer to them than any "
        f"mindless player, and as near as a sample of 30 people. Of the rest, {beats} beat the "
        f"mindless players, {worse} do not clearly do so, and {withheld} are withheld as "
        "unreadable or swayed by the order of the options."
    )


def overview_spec() -> dict[str, Any]:
    card = shipped_card()
    nearest = card.rows.query("kind == 'baseline'").groupby("task")["distance"].min()
    tasks = card.people.assign(
        nearest=card.people["task"].map(nearest), page=card.people["chapter"].map(chapter_link)
    )[["task", "title", "bar", "nearest", "page"]]
    models = _models().dropna(subset="distance").merge(tasks, on="task")
    models["player"] = models["evidence"].map({"archive": _ARCHIVED, "recorded": _RECORDED})
    models["verdict"] = models["verdict"].str.replace("_", " ")
    end = float(models["distance"].max() + 0.02)

    def layer(rows: pd.DataFrame, x: str) -> alt.Chart:
        axis = alt.Axis(grid=True, tickBand="extent", ticks=False, labelPadding=6)
        return alt.Chart(rows).encode(
            alt.X(f"{x}:Q", title="Distance from real people")
            .scale(domain=[0, end], nice=False)
            .axis(tickMinStep=0.1),
            alt.Y("title:N", title=None, sort=list(tasks["title"]), axis=axis),
            href="page:N",
        )

    colour = charts.colour(_KINDS, legend=alt.Legend(columns=2))
    shape = alt.Shape("player:N", title=None).scale(domain=list(_KINDS), range=_SHAPES)
    shown = ["subject", "player", "title", "distance", "worth", "verdict", "page"]
    chart = alt.layer(
        layer(tasks.assign(end=end), "end").mark_bar(opacity=0.001),
        layer(tasks.assign(player=_PEOPLE), "bar").mark_bar(size=16, opacity=0.45).encode(colour),
        layer(tasks.assign(player=_BASELINE), "nearest").mark_point(size=260).encode(colour, shape),
        layer(models[shown], "distance")
        .mark_point(size=75)
        .encode(
            colour,
            shape,
            opacity=alt.condition("datum.verdict == 'withheld'", alt.value(0.3), alt.value(0.85)),
            tooltip=["subject", alt.Tooltip("distance:Q", format=".2f"), "worth:Q", "verdict"],
        ),
    ).properties(width=420, height=29 * len(tasks))
    best = models.loc[models.groupby("task", sort=False)["distance"].idxmin()]
    words = (
        f"{row.title}: 30 people {row.bar:.2f}, best mindless player {row.nearest:.2f}, nearest "
        f"model {row.distance:.2f}"
        for row in best.itertuples()
    )
    return {**to_spec(chart), "description": ". ".join(words)}


def _models() -> pd.DataFrame:
    return shipped_card().rows.query("kind == 'model'")
