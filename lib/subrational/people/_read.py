"""Reads a survey's export as respondents, states and actions, and nothing else."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from math import nan
from os import PathLike
from typing import Any

import pandas as pd

from subrational import tables
from subrational.errors import SubrationalError, check_choice, note
from subrational.people._form import ITEM, Form, Item, plain, spelled
from subrational.people._headings import answers_named, foreign_sums
from subrational.people._respondents import numbered, occasions, with_respondents
from subrational.people._ticks import doubt_gaps, read_ticks
from subrational.people._values import TRUTH, CellReader, Lacking, ask_meaning
from subrational.people._wide import columns_of_answers
from subrational.tables import SOURCE, Cells, column_name

_MOST_PROBLEMS_SHOWN = 50
_FEWEST_TO_DOUBT = 4


def read(
    path: str | PathLike[str],
    states: Sequence[Mapping[str, Any]],
    options: Mapping[str, float],
    bounds: tuple[float, float] | None = None,
    **flags: Any,
) -> pd.DataFrame:
    """`read_against` a game that has these `states`, and the same answers in each."""
    items = [Item(plain(state), options, options.values(), bounds) for state in states or [{}]]
    return read_against(Form("The game", items), path, **flags)


def read_against(
    form: Form,
    path: str | PathLike[str],
    *,
    columns: Mapping[str, str] | None = None,
    fixed: Mapping[str, Any] | None = None,
    picked: Sequence[str] = (),
    answers: Mapping[str, Any] | None = None,
    ticked: str | None = None,
    lowest: str | None = None,
    assume: Collection[str] = (),
    decimal: str | None = None,
    **reading: Any,
) -> pd.DataFrame:
    """A row for each answer in the file: `respondent` (from 1), its state and its `action`.

    The keywords are the flags of `subrational people`. Its --state gives the states that are
    `fixed` and the columns that are `picked`.
    """
    reader = CellReader(form, fixed or {}, answers or {}, assume, decimal)
    known, columns = ["respondent", *form.values, "action"], columns or {}
    ours = [column_name(name, known) for name in columns if ":" not in name]
    for name in ours:
        check_choice("name before = in --column", name, known)
    columns = {**columns, **_picks(form, picked, {*reader.fixed, *ours})}
    with tables.naming(path):
        # A name that is also an answer, as "sooner" is, would make a row of answers the header.
        expect = [name for name in known if name not in form.items[0].words]
        cells = tables.read_cells(path, expect, columns, decimal, **reading)
        reader.point_by_default = cells.point_by_default
        cells, stack, spread = tables.mapped(cells, columns, known)
        if stack not in ("", "action"):
            raise SubrationalError(f"Only action can span several columns, not {stack!r}.")
        if not spread and "action" not in cells.headings:
            spread = columns_of_answers(cells, reader, are_boxes=bool(ticked))
        for name in {name for state in spread.values() for name in state}:
            check_choice("state", name, form.values)
        doubts = [] if ticked and spread else _doubt_codes(cells, [*spread] or ["action"], reader)
        if ticked or lowest:
            cells, spread = read_ticks(cells, spread, reader, ticked, lowest)
        else:
            doubt_gaps(cells, spread, reader)
        cells = with_respondents(cells, reader, is_long=not spread)
        if spread:
            kept = [*known, *form.parameters, *occasions(cells)]
            cells = tables.stacked(cells, "action", spread, kept)
        blank = cells.table["action"].map(cache(reader.is_blank))
        if blank.all():
            raise SubrationalError("The file holds no answer.")
        table = tables.without(cells.table, blank, "answers as missing")
        return _table(replace(cells, table=table), reader, doubts)


def _picks(form: Form, picked: Sequence[str], given: set[str]) -> dict[str, str]:
    """A picked column that is not named after a state holds the only one left."""
    names = list(form.values)
    picks = {column_name(column, names): column for column in picked}
    left = [name for name in names if name not in {*given, *picks, *form.usual, ITEM}]
    others = [column for name, column in picks.items() if name not in names]
    if others and not len(others) == len(left) == 1:
        raise SubrationalError(
            f"The states of {form.name} are: {', '.join(names)}. Say which one the column "
            f"{others[0]!r} holds, with --column {f'STATE={others[0]}'!r}."
        )
    return dict(zip(left, others, strict=False))


def _table(cells: Cells, reader: CellReader, doubts: list[str]) -> pd.DataFrame:
    """The answers by respondent and question, or one refusal that lists all of the problems."""
    form, table = reader.form, cells.table
    names = [name for name in form.values if name in table]

    @cache
    def answer(source: str, cell: Any, *state: Any) -> tuple[Item | None, float, list[str]]:
        return _answer(cell, dict(zip(names, state, strict=True)), source, cells, reader)

    places, items, actions = defaultdict(list), [], []
    sources = table.get(SOURCE, ["action"] * len(table))
    columns = (table[name] for name in ["respondent", "action", *names])
    for line, source, who, *row in zip(table.index, sources, *columns, strict=True):
        item, action, problems = answer(source, *row)
        for problem in problems if who else [*problems, _lacking(cells, "respondent", form)]:
            places[problem].append((line, source))
        items.append(item if who else None)
        actions.append(action)
    placed, known = replace(cells, table=table[pd.notna(items)]), [*filter(None, items)]
    numbers, about_ids = numbered(placed, known, reader) if known else ([], [])
    problems = [*doubts, *(f"{_where(cells, its)}: {problem}" for problem, its in places.items())]
    if problems := [*problems, *about_ids, *_doubt_sums(cells, actions, reader)]:
        heading = [f"{len(problems)} problems:"] if len(problems) > 1 else []
        raise SubrationalError("\n  ".join(heading + problems[:_MOST_PROBLEMS_SHOWN]))
    for name in form.usual.keys() & form.unsettled([*names, *reader.fixed]):
        note(f"No column gives the {name}, so it is taken to be {form.usual[name]}.")
    given = set(zip(table["action"], known, actions, strict=True))
    read_as = {f"{c} as {i.named[a]}" for c, i, a in given if spelled(c) in TRUTH and a in i.named}
    if read_as:
        note(f"Read {', '.join(sorted(read_as))}.")
    states = {name: [item.state.get(name, nan) for item in known] for name in form.values}
    order = list(zip(numbers, pd.Index(form.items).get_indexer(known), strict=True))
    found = pd.DataFrame({"respondent": numbers, **states, "action": actions}, order)
    return found.sort_index(kind="stable", ignore_index=True)


def _answer(
    cell: Any, state: dict, source: str, cells: Cells, reader: CellReader
) -> tuple[Item | None, float, list[str]]:
    """The question, action and problems of a `cell` in the column `source`, given in `state`."""
    item, action, problems, form, fixed = None, nan, [], reader.form, reader.fixed
    for name in state.keys() & fixed.keys():
        if (own := reader.value(name, state[name])) not in (None, fixed[name]):
            problems.append(f"The {name} is {own!r}, but --state makes it {fixed[name]!r}.")
    try:
        item = reader.item({**state, **fixed})
        asked = " ".join(cells.headings.get(name, "") for name in [source, *state])
        if "same-stakes" not in reader.assume and (sums := foreign_sums(asked, item, reader)):
            remedies = "".join(f"Give yours with --state {name}=SUM. " for name in form.parameters)
            problems.append(
                f"The heading names {sums[-1]}, which this question of {form.name} does not. "
                f"{remedies}If the stakes were the same, pass --assume same-stakes."
            )
        action = _action(cell, item, cells.headings[source], reader)
    except Lacking as name_lacking:
        problems.append(_lacking(cells, str(name_lacking), form))
    except SubrationalError as error:
        problems.append(str(error))
    return item, action, problems


def _action(cell: Any, item: Item, heading: str, reader: CellReader) -> float:
    """The cell's action. A yes, a TRUE or a 1 means the answer that the heading asks about."""
    text, words = spelled(cell), set(map(spelled, item.named.values()))
    if text not in TRUTH or text in reader.meanings or text in words or len(words) != 2:
        return reader.action(item, cell)
    named = answers_named(heading, item, reader.form)
    if named and len(named) == 1:
        return float(min(named if TRUTH[text] else item.named.keys() - named))
    if named is not None and (text.isdigit() or (not named and reader.is_word(item, cell))):
        return reader.action(item, cell)
    if named == set() and text in ("true", "false") and set(item.actions) == {0, 1}:
        return float(TRUTH[text])
    raise SubrationalError(f"The heading does not say what {cell!r} means. {ask_meaning(cell)}")


