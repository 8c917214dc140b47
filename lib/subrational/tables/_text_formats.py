"""Reads CSV and TSV, finding the separator from the rows, and flat JSON objects."""

import csv
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from io import StringIO
from itertools import islice
from sys import intern

from subrational.errors import SubrationalError
from subrational.tables import _layout as layout
from subrational.tables._layout import Cells, Row
from subrational.tables._numbers import CellValue, native_cell
from subrational.tables._spelling import column_name

_SEPARATORS = ",;\t|"
_DECLARATION = re.compile(r'"?sep=(.)"?[,;\t ]*$', re.IGNORECASE | re.MULTILINE)
_SAMPLED_CHARACTERS = 1_000_000
_BETWEEN_OBJECTS = re.compile(r"[\s,\[\]]*+")
_FIRST_OBJECT = re.compile(r"""[\s\[]*+\{\s*["'}]""")


def read_text(text: str, expect: Sequence[str], as_typed: bool) -> Cells:
    if _FIRST_OBJECT.match(text):
        records = list(_objects(text, expect, as_typed))
        names: list = list(dict.fromkeys(key for _, record in records for key in record))
        layout.check_size(len(records), len(names))
        body = (Row(line, [row.get(key, "") for key in names]) for line, row in records)
        cells = layout.under_header(Row(1, names), (r for r in body if r.filled), expect, "Line")
        return replace(cells, header="The file")
    if declared := _DECLARATION.match(text):
        separator, text = declared[1], text[declared.end() :]
    else:
        sample = text[:_SAMPLED_CHARACTERS]
        separator = max(_SEPARATORS, key=lambda candidate: _fit(sample, candidate, expect))
    cells = layout.cells_of(_rows(text, separator), expect)
    # Spreadsheets that write decimal commas use the other separators.
    return replace(cells, point_by_default=separator == ",")


def _fit(text: str, separator: str, expect: Sequence[str]) -> tuple[int, bool, float, int]:
    """How well `separator` explains the top of the file. Larger is better."""
    rows: list[Row] = []
    with suppress(SubrationalError):
        rows.extend(islice(_rows(text, separator), layout.TOP_ROWS))
    if not rows:
        return 0, False, 0, 0
    header, *body = rows[layout.find_header(rows, expect) :]
    even = sum(row.filled <= len(header.cells) <= len(row.cells) for row in body)
    # Every row fits one column, but a header like "a,b" was meant to be split.
    is_unsplit = header.filled == 1 and set(str(header.cells[0])) & set(_SEPARATORS)
    share = -1 if is_unsplit else even / max(len(body), 1)
    known = layout.expected_names(header, expect)
    return known, header.filled > 1 and even > 0, share, header.filled


def _rows(text: str, separator: str) -> Iterator[Row]:
    # Strict reading finds a stray quote, which would swallow rows, but minds padding after one.
    if '" ' in text:
        text = re.sub(rf'(?<!")" +(?={re.escape(separator)}|\n|\Z)', '"', text)
    line = 1
    try:
        reader = csv.reader(StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
        for record in reader:
            # Equal cells share one string, or a large file would not fit in memory.
            cells: list[CellValue] = [intern(cell.strip()) for cell in record]
            if any(cells):
                yield Row(line, cells)
            line = reader.line_num + 1
    except (csv.Error, ValueError) as error:
        shown = text.split("\n", line)[line - 1][:60]
        raise SubrationalError(
            f"Line {line} ({shown!r}) cannot be split into cells: {error}. Look for a stray quote."
        ) from None


def _objects(
    text: str, expect: Sequence[str], as_typed: bool
) -> Iterator[tuple[int, dict[str, CellValue]]]:
    """Each object with its line, whether they stand one to a line or in an array."""
    # Objects come as pairs, since a dict would hide a key that is given twice.
    decoder = json.JSONDecoder(object_pairs_hook=tuple, parse_float=str if as_typed else float)
    name_of = cache(lambda key: column_name(key, expect))
    line, start, end = 1, 0, 0
    while (gap := _BETWEEN_OBJECTS.match(text, end)) and gap.end() < len(text):
        line, start, pairs = line + text.count("\n", start, gap.end()), gap.end(), None
        with suppress(ValueError, RecursionError):
            pairs, end = decoder.raw_decode(text, start)
        if not isinstance(pairs, tuple):
            shown = text[start : start + 60].partition("\n")[0]
            raise SubrationalError(f"Line {line} is not a JSON object: {shown!r}")
        layout.check_distinct([name_of(key) for key, _ in pairs], f"Line {line}")
        if nested := [key for key, value in pairs if isinstance(value, list | tuple)]:
            raise SubrationalError(
                f"Line {line} has a list or an object under {nested[0]!r}. Give each value a key."
            )
        yield line, {name_of(key): native_cell(value) for key, value in pairs}
