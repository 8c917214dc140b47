"""Personas from a table and a template, and their even spread over an experiment's questions."""

import os
import random
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from math import lcm
from pathlib import Path
from typing import Any

import pandas as pd

from subrational import tables
from subrational.errors import SubrationalError, check_choice, check_whole, note
from subrational.llm.questions import RESERVED, Design, Episode, Experiment, Persona, Question
from subrational.llm.questions.declaration import SOMEONE, play
from subrational.llm.questions.wording import fill, placeholders
from subrational.llm.store.format import (
    POPULATION,
    Change,
    Recorded,
    own_name,
    population_of,
    slot_of,
)

MAX_MEMBERS = 100_000
# Marks a column of codes, such as 02134, which are not numbers.
_LEADING_ZERO = r"0\d"


@dataclass(frozen=True)
class PersonaTable:
    name: str
    members: Mapping[str, Persona]


def read_population(
    path: str | os.PathLike[str],
    template: str,
    traits: Iterable[str] = (),
    heeded: Iterable[str] = (),
    **options: Any,
) -> PersonaTable:
    """One persona for each row, named FILE/ROW. `options` are those of `tables.read_table`.

    Only these columns are kept: the template's, the `traits`, and any of the `heeded` ones.
    """
    used = {name: tables.column_name(name, ()) for name in placeholders(template) if name}
    if not used:
        raise SubrationalError('The template must name a column, as in "You are {age} years old."')
    wanted = [*used.values(), *(tables.column_name(trait, ()) for trait in traits)]
    texts = tables.read_table(path, expect=wanted, as_typed=True, **options)
    with tables.naming(path):
        check_whole("The number of rows", len(texts), 1, MAX_MEMBERS)
        for column in wanted:
            where = "in the template" if column in used.values() else "for --trait"
            check_choice(f"column {where}:", column, texts.columns)
    kept = [column for column in texts.columns if column in {*wanted, *heeded}]
    codes = [column for column in kept if texts[column].str.match(_LEADING_ZERO).any()]
    values = tables.read_table(path, expect=wanted, only=kept, **options)
    values[codes] = texts[codes].where(values[codes].notna())
    for column in used.values():
        if len(empty := values.index[values[column].isna()]):
            raise SubrationalError(f"{path}: Line {empty[0]} has no {column} for the template.")
    name, members = Path(path).stem, {}
    rows = zip(texts[kept].to_dict("records"), values.to_dict("records"), strict=True)
    for number, (typed, row) in enumerate(rows, 1):
        system = fill(template, {shown: typed[column] for shown, column in used.items()})
        own = {column: _trait(typed[column], row[column]) for column in kept}
        members[f"{name}/{number}"] = Persona(system, own)
    return PersonaTable(name, members)


def traits_that_shape_questions(experiment: Experiment, design: Design) -> set[str]:
    """The traits without which one of the experiment's own personas is asked otherwise."""

    def asked(name: str, persona: Persona, without: str | None) -> list[Question] | None:
        traits = {key: value for key, value in persona.traits.items() if key != without}
        heard: list[Question] = []

        def answer(question: Question) -> float:
            heard.append(replace(question, traits={}))
            return question.first_action

        alone = replace(design, personas={name: Persona(persona.system, traits)})
        try:
            for episode in experiment.episodes(alone, 0):
                play(episode, answer)
        except (LookupError, TypeError, ValueError):
            return None  # It cannot do without the trait.
        return heard

    return {
        key
        for name, persona in experiment.personas.items()
        for key in persona.traits
        if asked(name, persona, key) != asked(name, persona, None)
    }


