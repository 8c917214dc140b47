"""Finds the header among rows of cells, and the table under it."""

import re
from array import array
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from subrational.errors import SubrationalError, note
from subrational.tables._numbers import CellValue, is_number
from subrational.tables._spelling import clean, column_name, is_missing, squash

MAX_COLUMNS = 1000
MAX_CELLS = 50_000_000
# The header is looked for among this many rows that are not empty.
TOP_ROWS = 100

_IMPORT_ID = re.compile(r"\{\W*ImportId")
# Qualtrics repeats these names in its second row, where other columns have their question.
_QUALTRICS = {"startdate", "enddate", "recordeddate", "responseid", "ipaddress"}
_TOTAL = re.compile(r"((grand |sub)?totals?|sum):?", re.IGNORECASE)
# These can be honest labels, so they count only in a row with gaps.
_AVERAGE = re.compile(r"(average|mean|overall):?", re.IGNORECASE)


class Row(NamedTuple):
    line: int
    cells: list[CellValue]

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")


@dataclass(frozen=True)
class Cells:
    """A table before its columns have types.

    Attributes:
        table: an empty cell is "". The index holds each row's place, and is named Line or Row.
        headings: each column's header as it was written, or its question if the file has those.
        header: where the header is, in words.
        point_by_default: whether, failing other signs, 1.234 is about one in this format.
    """

    table: pd.DataFrame
    headings: dict[str, str]
    header: str
    point_by_default: bool = True

    @property
    def is_qualtrics(self) -> bool:
        return not _QUALTRICS.isdisjoint(self.headings)


def place(table: pd.DataFrame, label: Hashable) -> str:
    """What to call a row in a message: "Line 7" if it came from a text file, else "Row 7"."""
    return f"{'Line' if table.index.name == 'Line' else 'Row'} {label}"


def without(table: pd.DataFrame, unwanted: pd.Series, what: str) -> pd.DataFrame:
    """`table` less some rows, with a note that `what` completes: "Left out 2 of 9 ..."."""
    if not unwanted.any():
        return table
    first = place(table, unwanted.idxmax()).lower()
    note(f"Left out {unwanted.sum()} of {len(table)} {what}, first {first}.")
    return table[~unwanted.to_numpy(bool)]


def expected_names(row: Row, expect: Sequence[str]) -> int:
    known = set(map(squash, expect))
    return len(known and known & set(map(squash, row.cells[:MAX_COLUMNS])))


def find_header(top: Sequence[Row], expect: Sequence[str]) -> int:
    """The header's position among the `top` rows. Whatever is above it is a title."""
    scores = [(expected_names(row, expect), row.filled) for row in top]
    if max(scores)[0]:
        return scores.index(max(scores))
    # Failing known names: the first row of words as wide as the data, or else the widest.
    widths = Counter(row.filled for row in top)
    usual = max(widths, key=lambda width: (widths[width], width))
    words: list[int] = []
    for position, row in enumerate(top):
        if any(map(is_number, row.cells)):
            if row.filled >= usual:
                if _heads_words(top[position:]) and all(top[at].filled < usual for at in words):
                    return position
                break
        elif not str(row.cells[0]).startswith("# "):
            words.append(position)
    # A column of row numbers has no name, so its empty first cell counts.
    return max(
        words, key=lambda at: min(top[at].filled + (top[at].cells[0] == ""), usual), default=0
    )


def cells_of(rows: Iterable[Row], expect: Sequence[str], unit: str = "Line") -> Cells:
    """The table in `rows`, which are read once and not kept."""
    rows = iter(rows)
    if not (top := list(islice(rows, TOP_ROWS))):
        raise SubrationalError("The file is empty.")
    position, extra = _qualtrics_header(top) or (find_header(top, expect), [])
    header = top[position]
    if all(is_number(c) for c in header.cells if c != "") and not _heads_words(top[position:]):
        raise SubrationalError(
            f"{unit} {header.line} holds numbers, not column names. Add a header above it."
        )
    # Files joined end to end repeat their header.
    repeated = [row.cells for row in (header, *extra)]
    body = (row for row in chain(top[position:], rows) if row.cells not in repeated)
    questions = next((row.cells for row in extra if not _holds_import_ids(row)), [])
    return under_header(header, body, expect, unit, questions)


