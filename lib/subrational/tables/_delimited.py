"""Reads CSV and TSV, finding the separator from the rows."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from io import StringIO

from subrational.errors import SubrationalError
from subrational.tables._layout import TOP_ROWS, Cells, Row, expected_names, find_header
from subrational.tables._numbers import CellValue
from subrational.tables._surveys import cells_of

_SEPARATORS = ",;\t|"
_DECLARATION = re.compile(r'"?sep=(.)"?[,;\t ]*$', re.IGNORECASE | re.MULTILINE)


def read_delimited(text: str, expect: Sequence[str]) -> Cells:
    if declared := _DECLARATION.match(text):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = max(_SEPARATORS, key=lambda candidate: _fit(text, candidate, expect))
    cells = cells_of(list(_rows(text, separator)), expect)
    # Spreadsheets that write decimal commas use the other separators.
    return replace(cells, point_by_default=separator == ",")


def _fit(text: str, separator: str, expect: Sequence[str]) -> tuple[int, bool, float, int]:
    """How well `separator` explains the top of the file. Larger is better."""
    rows: list[Row] = []
    with suppress(SubrationalError):
        for row in _rows(text, separator):
            rows.append(row)
            if len(rows) == TOP_ROWS:
                break
    if not rows:
        return 0, False, 0, 0
    header, *body = rows[find_header(rows, expect) :]
    even = sum(row.filled <= len(header.cells) <= len(row.cells) for row in body)
    share = even / max(len(body), 1)
    if header.filled == 1 and set(str(header.cells[0])) & set(_SEPARATORS):
        # Every row fits one column, but a header like "a,b" was meant to be split.
        share = -1
    return expected_names(header, expect), header.filled > 1 and even > 0, share, header.filled


def _rows(text: str, separator: str) -> Iterator[Row]:
    # Strict reading finds a stray quote, which would swallow rows, but minds padding after one.
    if '" ' in text:
        text = re.sub(rf'(?<!")" +(?={re.escape(separator)}|\n|\Z)', '"', text)
    line = 1
    try:
        reader = csv.reader(StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
        for record in reader:
            cells: list[CellValue] = [cell.strip() for cell in record]
            if any(cells):
                yield Row(line, cells)
            line = reader.line_num + 1
    except (csv.Error, ValueError) as error:
        shown = text.split("\n", line)[line - 1][:60]
        raise SubrationalError(
            f"Line {line} ({shown!r}) cannot be split into cells: {error}. Look for a stray quote."
        ) from None
