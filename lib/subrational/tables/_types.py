"""Decides which columns hold numbers, and which decimal mark those use."""

import re
from collections.abc import Collection, Iterable
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from subrational.errors import SubrationalError
from subrational.tables._layout import Cells
from subrational.tables._numbers import CellValue, NumberReading, read_number
from subrational.tables._spelling import clean, is_missing
from subrational.tables._surveys import person_columns

Readings = dict[CellValue, NumberReading]

MAX_DIFFERENT_VALUES = 1_500_000

_IDENTIFIER = re.compile(r"study|label|(.*[_.])?id")
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]|#N/A|#{3,}|Err:\d+")
_LEADING_ZERO = re.compile(r"0\d+")
_TRUTH = {"true": True, "false": False}
_LARGEST_EXACT = 2**53


def typed(
    cells: Cells, names: Iterable[str], decimal: str | None, labels: Collection[str]
) -> pd.DataFrame:
    """The columns `names`, with their types. `labels` are numbers only if that merges none."""

    @cache
    def file_marks() -> set[str]:
        return {mark for _, cs in cells.table.items() for mark in _marks(_readings(cs.unique()))}

    def number(cell: CellValue, reading: NumberReading) -> float:
        values = reading.values([decimal] if decimal else None)
        if len(values) > 1:
            default = {"point"} if cells.point_by_default and "." in str(cell) else set()
            values = reading.values(own_marks or file_marks() | default)
        if not values:
            raise _refusal(column, cell, f"is not a number with --decimal {decimal}.")
        if len(values) > 1:
            choice = "Pass --decimal point for the first, or --decimal comma for the second."
            cause = f"could be {reading.point:g} or {reading.comma:g}. {choice}"
            raise _refusal(column, cell, cause)
        return values.pop()

    table: dict[str, Any] = {}
    for name in names:
        # Each distinct cell is read once, however many rows there are.
        positions, distinct = pd.factorize((column := cells.table[name]).to_numpy(object))
        if len(distinct) > MAX_DIFFERENT_VALUES:
            raise SubrationalError(
                f"The column {name!r} is over the limit of {MAX_DIFFERENT_VALUES:,} different "
                "values. Round it, or leave it out."
            )
        readings = _readings(distinct)
        own_marks = _marks(readings)
        is_label = name in labels or _IDENTIFIER.fullmatch(name) or person_columns([name])
        is_padded = any(map(_LEADING_ZERO.fullmatch, map(str, readings)))
        if (is_label or is_padded) and _are_codes(readings, decimal):
            values = _words("" if is_missing(cell) else cell for cell in distinct)
        elif readings or all(map(is_missing, distinct)):
            _check_percentages(column, readings)
            numbers = [number(c, readings[c]) if c in readings else np.nan for c in distinct]
            values = pd.Series(whole_if_possible(numbers))
        else:
            values = _words(distinct)
        table[name] = values.array.take(positions)
    return pd.DataFrame(table, cells.table.index, copy=False)


def texts(cells: Cells, names: Iterable[str]) -> pd.DataFrame:
    """The columns `names`, with every cell as it was typed."""
    table = cells.table[list(names)].astype(str)
    for _, column in table.items():
        if error := next(filter(_SPREADSHEET_ERROR.fullmatch, column.unique()), None):
            cause = "is a spreadsheet's error, or a number in a format that only it can show."
            raise _refusal(column, error, f"{cause} Correct it, and save as CSV UTF-8.")
    return table.map(clean)


def whole_if_possible(numbers: ArrayLike) -> np.ndarray:
    """Whole numbers are integers, whether they were saved as 5 or as 5.00."""
    array = np.array(numbers, dtype=float)
    whole = (array == array.round()) & (np.abs(array) <= _LARGEST_EXACT)
    return array.astype(np.int64) if whole.all() else array


def _readings(distinct: Iterable[CellValue]) -> Readings:
    """Each cell's reading, or nothing if the column is not one of numbers."""
    found = {}
    for cell in distinct:
        if reading := read_number(cell):
            found[cell] = reading
        elif not is_missing(cell):
            return {}
    currencies = {reading.unit for reading in found.values()} - {"", "%"}
    # Long identifiers would fall together as floats.
    too_long = any(str(cell).isdecimal() and int(cell) > _LARGEST_EXACT for cell in found)
    return {} if too_long or len(currencies) > 1 else found


def _are_codes(readings: Readings, decimal: str | None) -> bool:
    """Whether two of these, such as 1.1 and 1.10 or 01 and 1, could be one number."""
    marks = [decimal] if decimal else ["point", "comma"]
    columns = ([x for reading in readings.values() for x in reading.values([m])] for m in marks)
    return any(len(set(values)) < len(values) for values in columns)


def _marks(readings: Readings) -> set[str]:
    """The decimal marks that some cell can only be read with."""
    only_one = (reading for reading in readings.values() if None in reading)
    return {"point" if reading.comma is None else "comma" for reading in only_one}


def _check_percentages(column: pd.Series, readings: Readings) -> None:
    percentage = next((cell for cell, reading in readings.items() if reading.unit == "%"), None)
    for cell, reading in readings.items() if percentage else ():
        if reading.unit != "%" and abs(reading.point or reading.comma or 0) > 1:
            cause = f"may or may not be a percentage like {percentage!r}. Write them all one way."
            raise _refusal(column, cell, cause)


def _refusal(column: pd.Series, cell: CellValue, cause: str) -> SubrationalError:
    where = f"{column.index.name} {column.eq(cell).idxmax()}"
    return SubrationalError(f"{where}: {cell!r} in column {column.name!r} {cause}")


def _words(distinct: Iterable[CellValue]) -> pd.Series:
    words: list[Any] = [clean(str(cell)) for cell in distinct]
    if all(word.lower() in _TRUTH for word in words if word):
        words = [_TRUTH.get(word.lower(), "") for word in words]
    return pd.Series([np.nan if word == "" else word for word in words])