def under_header(
    header: Row,
    body: Iterable[Row],
    expect: Sequence[str],
    unit: str,
    questions: Sequence[CellValue] = (),
) -> Cells:
    """The named columns of `body`. A workbook's row may stop at its last value."""
    where = f"the header on {unit.lower()} {header.line}"
    names = {at: column_name(cell, expect) for at, cell in enumerate(header.cells) if cell != ""}
    width, lines = max(names, default=0) + 1, array("q")
    check_size(1, width)
    check_distinct(list(names.values()), f"{unit} {header.line}")

    def flat() -> Iterator[CellValue]:
        for line, cells in body:
            if len(cells) != width:
                if (len(cells) < width and unit == "Line") or set(cells[width:]) - {""}:
                    raise SubrationalError(
                        f"{unit} {line} has {len(cells)} cell{'s' * (len(cells) > 1)} "
                        f"({' | '.join(map(str, cells))[:80]}), but {where} has {width}. Give "
                        "each column a name and one cell, and quote cells that hold commas."
                    )
                check_size(len(lines), width)
                cells = cells[:width] + [""] * (width - len(cells))
            lines.append(line)
            yield from cells

    grid = np.fromiter(flat(), dtype=object).reshape(-1, width)
    if not lines:
        raise SubrationalError(f"There are no rows under {where}.")
    for at in set(range(width)) - names.keys():
        # pandas and R write row numbers under no name.
        if at == 0 and len({cell for cell in grid[:, 0] if str(cell).isdecimal()}) == len(lines):
            continue
        for row in np.flatnonzero(grid[:, at] != "")[:1]:
            raise SubrationalError(
                f"{unit} {lines[row]} has {grid[row, at]!r} in column {at + 1}, which has no name "
                f"in {where}. Name the column or delete it."
            )
    # The capital keeps the index's name apart from every column's.
    index = pd.Index(np.asarray(lines), name=unit)
    table = pd.DataFrame(grid, index, dtype=object, copy=False)[list(names)].rename(columns=names)
    _refuse_margins(table)
    texts = dict(enumerate(questions))
    headings = {name: clean(str(texts.get(at) or header.cells[at])) for at, name in names.items()}
    return Cells(table, headings, where.capitalize())


def check_size(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise SubrationalError(
            f"The table is over the limit of {MAX_COLUMNS} columns or {MAX_CELLS:,} cells."
        )


def check_distinct(names: list[str], where: str) -> None:
    if len(set(names)) < len(names):
        raise SubrationalError(
            f"{where} names the column {Counter(names).most_common(1)[0][0]!r} more than once "
            "(letter case and spaces aside). Rename or delete one."
        )


def _qualtrics_header(top: Sequence[Row]) -> tuple[int, Sequence[Row]] | None:
    """Where Qualtrics's header is, and the one or two rows that it adds beneath."""
    for at, row in enumerate(top[1:], 1):
        if _holds_import_ids(row):
            first = at - 2 if at > 1 and top[at - 2].filled >= row.filled else at - 1
            return first, top[first + 1 : at + 1]
        pairs = zip(map(squash, top[at - 1].cells), map(squash, row.cells), strict=False)
        if any(a == b and a in _QUALTRICS for a, b in pairs) and top[at - 1].cells != row.cells:
            return at - 1, [row, *filter(_holds_import_ids, top[at + 1 :])]
    return None


def _holds_import_ids(row: Row) -> bool:
    return _IMPORT_ID.match(str(next(cell for cell in row.cells if cell != ""))) is not None


def _heads_words(rows: Sequence[Row]) -> bool:
    """Whether the first row's numbers have only words beneath, as offers have above answers."""
    numeric = [at for at, cell in enumerate(rows[0].cells) if is_number(cell)]
    below = [row.cells[at] for row in rows[1:] for at in numeric if at < len(row.cells)]
    return any(below) and not any(map(is_number, below))


def _refuse_margins(table: pd.DataFrame) -> None:
    """Refuse the rows that people put around their data: units at the top, totals at the end."""
    if len(table) < 3:
        return
    top, last = table.iloc[0].tolist(), table.iloc[-1].tolist()
    units = [
        str(first)
        for first, *rest in table[:TOP_ROWS].T.to_numpy()
        if not is_number(first) and not is_missing(first) and all(map(is_number, rest))
    ]
    # One word alone may be a label such as "none", unless it has brackets or gaps beside it.
    telling = len(units) > 1 or any(unit[0] in "([" or "" in top for unit in units)
    if telling and not any(map(is_number, top)):
        raise SubrationalError(
            f"{table.index.name} {table.index[0]} has words ({', '.join(units)[:60]}) above "
            "numbers, like a row of units or a second header. Delete it."
        )
    at, label = next((at, str(cell)) for at, cell in enumerate(last) if cell != "")
    summary = _TOTAL.fullmatch(label) or (_AVERAGE.fullmatch(label) and "" in last)
    if summary and table.iloc[:, at].eq(label).sum() == 1 and any(map(is_number, last)):
        raise SubrationalError(
            f"{table.index.name} {table.index[-1]} starts with {label!r}, like a summary of the "
            "rows above it. Delete it, or give it another label if it is data."
        )
