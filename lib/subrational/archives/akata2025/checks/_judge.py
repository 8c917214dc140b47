"""What the chapter's claims share."""

from typing import Any

import pandas as pd

from subrational.claims import Judge

SOURCE = "Akata et al. (2025)"


def judge(figure: str, note: str = "", **view: str) -> Judge:
    return Judge("repeated_games", SOURCE, "archive", note, figure, view=view)


def select(table: pd.DataFrame, **where: Any) -> pd.DataFrame:
    return table[(table[list(where)] == pd.Series(where)).all(axis=1)]


def row(table: pd.DataFrame, **where: Any) -> pd.Series:
    """The one row with these values."""
    [(_, found)] = select(table, **where).iterrows()
    return found
