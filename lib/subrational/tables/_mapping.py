"""Gives a file's columns the caller's names, and stacks columns that hold one answer each."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from subrational.errors import SubrationalError
from subrational.tables._layout import Cells
from subrational.tables._spelling import clean, column_name, short, squash
from subrational.tables._surveys import OTREE_ROUND, once_for_each_group, row_for_each_round

MAX_STACKED_CELLS = 10_000_000
# In a stacked table, the column that each row came from. No file's column starts with a space.
SOURCE = " source"

# By column of the file, the state in which its answers were given.
Spread = Mapping[str, Mapping[str, Any]]

_BRACES = re.compile(r"\{([^{}]*)\}")


def mapped(
    cells: Cells, columns: Mapping[str, str], expect: Sequence[str]
) -> tuple[Cells, str, Spread]:
    """`cells` with plain names applied, and the name and the parts of a column that is spread."""
    cells = row_for_each_round(cells, [column_name(theirs) for theirs in columns.values()])
    renamed: dict[str, str] = {}
    spread: dict[str, Mapping[str, Any]] = {}
    stack = ""
    for ours, theirs in columns.items():
        name = column_name(ours, expect)
        if (found := _find_column(cells, theirs)) is None:
            parts = _matching(cells, theirs, expect)
        elif ":" in ours:
            name, parts = "action", {found: _state(ours, expect)}
        else:
            renamed[name] = found
            continue
        if twice := spread.keys() & parts.keys():
            raise SubrationalError(f"--column names {min(twice)!r} twice.")
        if stack not in ("", name):
            raise SubrationalError(f"Only one of {stack} and {name} can span several columns.")
        stack, spread = name, spread | parts
    if clash := ({stack} & renamed.keys()) | (spread.keys() & renamed.values()):
        raise SubrationalError(f"--column gives {min(clash)!r} both one column and several.")
    cells = once_for_each_group(cells, renamed.get("action") or next(iter(spread), ""))
    own = list(cells.headings)
    sources = {name: name for name in own if name not in renamed.values()} | renamed
    names = sorted(sources, key=lambda name: own.index(sources[name]))
    table = cells.table[[sources[name] for name in names]].set_axis(names, axis=1)
    headings = {name: cells.headings[sources[name]] for name in names}
    return replace(cells, table=table, headings=headings), stack, spread


def stacked(cells: Cells, name: str, spread: Spread, only: Collection[str] | None) -> Cells:
    """One row for each filled cell of the `spread` columns, which goes under `name`."""
    states = pd.DataFrame(list(spread.values()), list(spread), dtype=object)
    if name in states:
        raise SubrationalError(f"{name!r} cannot be both the answer and part of its state.")
    kept = [key for key in cells.table if key not in spread and (only is None or key in only)]
    answers = cells.table[list(spread)].to_numpy(object)
    rows, parts = np.nonzero(answers != "")
    if not len(rows):
        raise SubrationalError(f"The columns {', '.join(spread)} are empty.")
    if len(rows) * len({*kept, *states, name}) > MAX_STACKED_CELLS:
        raise SubrationalError(
            f"With a row for each answer, the table is over the limit of {MAX_STACKED_CELLS:,} "
            "cells. Keep only the columns and rows that are needed."
        )
    table = cells.table[kept].iloc[rows].copy()
    for key, values in states.iloc[parts].items():
        table[key] = np.where(values.isna(), table.get(key, ""), values)
    table[name], table[SOURCE] = answers[rows, parts], states.index[parts]
    return replace(cells, table=table)


def listed(cells: Cells) -> str:
    """The columns as the file spells them, as a sentence for a message."""
    shown = [
        short(text) if squash(text) == squash(name) else f"{name} ({short(text)})"
        for name, text in cells.headings.items()
    ]
    more = f" and {len(shown) - 60} more" if len(shown) > 60 else ""
    return f"Its columns are: {', '.join(shown[:60])}{more}."


def _find_column(cells: Cells, theirs: str) -> str | None:
    """The column with this name or, in a Qualtrics export, with this question."""
    if (name := column_name(theirs)) in cells.headings:
        return name
    found = [name for name in cells.headings if squash(name) == squash(theirs)] or [
        name for name, text in cells.headings.items() if squash(text) == squash(theirs)
    ]
    if len(found) > 1:
        raise SubrationalError(f"{theirs!r} could be any of the columns {', '.join(found)}.")
    return found[0] if found else None


def _state(ours: str, expect: Sequence[str]) -> dict[str, str]:
    pairs = [part.partition(":") for part in re.split(r",(?=[^,:]*:)", ours)]
    if not all(name.strip() and value.strip() for name, _, value in pairs):
        raise SubrationalError(f"{ours!r} must have the form STATE:VALUE, such as offer:3.")
    return {column_name(name, expect): value.strip() for name, _, value in pairs}


def _matching(cells: Cells, pattern: str, expect: Sequence[str]) -> dict[str, dict[str, str]]:
    """The columns whose name or question fits `pattern`, and what each has for its braces."""
    if len(pieces := _BRACES.split(clean(pattern))) == 1:
        raise SubrationalError(f"{cells.header} has no column {pattern!r}. {listed(cells)}")
    texts, names = pieces[::2], [column_name(name, expect) for name in pieces[1::2]]
    if not all(texts[1:-1]) or not any(names):
        raise SubrationalError(f"{pattern!r} needs a name in braces, and text between them.")
    literal = [r"[ _]".join(map(re.escape, re.split("[ _]", text))) for text in texts]
    # Each pair of braces ends where the next text first fits, so matching never backtracks far.
    middle = "".join(f"(?>(.+?){text})" for text in literal[1:-1])
    rule = re.compile(f"{literal[0]}{middle}(.+){literal[-1]}", re.IGNORECASE)
    found = {}
    for name, heading in cells.headings.items():
        if match := rule.fullmatch(heading) or rule.fullmatch(name):
            state = dict(zip(names, map(str.strip, match.groups()), strict=True))
            found[name] = {key: value for key, value in state.items() if key}
    if not found:
        raise SubrationalError(f"{cells.header} has no column like {pattern!r}. {listed(cells)}")
    rounds = [part for name in found if (part := OTREE_ROUND.fullmatch(name))]
    if len({part["round"] for part in rounds}) > 1 and "round" not in "".join(names):
        raise SubrationalError(
            f"The number in {rounds[0][0]!r} counts oTree's rounds. To read every round, name "
            f"the field alone, as in --column action={rounds[0]['field']}, and a state's likewise."
        )
    return found
