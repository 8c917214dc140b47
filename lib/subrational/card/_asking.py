"""Asks models for whatever their cards still lack."""

import math
from pathlib import Path
from typing import Any

import pandas as pd

from subrational import llm
from subrational.card import _questions
from subrational.card._card import unique, yardsticks_for
from subrational.card._own_game import own_game, own_task
from subrational.errors import SubrationalError, check_flag, check_whole, note
from subrational.llm import questions
from subrational.llm.running.population import read_population
from subrational.llm.running.record import MAX_SAMPLES
from subrational.llm.store.table import Names
from subrational.tables import naming
from subrational.tables.yaml_text import read_yaml

_MOST_SAMPLES = MAX_SAMPLES // _questions.AMOUNT_FACTOR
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
    game = own_game(experiment, unique(tasks), reading.get("encoding"))
    assume, limit = options.pop("assume", ()), MAX_SAMPLES if game else _MOST_SAMPLES
    samples = None if samples is None else check_whole("samples", samples, 1, limit)
    if game is None:
        chosen = [people.task for people in yardsticks_for(tasks)]
        if file := options.get("prompts"):
            with naming(file):
                content = read_yaml(Path(file), reading.get("encoding"))
                if isinstance(content, dict) and content.get("wordings"):
                    raise SubrationalError("The card's wordings are fixed. Give only personas.")
        game = _questions.experiment(chosen, quick=quick, repeats=samples)
        rounds = max(_questions.times_asked(task, quick, samples) for task in chosen)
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


def _ask_each(game: questions.Experiment, names: list[str], **options: Any) -> pd.DataFrame:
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
