"""The shipped card, and its overview on the opening page."""

import re
from functools import cache
from typing import Any

import altair as alt
import pandas as pd

from book._ext.notebooks import figure_html
from subrational import card, charts
from subrational._files import SHIPPED_DEMONSTRATIONS
from subrational.page import to_spec

_BASELINES = {"noisy": "Chance plus a fixed rule", "random": "Random play"}
_PLAYERS = {"simulated": "mindless player", "panel": "frontier model", "recorded": "small model"}
_KINDS = {
    "people": "people",
    "mindless player": "theory",
    "frontier model": "panel",
    "small model": "recorded",
}
_CAPTION = (
    "Mean distance from real people over the card's ten tasks, with 95% intervals. To be like "
    "people, a model must come within the line of 30 real people, which holds 95% of samples. "
    "A withheld model follows the options' order, or gives no legal answer, on some tasks."
)


@cache
def shipped_card() -> card.Card:
    """A builder's private cache stays out of the book."""
    return card.score(cache=SHIPPED_DEMONSTRATIONS)


def subject_name(subject: str) -> str:
    """Without its maker, and with the panel marked as a model."""
    return subject.rpartition("/")[2].replace("panel", charts.PANEL)


def overview_html() -> str:
    whole, people = shipped_card().overall, shipped_card().people["thirty_people"].mean()
    at, models = whole.set_index("subject")["distance"], whole.query("kind == 'model'")
    like, spec = (models["verdict"] == "like_people").sum(), overview_spec()
    return (
        f"<p>Over ten tasks, a frontier model's answers lie {at['panel']:.2f} from real people's, "
        f"on a scale from 0 to 1. Playing 30 personas brings it to {at['panel as personas']:.2f}. "
        f"Random play lies at {at['random']:.2f}, and a sample of 30 real people at {people:.3f}. "
        f"Of the {len(models)} whole cards below, {like or 'none'} "
        f"{'is' if like <= 1 else 'are'} like people.</p>"
    ) + figure_html(spec, "overview", _CAPTION, spec["description"])


def overview_spec() -> dict[str, Any]:
    whole = card.headline(shipped_card().to_dict())
    band = (whole["thirty_people"], 0, whole["bar"])
    people = ("30 real people", "people", "–", "the yardstick", *band)
    columns = ["subject", "player", "worth", "verdict", "distance", "low", "high"]
    rows = pd.DataFrame([people, *map(_mark, whole["rows"])], columns=columns).round(3)
    subjects = alt.Y("subject:N", title=None, sort=list(rows["subject"]))
    base = alt.Chart(rows).encode(
        subjects.axis(labelLimit=200, ticks=False),
        charts.colour(_KINDS, legend=alt.Legend(columns=2)),
        tooltip=["subject", "distance", "low", "high", "worth", "verdict"],
    )
    distance = alt.X("distance:Q", title="Distance from real people").axis(tickCount=4)
    chart = alt.layer(
        base.mark_rule(strokeWidth=2).encode(x="low:Q", x2="high:Q"),
        base.mark_point(size=90, filled=True, opacity=1).encode(distance, charts.shape(_KINDS)),
    ).properties(width=380, height=26 * len(rows))
    words = (f"{row.subject}: {row.distance:.2f}, {row.verdict}" for row in rows.itertuples())
    return {**to_spec(chart), "description": ". ".join(words)}


def _mark(row: dict[str, Any]) -> tuple[Any, ...]:
    name = _BASELINES.get(row["subject"]) or subject_name(row["subject"])
    name = re.sub(r"-[Ii]nstruct$", "", name) + " (withheld)" * (row["verdict"] == "withheld")
    verdict = card.VERDICTS[row["verdict"]] if row["kind"] == "model" else "a baseline"
    figures = (row["distance"], row["low"], row["high"])
    return name, _PLAYERS[row["evidence"]], str(row["worth"]), verdict, *figures
