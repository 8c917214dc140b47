"""Writes a table as CSV that neither a spreadsheet nor a terminal would run any of."""

import re
import sys
from typing import Any

import pandas as pd

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")


def csv_text(table: pd.DataFrame) -> str:
    """`table` with an apostrophe before any formula, and control characters spelled out."""
    safe = table.rename(columns=_as_text)
    for name in safe.select_dtypes(exclude=["number", "bool"]):
        safe[name] = safe[name].astype(object).map(_as_text)
    text = safe.to_csv(index=False, lineterminator="\n")
    # Before Python 3.13, a carriage return is quoted only if it is part of the line ending.
    return safe.to_csv(index=False, lineterminator="\r\n") if "\r" in text else text


def print_csv(table: pd.DataFrame) -> None:
    """Print `csv_text` in UTF-8."""
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    sys.stdout.write(csv_text(table))


def _as_text(cell: Any) -> Any:
    if not isinstance(cell, str):
        return cell
    text = _CONTROL.sub(lambda found: f"\\x{ord(found[0]):02x}", cell)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
