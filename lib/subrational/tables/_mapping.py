"""Gives a file's columns the caller's names, and stacks columns that hold one answer each."""

import re
import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches

from subrational.errors import SubrationalError, SubrationalWarning
from subrational.tables._layout import Cells, column_name
from subrational.tables._numbers import CellValue
from subrational.tables._spelling import clean, squash

MAX_STACKED_CELLS = 10_000_000

# By column of the file, the state in which its answers were given.
Spread = Mapping[str, Mapping[str, CellValue]]

_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
_MOST_PLACEHOLDERS = 4
_LONGEST_HEADING = 5000


def find_column(cells: Cells, theirs: str) -> str | None:
    """The column with this name or, in a Qualtrics export, with this question."""
    if (name := column_name(theirs, ())) in cells.columns:
        return name
    found = [name for name in cells.columns if squash(name) == squash(theirs)] or [
        name for name, text in cells.headings.items() if squash(text) == squash(theirs)
    ]
    if len(found) > 1:
        raise SubrationalError(f"{theirs!r} could be any of the columns {', '.join(found)}.")
    return found[0] if found else None


def mapped(
    cells: Cells, columns: Mapping[str, str], expect: Sequence[str]
) -> tuple[Cells, str, Spread]:
    """`cells` with plain names applied, and the name and the parts of a column that is spread."""
    renamed: dict[str, str] = {}
    spread: dict[str, Mapping[str, CellValue]] = {}
    stacks = set()
    for ours, theirs in columns.items():
        if ":" in ours:
            stacks.add("action")
            parts = {_required(cells, ours, theirs): _state(ours, expect)}
        elif _PLACEHOLDER.search(theirs) and not find_column(cells, theirs):
            stacks.add(column_name(ours, expect))
            parts = _matching(cells, theirs, expect)
        else:
            renamed[column_name(ours, expect)], parts = _required(cells, ours, theirs), {}
        if twice := spread.keys() & parts.keys():
            raise SubrationalError(f"--column names {min(twice)!r} twice.")
        spread |= parts
    if len(stacks) > 1:
        raise SubrationalError(f"Only one of {', '.join(sorted(stacks))} can span several columns.")
    if stacks & renamed.keys():
        raise SubrationalError(f"--column gives {min(stacks)!r} both one column and several.")
    kept: dict[str, list[CellValue]] = {}
    for name, column in cells.columns.items():
        if names := [ours for ours, theirs in renamed.items() if theirs == name]:
            kept |= dict.fromkeys(names, column)
            if name in spread:
                raise SubrationalError(f"--column names {name!r} twice.")
        elif name in renamed:
            note = f"The file's own column {name!r} gives way to {renamed[name]!r}."
            warnings.warn(note, SubrationalWarning, stacklevel=1)
        else:
            kept[name] = column
    return replace(cells, columns=kept), min(stacks, default=""), spread


def stacked(cells: Cells, name: str, spread: Spread, only: Collection[str] | None) -> Cells:
    """One row for each filled cell of the `spread` columns, which goes under `name`."""
    states = list(dict.fromkeys(key for state in spread.values() for key in state))
    if name in states:
        raise SubrationalError(f"{name!r} cannot be both the answer and part of its state.")
    others = [
        other
        for other in cells.columns
        if other not in (name, *states) and other not in spread and (only is None or other in only)
    ]
    filled = sum(len(cells.lines) - cells.columns[part].count("") for part in spread)
    if not filled:
        raise SubrationalError(f"The columns {', '.join(spread)} are empty.")
    if filled * (len(others) + len(states) + 1) > MAX_STACKED_CELLS:
        raise SubrationalError(
            f"With a row for each answer, the table is over the limit of {MAX_STACKED_CELLS:,} "
            "cells. Keep only the columns and rows that are needed."
        )
    places = [
        (at, part)
        for at in range(len(cells.lines))
        for part in spread
        if cells.columns[part][at] != ""
    ]
    rest = replace(cells, columns={other: cells.columns[other] for other in others})
    long = rest.rows([at for at, _ in places])
    for key in states:
        own = cells.columns.get(key) or [""] * len(cells.lines)
        long.columns[key] = [spread[part].get(key, own[at]) for at, part in places]
    long.columns[name] = [cells.columns[part][at] for at, part in places]
    return replace(long, sources=[part for _, part in places])


def listed(cells: Cells) -> str:
    """The columns as the file spells them, for a message."""
    shown = []
    for name in cells.columns:
        text = cells.headings.get(name, name)
        short = text if len(text) <= 70 else f"{text[:30]}…{text[-39:]}"
        shown.append(repr(short) if squash(text) == squash(name) else f"{name} ({short!r})")
    return ", ".join(shown[:60]) + (f" and {len(shown) - 60} more" if len(shown) > 60 else "")


def _required(cells: Cells, ours: str, theirs: str) -> str:
    if found := find_column(cells, theirs):
        return found
    close = get_close_matches(column_name(theirs, ()), cells.columns, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    raise SubrationalError(
        f"{cells.header} has no column {theirs!r} to read as {ours!r}.{hint} "
        f"Its columns are: {listed(cells)}."
    )


def _state(ours: str, expect: Sequence[str]) -> dict[str, CellValue]:
    pairs = [part.partition(":") for part in re.split(r",(?=[^,:]*:)", ours)]
    if not all(name.strip() and value.strip() for name, _, value in pairs):
        raise SubrationalError(f"{ours!r} must have the form STATE:VALUE, such as offer:3.")
    return {column_name(name, expect): value.strip() for name, _, value in pairs}


def _matching(cells: Cells, pattern: str, expect: Sequence[str]) -> dict[str, dict[str, CellValue]]:
    """The columns whose name or question fits `pattern`, and what each has for its braces."""
    pieces = _PLACEHOLDER.split(clean(pattern))
    texts, names = pieces[::2], [column_name(name, expect) for name in pieces[1::2]]
    if len(names) > _MOST_PLACEHOLDERS or not all(texts[1:-1]) or not any(names):
        raise SubrationalError(
            f"{pattern!r} needs a name in braces, at most {_MOST_PLACEHOLDERS} pairs of braces, "
            "and text between them."
        )
    literal = [r"[ _]".join(map(re.escape, re.split("[ _]", text))) for text in texts]
    # Each pair of braces ends where the next text first fits, so matching never backtracks far.
    middle = "".join(f"(?>(.+?){text})" for text in literal[1:-1])
    rule = re.compile(f"{literal[0]}{middle}(.+){literal[-1]}", re.IGNORECASE)
    found = {}
    for name in cells.columns:
        for text in (cells.headings.get(name, name), name):
            if len(text) <= _LONGEST_HEADING and (match := rule.fullmatch(text)):
                values = zip(names, match.groups(), strict=True)
                found[name] = {key: value.strip() for key, value in values if key}
                break
    if not found:
        raise SubrationalError(
            f"{cells.header} has no column like {pattern!r}. Its columns are: {listed(cells)}."
        )
    return found
