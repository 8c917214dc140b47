"""The figures of everyone's answers: beside the reader's own, by model, and by what moves them."""

from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from subrational import charts, llm, page
from subrational.llm.questions import RESERVED
from subrational.page.comparison._answers import EVERYONE, in_main_wording, means, players

_FACTORS = {
    "persona": "persona",
    "swapped": "option order",
    "paraphrase": "paraphrase",
    "disguised": "cover story",
}


def ask_reader(
    answers: pd.DataFrame,
    persona: str,
    state: Mapping[str, Any],
    options: Mapping[int, str],
    question: str,
    others: Mapping[str, tuple[str, ArrayLike]],
    prefer: Mapping[str, Any] | None = None,
) -> alt.LayerChart:
    """Show the prompt for one persona and state, and return its `charts.your_turn`.

    `options` names each action. `others` gives further players' kinds and their chance of each.
    The prompt is one with the values in `prefer`, such as a stake, if any was recorded.
    """
    asked = in_main_wording(answers)
    asked = asked[asked["persona"].isin([persona, EVERYONE])]
    for column, value in state.items():
        asked = asked[asked[column] == value]
    shown = asked.dropna(subset="prompt")
    for column, value in {**(prefer or {}), "persona": persona}.items():
        if (matches := shown[column] == value).any():
            shown = shown[matches]
    if not shown.empty:
        page.prompt(shown["system"].iloc[0], shown["prompt"].iloc[0])
    chances: dict[str, tuple[str, ArrayLike]] = {}
    for player, rows in asked.dropna(subset="action").groupby("player", sort=False):
        weights = rows.groupby("action")["weight"].sum().reindex(list(options), fill_value=0)
        chances[player] = (rows["evidence"].iloc[0], weights / weights.sum())
    people_first = sorted({**chances, **others}.items(), key=lambda row: "people" not in row[1][0])
    shares = [
        (player, kind, answer, share)
        for player, (kind, row) in people_first
        for answer, share in zip(options.values(), np.asarray(row), strict=True)
    ]
    table = pd.DataFrame(shares, columns=["player", "kind", "answer", "share"])
    return charts.your_turn(table, list(options.values()), question)


def readability(answers: pd.DataFrame) -> pd.DataFrame:
    """`llm.outcomes` under the players' short names."""
    report = llm.outcomes(answers.assign(model=answers["player"]))
    return report.rename(columns={"cut_off": "cut off", "leftover": "mass on no legal answer"})


def across_models(
    answers: pd.DataFrame, chapter: str, x: tuple[str, str], y_title: str, **options: Any
) -> alt.FacetChart:
    """Each model's mean action, with a plot per persona and a menu for the wording."""
    table = means(answers, chapter, x[0])
    wordings = sorted(set(table["wording"]))
    menu = charts.menu("wording", wordings, "Wording", llm.main_wording(answers))
    options |= {"control": menu, "width": 250, "height": 120}
    chart = charts.compare(table, x, ("mean", y_title), players(answers), **options)
    labels = alt.Header(labelExpr="replace(replace(datum.value, '_', ' '), /^gpa/, 'GPA')")
    return chart.facet(alt.Facet("persona:N", title=None, header=labels), columns=2)


def show_what_moves(answers: pd.DataFrame, state_label: str, state: Sequence[str]) -> None:
    """Show `llm.sensitivity` as a figure, and say what moves each player most.

    `state` names the question's columns, to tell them from the traits of a pooled population.
    """
    comparable = answers[answers["player"].isin(in_main_wording(answers)["player"])]
    columns = [name for name in answers if name in {*RESERVED, *state}]
    moves = llm.sensitivity(comparable[columns].assign(model=comparable["player"]))
    moves = moves.rename(columns={"model": "player", "noise": "by_chance"})
    labels = {"state": state_label, **_FACTORS}
    moves["factor"] = [labels.get(name, f"wording “{name}”") for name in moves["factor"]]
    beyond_noise = moves["distance"] - moves["by_chance"]
    strongest = moves.loc[beyond_noise.groupby(moves["player"], sort=False).idxmax()]
    findings = " ".join(
        f"For {row.player} the largest mover is the {row.factor} ({row.distance:.2f}"
        + (f", where chance alone gives {row.by_chance:.2f})." if row.by_chance >= 0.005 else ").")
        for row in strongest.itertuples()
    )
    findings = findings.replace(f"For {charts.PANEL} ", f"For the {charts.PANEL} ")
    x, kinds = ("distance", "How far it moves the answers"), players(comparable)
    page.show(
        charts.intervals(moves, x, "factor", kinds, numbers=".1f", ticks=[0, 0.5, 1], width=440),
        "what-moves",
        "How far one factor moves each model's answers, as mean total variation: 0 is no change, "
        "and 1 a complete flip. A grey bar reaches as far as sampling noise alone would.",
        alt=findings,
    )
    page.say(findings)
