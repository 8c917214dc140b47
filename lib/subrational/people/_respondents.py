"""Tells who gave each answer, and stops where one id may be two people."""

import re
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from subrational import tables
from subrational.errors import note
from subrational.people._values import CellReader, as_argument
from subrational.tables import Cells

_ROUND = re.compile(r"(.*\.)?(round|trial|period|repetition|wave)(_?(number|no))?")
_SECTION = re.compile(r"section|class|cohort|course|session")
_TALLY = re.compile(r"counts?|n|freq(uency)?|weight|people|students")


def with_respondents(cells: Cells, reader: CellReader, is_long: bool) -> Cells:
    """`cells` with a column `respondent`. Among several rows to a person, "" is an unknown one."""
    table, names = cells.table, _id_columns(cells, reader)
    who = pd.Series("" if is_long and names else table.index.astype(str), table.index, dtype=object)
    # A column may be empty for some people, say "anonymous", or ask "May we use your name?".
    for rank, name in reversed(list(enumerate(names))):
        ids = table[name].map(tables.identity)
        known = ~(ids.map(tables.means_no_value) | ids.isin(["anonymous", "yes", "no"]))
        who = who.mask(known, f"{rank} " + ids.astype(object))
    return replace(cells, table=table.assign(respondent=who))


def occasions(cells: Cells) -> list[str]:
    """The columns that give an answer's round, or its giver's section."""
    return [name for name in cells.headings if _ROUND.fullmatch(name) or _SECTION.fullmatch(name)]


def numbered(cells: Cells, items: list, reader: CellReader) -> tuple[list[int], list[str]]:
    """A number for the person who answered each of `items`, and any doubts about who that was."""
    table, assume = cells.table.reset_index(), reader.assume
    others = [name for name in cells.headings if name in table and name not in reader.form.values]
    rounds = table.filter([tables.SOURCE, *filter(_ROUND.fullmatch, others)]).astype(str)
    sections = table.filter(filter(_SECTION.fullmatch, others)).map(tables.folded).astype(str)
    asked = rounds.assign(who=table["respondent"], item=pd.factorize(pd.Series(items))[0])
    keys = [table["respondent"]]
    if "separate" in assume:
        asked = asked.join(sections)
        keys += [*(sections[name] for name in sections), asked.groupby(list(asked)).cumcount()]
    numbers = table.groupby(keys, sort=False).ngroup() + 1
    is_repeated_game = reader.form.task and reader.form.task.weigh_by_visits
    if "separate" in assume or "repeats" in assume or is_repeated_game:
        return numbers.tolist(), []
    moved = sections.ne(sections.groupby(numbers).transform("first")).any(axis=1)
    again = table[cells.table.index.name][asked.duplicated() | moved].drop_duplicates()
    doubts = list(_unnamed_people(cells, asked["item"], others, reader))
    if len(again):
        ids = ", ".join(map(repr, _id_columns(cells, reader)[:1]))
        doubts.append(
            f"{again.name} {', '.join(map(str, again[:10]))}{' …' * (len(again) > 10)}: the id in "
            f"{ids} has answered before. Delete the answers that should not count. Or pass "
            "--assume separate if these are different people, or --assume repeats if not."
        )
    return numbers.tolist(), doubts


def _id_columns(cells: Cells, reader: CellReader) -> list[str]:
    names = [name for name in cells.headings if name not in reader.form.values]
    return ["respondent"] if "respondent" in names else tables.person_columns(names)


def _unnamed_people(
    cells: Cells, items: pd.Series, others: list[str], reader: CellReader
) -> Iterator[str]:
    """With no ids each row is a person, unless some column groups the rows as people would."""
    ids = _id_columns(cells, reader)
    numbers_rows = ids == ["id"] and cells.table["id"].is_unique
    if (ids and not numbers_rows) or tables.SOURCE in cells.table:
        return
    note("Nothing says that two rows are one person's, so each row counts as a person.")
    for name in others:
        column = cells.table[name].reset_index(drop=True)
        asked_twice = pd.concat([column, items], axis=1).duplicated().any()
        if _TALLY.fullmatch(name):
            yield (
                f"If the column {name!r} counts people, give each of them a row. If each row is "
                "one person, pass --assume separate."
            )
        elif name != "action" and 2 <= column.nunique() <= len(column) / 2 and not asked_twice:
            yield (
                f"The column {name!r} may say who answered. If so, pass --column "
                f"{as_argument(f'respondent={name}')}. If each row is a person, --assume separate."
            )
