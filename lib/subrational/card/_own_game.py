"""A user's experiment and their own people, as one task."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from subrational import people
from subrational.card._questions import labelled
from subrational.card._yardstick import SAMPLE
from subrational.errors import SubrationalError, check_choice
from subrational.llm.questions import Asking, CardTask, Design, Experiment, Question, Source, get

_MOST_CELLS = 20_000
_MOST_NUMBERS = 30_000_000


def own_game(source: Source | None, tasks: list[str], encoding: str | None) -> Experiment | None:
    if source is None:
        return None
    game = get(source, encoding=encoding)
    for task in tasks:
        check_choice("task of this experiment", task, [game.name])
    return game


def own_task(experiment: Experiment, **reading: Any) -> tuple[CardTask, pd.DataFrame]:
    """The game as a task, and its people's answers. `reading` says how their file is read."""
    if experiment.people is None:
        raise SubrationalError(
            f"{experiment.name} names no people to compare with. Add `people: FILE.csv`, with the "
            "columns respondent, the states and action."
        )
    questions = list(_questions(experiment))
    task = _task(experiment, questions)
    options = {word: action for each in questions for word, action in each.options.items()}
    states = [dict(state) for state in task.items.values()]
    bounds = (min(task.actions), max(task.actions)) if task.is_amount else None
    rows = people.read(experiment.people, states, options, bounds, **reading)
    answers = labelled(task, rows.dropna(subset="action"))
    answers = answers[["item", "action"]].assign(unit=answers["respondent"], weight=1.0)
    ends = {item: (min(legal), max(legal)) for item, legal in task.legal.items()}
    for item, action in zip(answers["item"], answers["action"], strict=True):
        if not ends[item][0] <= action <= ends[item][1]:
            raise SubrationalError(f"{experiment.people}: {action:g} is not an answer for {item}.")
    if (count := answers["unit"].nunique()) < 2:
        raise SubrationalError(f"{experiment.people}: at least two people must have answered.")
    if (size := count * len(task.items) * len(task.actions)) > _MOST_NUMBERS:
        raise SubrationalError(
            f"People times states times answers is {size:,}, over the limit of {_MOST_NUMBERS:,}."
        )
    if count < SAMPLE:
        caution = f"So few are a rough yardstick: samples of {SAMPLE} must repeat them."
        task = replace(task, differences=f"{task.differences} {caution}")
    return task, answers


def _questions(experiment: Experiment) -> Iterator[Question]:
    first = dict(list(experiment.personas.items())[:1])
    main = {experiment.main_wording: experiment.wordings[experiment.main_wording]}
    conditions = experiment.default_conditions or tuple(experiment.conditions)
    design = Design(first, main, conditions, parameters=experiment.parameters)
    for episode in experiment.episodes(design, 0):
        question = next(episode)
        try:
            episode.send(next(iter(question.options.values()), None))
        except StopIteration:
            yield question
        else:
            raise SubrationalError(
                f"{experiment.name} is played over several rounds. The card scores only single "
                "questions."
            )


def _task(experiment: Experiment, questions: list[Question]) -> CardTask:
    labels = [
        ", ".join(f"{name} {value}" for name, value in each.state.items()) or experiment.name
        for each in questions
    ]
    actions: dict[float, str] = {}
    for word, action in (pair for each in questions for pair in each.options.items()):
        actions.setdefault(action, word)
    if len(actions) < 2:
        raise SubrationalError(f"{experiment.name} needs questions with at least two options.")
    if (cells := len(labels) * len(actions)) > _MOST_CELLS:
        raise SubrationalError(
            f"{experiment.name} has {cells:,} states times answers, over the card's limit of "
            f"{_MOST_CELLS:,}."
        )
    if (best := experiment.maximiser) is not None:
        check_choice("maximiser's action", best, actions)
    pairs = list(zip(labels, questions, strict=True))
    absent = " The file names no `maximiser`, so that baseline is left out."
    return CardTask(
        experiment.name,
        experiment.name.replace("_", " ").capitalize(),
        items={label: each.state for label, each in pairs},
        actions=dict(sorted(actions.items())),
        askings=[Asking(label, q.wording, q.prompt, q.options) for label, q in pairs].copy,
        is_amount=questions[0].bounds is not None,
        maximiser={} if best is None else dict.fromkeys(labels, best),
        differences=f"These are your own people.{absent if best is None else ''}",
        legal={label: set(each.options.values()) for label, each in pairs},
    )
