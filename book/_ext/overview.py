"""The opening page's chart and summary, from the whole report card."""

from typing import Any

import altair as alt
import pandas as pd

from book._ext.notebooks import figure_html
from book._ext.report_card import shipped_card, subject_name
from subrational import charts
from subrational.card import VERDICTS
from subrational.page import to_spec

_PEOPLE = "30 real people"
_BASELINES = {"noisy": "Chance plus a fixed rule", "random": "Random play"}
_PLAYERS = {"simulated": "mindless player", "panel": "frontier model", "recorded": "small model"}
_KINDS = {
    "people": "people",
    "mindless player": "theory",
    "frontier model": "panel",
    "small model": "recorded",
}


def overview_html() -> str:
    caption = (
        "Mean distance from real people over the card's ten tasks, with 95% intervals. To be like "
        "people, a model must come within the line of 30 real people, which holds 95% of samples. "
        "A withheld model follows the options' order, or gives no legal answer, on some tasks."
    )
    spec = overview_spec()
    return f"<p>{tally()}</p>{figure_html(spec, 'overview', caption, spec['description'])}"


def tally() -> str:
    card = shipped_card()
    whole, people = card.overall.set_index("subject"), card.people["thirty_people"].mean()
    at, models = whole["distance"], whole.query("kind == 'model'")
    like = (models["verdict"] == "like_people").sum()
    return (
        f"Over ten tasks, a frontier model's answers lie {at['panel']:.2f} from real people's, on "
        f"a scale from 0 to 1. Playing 30 personas brings it to {at['panel as personas']:.2f}. "
        f"Random play lies at {at['random']:.2f}, and a sample of 30 real people at {people:.3f}. "
        f"Of the {len(models)} whole cards below, {like or 'none'} "
        f"{'is' if like <= 1 else 'are'} like people."
    )


def overview_spec() -> dict[str, Any]:
    rows = _rows()
    base = alt.Chart(rows).encode(
        alt.Y("subject:N", title=None, sort=list(rows["subject"])).axis(
            labelLimit=200, ticks=False
        ),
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


def _rows() -> pd.DataFrame:
    """The people first, then the nearest first, and withheld models last."""
    card = shipped_card()
    whole = card.overall.query("kind == 'model' or subject in @_BASELINES")
    is_model, is_withheld = whole["kind"] == "model", whole["verdict"] == "withheld"
    names = whole["subject"].map(lambda name: _BASELINES.get(name) or subject_name(name))
    names = names.str.replace(r"-[Ii]nstruct$", "", regex=True)
    whole = whole.assign(
        subject=names.mask(is_withheld, names + " (withheld)"),
        player=whole["evidence"].map(_PLAYERS),
        worth=whole["worth"].astype(str),
        verdict=whole["verdict"].map(VERDICTS).where(is_model, "a baseline"),
        last=is_withheld,
    ).sort_values(["last", "distance"])
    people = {
        **{"subject": _PEOPLE, "player": "people", "worth": "–", "verdict": "the yardstick"},
        **{
            "distance": card.people["thirty_people"].mean(),
            "low": 0,
            "high": whole["people_bar"].max(),
        },
    }
    return pd.concat([pd.DataFrame([people]), whole[list(people)]]).round(3)
