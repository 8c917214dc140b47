"""The card itself: every subject on every task, as tables."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from subrational import llm
from subrational import people as own_people
from subrational.card._archived import stored_subjects, stored_yardsticks
from subrational.card._distance import shares_of
from subrational.card._measure import BASELINE, MODEL, PEOPLE, Result, Row, baselines
from subrational.card._subjects import subjects, your_people
from subrational.card._tasks import PROTOCOL, STORED_AS, built_in, own_game, own_task, unique
from subrational.card._verdict import effect_rows, overall_row, row
from subrational.card._yardstick import Yardstick, yardstick
from subrational.errors import SubrationalError, check_choice
from subrational.llm import questions
from subrational.llm.store.files import Folder
from subrational.llm.store.table import Names
from subrational.stats import Estimate, difference

# Declared, so that loading knows the name before any answer is stored.
_STORE = questions.Experiment(STORED_AS, {}, {}, lambda design, sample: ())
_DIFFERENCES = ["task", "first", "second", "difference", "low", "high", "withheld"]
_EFFECTS = ["subject", "evidence", "task", "effect", "people", "size", "low", "high", "shown"]
_OVERALL = [
    *("subject", "evidence", "way", "distance", "low", "high", "worth", "verdict"),
    *("reason", "kind", "nearest_baseline", "people_bar"),
]
_TABLES = ("overall", "rows", "wordings", "differences", "effects", "people", "models")


@dataclass(frozen=True, eq=False)
class Card:
    """book/card.md defines each column.

    Attributes:
        overall: a subject's `distance`, `low`, `high`, `worth` and `verdict` over all ten tasks.
        rows: the same on one task.
        wordings: its `distance` on a task in one `wording`.
        differences: the `first` model's distance less the `second`'s, with an interval.
        effects: each contrast's `size` in a subject, beside that in `people`.
        people: for each task, who the people are, and how near a few of them come to all.
        models: when and how each recorded model was asked.
    """

    overall: pd.DataFrame
    rows: pd.DataFrame
    wordings: pd.DataFrame
    differences: pd.DataFrame
    effects: pd.DataFrame
    people: pd.DataFrame
    models: pd.DataFrame
    # What the page draws, in the order of `rows`.
    results: Sequence[Result] = field(repr=False)

    def shares(self) -> pd.DataFrame:
        """Each subject's `share` of each `action` on each `item`, beside the `people`'s."""
        parts = []
        for cell in self.results:
            task = cell.people.task
            index = pd.MultiIndex.from_product([task.items, task.actions], names=["item", "action"])
            both = {"share": shares_of(cell.counts), "people": cell.people.shares}
            table = pd.DataFrame({name: each.ravel() for name, each in both.items()}, index)
            answered = np.repeat(cell.counts.sum(axis=1) > 0, len(task.actions))
            who = {"subject": cell.subject, "evidence": cell.evidence, "task": task.id}
            parts.append(table[answered].reset_index().assign(**who))
        columns = ["subject", "evidence", "task", "item", "action", "share", "people"]
        return pd.concat(parts, ignore_index=True)[columns]

    def to_dict(self) -> dict[str, Any]:
        """What `subrational card --json` prints."""
        tables = {n: json.loads(getattr(self, n).to_json(orient="records")) for n in _TABLES}
        return {"protocol": PROTOCOL, **tables}


def score(
    models: Names = None,
    tasks: Names = None,
    *,
    experiment: questions.Source | None = None,
    people: Names = None,
    wordings: Names = None,
    cache: Folder = None,
    **reading: Any,
) -> Card:
    """Score stored answers. Nothing is asked, and no archive is needed.

    Args:
        models: by default every shipped or stored subject, unless `people` are named.
        tasks: the ids of the tasks, by default all.
        experiment: a game with its own people, scored in place of the built-in tasks.
        people: groups of your own, stored by `subrational people`.
        wordings: score only the answers in these wordings.
        cache: the folder to read beside the shipped one.
        reading: `encoding`, `columns`, `decimal`, `sheet` and `assume`, for the experiment's files.

    >>> rows = score("panel", tasks="dictator").rows.set_index("subject")
    >>> rows.loc["panel as personas", "way"], round(float(rows.loc["random", "distance"]), 2)
    ('persona', 0.24)
    """
    game = own_game(experiment, tasks, reading.get("encoding"))
    yardsticks = [yardstick(*own_task(game, **reading), "")] if game else stored_yardsticks(tasks)
    named, groups, wordings = unique(models), unique(people), unique(wordings)
    known = dict.fromkeys(each.wording for y in yardsticks for each in y.task.askings())
    for wording in wordings:
        check_choice("wording", wording, game.wordings if game else known)
    stored = llm.models(game or _STORE, cache=cache)
    everyone = not (named or groups)
    recorded = {}
    for model in stored if everyone else filter(stored.__contains__, named):
        table = llm.load(game or _STORE, model, cache=cache, details=True)
        table = table[table["wording"].isin(wordings)] if wordings else table
        recorded[model] = list(subjects(model, table, game))
    asked = [subject for each in recorded.values() for subject in each]

    results, tasks_shown = [], []
    for against in yardsticks:
        archived = [] if game else list(stored_subjects(against))
        wanted = [f for f in archived if everyone or f.subject in set(named) - set(recorded)]
        found = [
            *filter(None, (subject.result(against) for subject in asked)),
            *your_people(groups, against, cache),
            # An archive has its own study's wording, and none of the card's.
            *([] if wordings else wanted),
        ]
        if found or everyone:
            results += [*found, *baselines(against)]
            tasks_shown.append(_about(against, archived))

    shown = {each.subject for each in results if each.kind != BASELINE}
    labels = {name: [each.subject for each in recorded.get(name, ())] or [name] for name in named}
    if absent := [name for name in named if shown.isdisjoint(labels[name])]:
        raise SubrationalError(
            f"No answers of {absent[0]!r} are stored for these tasks and wordings. Models with "
            f"stored answers: {', '.join(stored) or 'none'}. `subrational card --model NAME` "
            "asks a model, given --base-url or --local."
        )
    if absent := [name for name in groups if own_people.label(name) not in shown]:
        raise SubrationalError(
            f"No people named {absent[0]!r} have stored answers to an item of these tasks. "
            "`subrational people` stores them."
        )
    rows = pd.DataFrame(map(row, results)).astype({"worth": "Int64", "answers_per_item": "Int64"})
    by_wording = [(r.subject, r.people.task.id, *w) for r in results for w in r.wordings.items()]
    order = [labels[name][0] for name in named]
    return Card(
        pd.DataFrame(_overall(results), columns=_OVERALL).astype({"worth": "Int64"}),
        rows,
        pd.DataFrame(by_wording, columns=["subject", "task", "wording", "distance"]),
        pd.DataFrame([] if everyone else _differences(rows, order), columns=_DIFFERENCES),
        pd.DataFrame([e for each in results for e in effect_rows(each)], columns=_EFFECTS),
        pd.DataFrame(tasks_shown),
        pd.DataFrame([s.header() for s in asked], columns=["subject", "model", "date", "settings"]),
        results,
    )


def _overall(results: list[Result]) -> list[Row]:
    by_subject: dict[tuple[str, ...], list[Result]] = {}
    for each in results:
        if each.people.source and each.people.task.id in questions.BOOK_TASKS:
            by_subject.setdefault(tuple(each.who.values()), []).append(each)
    whole = len(questions.BOOK_TASKS)
    return [overall_row(own) for own in by_subject.values() if len(own) == whole]


def _differences(rows: pd.DataFrame, named: list[str]) -> Iterator[tuple[Any, ...]]:
    def place(found: Any) -> int:
        return named.index(found.subject) if found.subject in named else len(named)

    for task, models in rows[rows["kind"] == MODEL].groupby("task", sort=False):
        for a, b in combinations(sorted(models.itertuples(), key=place), 2):
            gap = difference(*(Estimate(each.distance, each.low, each.high) for each in (a, b)))
            yield task, a.subject, b.subject, *gap, "withheld" in (a.verdict, b.verdict)


def _about(people: Yardstick, archived: list[Result]) -> Row:
    scale, others = people.scale(), [f.distance.value for f in archived if f.kind == PEOPLE]
    return {
        "task": people.task.id,
        "title": people.task.title,
        "chapter": built_in()[people.task.id][0] if people.source else None,
        "source": people.source,
        "people": people.people,
        "one_person": scale.curve[0],
        "thirty_people": scale.samples.mean(),
        "bar": scale.bar,
        "other_people": np.median(others) if others else np.nan,
        "differences": people.task.differences,
    }
