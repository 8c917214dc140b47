"""Decides which columns hold numbers, and which decimal mark those use."""

import re
from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from subrational.errors import SubrationalError
from subrational.tables._layout import Cells
from subrational.tables._numbers import CellValue, NumberReading, read_number
from subrational.tables._spelling import clean

Readings = dict[CellValue, NumberReading]

# These mean "no value" among numbers only. Among words, NA may be North America.
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", ".", "<na>"}
_IDENTIFIER = re.compile(r"study|respondent|label|(.*[_.])?id")
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]|#N/A|#{3,}|Err:\d+")
_TRUTH = {"true": True, "false": False}
_LARGEST_EXACT = 2**53


def typed(
    cells: Cells,
    decimal: str | None,
    only: Collection[str] | None = None,
    labels: Collection[str] = (),
) -> pd.DataFrame:
    """The table, or `only` some of its columns. `labels` are numbers only if that merges none."""
    readings = {name: _readings(column) for name, column in cells.columns.items()}
    file_marks = _marks(reading for found in readings.values() for reading in found.values())
    table: dict[str, ArrayLike] = {}
    for name, column in cells.columns.items():
        if only is not None and name not in only:
            continue
        is_label = name in labels or _IDENTIFIER.fullmatch(name)
        if is_label and _are_codes(readings[name], decimal):
            table[name] = _words(["" if is_missing(cell) else cell for cell in column])
        elif readings[name] or all(map(is_missing, column)):
            _check_percentages(cells, name, readings[name])
            numbers = _numbers(cells, name, readings[name], file_marks, decimal)
            table[name] = whole_if_possible([numbers.get(cell, np.nan) for cell in column])
        else:
            table[name] = _words(column)
    # The capital keeps the index's name apart from every column's.
    return pd.DataFrame(table, index=pd.Index(cells.lines, name=cells.unit))


def texts(cells: Cells, only: Collection[str] | None) -> pd.DataFrame:
    """The table, or `only` some of its columns, with every cell as it was typed."""
    table = {}
    for name in cells.columns if only is None else only:
        table[name] = [clean(str(cell)) for cell in cells.columns[name]]
        if error := next(filter(_SPREADSHEET_ERROR.fullmatch, map(str, cells.columns[name])), None):
            cause = "is a spreadsheet's error, or a number in a format that only it can show."
            raise _refusal(cells, name, error, f"{cause} Correct it, and save as CSV UTF-8.")
    return pd.DataFrame(table, index=pd.Index(cells.lines, name=cells.unit))


def is_missing(cell: CellValue) -> bool:
    return isinstance(cell, str) and cell.lower() in _MISSING


def _readings(column: list[CellValue]) -> Readings:
    """Each distinct cell's reading, or nothing if the column is not one of numbers."""
    found = {}
    for cell in dict.fromkeys(column):
        if reading := read_number(cell):
            found[cell] = reading
        elif not is_missing(cell):
            return {}
    if len({reading.unit for reading in found.values()} - {"", "%"}) > 1:
        return {}
    # Identifiers that would fall together as numbers: 01 beside 1, or too long for a float.
    digits = [int(cell) for cell in map(str, found) if cell.isdecimal()]
    padded = any(
        isinstance(cell, str) and cell.isdecimal() and cell[0] == "0" != cell for cell in found
    )
    if (padded and len(set(digits)) < len(digits)) or max(digits, default=0) > _LARGEST_EXACT:
        return {}
    return found


def _are_codes(readings: Readings, decimal: str | None) -> bool:
    """Whether two of these, such as 1.1 and 1.10, could be one number."""
    for mark in [decimal] if decimal else ["point", "comma"]:
        values = [value for r in readings.values() if (value := getattr(r, mark)) is not None]
        if len(set(values)) < len(values):
            return True
    return False


def _marks(readings: Iterable[NumberReading]) -> set[str]:
    """The decimal marks that some cell can only be read with."""
    return {
        "point" if reading.comma is None else "comma"
        for reading in readings
        if reading.point is None or reading.comma is None
    }


def _numbers(
    cells: Cells, name: str, readings: Readings, file_marks: set[str], decimal: str | None
) -> dict[CellValue, float]:
    column_marks = _marks(readings.values())
    numbers = {}
    for cell, reading in readings.items():
        options = {"point": reading.point, "comma": reading.comma}
        marks = {mark for mark, value in options.items() if value is not None}
        if decimal:
            marks &= {decimal}
        elif len(marks) == 2 and reading.point != reading.comma:
            default = {"point"} if cells.point_by_default and "." in str(cell) else set()
            marks = column_marks or file_marks | default or marks
        values = {value for mark in marks if (value := options[mark]) is not None}
        if not values:
            raise _refusal(cells, name, cell, f"is not a number with --decimal {decimal}.")
        if len(values) > 1:
            raise _refusal(
                cells,
                name,
                cell,
                f"could be {reading.point:g} or {reading.comma:g}. Pass --decimal point for the "
                "first, or --decimal comma for the second.",
            )
        numbers[cell] = values.pop()
    return numbers


def _check_percentages(cells: Cells, name: str, readings: Readings) -> None:
    percentage = next((cell for cell, reading in readings.items() if reading.unit == "%"), None)
    if percentage is None:
        return
    for cell, reading in readings.items():
        if reading.unit != "%" and abs(reading.point or reading.comma or 0) > 1:
            raise _refusal(
                cells,
                name,
                cell,
                f"may or may not be a percentage like {percentage!r}. Write them all one way.",
            )


def _refusal(cells: Cells, name: str, cell: CellValue, cause: str) -> SubrationalError:
    line = cells.lines[cells.columns[name].index(cell)]
    return SubrationalError(f"{cells.unit} {line}: {cell!r} in column {name!r} {cause}")


def whole_if_possible(numbers: ArrayLike) -> np.ndarray:
    """Whole numbers are integers, whether they were saved as 5 or as 5.00."""
    array = np.array(numbers, dtype=float)
    whole = (array == array.round()) & (np.abs(array) <= _LARGEST_EXACT)
    return array.astype(np.int64) if whole.all() else array


def _words(column: list[CellValue]) -> list:
    words: dict = {cell: clean(str(cell)) for cell in dict.fromkeys(column) if cell != ""}
    if all(word.lower() in _TRUTH for word in words.values()):
        words = {cell: _TRUTH[word.lower()] for cell, word in words.items()}
    return [words.get(cell, np.nan) for cell in column]
