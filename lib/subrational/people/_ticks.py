"""Turns tick boxes, or each person's lowest state, into a column of answers for each state."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from subrational import tables
from subrational.errors import SubrationalError, check_choice
from subrational.people._values import BLANK, SKIP, TRUTH, CellReader, spelled
from subrational.tables import Cells, Spread

_BETWEEN_TICKS = re.compile(r";|,(?!\d{3}\b)")


def read_ticks(
    cells: Cells, spread: Spread, reader: CellReader, fixed: Mapping[str, Any]
) -> tuple[Cells, Spread]:
    """`spread` names the boxes' columns. With none, the column `action` holds the states."""
    form, hints, table = reader.form, reader.hints, cells.table
    wanted = form.unsettled([*fixed, *cells.headings])
    if not form.yes_word or not (hints.ticked if spread else len(wanted) == 1):
        raise SubrationalError(
            "--ticked and --lowest are for a choice of two, in questions that differ in one state. "
            "Name the column that holds those states with --column action=NAME."
        )
    words = [spelled(word) for word in form.items[0].named.values()]
    chosen = words.pop(
        words.index(check_choice("answer", spelled(hints.ticked or hints.lowest), words))
    )
    # Someone who left early, or named no lowest state, did not turn everything down.
    answered = ~table.filter(["finished"]).map(spelled).isin(["0", "false"]).any(axis=1)
    if spread:
        ticks = [[c != "" and TRUTH.get(spelled(c), True) for c in table[name]] for name in spread]
    else:
        (name,), held = wanted, []
        for line, cell in table["action"].items():
            with tables.naming(tables.place(table, line)):
                held.append(_states_in(cell, name, reader))
        # A box that nobody ticked leaves no trace in an export.
        values = [v for v in form.values[name] if hints.lowest or any(v in its for its in held)]
        spread = {f"{name} {value}": {name: value} for value in values}
        ticks = [[value in its for its in held] for value in values]
        if hints.lowest:
            answered &= ~table["action"].map(reader.is_blank)
    answers = np.where(answered.to_numpy(), np.where(ticks, chosen, words[0]), "").tolist()
    headings = dict.fromkeys(spread, cells.headings.get("action", "")) | cells.headings
    table = table.assign(**dict(zip(spread, answers, strict=True)))
    return replace(cells, table=table, headings=headings), spread


def doubt_gaps(cells: Cells, spread: Spread, reader: CellReader) -> None:
    """Stop at columns that hold one mark or nothing: an empty tick box would be an answer."""
    filled = cells.table[list(spread)].ne("")
    has_gaps = len(filled) > 1 and (filled.any(axis=1) & ~filled.all(axis=1)).any()
    if not has_gaps or BLANK in reader.meanings or not reader.form.yes_word:
        return
    marks = {(name, spelled(c)) for name in spread for c in cells.table[name].unique() if c != ""}
    are_labels = all(spelled(cells.headings[name]).rstrip("]").endswith(m) for name, m in marks)
    if are_labels or len({mark for _, mark in marks}) == 1:
        raise SubrationalError(
            "The columns of answers hold one mark or nothing, like tick boxes. If so, say what a "
            f"tick means, as in --ticked {reader.form.yes_word}. If an empty cell is no answer, "
            f"pass --answer {BLANK}={SKIP}."
        )


def _states_in(cell: Any, name: str, reader: CellReader) -> list[Any]:
    """The states at which the person gives the answer: those listed, or all from the lowest."""
    if reader.is_blank(cell):
        return []
    if reader.hints.ticked:
        return [reader.required(name, part) for part in _BETWEEN_TICKS.split(str(cell))]
    lowest = reader.required(name, reader.meanings.get(spelled(cell), cell))
    return [value for value in reader.form.values[name] if value >= lowest]
