"""Reads a survey's export as respondents, states and actions, and nothing else."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from math import nan
from os import PathLike
from typing import Any

import pandas as pd

from subrational import tables
from subrational.errors import SubrationalError, check_choice
from subrational.people._answers import AnswerReader
from subrational.people._form import ITEM, Form, Item, plain
from subrational.people._states import Lacking, States, readings
from subrational.people._wide import columns_of_answers, note, short
from subrational.tables import Cells, column_name

# Ours, Qualtrics's and oTree's.
_RESPONDENT = ("respondent", "responseid", "participant.code")


def read(
    path: str | PathLike[str],
    states: Sequence[Mapping[str, Any]],
    options: Mapping[str, float],
    bounds: tuple[float, float] | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    fixed: Mapping[str, Any] | None = None,
    answers: Mapping[str, Any] | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """A row for each answer in the file: `respondent` (from 1), its state and its `action`.

    The file has a row for each answer, or a column for each state. Nothing is stored.

    Args:
        states: every state that the game has. Any other is refused.
        options: each answer word, with its action.
        bounds: if given, any number in this range is an action too.
        columns, decimal, encoding, sheet: as for `tables.read_table`.
        fixed: states that all the answers share, and that the file does not give.
        answers: for each other word in the file, the answer that it means, or "skip".
    """
    actions = frozenset(options.values())
    form = Form(
        "The game", [Item(plain(state), options, actions, bounds) for state in states or [{}]]
    )
    return read_against(form, path, columns, fixed, answers, (), decimal, encoding, sheet)


def read_against(
    form: Form,
    path: str | PathLike[str],
    columns: Mapping[str, str] | None = None,
    fixed: Mapping[str, Any] | None = None,
    answers: Mapping[str, Any] | None = None,
    picked: Sequence[str] = (),
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """`read` for any form. `picked` names the columns that hold the states."""
    states, reader = States(form, decimal), AnswerReader(answers or {}, decimal)
    known = ["respondent", *form.values, "action"]
    settled = {}
    for name, cell in (fixed or {}).items():
        choices = [*form.values, *form.parameters]
        if (name := check_choice("state", column_name(name, choices), choices)) in form.values:
            settled[name] = states.required(name, cell)
    columns = dict(columns or {})
    for ours in columns:
        if ":" not in ours:
            check_choice("name before = in --column", column_name(ours, known), known)
    columns |= _picks(states, picked, {*settled, *(column_name(c, known) for c in columns)})
    with tables.naming(path):
        cells = tables.read_cells(path, known, columns, decimal, encoding, sheet)
        cells, stack, spread = tables.mapped(cells, columns, known)
        if stack not in ("", "action"):
            raise SubrationalError(f"Only action can span several columns, not {stack!r}.")
        for state in spread.values():
            for name in state:
                check_choice("state", name, form.values)
        _check_parameters(cells, form, decimal)
        if not spread and "action" not in cells.columns:
            spread = columns_of_answers(cells, states, reader, settled)
        cells = _with_respondents(cells, is_long=not spread)
        if spread:
            cells = tables.stacked(cells, "action", spread, known)
        return _table(cells, states, reader, settled)


def _check_parameters(cells: Cells, form: Form, decimal: str | None) -> None:
    """A column of other stakes must not be passed over."""
    for name, default in form.parameters.items():
        for line, cell in zip(cells.lines, cells.columns.get(name, ()), strict=False):
            numbers = readings(cell, decimal)
            if numbers and name not in form.values and default not in numbers:
                raise SubrationalError(
                    f"{cells.unit} {line} has the {name} {cell}, but that of {form.name} is "
                    f"{default}. Set it with --state {name}={cell}."
                )


def _picks(states: States, picked: Sequence[str], given: set[str]) -> dict[str, str]:
    """The state that each picked column holds: the one of its name, or else the only one left."""
    names = list(states.form.values)
    picks = {column_name(column, names): column for column in picked}
    left = [name for name in names if name not in {*given, *picks, *states.usual, ITEM}]
    others = [column for name, column in picks.items() if name not in names]
    if others and not len(others) == len(left) == 1:
        raise SubrationalError(
            f"The states of {states.form.name} are: {', '.join(names)}. Say which one the column "
            f"{others[0]!r} holds, with --column {f'STATE={others[0]}'!r}."
        )
    own = {name: column for name, column in picks.items() if name in names and name not in given}
    return own | dict(zip(left, others, strict=False))


def _with_respondents(cells: Cells, is_long: bool) -> Cells:
    name = next((name for name in _RESPONDENT if name in cells.columns), None)
    if name is None and is_long:
        note(
            "Each row counts as one person. If people have several, pass --column respondent=NAME."
        )
    ids: list[Any] = cells.lines if name is None else cells.columns[name]
    return replace(cells, columns={**cells.columns, "respondent": ids})


def _table(
    cells: Cells, states: States, reader: AnswerReader, fixed: Mapping[str, Any]
) -> pd.DataFrame:
    names = [name for name in states.form.values if name in cells.columns]

    @cache
    def answer(cell: Any, *state: Any) -> tuple[Item, float] | None:
        if reader.is_blank(states.form.items[0], cell):
            return None
        given = dict(zip(names, state, strict=True))
        for name in given.keys() & fixed.keys():
            if (own := states.value(name, given[name])) not in (None, fixed[name]):
                raise SubrationalError(
                    f"The {name} is {own!r}, but --state makes it {fixed[name]!r}."
                )
        item = states.item({**given, **fixed})
        return item, reader.action(item, cell)

    rows, blank = [], []
    numbers: dict[str, int] = {}
    columns = [cells.columns[name] for name in ("respondent", "action", *names)]
    for at, (who, cell, *state) in enumerate(zip(*columns, strict=True)):
        try:
            found = answer(cell, *state)
            if found and tables.means_no_value(who):
                raise Lacking("respondent")
        except SubrationalError as error:
            raise SubrationalError(_refusal(cells, at, error, states.form)) from None
        if found is None:
            blank.append(cells.lines[at])
        else:
            number = numbers.setdefault(tables.folded(str(who)), len(numbers) + 1)
            rows.append((number, *found))
    if not rows:
        raise SubrationalError("The file holds no answer.")
    if blank:
        first = f"{cells.unit.lower()} {blank[0]}"
        note(f"Left out {len(blank)} of {len(cells.lines)} answers as missing, first {first}.")
    for name, value in states.usual.items():
        if len(states.form.values[name]) > 1 and name not in (*names, *fixed):
            note(f"No column gives the {name}, so it is taken to be {value}.")
    if codes := [f"{code} as {word}" for code, word in sorted(reader.codes.items())]:
        note(f"Read {', '.join(codes)}. If your codes mean otherwise, say so with --answer.")
    return as_table(states.form, rows)


def as_table(form: Form, rows: Sequence[tuple[int, Item, float]]) -> pd.DataFrame:
    """By respondent and question, so that the order of a file's columns does not matter."""
    places = {item: place for place, item in enumerate(form.items)}
    rows = sorted(rows, key=lambda row: (row[0], places[row[1]]))
    states = {name: [item.state.get(name, nan) for _, item, _ in rows] for name in form.values}
    respondents, _, actions = zip(*rows, strict=True)
    return pd.DataFrame({"respondent": respondents, **states, "action": actions})


def _refusal(cells: Cells, at: int, error: SubrationalError, form: Form) -> str:
    source = cells.sources[at] if cells.sources else None
    where = f"{cells.unit} {cells.lines[at]}"
    where += f", column {short(cells.headings.get(source, source))!r}" if source else ""
    if not isinstance(error, Lacking):
        return f"{where}: {error}"
    name = str(error)
    if name in cells.columns:
        return f"{where} has an answer, but no value for {name!r}."
    theirs = {key: column for key, column in cells.columns.items() if key != "respondent"}
    listing = (
        "" if source else f" Its columns are: {tables.listed(replace(cells, columns=theirs))}."
    )
    return (
        f"{cells.header} has no column {name!r}. Name it with --column {name}=NAME or, if everyone "
        f"had the same, give it as in --state {name}={form.values[name][0]}.{listing}"
    )