def _doubt_codes(cells: Cells, answers: list[str], reader: CellReader) -> list[str]:
    """Qualtrics's numeric export has codes from 1 for its choices, and for its own Status."""
    marks = cells.table.filter(["status", "finished"]).astype(str).to_numpy().ravel()
    if "amounts" in reader.assume or not (cells.is_qualtrics and "".join(marks).isdecimal()):
        return []
    given = set(map(spelled, cells.table[answers].to_numpy().ravel())) - reader.meanings.keys()
    if not (codes := sorted(cell for cell in given if cell[:1].isdigit())):
        return []
    return [
        f"Qualtrics's numeric export holds the choices' codes ({', '.join(codes[:12])}), not "
        f"their text. Export again with labels, or say what each means, as in --answer "
        f"{codes[0]}=ANSWER. If people typed these numbers, pass --assume amounts."
    ]


def _doubt_sums(cells: Cells, actions: list[float], reader: CellReader) -> Iterator[str]:
    """Other stakes, as a column gives them or as uniformly tiny amounts suggest."""
    form = reader.form
    for name in (form.parameters.keys() - form.values.keys()) & set(cells.table):
        for line, cell in cells.table[name].drop_duplicates().items():
            if reader.numbers(cell) and form.parameters[name] not in reader.numbers(cell):
                yield (
                    f"{tables.place(cells.table, line)} has the {name} {cell}, but that of "
                    f"{form.name} is {form.parameters[name]}. Set it with --state {name}={cell}."
                )
    most = form.parameters.get("pot", 0) if form.task else 0
    is_said = "pot" in {*reader.given, *cells.headings} or "same-stakes" in reader.assume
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
    column = f", column {tables.short(cells.headings[source])}" * (SOURCE in cells.table)
    more = f" (and {len(places) - 1} more)" * (len(places) > 1)
    return f"{tables.place(cells.table, line)}{column}{more}"
