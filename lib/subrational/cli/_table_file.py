"""The arguments of every command that reads a user's table."""

import argparse
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any

from subrational.errors import SubrationalError, check_choice

if TYPE_CHECKING:
    import pandas as pd


def add_file_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a CSV, TSV, JSON Lines or xlsx file")
    add_table_options(parser)


def add_table_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--column",
        action="append",
        default=[],
        metavar="OURS=THEIRS",
        help="read the file's column THEIRS as OURS; may be repeated",
    )
    group = parser.add_argument_group("if the file is ambiguous")
    group.add_argument("--decimal", choices=["point", "comma"], help="the decimal mark")
    group.add_argument("--encoding", metavar="NAME", help="the text encoding, such as cp1251")
    group.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook")


def table_options(options: argparse.Namespace) -> dict[str, Any]:
    """Those options, as `read_table` takes them."""
    return {
        "columns": pairs("--column", "OURS=THEIRS", options.column),
        "decimal": options.decimal,
        "encoding": options.encoding,
        "sheet": options.sheet,
    }


def pairs(flag: str, form: str, texts: Sequence[str], last: bool = False) -> dict[str, str]:
    """Each text split at its first equals sign, or at its `last`."""
    found: dict[str, str] = {}
    for text in texts:
        left, _, right = map(str.strip, text.rpartition("=") if last else text.partition("="))
        if not (left and right):
            raise SubrationalError(f"{flag} needs the form {form}, not {text!r}.")
        if left.lower() in map(str.lower, found):
            raise SubrationalError(f"{flag} names {left!r} twice.")
        found[left] = right
    return found


def read_file(
    options: argparse.Namespace, known: Sequence[str], labels: Collection[str] = ()
) -> "pd.DataFrame":
    """The table of a command that uses no column but the `known` ones."""
    from subrational.tables import column_name, read_table

    given = table_options(options)
    # A misspelt optional column would otherwise be left out in silence.
    given["columns"] = {
        check_choice("name before = in --column", column_name(ours, known), known): theirs
        for ours, theirs in given["columns"].items()
    }
    return read_table(options.file, expect=known, labels=labels, **given)
