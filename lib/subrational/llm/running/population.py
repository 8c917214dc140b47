"""Personas from a table and a template, and their even spread over an experiment's questions."""

import os
import random
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from math import lcm
from pathlib import Path
from typing import Any

import pandas as pd

from subrational import tables
from subrational.errors import SubrationalError, SubrationalWarning, check_choice
from subrational.llm.questions import Design, Episode, Experiment, Persona, Question
from subrational.llm.store.format import POPULATION, RESERVED, Record, Recorded, digest

MAX_MEMBERS = 100_000

_BRACES = re.compile(r"\{\{|\}\}|\{([^{}]*)\}|[{}]")
# Stands for a member's text while the experiment writes a question that many members share.
_SOMEONE = "\x00persona\x00"


@dataclass(frozen=True)
class PersonaTable:
    name: str
    members: Mapping[str, Persona]


def read_population(path: str | os.PathLike[str], template: str, **options: Any) -> PersonaTable:
    """One persona for each row, named FILE/ROW. `options` are those of `tables.read_table`."""
    used = _placeholders(template)
    table = tables.read_table(path, expect=list(used.values()), **options)
    name = Path(path).stem
    with tables.naming(path):
        if not 0 < len(table) <= MAX_MEMBERS:
            raise SubrationalError(
                f"It has {len(table):,} rows. The limit is 1 to {MAX_MEMBERS:,}."
            )
        for column in used.values():
            check_choice("column in the template:", column, table.columns)
            if len(empty := table.index[table[column].isna()]):
                raise SubrationalError(f"Line {empty[0]} has no {column}, which the template uses.")
    taken = {*RESERVED, POPULATION}
    members = {}
    for number, row in enumerate(table.to_dict("records"), 1):
        values = {str(column): _plain(value) for column, value in row.items()}
        traits = {f"own_{key}" if key in taken else key: value for key, value in values.items()}
        system = _fill(template, {typed: values[column] for typed, column in used.items()})
        members[f"{name}/{number}"] = Persona(system, {POPULATION: name, **traits})
    return PersonaTable(name, members)


class Casting:
    """Gives each episode of a one-persona design to a member, in turn.

    The order is shuffled once, so that a sorted file ties no trait to a state. An episode that is
    stored keeps its member, whatever has changed in the design.
    """

    def __init__(self, population: PersonaTable, experiment: Experiment, design: Design) -> None:
        self._population, self._experiment, self._design = population, experiment, design
        self._order = list(population.members)
        random.Random(0).shuffle(self._order)
        # Only the traits that the experiment's own personas have can change its questions.
        self._heeded = sorted({key for each in experiment.personas.values() for key in each.traits})
        self._stored: dict[str, str] = {}
        self._cast: set[str] = set()

    def noting(self, records: Iterable[Record]) -> Iterator[Record]:
        """`records`, passed on once their members are noted."""
        for record in records:
            if isinstance(record, Recorded) and record.persona in self._population.members:
                self._stored.setdefault(_slot(record, record.sample), record.persona)
            yield record

    def episodes(self, sample: int) -> Iterator[Episode]:
        scripts: dict[str, list[Episode]] = {}

        def script(member: str) -> list[Episode]:
            traits = self._population.members[member].traits
            heeded = {key: traits[key] for key in self._heeded if key in traits}
            if (kind := repr(heeded)) not in scripts:
                someone = {self._population.name: Persona(_SOMEONE, heeded)}
                design = replace(self._design, personas=someone)
                scripts[kind] = list(self._experiment.episodes(design, sample))
            return scripts[kind]

        def begin(member: str, index: int) -> tuple[Episode, Question] | None:
            for episode in script(member)[index : index + 1]:
                return (episode, first) if (first := next(episode, None)) else None
            return None

        count, size = len(script(self._order[0])), len(self._order)
        for index in range(count):
            turn = sample * count + index
            # The extra step stops a question from meeting the same few members in every sample.
            member = self._order[(turn + turn // lcm(count, size)) % size]
            if (begun := begin(member, index)) is None:
                continue
            stored = self._stored.get(_slot(begun[1], sample), member)
            if script(stored) is not script(member):
                begun = begin(stored, index) or begun
            self._cast.add(stored)
            yield self._played_by(stored, *begun)

    def warn_if_some_are_left_out(self) -> None:
        if len(self._cast) < len(self._order):
            warnings.warn(
                f"These questions reach {len(self._cast):,} of the {len(self._order):,} members "
                f"of {self._population.name!r}. A higher --samples reaches more.",
                SubrationalWarning,
                stacklevel=1,
            )

    def _played_by(self, member: str, episode: Episode, question: Question) -> Episode:
        persona = self._population.members[member]
        while True:
            system, prompt = question.system, question.prompt
            if _SOMEONE not in system + prompt:
                system = f"{_SOMEONE}\n\n{system}".strip()
            action = yield replace(
                question,
                persona=member,
                system=system.replace(_SOMEONE, persona.system),
                prompt=prompt.replace(_SOMEONE, persona.system),
                traits={**question.traits, **persona.traits},
            )
            try:
                question = episode.send(action)
            except StopIteration:
                return


def _slot(asked: Question | Recorded, sample: int) -> str:
    return digest(asked.wording, dict(asked.state), asked.seat, sample)


def _placeholders(template: str) -> dict[str, str]:
    """Each name in braces, with its column's name."""
    found = [each[1] for each in _BRACES.finditer(template) if each[0] not in ("{{", "}}")]
    if not found or not all(name and name.strip() for name in found):
        raise SubrationalError(
            'The template must name a column in braces, as in "You are {age} years old." '
            "Write a literal brace twice."
        )
    return {name: tables.column_name(name, ()) for name in found}


def _fill(template: str, values: Mapping[str, Any]) -> str:
    """Not `str.format`, which would also follow attributes and pad to any width."""
    return _BRACES.sub(lambda each: str(values[each[1]]) if each[1] else each[0][0], template)


def _plain(value: Any) -> Any:
    if pd.isna(value):
        return None
    if isinstance(value, float):
        return int(value) if value.is_integer() else value
    return value if isinstance(value, int | str) else str(value)
