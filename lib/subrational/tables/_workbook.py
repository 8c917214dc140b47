"""Reads one sheet of an xlsx workbook."""

import re
import warnings
from collections.abc import Sequence
from io import BytesIO
from typing import Any
from zipfile import ZipFile

from subrational.errors import SubrationalError, check_choice
from subrational.tables._layout import TOP_ROWS, Cells, Row, cells_of, check_size, expected_names
from subrational.tables._numbers import CellValue, native_cell

MAX_UNPACKED_MEGABYTES = 200

_NUMBER_FORMAT = re.compile(r'"?([$€£]?)"?(#,##)?(0+)(?:\.(0+))?(%?)(?:_.)?(?:;.*)?')
_CANNOT_SHOW = "#####"
_NOTES = re.compile(r"read.?me|notes?|about|info\w*|instructions|code.?book|legend", re.IGNORECASE)


def read_workbook(
    content: bytes, sheet: str | None, expect: Sequence[str], as_typed: bool
) -> Cells:
    try:
        sheets = _sheets(content, sheet, as_typed)
    except SubrationalError:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML readers raise.
        raise SubrationalError(
            f"The file is not a whole xlsx workbook ({error}). Save it again as xlsx or CSV."
        ) from None
    tops = {name: rows[:TOP_ROWS] for name, rows in sheets.items() if rows}
    likely = [name for name in tops if not _holds_notes(name, tops[name], expect)] or list(tops)
    likely = [n for n in likely if any(expected_names(row, expect) for row in tops[n])] or likely
    if len(likely) > 1:
        raise SubrationalError(
            f"Several sheets could hold the table: {', '.join(likely)}. Name one with --sheet."
        )
    return cells_of(sheets[likely[0]] if likely else [], expect, unit="Row")


def _holds_notes(name: str, rows: list[Row], expect: Sequence[str]) -> bool:
    """Whether the sheet is named as notes are, or is one column of sentences."""
    sentences = sum(str(row.cells[-1]).count(" ") > 1 for row in rows)
    is_prose = all(row.filled == 1 for row in rows) and 2 * sentences > len(rows)
    return bool(_NOTES.fullmatch(name)) or (is_prose and not expected_names(rows[0], expect))


def _sheets(content: bytes, wanted: str | None, as_typed: bool) -> dict[str, list[Row]]:
    from openpyxl import load_workbook

    unpacked = sum(member.file_size for member in ZipFile(BytesIO(content)).infolist())
    if unpacked > MAX_UNPACKED_MEGABYTES * 10**6:
        raise SubrationalError(
            f"The workbook unpacks to {unpacked / 10**6:.0f} MB, over the limit of "
            f"{MAX_UNPACKED_MEGABYTES} MB. Save the one sheet that is needed as CSV."
        )
    with warnings.catch_warnings():
        # They concern styles and extensions, which hold no data.
        warnings.filterwarnings("ignore", module="openpyxl")
        book = load_workbook(BytesIO(content), read_only=True, data_only=True)
        formulas = load_workbook(BytesIO(content), read_only=True)
        names = [sheet.title for sheet in book.worksheets if sheet.sheet_state == "visible"]
        if wanted is not None:
            names = [check_choice("sheet", wanted, [sheet.title for sheet in book.worksheets])]
        return {name: _rows(book[name], formulas[name], as_typed) for name in names}


def _rows(sheet: Any, formulas: Any, as_typed: bool) -> list[Row]:
    from openpyxl.cell.read_only import EMPTY_CELL

    # The size that a sheet states for itself is often wrong.
    sheet.reset_dimensions()
    rows: list[Row] = []
    blanks = set()
    for line, record in enumerate(sheet.iter_rows(), 1):
        stored = [cell for cell in record if cell is not EMPTY_CELL]
        blanks |= {c.coordinate for c in stored if c.value is None and c.data_type == "n"}
        values = {c.column: _shown(c) if as_typed else native_cell(c.value) for c in stored}
        if width := max((column for column, value in values.items() if value != ""), default=0):
            check_size(len(rows), width)
            rows.append(Row(line, [values.get(column, "") for column in range(1, width + 1)]))
    if blanks:
        _check_calculated(formulas, blanks)
    return rows


def _shown(cell: Any) -> CellValue:
    """The cell as a spreadsheet shows it: 25% is stored as 0.25, and 02134 as 2134."""
    value = native_cell(cell.value)
    if isinstance(value, str) or cell.number_format in ("General", "@"):
        return f"{value:.15g}" if isinstance(value, float) else value
    if not (parts := _NUMBER_FORMAT.fullmatch(cell.number_format)):
        return _CANNOT_SHOW
    currency, grouped, zeros, places, percent = parts.groups("")
    style = f"0{len(zeros)}{',' if grouped else ''}.{len(places)}{percent or 'f'}"
    return f"{'-' if value < 0 else ''}{currency}{abs(value):{style}}"


def _check_calculated(formulas: Any, blanks: set[str]) -> None:
    """A formula written by a script has no result until a spreadsheet has saved it."""
    formulas.reset_dimensions()
    for record in formulas.iter_rows():
        for cell in record:
            if cell.data_type == "f" and cell.coordinate in blanks:
                raise SubrationalError(
                    f"Cell {cell.coordinate} of sheet {formulas.title!r} holds a formula with no "
                    "result. Open the workbook in a spreadsheet and save it."
                )
