"""Reads a survey's export as respondents, states and actions, and nothing else."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from math import nan
from os import PathLike
from typing import Any, NamedTuple

import pandas as pd

from subrational import tables
from subrational.errors import SubrationalError, check_choice
from subrational.people import _headings as headings
from subrational.people._form import ITEM, Form, Item, note, plain
from subrational.people._hints import Hints
from subrational.people._respondents import numbered, occasions, with_respondents
from subrational.people._ticks import doubt_gaps, read_ticks
from subrational.people._values import BLANK, TRUTH, CellReader, Lacking, ask_meaning, spelled
from subrational.people._wide import columns_of_answers
from subrational.tables import Cells, Spread, column_name

_MOST_PROBLEMS_SHOWN = 50
_FEWEST_TO_DOUBT = 4


class _Answer(NamedTuple):
    item: Item | None
    action: float
    problems: list[str]


def read(
    path: str | PathLike[str],
    states: Sequence[Mapping[str, Any]],
    options: Mapping[str, float],
    bounds: tuple[float, float] | None = None,
    **hints: Any,
) -> pd.DataFrame:
    """A row for each answer in the file: `respondent` (from 1), its state and its `action`.

    The file has a row for each answer, or a column for each state. Nothing is stored.

    Args:
        states: every state that the game has. Any other is refused.
        options: each answer word, with its action.
        bounds: if given, any number in this range is an action too.
        hints: `columns`, `decimal`, `encoding` and `sheet`, as for `tables.read_table`; `fixed`,
            the states that all the answers share; `answers`, what each other word in the file
            means, or "skip"; and `ticked`, `lowest` and `assume`, as the command's flags.
    """
    actions = frozenset(options.values())
    items = [Item(plain(state), options, actions, bounds) for state in states or [{}]]
    given = {name: value for name, value in hints.items() if value is not None}
    return read_against(Form("The game", items), path, **given)


def read_against(form: Form, path: str | PathLike[str], **given: Any) -> pd.DataFrame:
    """`read` for any form. What is `given` are the fields of `Hints`."""
    hints, known = Hints(**given), ["respondent", *form.values, "action"]
    fixed, choices = {}, [*form.values, *form.parameters]
    for name, cell in hints.fixed.items():
        if (name := check_choice("state", column_name(name, choices), choices)) in form.values:
            fixed[name] = CellReader(form, hints).required(name, cell)
    ours = [column_name(name, known) for name in hints.columns if ":" not in name]
    for name in ours:
        check_choice("name before = in --column", name, known)
    columns = {**hints.columns, **_picks(form, hints.picked, {*fixed, *ours})}
    with tables.naming(path):
        cells = tables.read_cells(path, known, columns, hints.decimal, hints.encoding, hints.sheet)
        reader = CellReader(form, hints, cells.point_by_default)
        cells, stack, spread = tables.mapped(cells, columns, known)
        if stack not in ("", "action"):
            raise SubrationalError(f"Only action can span several columns, not {stack!r}.")
        if not spread and "action" not in cells.headings:
            spread = columns_of_answers(cells, reader, fixed)
        for name in {name for state in spread.values() for name in state}:
            check_choice("state", name, form.values)
        doubts = list(_doubt_codes(cells, spread, reader))
        if hints.ticked or hints.lowest:
            cells, spread = read_ticks(cells, spread, reader, fixed)
        elif spread:
            doubt_gaps(cells, spread, reader)
        if BLANK in reader.meanings:
            gaps = {name: {"": BLANK} for name in spread or ["action"]}
            cells = replace(cells, table=cells.table.replace(gaps))
        cells = with_respondents(cells, reader, is_long=not spread)
        if spread:
            cells = tables.stacked(
                cells, "action", spread, [*known, *form.parameters, *occasions(cells)]
            )
        return _table(cells, reader, fixed, doubts)


def as_table(form: Form, rows: Sequence[tuple[int, Item, float]]) -> pd.DataFrame:
    """By respondent and question, so that the order of a file's columns does not matter."""
    places = {item: place for place, item in enumerate(form.items)}
    rows = sorted(rows, key=lambda row: (row[0], places[row[1]]))
    states = {name: [item.state.get(name, nan) for _, item, _ in rows] for name in form.values}
    respondents, _, actions = zip(*rows, strict=True)
    return pd.DataFrame({"respondent": respondents, **states, "action": actions})


