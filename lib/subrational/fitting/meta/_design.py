"""Moderators as the columns of a regression."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from subrational.errors import SubrationalError, check_choice, check_number
from subrational.fitting._rows import numbers, refuse
from subrational.tables import label_column

MAX_COEFFICIENTS = 200
MAX_CELLS = 5_000_000


@dataclass(frozen=True)
class DesignMatrix:
    """An intercept, a column for each numeric moderator, and one for each level but the first.

    `levels` holds each moderator's sorted levels, or None if it is a number.
    """

    levels: Mapping[str, list[str] | None]
    terms: list[str]
    matrix: NDArray[np.float64]

    def row(self, values: Mapping[str, Any]) -> NDArray[np.float64]:
        """The row for these moderator values. One that is not named stays at its mean."""
        if values and not self.levels:
            raise SubrationalError("This analysis has no moderators.")
        row = dict(zip(self.terms, self.matrix.mean(axis=0), strict=True))
        for name, value in values.items():
            levels = self.levels[check_choice("moderator", name, self.levels)]
            if levels is None:
                row[name] = check_number(name, value)
            else:
                chosen = check_choice(name, str(value), levels)
                row.update({f"{name}={level}": level == chosen for level in levels[1:]})
        return np.array(list(row.values()), dtype=float)


def read_design(table: pd.DataFrame, moderators: Sequence[str]) -> DesignMatrix:
    levels: dict[str, list[str] | None] = {}
    columns = {"intercept": np.ones(len(table))}
    _check_size(len(table), 1)
    for name in moderators:
        if name in levels or name in ("estimate", "intercept"):
            cause = "is named twice" if name in levels else "cannot be a moderator"
            raise SubrationalError(f"{name} {cause}.")
        text = label_column(table, name).astype(str)
        if text.nunique() == 1:
            raise SubrationalError(f"The moderator {name} is {text.iloc[0]!r} on every row.")
        if _is_numeric(table, name, text):
            _check_size(len(table), len(columns) + 1, name)
            levels[name], columns[name] = None, numbers(table, name)
        else:
            levels[name] = found = sorted(text.unique())
            _check_size(len(table), len(columns) + len(found) - 1, name, len(found))
            columns |= {f"{name}={level}": (text == level).to_numpy(float) for level in found[1:]}
        centred = np.column_stack([x - x.mean() for x in list(columns.values())[1:]])
        if np.linalg.matrix_rank(centred / (centred.std(axis=0) + 1e-300), 1e-7) < centred.shape[1]:
            raise SubrationalError(f"The moderator {name} adds nothing to those before it.")
    return DesignMatrix(levels, list(columns), np.column_stack(list(columns.values())))


def _is_numeric(table: pd.DataFrame, name: str, text: pd.Series) -> bool:
    if isinstance(table[name].dtype, pd.CategoricalDtype):
        return False
    is_text = pd.to_numeric(text, errors="coerce").isna().to_numpy()
    if not is_text.all():
        # One slip of the keyboard would otherwise turn a slope into a level for every value.
        refuse(table, is_text, name, "it is a number elsewhere")
    return not is_text.any()


def _check_size(rows: int, coefficients: int, name: str = "", levels: int = 0) -> None:
    if coefficients > (limit := min(MAX_COEFFICIENTS, MAX_CELLS // rows)):
        cause = f"has {levels:,} levels, which make" if levels else "makes"
        raise SubrationalError(
            f"The moderator {name} {cause} {coefficients:,} coefficients, over the limit of "
            f"{limit} for {rows:,} estimates. Use fewer, or call it study if it names the studies."
        )
    if rows <= coefficients:
        raise SubrationalError(
            f"Too little data: this model needs at least {coefficients + 1} estimates, "
            f"and the table has {rows}."
        )
