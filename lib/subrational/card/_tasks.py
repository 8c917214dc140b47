"""The card's tasks: the built-in ones, or a user's own game with its own people."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from typing import Any

import pandas as pd

from subrational import people
from subrational.card._yardstick import SAMPLE
from subrational.errors import SubrationalError, check_choice, note
from subrational.llm import questions
from subrational.llm.questions import Asking, CardTask, Design, Experiment, Question, Source
from subrational.llm.store.table import Names, listed

# A change to any question is a new version, and its answers must be stored under a new name.
PROTOCOL = 1
STORED_AS = "card"
_MOST_CELLS = 20_000
_MOST_NUMBERS = 30_000_000


def unique(names: Names) -> list[str]:
    return list(dict.fromkeys(listed(names)))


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


def own_game(source: Source | None, tasks: Names, encoding: str | None) -> Experiment | None:
    if source is None:
        return None
    game = questions.get(source, encoding=encoding)
    for task in listed(tasks):
        check_choice("task of this experiment", task, [game.name])
    return game


def own_task(game: Experiment, **reading: Any) -> tuple[CardTask, pd.DataFrame]:
    """The game as a task, and its people's answers. `reading` says how their file is read."""
    if game.people is None:
        raise SubrationalError(
            f"{game.name} names no people to compare with. Add `people: FILE.csv`, with the "
            "columns respondent, the states and action."
        )
    task = _as_task(game)
    options = {word: action for each in task.askings() for word, action in each.options.items()}
    bounds = (min(task.actions), max(task.actions)) if task.is_amount else None
    rows = people.read(game.people, list(task.items.values()), options, bounds, **reading)
    answers = labelled(task, rows.dropna(subset="action"))
    answers = answers[["item", "action"]].assign(unit=answers["respondent"], weight=1.0)
    ends = {item: (min(legal), max(legal)) for item, legal in task.legal.items()}
    for item, action in zip(answers["item"], answers["action"], strict=True):
        if not ends[item][0] <= action <= ends[item][1]:
            raise SubrationalError(f"{game.people}: {action:g} is not an answer for {item}.")
    if (count := answers["unit"].nunique()) < 2:
        raise SubrationalError(f"{game.people}: at least two people must have answered.")
    if (size := count * len(task.items) * len(task.actions)) > _MOST_NUMBERS:
        raise SubrationalError(
            f"People times states times answers is {size:,}, over the limit of {_MOST_NUMBERS:,}."
        )
    if count < SAMPLE:
        caution = f"So few are a rough yardstick: samples of {SAMPLE} must repeat them."
        task = replace(task, differences=f"{task.differences} {caution}")
    return task, answers


def _questions(game: Experiment) -> Iterator[tuple[str, Question]]:
    """Each of the game's questions in its main wording, after its label as an item."""
    first = dict(list(game.personas.items())[:1])
    main = {game.main_wording: game.wordings[game.main_wording]}
    conditions = game.default_conditions or tuple(game.conditions)
    for episode in game.episodes(Design(first, main, conditions, parameters=game.parameters), 0):
        question = next(episode)
        try:
            episode.send(question.first_action)
        except StopIteration:
            label = ", ".join(f"{name} {value}" for name, value in question.state.items())
            yield label or game.name, question
        else:
            raise SubrationalError(
                f"{game.name} is played over several rounds. The card scores only single questions."
            )


def _as_task(game: Experiment) -> CardTask:
    asked = list(_questions(game))
    actions: dict[float, str] = {}
    for word, action in (pair for _, each in asked for pair in each.options.items()):
        actions.setdefault(action, word)
    if len(actions) < 2:
        raise SubrationalError(f"{game.name} needs questions with at least two options.")
    if (cells := len(asked) * len(actions)) > _MOST_CELLS:
        raise SubrationalError(
            f"{game.name} has {cells:,} states times answers, over the card's limit of "
            f"{_MOST_CELLS:,}."
        )
    if (best := game.maximiser) is not None:
        check_choice("maximiser's action", best, actions)
    absent = " The file names no `maximiser`, so that baseline is left out."
    return CardTask(
        game.name,
        game.name.replace("_", " ").capitalize(),
        items={label: each.state for label, each in asked},
        actions=dict(sorted(actions.items())),
        askings=[Asking(label, q.wording, q.prompt, q.options) for label, q in asked].copy,
        is_amount=asked[0][1].bounds is not None,
        maximiser={} if best is None else {label: best for label, _ in asked},
        differences=f"These are your own people.{absent if best is None else ''}",
        legal={label: set(each.options.values()) for label, each in asked},
    )