def _picks(form: Form, picked: Sequence[str], given: set[str]) -> dict[str, str]:
    """The state that each picked column holds: the one of its name, or else the only one left."""
    names = list(form.values)
    picks = {column_name(column, names): column for column in picked}
    left = [name for name in names if name not in {*given, *picks, *form.usual, ITEM}]
    others = [column for name, column in picks.items() if name not in names]
    if others and not len(others) == len(left) == 1:
        raise SubrationalError(
            f"The states of {form.name} are: {', '.join(names)}. Say which one the column "
            f"{others[0]!r} holds, with --column {f'STATE={others[0]}'!r}."
        )
    own = {name: column for name, column in picks.items() if name in names and name not in given}
    return own | dict(zip(left, others, strict=False))


def _table(
    cells: Cells, reader: CellReader, fixed: Mapping[str, Any], doubts: list[str]
) -> pd.DataFrame:
    """The answers, or one refusal that lists all of the file's problems."""
    form, table = reader.form, _answered(cells.table, reader)
    names = [name for name in form.values if name in table]

    @cache
    def answer(source: str, is_known: bool, cell: Any, *state: Any) -> _Answer:
        found = _answer(cell, dict(zip(names, state, strict=True)), source, cells, reader, fixed)
        if is_known:
            return found
        return _Answer(None, nan, [*found.problems, _lacking(cells, "respondent", form)])

    sources = table.get(tables.SOURCE, ["action"] * len(table))
    columns = [table["respondent"].ne(""), table["action"], *(table[name] for name in names)]
    answers = list(map(answer, sources, *columns))
    places = defaultdict(list)
    for line, source, found in zip(table.index, sources, answers, strict=True):
        for problem in found.problems:
            places[problem].append((line, source))
    items, actions = [found.item for found in answers if found.item], [a.action for a in answers]
    placed = replace(cells, table=table[[found.item is not None for found in answers]])
    numbers, about_ids = numbered(placed, items, reader) if items else ([], [])
    problems = [*doubts, *(f"{_where(cells, its)}: {problem}" for problem, its in places.items())]
    if problems := [*problems, *about_ids, *_doubt_sums(cells, actions, reader)]:
        heading = [f"{len(problems)} problems:"] if len(problems) > 1 else []
        raise SubrationalError("\n  ".join(heading + problems[:_MOST_PROBLEMS_SHOWN]))
    for name in form.usual.keys() & form.unsettled([*names, *fixed]):
        note(f"No column gives the {name}, so it is taken to be {form.usual[name]}.")
    given = set(zip(table["action"], items, actions, strict=True))
    read_as = {f"{c} as {i.named[a]}" for c, i, a in given if spelled(c) in TRUTH and a in i.named}
    if read_as:
        note(f"Read {', '.join(sorted(read_as))}.")
    return as_table(form, list(zip(numbers, items, actions, strict=True)))


def _answered(table: pd.DataFrame, reader: CellReader) -> pd.DataFrame:
    blank = table["action"].map(cache(reader.is_blank)).to_numpy(bool)
    if blank.all():
        raise SubrationalError("The file holds no answer.")
    if blank.any():
        first = tables.place(table, table.index[blank][0]).lower()
        note(f"Left out {blank.sum()} of {len(blank)} answers as missing, first {first}.")
    return table[~blank]


def _answer(
    cell: Any, state: dict, source: str, cells: Cells, reader: CellReader, fixed: Mapping[str, Any]
) -> _Answer:
    """One `cell` of the column `source`, in a row whose other cells give `state`."""
    item, action, problems = None, nan, []
    for name in state.keys() & fixed.keys():
        if (own := reader.value(name, state[name])) not in (None, fixed[name]):
            problems.append(f"The {name} is {own!r}, but --state makes it {fixed[name]!r}.")
    try:
        item = reader.item({**state, **fixed})
        asked = " ".join(cells.headings.get(name, "") for name in [source, *state])
        problems += _doubt_stakes(headings.foreign_sums(asked, item, reader), reader)
        action = _action(cell, item, cells.headings[source], reader)
    except Lacking as name_lacking:
        problems.append(_lacking(cells, str(name_lacking), reader.form))
    except SubrationalError as error:
        problems.append(str(error))
    return _Answer(item, action, problems)


