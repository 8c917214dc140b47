"""Tells a file's format from its content, and hands it to that format's reader."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from io import BytesIO, TextIOWrapper
from os import PathLike

import chardet
import pandas as pd

from subrational._files import read_within
from subrational.errors import SubrationalError, check_choice
from subrational.tables._layout import Cells
from subrational.tables._mapping import SOURCE, listed, mapped, stacked
from subrational.tables._spelling import INVISIBLE, column_name
from subrational.tables._surveys import without_previews
from subrational.tables._text_formats import read_text
from subrational.tables._types import texts, typed
from subrational.tables._workbook import read_workbook

MAX_MEGABYTES = 50

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_ZIP = b"PK\x03\x04"


def read_table(
    path: str | PathLike[str],
    *,
    expect: Sequence[str] = (),
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    columns: Mapping[str, str] | None = None,
    only: Collection[str] | None = None,
    labels: Collection[str] = (),
    as_typed: bool = False,
) -> pd.DataFrame:
    """Read a CSV, TSV, JSON Lines or xlsx file of up to 50 MB, or say what is unclear about it.

    Column names come back trimmed and in lower case, with underscores for spaces. A column of
    numbers is numeric, however they were written. The index is each row's line in the file.

    Args:
        expect: column names that the caller knows. They help to find the header and the sheet.
        decimal: "point" or "comma", where the file does not show whether 1,234 is about one.
        encoding: the name of a text file's encoding, if that is not Unicode.
        sheet: the name of the sheet, where a workbook has several tables.
        columns: for each name wanted, the file's own. One with a name in braces, as in
            {"action": "Offer {offer}"}, stacks every column that fits into a row for each answer.
            So does {"offer:1": "Q1", "offer:3": "Q2"}.
        only: the columns to keep, which must be there. The rest may hold anything, and are
            named in the result's `attrs["left_out"]`.
        labels: columns that name things, so that 1.1 and 1.10 differ. An id or a study always does.
        as_typed: for text that will be sent to a model. Every cell stays the text that was typed,
            "" if empty. The file must be Unicode or come with `encoding`, and a spreadsheet's
            error, such as #REF!, is refused.
    """
    with naming(path):
        cells = read_cells(path, expect, columns or {}, decimal, encoding, sheet, as_typed)
        cells, name, spread = mapped(cells, columns or {}, expect)
        if spread:
            cells = stacked(cells, name, spread, only)
        for name in only or ():
            if name not in cells.table:
                raise SubrationalError(f"{cells.header} has no column {name!r}. {listed(cells)}")
        names = [n for n in map(str, cells.table) if n != SOURCE and (only is None or n in only)]
        table = texts(cells, names) if as_typed else typed(cells, names, decimal, labels)
    if only is not None:
        table.attrs["left_out"] = [name for name in cells.headings if name not in {*names, *spread}]
    return table


@contextmanager
def naming(path: str | PathLike[str]) -> Iterator[None]:
    """Puts the file's name before any refusal."""
    try:
        yield
    except SubrationalError as error:
        raise SubrationalError(f"{path}: {error}") from None


def read_cells(
    path: str | PathLike[str],
    expect: Sequence[str],
    columns: Mapping[str, str],
    decimal: str | None,
    encoding: str | None = None,
    sheet: str | None = None,
    as_typed: bool = False,
) -> Cells:
    """The file's cells, under its own names and with no types yet."""
    if decimal is not None:
        check_choice("decimal mark", decimal, ["point", "comma"])
    expect = [*expect, *(column_name(theirs) for theirs in columns.values())]
    content = read_within(path, MAX_MEGABYTES)
    if content.startswith(_ZIP):
        cells = read_workbook(content, sheet, expect, as_typed)
    elif sheet is not None:
        raise SubrationalError("Only a workbook has sheets. Leave out --sheet.")
    else:
        text = INVISIBLE.sub("", _decoded(content, encoding, as_typed))
        cells = read_text(text, expect, as_typed)
    return without_previews(cells)


def _decoded(content: bytes, encoding: str | None, unicode_only: bool) -> str:
    # A few labels are too little to tell the older encodings apart, so only one is allowed.
    # Unicode comes first even then, since one --encoding serves all of a command's files.
    older = encoding or ("utf-8" if unicode_only else "cp1252")
    try:
        found = chardet.detect(
            content,
            include_encodings=[*_UNICODE, older],
            no_match_encoding=older,
            max_bytes=len(content) + 1,
        )
        return TextIOWrapper(BytesIO(content), found["encoding"] or encoding or "utf-8").read()
    except (LookupError, ValueError):
        raise SubrationalError(
            f"The file is not text that can be read as {encoding or 'Unicode'}. Save it as CSV "
            "UTF-8 or plain xlsx, or name its encoding, as in --encoding cp1252."
        ) from None
