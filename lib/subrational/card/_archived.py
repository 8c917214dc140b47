"""The people and models that studies offer to the card, kept as figures.

A study's `offers` names a function. A task's yardstick is the offer of "people" by the task's own
study. Scoring reads the stored figures alone, and so needs no archive.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pandas as pd

from subrational import archives, stats
from subrational._files import SUMMARIES
from subrational.card._distance import counts_of, item_distances, shares_of
from subrational.card._measure import PEOPLE, Offer, Result, measure
from subrational.card._tasks import built_in
from subrational.card._uncertainty import draws_for, sampling_error, stream
from subrational.card._yardstick import Yardstick, yardstick
from subrational.errors import SubrationalError, check_choice
from subrational.llm.questions import CardTask
from subrational.llm.store.table import Names, listed
from subrational.players import Array
from subrational.stats import Estimate

_DIGITS = 5
_SCALARS = ("kind", "exact", "lost", "fault", "perfect", "few_people", "note")
_COLUMNS = {
    "people": ["task", "people"],
    "scores": ["task", "subject", *Estimate._fields, *_SCALARS],
    "counts": ["task", "subject", "item", "action", "count"],
    "effects": ["task", "subject", "effect", *Estimate._fields],
}


def figures(study: str) -> list[archives.Figures]:
    """What `subrational reproduce` recomputes of this study for the card, if anything."""
    if not archives.Study(study).offers:
        return []
    # A last digit may round either way.
    last = 2 * 10**-_DIGITS
    slack = {f"curve_{id}": dict.fromkeys(task.items, last) for id, (_, task) in built_in().items()}
    slack["samples"] = dict.fromkeys(built_in(), last)
    return [archives.Figures(study, _folder(study), partial(_condense, study), slack)]


def stored_yardsticks(tasks: Names) -> list[Yardstick]:
    """In the card's order. A task with no people is passed over, unless it was asked for."""
    wanted = [check_choice("task", id, built_in()) for id in listed(tasks)]
    chosen = (task for id, (_, task) in built_in().items() if id in wanted or not wanted)
    found = {task.id: stored_yardstick(task) for task in chosen}
    if lacking := [id for id in wanted if not found[id]]:
        raise SubrationalError(f"No study offers people to the task {lacking[0]!r}.")
    return list(filter(None, found.values()))


def stored_yardstick(task: CardTask) -> Yardstick | None:
    having = [study for study, tables in _stored().items() if f"curve_{task.id}" in tables]
    if not (having := [study for study in having if task.study in ("", study)]):
        return None
    if len(having) > 1:
        raise SubrationalError(
            f"{' and '.join(having)} both offer people to {task.id}. Name one as its `study`."
        )
    study, tables = having[0], _stored()[having[0]]
    counts, people = _counts(tables, task, PEOPLE), _rows(tables["people"], task)["people"].item()
    if (covariance := tables.get(f"covariance_{task.id}")) is None:
        error = sampling_error(task, counts, None, study)
    else:
        root = np.linalg.cholesky(covariance.to_numpy() + 1e-12 * np.eye(len(covariance)))
        normal = stream(study, task.id).standard_normal((draws_for(counts.size), len(root)))
        # The first action's error is whatever keeps an item's shares summing to 1.
        rest = (normal @ root.T).reshape(len(normal), len(counts), -1)
        error = np.concatenate([-rest.sum(axis=2, keepdims=True), rest], axis=2)
    curve = tables[f"curve_{task.id}"][list(task.items)].to_numpy()
    samples = tables["samples"][task.id].dropna().to_numpy()
    return Yardstick(task, study, people, counts, curve, samples, error)


def stored_subjects(people: Yardstick) -> Iterator[Result]:
    for study, tables in _stored().items():
        scores = _rows(tables["scores"], people.task).astype({"note": object, "fault": object})
        for found in scores.fillna({"note": "", "fault": ""}).itertuples():
            effects = _rows(tables["effects"], people.task, found.subject).itertuples()
            yield Result(
                found.subject,
                evidence="archive",
                people=people,
                counts=_counts(tables, people.task, found.subject),
                distance=Estimate(found.value, found.low, found.high),
                effects={row.effect: Estimate(row.value, row.low, row.high) for row in effects},
                source=study,
                **{name: getattr(found, name) for name in _SCALARS},
            )


def _folder(study: str) -> Path:
    return SUMMARIES / study / "card"


@cache
def _stored() -> dict[str, archives.Tables]:
    offering = [study.name for study in archives.studies() if study.offers]
    found = {study: archives.read_stored(_folder(study), study) for study in offering}
    return {study: tables for study, tables in found.items() if tables}


def _rows(table: pd.DataFrame, task: CardTask, subject: str | None = None) -> pd.DataFrame:
    rows = table[table["task"] == task.id]
    return rows if subject is None else rows[rows["subject"] == subject]


