"""A chapter's question to the reader, and its claims."""

from collections.abc import Mapping
from typing import Any

import altair as alt
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from subrational import charts, llm, page
from subrational.page.comparison._answers import EVERYONE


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
    main = answers["wording"] == llm.main_wording(answers)
    asked = answers[main & answers["persona"].isin([persona, EVERYONE])]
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
