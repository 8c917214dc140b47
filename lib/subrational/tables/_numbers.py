"""Reads one cell as a number, under each convention for the decimal mark."""

import math
import re
from collections.abc import Iterable
from datetime import datetime
from decimal import Decimal
from typing import Any, NamedTuple

from subrational.tables._spelling import narrow

CellValue = str | int | float

_UNIT = re.compile("[$€£¥₹]|%$")
_PLAIN_CHARACTERS = str.maketrans("−–‐‑‒—’", "------'")
_LONGEST = 60
# Most cells of a large file, which need none of the rules below. Only 1.234 could be a thousand.
_PLAINLY_POINT = re.compile(r"-?[0-9]+\.(?![0-9]{3}$)[0-9]+")
# These have a point as their decimal mark. Swapping points and commas gives the other convention.
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([,' ])\d{3}(\1\d{3})*(\.\d*)?", re.ASCII)
_UNGROUPED = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?", re.ASCII)
_SWAP_MARKS = str.maketrans(".,", ",.")


class NumberReading(NamedTuple):
    """A cell's value if the decimal mark is a point and if it is a comma, where each makes sense.

    Attributes:
        unit: a currency sign, "%" or nothing. A percentage is already divided by 100.
    """

    point: float | None
    comma: float | None
    unit: str = ""

    def values(self, marks: Iterable[str] | None = None) -> set[float]:
        """What the cell could be with these decimal marks, or with either if none is given."""
        return {getattr(self, mark) for mark in marks or ("point", "comma")} - {None}


def read_number(cell: CellValue) -> NumberReading | None:
    if not isinstance(cell, str):
        return NumberReading(cell, cell)
    if len(cell) > _LONGEST:
        return None
    if _PLAINLY_POINT.fullmatch(cell):
        return NumberReading(float(cell), None)
    if not cell.isascii():
        cell = narrow(cell).translate(_PLAIN_CHARACTERS)
    # Two ways to keep a spreadsheet from reformatting a number, then two for an accountant's minus.
    cell = re.sub(r'^="(.*)"$', r"\1", cell).removeprefix("'")
    cell = re.sub(r"^\((.*)\)$|^(.*)-$", r"-\1\2", cell).replace("- ", "-")
    unit = found[0] if (found := _UNIT.search(cell)) else ""
    if unit:
        cell = re.sub(rf"^([+-]?) ?[{unit}] ?| ?[{unit}]$", r"\1", cell, count=1)
    point, comma = (_value(text, unit) for text in (cell, cell.translate(_SWAP_MARKS)))
    return None if point is None and comma is None else NumberReading(point, comma, unit)


def is_number(cell: CellValue) -> bool:
    return read_number(cell) is not None


def _value(text: str, unit: str) -> float | None:
    if grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
    if not _UNGROUPED.fullmatch(text):
        return None
    value = float(Decimal(text).scaleb(-2) if unit == "%" else text)
    if not math.isfinite(value):
        return None
    return int(text) if text.lstrip("+-").isdecimal() and unit != "%" else value


def native_cell(value: Any) -> CellValue:
    """A value from a format that has types of its own. Only finite numbers stay typed."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float) and abs(value) < 1e308:
        return value
    # JSON can spell half of a surrogate pair, which could never be printed.
    text = str(value).strip().encode(errors="backslashreplace").decode()
    return text.removesuffix(" 00:00:00") if isinstance(value, datetime) else text
