"""Finds the header among rows of cells, and the columns under it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from subrational.errors import SubrationalError
from subrational.tables._numbers import CellValue, is_number
from subrational.tables._spelling import clean, squash

MAX_COLUMNS = 1000
# The header is looked for among this many rows that are not empty.
TOP_ROWS = 100


class Row(NamedTuple):
    line: int
    cells: list[CellValue]

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")


@dataclass(frozen=True)
class Cells:
    """A table before its columns have types. An empty cell is "".

    Attributes:
        unit: what the format calls the things that `lines` count.
        point_by_default: whether, failing other signs, 1.234 is about one in this format.
        headings: each column's header as it was written, or its question if the file has those.
        header: where the header is, in words.
        sources: where columns were stacked, the one that each row came from.
    """

    columns: dict[str, list[CellValue]]
    lines: list[int]
    unit: str = "Line"
    point_by_default: bool = True
    headings: dict[str, str] = field(default_factory=dict)
    header: str = "The file"
    sources: list[str] = field(default_factory=list)

    def rows(self, positions: Sequence[int]) -> "Cells":
        columns = {name: [cells[at] for at in positions] for name, cells in self.columns.items()}
        return replace(self, columns=columns, lines=[self.lines[at] for at in positions])


def column_name(cell: CellValue, expect: Sequence[str]) -> str:
    """The cell in lower case with underscores, or the expected name that it is a spelling of."""
    name = clean(str(cell)).lower().replace(" ", "_")
    squashed = squash(name)
    return next((known for known in expect if squash(known) == squashed), name)


def expected_names(row: Row, expect: Sequence[str]) -> int:
    known = set(map(squash, expect))
    return len(known and known & {squash(str(cell)) for cell in row.cells[:MAX_COLUMNS]})


def find_header(rows: Sequence[Row], expect: Sequence[str]) -> int:
    """The header's position in `rows`. Whatever is above it is a title."""
    top = rows[:TOP_ROWS]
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


def under_header(
    rows: Sequence[Row], expect: Sequence[str], unit: str, questions: Row | None
) -> Cells:
    """The named columns. A workbook's row may stop at its last value."""
    ragged = unit == "Row"
    if not rows:
        raise SubrationalError("The file is empty.")
    position = 0 if questions else find_header(rows, expect)
    header = rows[position]
    where = f"the header on {unit.lower()} {header.line}"
    check_width(header.filled)
    is_numbers = all(is_number(cell) for cell in header.cells if cell != "")
    if is_numbers and not _heads_words(rows[position : position + TOP_ROWS]):
        raise SubrationalError(
            f"{unit} {header.line} holds numbers, not column names. Add a header above it."
        )
    names = {at: column_name(cell, expect) for at, cell in enumerate(header.cells) if cell != ""}
    check_distinct(list(names.values()), f"{unit} {header.line}")
    # Files joined end to end repeat their header.
    body = [row for row in rows[position + 1 :] if row.cells != header.cells]
    if not body:
        raise SubrationalError(f"There are no rows under {where}.")

    width = max(names) + 1
    unnamed = [at for at in range(width) if at not in names]
    if unnamed[:1] == [0] and _numbers_the_rows([row.cells[0] for row in body]):
        del unnamed[0]
    for line, cells in body:
        if (len(cells) < width and not ragged) or any(cell != "" for cell in cells[width:]):
            shown = " | ".join(map(str, cells))[:80]
            fix = "Give it a cell for each column"
            if len(cells) > width:
                fix = "Name every column" + ("" if ragged else ", and quote cells that hold commas")
            raise SubrationalError(
                f"{unit} {line} has {len(cells)} cell{'s' * (len(cells) > 1)} ({shown}), but "
                f"{where} has {width}. {fix}."
            )
        cells.extend([""] * (width - len(cells)))
        for at in unnamed:
            if cells[at] != "":
                raise SubrationalError(
                    f"{unit} {line} has {cells[at]!r} in column {at + 1}, which has no name in "
                    f"{where}. Name the column or delete it."
                )
    columns = {name: [row.cells[at] for row in body] for at, name in names.items()}
    texts = dict(enumerate(questions.cells if questions else ()))
    headings = {name: clean(str(texts.get(at) or header.cells[at])) for at, name in names.items()}
    lines = [row.line for row in body]
    return Cells(columns, lines, unit, headings=headings, header=where.capitalize())


def check_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise SubrationalError(f"The table is over the limit of {MAX_COLUMNS} columns.")


def check_distinct(names: list[str], where: str) -> None:
    if len(set(names)) < len(names):
        twice = Counter(names).most_common(1)[0][0]
        raise SubrationalError(
            f"{where} names the column {twice!r} more than once (letter case and spaces aside). "
            "Rename or delete one."
        )


def _heads_words(rows: Sequence[Row]) -> bool:
    """Whether the first row's numbers have only words beneath, as offers have above answers."""
    numeric = [at for at, cell in enumerate(rows[0].cells) if is_number(cell)]
    below = [row.cells[at] for row in rows[1:] for at in numeric if at < len(row.cells)]
    return any(below) and not any(map(is_number, below))


def _numbers_the_rows(cells: list[CellValue]) -> bool:
    """Whether this is the index that pandas and R write without a name."""
    return all(str(cell).isdecimal() for cell in cells) and len(set(cells)) == len(cells)
