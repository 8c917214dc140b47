"""Asks models for whatever their cards still lack."""

import math
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from subrational import llm
from subrational.card._archived import stored_yardsticks
from subrational.card._tasks import STORED_AS, own_game, own_task, unique
from subrational.errors import SubrationalError, check_flag, check_whole, note
from subrational.llm import questions
from subrational.llm.questions import Asking, CardTask, Design, Episode, Experiment, Persona
from subrational.llm.running.population import read_population
from subrational.llm.running.record import MAX_SAMPLES
from subrational.llm.store.table import Names
from subrational.tables import naming
from subrational.tables.yaml_text import read_yaml

# An amount has three questions, where a task of choices has dozens.
_AMOUNT_FACTOR = 6
_READING = ("encoding", "columns", "decimal", "sheet")
# For a user's own game: the most answers to a question, and the most requests.
_FULL, _QUICK = (30, 2500), (10, 500)


def record(
    models: Names,
    tasks: Names = None,
    *,
    experiment: questions.Source | None = None,
    quick: bool = False,
    samples: int | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Ask for the answers that are not stored, and return what each model cost.

    Args:
        models: as their server or Hugging Face names them.
        tasks: the ids of the tasks, by default all.
        experiment: a game with its own people, asked in place of the built-in tasks.
        quick: a fifth of the requests: at most 500 for each model and persona, unless `samples`
            is given. A full card later reuses them.
        samples: answers to each question, in place of each task's own number. An amount gets
            six times as many.
        options: those of `llm.record`, such as `base_url`, `local`, `settings` and `dry_run`;
            and `assume`, for the experiment's file of people.

    >>> record("my-model", "dictator", dry_run=True)["requests"].item()
    90
    """
    names = unique(models)
    if not names:
        raise SubrationalError("Name a --model to ask.")
    if options.get("name") and len(names) > 1:
        raise SubrationalError("--name stores one model's answers. Give it with one --model.")
    check_flag("quick", quick)
    reading = {key: options[key] for key in _READING if options.get(key) is not None}
    if options.get("parameters"):
        raise SubrationalError("The card keeps the stakes that the people had. Drop --set.")
    game = own_game(experiment, tasks, reading.get("encoding"))
    assume, limit = options.pop("assume", ()), MAX_SAMPLES // (1 if game else _AMOUNT_FACTOR)
    samples = None if samples is None else check_whole("samples", samples, 1, limit)
    if game is None:
        if file := options.get("prompts"):
            with naming(file):
                content = read_yaml(Path(file), reading.get("encoding"))
                if isinstance(content, dict) and content.get("wordings"):
                    raise SubrationalError("The card's wordings are fixed. Give only personas.")
        chosen = [people.task for people in stored_yardsticks(tasks)]
        game, rounds = _as_experiment(chosen, quick, samples)
    else:
        most, budget = _QUICK if quick else _FULL
        town, template = options.get("population"), options.get("template")
        size = len(read_population(town, template, **reading).members) if town and template else 0
        task, _ = own_task(game, assume=assume, **reading)
        count = len(task.items) * len(unique(options.get("wordings")) or game.wordings)
        # Each member of a population gets a turn, if the budget allows.
        rounds = samples or max(1, min(max(most, math.ceil(size / count)), budget // count))
    # Probabilities from logits are the same every time, but a population needs its turns.
    once = options.get("local") and options.get("population") is None
    passed = options | {"samples": 1 if once else rounds}

    # Every model is checked on paper before any is paid for.
    forecast = _ask_each(game, names, **passed | {"dry_run": True})
    is_done = passed.get("dry_run") or not forecast["missing"].any()
    return forecast if is_done else _ask_each(game, names, **passed)


def _ask_each(game: Experiment, names: list[str], **options: Any) -> pd.DataFrame:
    rows = []
    for name in names:
        try:
            report = llm.record(game, name, **options)
        except llm.IncompleteError as stop:
            # What was stored is still scored, and the card says why it is withheld.
            note(f"{name}: {stop}")
            report = stop.report
        if options.get("max_requests") and not options.get("dry_run"):
            options["max_requests"] = max(0, options["max_requests"] - report.requests)
        figures = ("stored", "missing", "requests", "prompt_tokens", "completion_tokens")
        rows.append({"model": name} | {key: getattr(report, key) for key in figures})
    costs = pd.DataFrame(rows)
    costs.attrs["preview"] = report.preview
    return costs


def _as_experiment(
    tasks: list[CardTask], quick: bool, samples: int | None
) -> tuple[Experiment, int]:
    """One experiment that asks all the tasks, and the most answers that it wants to a question."""
    times = {task.id: task.quick_repeats if quick else task.repeats for task in tasks}
    if samples:
        times = {task.id: samples * (_AMOUNT_FACTOR if task.is_amount else 1) for task in tasks}
    lists = [[(task, asking) for asking in _askings(task, quick)] for task in tasks]
    # One question of each task goes first, so that a model that cannot do any shows it at once.
    asked = [*(pair for pairs in lists for pair in pairs[:1]), *(p for ps in lists for p in ps[1:])]

    def episodes(design: Design, sample: int) -> Iterator[Episode]:
        for (who, persona), (task, asking) in product(design.personas.items(), asked):
            if sample < times[task.id] and asking.wording in design.wordings:
                yield questions.ask_once(_question(task, asking, who, persona))

    wordings = dict.fromkeys(asking.wording for _, asking in asked)
    game = Experiment(STORED_AS, {questions.NO_PERSONA: Persona("")}, wordings, episodes)
    return game, max(times.values())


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
