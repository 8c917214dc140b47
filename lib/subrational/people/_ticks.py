"""Turns tick boxes, or each person's lowest state, into a column of answers for each state."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from subrational import tables
from subrational.errors import SubrationalError, check_choice
from subrational.people._form import spelled
from subrational.people._values import TRUTH, CellReader
from subrational.tables import Cells, Spread

BETWEEN_TICKS = re.compile(r";|,(?!\d{3}\b)")


def read_ticks(
    cells: Cells, spread: Spread, reader: CellReader, ticked: str | None, lowest: str | None
) -> tuple[Cells, Spread]:
    """`spread` names the boxes' columns. With none, the column `action` holds the states."""
    form, table = reader.form, cells.table
    wanted = form.unsettled([*reader.fixed, *cells.headings])
    if not form.yes_word or not (ticked if spread else len(wanted) == 1):
        raise SubrationalError(
            "--ticked and --lowest are for a choice of two, in questions that differ in one state. "
            "Name the column that holds those states with --column action=NAME."
        )
    words = [spelled(word) for word in form.items[0].named.values()]
    words.remove(chosen := check_choice("answer", spelled(ticked or lowest), words))
    # Someone who left early, or named no lowest state, did not turn everything down.
    answered = ~table.filter(["finished"]).map(spelled).isin(["0", "false"]).any(axis=1)
    if spread:
        ticks = [[c != "" and TRUTH.get(spelled(c), True) for c in table[name]] for name in spread]
    else:
        (name,), held = wanted, _states_held(cells, wanted[0], reader)
        if lowest:
            answered &= np.array([bool(its) for its in held])
            held = [[v for v in form.values[name] if its and v >= min(its)] for its in held]
        # A box that nobody ticked leaves no trace in an export.
        values = [v for v in form.values[name] if lowest or any(v in its for its in held)]
        spread = {f"{name} {value}": {name: value} for value in values}
        ticks = [[value in its for its in held] for value in values]
    answers = np.where(answered.to_numpy(), np.where(ticks, chosen, words[0]), "").tolist()
    headings = dict.fromkeys(spread, cells.headings.get("action", "")) | cells.headings
    table = table.assign(**dict(zip(spread, answers, strict=True)))
    return replace(cells, table=table, headings=headings), spread


def doubt_gaps(cells: Cells, spread: Spread, reader: CellReader) -> None:
    """Stop at columns that hold one mark or nothing: an empty tick box would be an answer."""
    filled = cells.table[list(spread)].ne("")
    has_gaps = len(filled) > 1 and (filled.any(axis=1) & ~filled.all(axis=1)).any()
    if not has_gaps or "skipped" in reader.assume or not reader.form.yes_word:
        return
    marks = {(name, spelled(c)) for name in spread for c in cells.table[name].unique() if c != ""}
    are_labels = all(spelled(cells.headings[name]).rstrip("]").endswith(m) for name, m in marks)
    if are_labels or len({mark for _, mark in marks}) == 1:
        raise SubrationalError(
            "The columns of answers hold one mark or nothing, like tick boxes. If an empty cell "
            f"is no answer, pass --assume skipped. If a tick means {reader.form.yes_word}, pass "
            f"--ticked {reader.form.yes_word}"
        )


def _states_held(cells: Cells, name: str, reader: CellReader) -> list[list[Any]]:
    """The values of the state `name` that each cell of the column `action` lists."""
    held = []
    problems: dict[str, str] = {}
    for line, cell in cells.table["action"].items():
        meant = reader.meanings.get(spelled(cell), str(cell))
        parts = [] if reader.is_blank(cell) else BETWEEN_TICKS.split(meant)
        try:
            held.append([reader.required(name, part) for part in parts])
        except SubrationalError as error:
            problems.setdefault(str(error), f"{tables.place(cells.table, line)}: {error}")
    if problems:
        raise SubrationalError("\n  ".join(problems.values()))
    return held