class Casting:
    """Gives each episode of a one-persona design to a member, in turn.

    The order is shuffled once, so that a sorted file ties no trait to a state. An episode that is
    stored keeps its member, whatever has changed in the design.
    """

    def __init__(self, population: PersonaTable, experiment: Experiment, design: Design) -> None:
        self._population, self._experiment, self._design = population, experiment, design
        self._order = list(population.members)
        random.Random(0).shuffle(self._order)
        self._heeded = experiment.heeded_traits()
        # The names that a column of the population cannot have in the loaded table.
        self._taken = {*RESERVED, POPULATION, *experiment.parameters}
        for episode in self._script(self._heeded_of(self._order[0]), 0):
            self._taken.update(first.state if (first := next(episode, None)) else ())
        self._stored: dict[str, str] = {}
        self._cast: set[str] = set()

    def take_up(self, record: Recorded) -> Change:
        """Leave a stored episode with its member, and return what the file now says of them."""
        if population_of(record) != self._population.name:
            return {}
        if (member := self._population.members.get(record.persona)) is None:
            return {"member_gone": True}
        if member.system not in record.system + record.prompt:
            raise SubrationalError(
                f"{record.model!r} was shown another text for {record.persona!r}, which is now "
                f"{member.system!r}. Undo the change to the row or the template, give the file a "
                "new name, or store this recording apart with --name."
            )
        self._stored.setdefault(slot_of(record, record.sample), record.persona)
        return {"member_gone": False, "traits": self._traits(member, record.state)}

    def episodes(self, sample: int) -> Iterator[Episode]:
        # Members who agree in the heeded traits share one list of episodes.
        scripts: dict[str, list[Episode]] = {}

        def script(member: str) -> list[Episode]:
            heeded = self._heeded_of(member)
            if (kind := repr(heeded)) not in scripts:
                scripts[kind] = self._script(heeded, sample)
            return scripts[kind]

        def begin(member: str, index: int) -> tuple[Episode, Question] | None:
            own = script(member)
            first = next(own[index], None) if index < len(own) else None
            return (own[index], first) if first else None

        count, size = len(script(self._order[0])), len(self._order)
        for index in range(count):
            turn = sample * count + index
            # The extra step stops a question from meeting the same few members in every sample.
            member = self._order[(turn + turn // lcm(count, size)) % size]
            if (begun := begin(member, index)) is None:
                continue
            stored = self._stored.get(slot_of(begun[1], sample), member)
            if script(stored) is not script(member):
                begun = begin(stored, index) or begun
            self._cast.add(stored)
            yield self._played_by(stored, *begun)

    def warn_if_some_are_left_out(self) -> None:
        if len(self._cast) < len(self._order):
            note(
                f"These questions reach {len(self._cast):,} of the {len(self._order):,} members "
                f"of {self._population.name!r}. A higher --samples reaches more."
            )

    def _heeded_of(self, member: str) -> dict[str, Any]:
        traits = self._population.members[member].traits
        return {key: traits[key] for key in self._heeded if key in traits}

    def _script(self, heeded: dict[str, Any], sample: int) -> list[Episode]:
        """The episodes of a persona with these traits, with `SOMEONE` in place of its text."""
        someone = {self._population.name: Persona(SOMEONE, heeded)}
        return list(self._experiment.episodes(replace(self._design, personas=someone), sample))

    def _traits(self, member: Persona, state: Mapping[str, Any]) -> dict[str, Any]:
        return {POPULATION: self._population.name} | {
            own_name(key) if key in self._taken or key in state else key: value
            for key, value in member.traits.items()
        }

    def _played_by(self, member: str, episode: Episode, question: Question) -> Episode:
        persona = self._population.members[member]
        while True:
            system, prompt = question.system, question.prompt
            if SOMEONE not in system + prompt:
                system = f"{SOMEONE}\n\n{system}".strip()
            action = yield replace(
                question,
                persona=member,
                system=system.replace(SOMEONE, persona.system),
                prompt=prompt.replace(SOMEONE, persona.system),
                traits={**question.traits, **self._traits(persona, question.state)},
            )
            try:
                question = episode.send(action)
            except StopIteration:
                return


def _trait(typed: str, value: Any) -> Any:
    """A number if the column is one of numbers, and else the text."""
    if pd.isna(value):
        return None
    if isinstance(value, float):
        return int(value) if value.is_integer() else value
    return value if isinstance(value, int) else typed