def _action(cell: Any, item: Item, heading: str, reader: CellReader) -> float:
    """The cell's action. A yes, a TRUE or a 1 means the answer that the heading asks about."""
    text, words = spelled(cell), set(map(spelled, item.named.values()))
    if text not in TRUTH or text in reader.meanings or text in words or len(words) != 2:
        return reader.action(item, cell)
    named = headings.answers_named(heading, item, reader)
    if named and len(named) == 1:
        return float(min(named if TRUTH[text] else item.named.keys() - named))
    if named is not None and (text.isdigit() or (not named and reader.is_word(item, cell))):
        return reader.action(item, cell)
    if named == set() and text in ("true", "false") and item.actions == {0, 1}:
        return float(TRUTH[text])
    raise SubrationalError(f"The heading does not say what {cell!r} means. {ask_meaning(cell)}")


def _doubt_codes(cells: Cells, spread: Spread, reader: CellReader) -> Iterator[str]:
    """Qualtrics numbers its choices from 1, whatever they say."""
    hints, answers = reader.hints, cells.table[list(spread) or ["action"]].to_numpy().ravel()
    if "amounts" in hints.assume or (hints.ticked and spread) or not tables.holds_codes(cells):
        return
    if codes := sorted(
        {c for c in map(spelled, set(answers)) if c[:1].isdigit()} - {*reader.meanings}
    ):
        yield (
            f"Qualtrics's numeric export holds the choices' codes ({', '.join(codes[:12])}), not "
            f"their text. Export again with labels, or say what each means, as in --answer "
            f"{codes[0]}=ANSWER. If people typed these numbers, pass --assume amounts."
        )


def _doubt_stakes(foreign: list[str], reader: CellReader) -> list[str]:
    if not foreign or "same-stakes" in reader.hints.assume:
        return []
    remedies = "".join(f"Give yours with --state {name}=SUM. " for name in reader.form.parameters)
    return [
        f"The heading names {foreign[-1]}, which this question of {reader.form.name} does not. "
        f"{remedies}If the stakes were the same, pass --assume same-stakes."
    ]


def _doubt_sums(cells: Cells, actions: list[float], reader: CellReader) -> Iterator[str]:
    """Other stakes, as a column gives them or as uniformly tiny amounts suggest."""
    form, hints = reader.form, reader.hints
    for name, own in form.parameters.items():
        if name in cells.table and name not in form.values:
            for line, cell in cells.table[name].drop_duplicates().items():
                if reader.numbers(cell) and own not in reader.numbers(cell):
                    yield (
                        f"{tables.place(cells.table, line)} has the {name} {cell}, but that of "
                        f"{form.name} is {own}. Set it with --state {name}={cell}."
                    )
    most = form.parameters.get("pot", 0) if form.task else 0
    is_said = (
        "pot" in {*map(column_name, hints.fixed), *cells.headings} or "same-stakes" in hints.assume
    )
    if not is_said and len(actions) >= _FEWEST_TO_DOUBT and 0 < max(actions) <= most / 10:
        yield (
            f"No amount is over {max(actions):g}, though {form.name} allows {most:g}. Give the "
            "most that people could choose with --state pot=SUM, and they are rescaled."
        )


def _lacking(cells: Cells, name: str, form: Form) -> str:
    if name in cells.table:
        return f"There is an answer, but no value for {name!r}."
    return (
        f"{cells.header} has no column {name!r}. Name it with --column {name}=NAME or, if everyone "
        f"had the same, give it as in --state {name}={form.values[name][0]}. {tables.listed(cells)}"
    )


def _where(cells: Cells, places: list[tuple[Any, str]]) -> str:
    line, source = places[0]
    column = f", column {tables.short(cells.headings[source])}" * (tables.SOURCE in cells.table)
    more = f" (and {len(places) - 1} more)" * (len(places) > 1)
    return f"{tables.place(cells.table, line)}{column}{more}"
