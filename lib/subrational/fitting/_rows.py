"""What the estimators ask of a table beyond the checks on single columns."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from subrational.errors import SubrationalError
from subrational.players import Array
from subrational.tables import number_column, refuse

# Far above any sum of money or effect size, and far below where powers of it would overflow.
LARGEST = 1e30


def check_table(table: pd.DataFrame) -> None:
    if not isinstance(table, pd.DataFrame):
        raise SubrationalError(f"Expected a pandas DataFrame, not {type(table).__name__}.")


def numbers(table: pd.DataFrame, name: str, *bounds: float, **rules: bool) -> Array:
    """`tables.number_column`, which also refuses what would overflow in a fit."""
    found = number_column(table, name, *bounds, **rules).to_numpy(dtype=float)
    refuse(table, name, np.abs(found) > LARGEST, "small enough to compute with")
    return found


def named_like(table: pd.DataFrame, words: str, besides: Collection[str] = ()) -> list[str]:
    """The columns with one of `words` in their name, as Study ID and studyID have "study"."""
    rule = re.compile(rf"(?<![a-z])({words})(s|id|no|nr|num|number|name|code)?(?![a-z])")
    return [name for name in table if name not in besides and rule.search(str(name).lower())]
