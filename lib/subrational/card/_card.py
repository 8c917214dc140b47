"""The card itself: every subject on every task, as tables."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from subrational import llm
from subrational import people as own_people
from subrational.card._archived import stored_subjects, stored_yardstick
from subrational.card._distance import shares_of
from subrational.card._measure import (
    BASELINE,
    MODEL,
    YOUR_PEOPLE,
    Measured,
    Offer,
    baselines,
    measure,
)
from subrational.card._own_game import own_yardstick
from subrational.card._questions import NO_PERSONA, PROTOCOL, STORED_AS, built_in, chosen_tasks
from subrational.card._recorded import Recorded, examples, subjects
from subrational.card._verdict import effect_rows, row
from subrational.card._yardstick import SAMPLE, Yardstick
from subrational.errors import SubrationalError, check_choice
from subrational.llm import questions
from subrational.llm.store.files import Folder
from subrational.stats import Estimate, difference

Names = str | Iterable[str] | None

# Declared, so that loading knows the name before any answer is stored.
_STORE = questions.Experiment(STORED_AS, {}, {}, lambda design, sample: ())
_DIFFERENCES = ["task", "first", "second", "difference", "low", "high", "withheld"]
_EFFECTS = ["subject", "evidence", "task", "effect", "people", "size", "low", "high", "shown"]
_HEADERS = ["subject", "model", "date", "settings"]


@dataclass(frozen=True)
class Result:
    """One subject on one task, with what its page shows."""

    found: Measured
    people: Yardstick
    examples: list[dict[str, str]] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Card:
    """book/card.md defines each column.

    Attributes:
        rows: a subject's `distance`, `low`, `high`, `worth` and `verdict` on a task.
        differences: the `first` model's distance less the `second`'s, with an interval.
        effects: each contrast's `size` in a subject, beside that in `people`.
        people: for each task, who the people are, and how near a few of them come to all.
        models: when and how each recorded model was asked.
    """

    rows: pd.DataFrame
    differences: pd.DataFrame
    effects: pd.DataFrame
    people: pd.DataFrame
    models: pd.DataFrame
    # In the order of `rows`.
    _cells: Sequence[Result] = field(repr=False)

    def shares(self) -> pd.DataFrame:
        """Each subject's `share` of each `action` on each `item`, beside the `people`'s."""
        parts = []
        for cell in self._cells:
            task = cell.people.task
            index = pd.MultiIndex.from_product([task.items, task.actions], names=["item", "action"])
            both = {"share": shares_of(cell.found.counts), "people": cell.people.shares}
            table = pd.DataFrame({name: each.ravel() for name, each in both.items()}, index)
            answered = np.repeat(cell.found.counts.sum(axis=1) > 0, len(task.actions))
            who = {"subject": cell.found.subject, "evidence": cell.found.evidence, "task": task.id}
            parts.append(table[answered].reset_index().assign(**who))
        columns = ["subject", "evidence", "task", "item", "action", "share", "people"]
        return pd.concat(parts, ignore_index=True)[columns]

    def to_dict(self) -> dict[str, Any]:
        """What `subrational card --json` prints."""
        names = ("rows", "differences", "effects", "people", "models")
        tables = {n: json.loads(getattr(self, n).to_json(orient="records")) for n in names}
        return {"protocol": PROTOCOL, **tables}


def score(
    models: Names = None,
    tasks: Names = None,
    *,
    experiment: questions.Source | None = None,
    people: Names = None,
    cache: Folder = None,
    **reading: Any,
) -> Card:
    """Score stored answers. Nothing is asked, and no archive is needed.

    Args:
        models: by default every shipped or stored subject, unless `people` are named.
        tasks: the ids of the tasks, by default all.
        experiment: a game with its own people, scored in place of the built-in tasks.
        people: groups of your own, stored by `subrational people`.
        reading: `encoding`, `columns`, `decimal` and `sheet`, for the experiment's files.
    """
    game = own_game(experiment, tasks, reading.get("encoding"))
    yardsticks = yardsticks_for(game, tasks, **reading)
    named, groups = unique(models), unique(people)
    stored = llm.models(game or _STORE, cache=cache)
    everyone = not (named or groups)
    no_persona = next(iter(game.personas)) if game else NO_PERSONA
    recorded = {}
    for model in stored if everyone else filter(stored.__contains__, named):
        table = llm.load(game or _STORE, model, cache=cache, details=True)
        recorded[model] = list(subjects(model, table, no_persona))
    asked = [subject for each in recorded.values() for subject in each]

    cells = []
    for yardstick in yardsticks:
        archived = [] if game else stored_subjects(yardstick.task)
        wanted = (f for f in archived if everyone or f.subject in set(named) - set(recorded))
        found = [
            *_recorded_cells(asked, yardstick, game is not None),
            *_people_cells(groups, yardstick, cache),
            *(Result(each, yardstick) for each in wanted),
        ]
        if found or everyone:
            weights = yardstick.weights()
            cells += [*found, *(Result(each, yardstick) for each in baselines(yardstick, weights))]
    _check_all_appear(cells, named, groups, recorded, stored)
    rows = pd.DataFrame([row(cell.found, cell.people) for cell in cells])
    effects = [each for cell in cells for each in effect_rows(cell.found, cell.people)]
    shown = {cell.people.task.id: cell.people for cell in cells}
    return Card(
        rows.astype({"worth": "Int64", "answers_per_item": "Int64"}),
        pd.DataFrame([] if everyone else _differences(rows, named), columns=_DIFFERENCES),
        pd.DataFrame(effects, columns=_EFFECTS),
        pd.DataFrame(map(_about, shown.values())),
        pd.DataFrame([subject.header() for subject in asked], columns=_HEADERS),
        cells,
    )


def cells_of(card: Card) -> Iterator[tuple[Result, dict[str, Any]]]:
    return zip(card._cells, card.to_dict()["rows"], strict=True)


def unique(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(dict.fromkeys(names or ()))


def own_game(
    experiment: questions.Source | None, tasks: Names, encoding: str | None
) -> questions.Experiment | None:
    if experiment is None:
        return None
    game = questions.get(experiment, encoding=encoding)
    for task in unique(tasks):
        check_choice("task of this experiment", task, [game.name])
    return game


def yardsticks_for(
    game: questions.Experiment | None, tasks: Names, **reading: Any
) -> list[Yardstick]:
    if game is not None:
        return [own_yardstick(game, **reading)]
    found = []
    for task in chosen_tasks(tasks):
        if people := stored_yardstick(task):
            found.append(people)
        elif tasks:
            raise SubrationalError(f"No study offers people to the task {task.id!r}.")
    return found


def _recorded_cells(asked: list[Recorded], people: Yardstick, is_own: bool) -> Iterator[Result]:
    for subject in asked:
        if len(rows := subject.on(people.task, is_own)):
            found = measure(subject.offer(people.task, rows), people, "recorded")
            yield Result(found, people, list(examples(people.task, rows)))


def _people_cells(groups: list[str], people: Yardstick, cache: Folder) -> Iterator[Result]:
    task = people.task
    chapter = built_in()[task.id][0] if people.source else task.id
    for name in groups:
        if len(rows := own_people.answers(task, chapter, name, cache).dropna(subset="action")):
            answers = rows.rename(columns={"respondent": "unit"})
            note = "They had your questions, whose stakes and words may differ from the study's."
            offer = Offer(task.id, own_people.label(name), answers, YOUR_PEOPLE, note=note)
            yield Result(measure(offer, people, YOUR_PEOPLE), people)


def _check_all_appear(
    cells: list[Result],
    models: list[str],
    groups: list[str],
    recorded: dict[str, list[Recorded]],
    stored: list[str],
) -> None:
    shown = {cell.found.subject for cell in cells if cell.found.kind != BASELINE}
    for model in models:
        if shown.isdisjoint([model, *(each.subject for each in recorded.get(model, ()))]):
            raise SubrationalError(
                f"No answers of {model!r} are stored for these tasks. Models with stored answers: "
                f"{', '.join(stored) or 'none'}. To ask it, leave out --stored, and give "
                "--base-url or --local."
            )
    for name in groups:
        if own_people.label(name) not in shown:
            raise SubrationalError(
                f"No people named {name!r} have stored answers to an item of these tasks. "
                "`subrational people` stores them."
            )


def _differences(rows: pd.DataFrame, named: list[str]) -> Iterator[tuple[Any, ...]]:
    def place(found: Any) -> int:
        return named.index(found.subject) if found.subject in named else len(named)

    for task, models in rows[rows["kind"] == MODEL].groupby("task", sort=False):
        for a, b in combinations(sorted(models.itertuples(), key=place), 2):
            gap = difference(*(Estimate(each.distance, each.low, each.high) for each in (a, b)))
            yield task, a.subject, b.subject, *gap, "withheld" in (a.verdict, b.verdict)


def _about(people: Yardstick) -> dict[str, Any]:
    one, sample = people.curve[[0, SAMPLE - 1]] @ people.weights()
    return {
        "task": people.task.id,
        "title": people.task.title,
        "chapter": built_in()[people.task.id][0] if people.source else None,
        "source": people.source,
        "people": people.people,
        "one_person": one,
        "thirty_people": sample,
        "bar": people.bar,
        "differences": people.task.differences,
    }