def _counts(tables: archives.Tables, task: CardTask, subject: str) -> Array:
    rows = _rows(tables["counts"], task, subject)
    return counts_of(task, rows.assign(item=rows["item"].astype(str), weight=rows["count"]))


def _condense(study: str) -> archives.Tables:
    _stored.cache_clear()  # Another study's people may have just been written.
    offers = [_checked(offer, study) for offer in resolve_name(archives.Study(study).offers)()]
    rows: dict[str, list[Any]] = defaultdict(list)
    tables, samples, own = {}, {}, {}
    for offer in sorted(offers, key=lambda offer: offer.subject != PEOPLE):
        (_, task), answers = built_in()[offer.task], offer.filled()
        if offer.subject == PEOPLE:
            own[task.id] = people = yardstick(task, answers, study)
            rows["people"].append((task.id, people.people))
            samples[task.id] = pd.Series(people.samples).round(_DIGITS)
            steps = pd.RangeIndex(1, len(people.curve) + 1, name="people")
            curve = pd.DataFrame(people.curve, steps, list(task.items))
            tables[f"curve_{task.id}"] = curve.round(_DIGITS)
            if not answers["unit"].is_unique:
                error = pd.DataFrame(people.error[:, :, 1:].reshape(len(people.error), -1))
                tables[f"covariance_{task.id}"] = error.cov()
        elif against := own.get(task.id) or stored_yardstick(task):
            found = _measured(offer, against)
            scalars = (getattr(found, name) for name in _SCALARS)
            rows["scores"].append((task.id, offer.subject, *found.distance, *scalars))
            rows["effects"] += [(task.id, offer.subject, k, *v) for k, v in found.effects.items()]
        else:
            raise SubrationalError(f"No people are stored for {task.id}. Write their study first.")
        items, actions, counts = list(task.items), list(task.actions), counts_of(task, answers)
        rows["counts"] += [
            (task.id, offer.subject, items[item], actions[action], counts[item, action])
            for item, action in zip(*np.nonzero(counts), strict=True)
        ]
    if samples:
        tables["samples"] = pd.DataFrame(samples)
    return {name: pd.DataFrame(rows[name], columns=_COLUMNS[name]) for name in _COLUMNS} | tables


def _measured(offer: Offer, people: Yardstick) -> Result:
    """Some of the yardstick's own people are set against the rest, and groups by their median."""
    task, answers = people.task, offer.filled()

    def others(counts: Array) -> Array:
        return people.counts - counts if offer.in_yardstick else people.counts

    if "group" not in answers:
        rest = others(counts_of(task, answers))
        error = people.error * np.sqrt(people.counts.sum() / rest.sum())
        return measure(offer, replace(people, counts=rest, error=error), "archive")
    groups = (counts_of(task, rows) for _, rows in answers.groupby("group"))
    distances = [
        item_distances(task, shares_of(each), shares_of(others(each))) @ people.weights(each)
        for each in groups
    ]
    by_group = replace(offer, answers=answers.assign(unit=answers["group"]))
    pooled = measure(by_group, people, "archive")
    return replace(pooled, distance=stats.bootstrap(np.array(distances), np.median))


def _checked(offer: Offer, study: str) -> Offer:
    """`offer`, unless it holds a slip. A second study's people become a row of their own."""
    _, task = built_in()[check_choice("task", offer.task, built_in())]
    answers, actions, problems = offer.answers, list(task.actions), []
    needed = ["item", "action", *(["unit"] if offer.subject == PEOPLE else [])]
    if absent := [column for column in needed if column not in answers]:
        problems.append(f"it has no column `{absent[0]}`; `unit` is the one that names each person")
    else:
        given, items = answers["action"].dropna(), set(answers.dropna(subset="action")["item"])
        legal = given.between(actions[0], actions[-1]) if task.is_amount else given.isin(actions)
        if not legal.all():
            ends = f"from {actions[0]:g} to {actions[-1]:g}"
            problems.append(f"the action {given[~legal].iloc[0]} is not one of the task's, {ends}")
        if unknown := [item for item in answers["item"].unique() if item not in task.items]:
            problems.append(f"{unknown[0]!r} is not one of its items, {list(task.items)}")
        if offer.subject == PEOPLE and task.study not in ("", study):
            offer = replace(offer, subject=f"{PEOPLE}, {study}", kind=PEOPLE)
        elif offer.subject == PEOPLE and (missing := [i for i in task.items if i not in items]):
            problems.append(f"no one answered the items {missing}")
    if problems:
        raise SubrationalError(
            f"{study} offers {offer.subject} to {task.id}, but {'; '.join(problems)}."
        )
    return offer
