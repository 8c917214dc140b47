"""Checks on the columns of any DataFrame. Each refusal names the row and its value."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from subrational.errors import SubrationalError, note
from subrational.tables._layout import place
from subrational.tables._numbers import read_number
from subrational.tables._spelling import clean, folded, identity, is_missing, means_no_value
from subrational.tables._surveys import person_columns


def require_columns(table: pd.DataFrame, names: Iterable[str]) -> None:
    """Refuse a table that lacks one of `names`, has it twice, or has no rows."""
    names, present = list(names), [str(name) for name in table.columns]
    if missing := [name for name in names if name not in present]:
        close = get_close_matches(missing[0], set(present) - set(names), n=1)
        hint = f" Should {close[0]!r} be {missing[0]!r}?" if close else ""
        raise SubrationalError(
            f"The table has no column {' or '.join(map(repr, missing))}.{hint} "
            f"Its columns are: {', '.join(present)}."
            + (f" Name yours with --column {missing[0]}=NAME." if table.index.name else "")
        )
    for name in names:
        if present.count(name) > 1:
            raise SubrationalError(f"The table has more than one column {name!r}.")
    if table.empty:
        raise SubrationalError("The table has no rows.")


def number_column(
    table: pd.DataFrame,
    name: str,
    low: float = -np.inf,
    high: float = np.inf,
    *,
    strict: bool = False,
    optional: bool = False,
) -> pd.Series:
    """The column as finite floats from `low` to `high`.

    Args:
        strict: refuse the bounds themselves.
        optional: allow empty cells, which stay NaN.
    """
    column = _column(table, name, optional)
    wanted = f"a number{_bounds(low, high, strict)}"
    if pd.api.types.is_numeric_dtype(column):
        numbers = column.astype(float)
    else:
        # One word makes a whole column text, so blame that word and not the 0,5 above it.
        refuse(table, name, column.notna() & ~column.map(_could_be_number).astype(bool), wanted)
        numbers = pd.to_numeric(column.astype(object), errors="coerce").astype(float)
    inside = numbers.between(low, high, inclusive="neither" if strict else "both")
    refuse(table, name, column.notna() & ~(inside & np.isfinite(numbers)), wanted)
    return numbers


def label_column(table: pd.DataFrame, name: str, choices: Sequence[Any] | None = None) -> pd.Series:
    """The column with one spelling for labels that differ only in case, spaces or a full stop.

    That spelling is the one in `choices`, and any other label is refused. Without `choices` it is
    the most common one. A label such as NA, which may be North America, is kept with a note.
    In people's ids, case can count.
    """
    column = _column(table, name, optional=False)
    labels = column.value_counts(sort=False).sort_values(ascending=False, kind="stable").index
    key = identity if choices is None and person_columns([name]) else folded
    spelling: dict[Any, Any] = {}
    for label in labels if choices is None else choices:
        spelling.setdefault(key(label), clean(label) if isinstance(label, str) else label)
    known = {label: spelling[key(label)] for label in labels if key(label) in spelling}
    if choices is not None:
        refuse(table, name, ~column.isin(list(known)), f"one of {', '.join(map(str, choices))}")
    elif len(doubtful := column[column.isin([*filter(means_no_value, labels)])]):
        note(
            f"{place(table, doubtful.index[0])} has {doubtful.iloc[0]!r} for {name!r}, which "
            f"counts as a label like any other ({len(doubtful)} of {len(column)} rows). If it "
            "means no value, fill it in or delete those rows."
        )
    return column if all(a == b for a, b in known.items()) else column.map(known)


def _column(table: pd.DataFrame, name: str, optional: bool) -> pd.Series:
    require_columns(table, [name])
    empty = table[name].isna()
    if empty.any() and not optional:
        raise SubrationalError(
            f"{place(table, empty.idxmax())} has no value for {name!r}. Fill it in or delete it."
        )
    return table[name]


def refuse(table: pd.DataFrame, name: str, bad: ArrayLike, wanted: str, advice: str = "") -> None:
    """Stop if a row is `bad`: say what was `wanted` in the column `name`, and what stands there."""
    if len(rows := np.flatnonzero(bad)):
        (value,) = table[name].iloc[rows[:1]].tolist()
        shown = "empty" if pd.isna(value) is True else repr(value)
        fault = f"{place(table, table.index[rows[0]])}: {name!r} must be {wanted}, not {shown}."
        others = f"{len(rows)} rows have this fault." if len(rows) > 1 else ""
        raise SubrationalError(" ".join(filter(None, [fault, advice, others])))


def _could_be_number(cell: Any) -> bool:
    if isinstance(cell, str):
        return is_missing(cell) or read_number(cell.strip()) is not None
    return isinstance(cell, Real)


def _bounds(low: float, high: float, strict: bool) -> str:
    ends = [
        f"{words[strict]} {end:g}"
        for end, words in [(low, ("at least", "above")), (high, ("at most", "below"))]
        if np.isfinite(end)
    ]
    return f" that is {' and '.join(ends)}" if ends else ""
