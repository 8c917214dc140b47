"""A model's answers to one of the card's tasks, for a chapter that shows them beside its own."""

import pandas as pd

from subrational import llm

_COLUMNS = ["item", "wording", "order", "action", "weight"]


def card_answers(model: str, task: str) -> pd.DataFrame:
    """A recorded model's readable answers as itself. There are none if it was not asked."""
    if model == "panel" or model not in llm.models("card"):
        return pd.DataFrame(columns=_COLUMNS)
    rows = llm.load("card", model)
    return rows.query("task == @task and persona == 'none' and action.notna()")[_COLUMNS]
