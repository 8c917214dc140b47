"""Reads one cell as a number, under each convention for the decimal mark."""

import math
import re
from collections.abc import Iterable
from datetime import datetime, time
from typing import Any, NamedTuple

from subrational.tables._spelling import narrow

CellValue = str | int | float

_CURRENCY = "[$€£¥₹]"
_DRESSED = re.compile(
    rf"(?P<sign>[+-]?) ?(?P<before>{_CURRENCY}?) ?(?P<inner_sign>[+-]?)"
    r"(?P<digits>[0-9.,](?:[0-9.,' ]*[0-9.,])?)(?:[eE](?P<exponent>[+-]?[0-9]{1,3}))?"
    rf" ?(?P<after>%|{_CURRENCY}|)(?P<last_sign>-?)"
)
_PLAIN_CHARACTERS = str.maketrans("−–‐‑‒—’", "------'")
_LONGEST = 60
# Most cells of a large file, which need none of the rules below. Only 1.234 could be a thousand.
_PLAINLY_POINT = re.compile(r"-?[0-9]+\.(?![0-9]{3}$)[0-9]+")


def _convention(decimal: str, thousands: str) -> re.Pattern[str]:
    groups = "|".join(rf"(?:[{mark}]\d{{3}})+" for mark in thousands)
    return re.compile(rf"(\d*|[1-9]\d{{0,2}}(?:{groups}))(?:[{decimal}](\d*))?")


_POINT, _COMMA = _convention(".", ",' "), _convention(",", ".' ")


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
    # Two ways to keep a spreadsheet from reformatting a number, then the accountant's minus.
    cell = re.sub(r'^="(.*)"$', r"\1", cell).removeprefix("'")
    cell = re.sub(r"^\((.*)\)$", r"-\1", cell)
    parts = _DRESSED.fullmatch(cell)
    if not parts:
        return None
    sign = parts["sign"] + parts["inner_sign"] + parts["last_sign"]
    unit = parts["before"] + parts["after"]
    if len(sign) > 1 or len(unit) > 1:
        return None
    exponent = int(parts["exponent"] or 0) - 2 * (unit == "%")
    point, comma = (_value(sign, rule, parts["digits"], exponent) for rule in (_POINT, _COMMA))
    if parts["exponent"] and None not in (point, comma) and point != comma:
        # Nobody groups thousands in scientific notation.
        point, comma = (None, comma) if "," in parts["digits"] else (point, None)
    return None if point is None and comma is None else NumberReading(point, comma, unit)


def is_number(cell: CellValue) -> bool:
    return read_number(cell) is not None


def native_cell(value: Any) -> CellValue:
    """A value from a format that has types of its own. Only finite numbers stay typed."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float) and abs(value) < 1e308:
        return value
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    # JSON can spell half of a surrogate pair, which could never be printed.
    return str(value).strip().encode(errors="backslashreplace").decode()


def _value(sign: str, convention: re.Pattern[str], digits: str, exponent: int) -> float | None:
    parts = convention.fullmatch(digits)
    if not parts or not (parts[1] or parts[2]):
        return None
    whole = re.sub(r"\D", "", parts[1])
    if parts[2] is None and not exponent:
        return int(sign + whole)
    value = float(f"{sign}0{whole}.{parts[2] or 0}e{exponent}")
    return value if math.isfinite(value) else None
