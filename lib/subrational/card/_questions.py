"""The card's tasks, and the one experiment that asks them all."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import product
from typing import Any

import pandas as pd

from subrational.errors import SubrationalError, note
from subrational.llm import questions
from subrational.llm.questions import Asking, CardTask, Design, Episode, Experiment, Persona

# A change to any question is a new version, and its answers must be stored under a new name.
PROTOCOL = 1
STORED_AS = "card"
# An amount has three questions, where a task of choices has dozens.
AMOUNT_FACTOR = 6


@cache
def built_in() -> dict[str, tuple[str, CardTask]]:
    """Each task's chapter and the task, by id. Installed experiments add theirs at the end."""
    found: dict[str, tuple[str, CardTask]] = {}
    for name in questions.names():
        try:
            tasks = questions.get(name).tasks
        except SubrationalError as error:
            note(f"{error} It is left off the card.")
            continue
        for task in tasks:
            if task.id in found:
                raise SubrationalError(
                    f"{found[task.id][0]} and {name} both have a card task with the id "
                    f"{task.id!r}. Give one of them another."
                )
            found[task.id] = name, task
    return {id: found[id] for id in (*questions.BOOK_TASKS, *found) if id in found}


def experiment(tasks: Sequence[CardTask], *, quick: bool, repeats: int | None) -> Experiment:
    """`repeats` replaces each task's own number of answers to a question."""
    lists = [[(task, asking) for asking in _askings(task, quick)] for task in tasks]
    # One question of each task goes first, so that a model that cannot do any shows it at once.
    asked = [*(pair for pairs in lists for pair in pairs[:1]), *(p for ps in lists for p in ps[1:])]

    def episodes(design: Design, sample: int) -> Iterator[Episode]:
        for (who, persona), (task, asking) in product(design.personas.items(), asked):
            wanted = sample < times_asked(task, quick, repeats)
            if wanted and asking.wording in design.wordings:
                yield questions.ask_once(_question(task, asking, who, persona))

    wordings = dict.fromkeys(asking.wording for _, asking in asked)
    return Experiment(STORED_AS, {questions.NO_PERSONA: Persona("")}, wordings, episodes)


def times_asked(task: CardTask, quick: bool, repeats: int | None) -> int:
    if repeats:
        return repeats * (AMOUNT_FACTOR if task.is_amount else 1)
    return task.quick_repeats if quick else task.repeats


def _askings(task: CardTask, quick: bool) -> Iterator[Asking]:
    """A quick card asks some of a full one's questions, so that its answers serve again."""
    askings = list(task.askings())
    items, wordings = list(task.items), list(dict.fromkeys(each.wording for each in askings))
    for each in askings:
        turn = items.index(each.item) + wordings.index(each.wording) + each.version
        if not (quick and task.halve_if_quick) or each.order == turn % 2:
            yield each


def _question(task: CardTask, asking: Asking, who: str, persona: Persona) -> questions.Question:
    state = {"task": task.id, "item": asking.item, "order": asking.order, "version": asking.version}
    return questions.Question(
        who,
        asking.wording,
        state,
        persona.system,
        asking.prompt,
        asking.options,
        bounds=(min(task.actions), max(task.actions)) if task.is_amount else None,
        stub="Answer: $" if task.is_amount else "Answer:",
        traits=persona.traits,
    )


def labelled(task: str | CardTask, rows: pd.DataFrame) -> pd.DataFrame:
    """The rows whose state is one of the task's, each with its `item`."""
    items = (built_in()[task][1] if isinstance(task, str) else task).items
    names = list(dict.fromkeys(name for state in items.values() for name in state))
    labels = {_key(map(state.get, names)): label for label, state in items.items()}
    found = [labels.get(_key(state)) for state in rows.reindex(columns=names).to_numpy(object)]
    return rows.assign(item=found).dropna(subset="item")


def _key(state: Iterable[Any]) -> tuple[Any, ...]:
    """As a loaded table holds it, with tuples for lists and one kind of missing value."""
    return tuple(
        _key(value) if isinstance(value, list | tuple) else None if pd.isna(value) else value
        for value in state
    )
