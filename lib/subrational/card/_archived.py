"""The people and models that studies offer to the card, kept as figures.

A study's `offers` names a function. The offer whose subject is "people" is its task's
yardstick. Scoring reads the stored figures alone, and so needs no archive.
"""

from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pandas as pd

from subrational import archives
from subrational._files import SUMMARIES
from subrational.card._distance import Array, counts_of
from subrational.card._measure import PEOPLE, Measured, measure
from subrational.card._questions import built_in
from subrational.card._yardstick import Yardstick, yardstick
from subrational.errors import SubrationalError
from subrational.llm.questions import CardTask
from subrational.stats import Estimate

_CURVE_DIGITS = 5
_SCALARS = ("kind", "exact", "lost", "by_order", "by_item", "note")


def figures(study: str) -> list[archives.Figures]:
    """What `subrational reproduce` recomputes of this study for the card, if anything."""
    if not archives.Study(study).offers:
        return []
    # A last digit may round either way.
    slack = {
        f"curve_{id}": dict.fromkeys(task.items, 2 * 10**-_CURVE_DIGITS)
        for id, (_, task) in built_in().items()
    }
    return [archives.Figures(study, _folder(study), partial(_condense, study), slack)]


def stored_yardstick(task: CardTask) -> Yardstick | None:
    for study, tables in _stored().items():
        if (curve := tables.get(f"curve_{task.id}")) is not None:
            (about,) = tables["people"].query("task == @task.id").to_dict("records")
            counts, effects = _counts_and_effects(tables, task, PEOPLE)
            steps = curve[list(task.items)].to_numpy()
            return Yardstick(task, study, about["people"], counts, steps, about["bar"], effects)
    return None


def stored_subjects(task: CardTask) -> Iterator[Measured]:
    for study, tables in _stored().items():
        scores = tables["scores"].fillna({"note": ""})
        for found in scores[scores["task"] == task.id].to_dict("records"):
            counts, effects = _counts_and_effects(tables, task, found["subject"])
            yield Measured(
                found["subject"],
                evidence="archive",
                counts=counts,
                distance=Estimate(found["value"], found["low"], found["high"]),
                effects=effects,
                source=study,
                **{name: found[name] for name in _SCALARS},
            )


def _folder(study: str) -> Path:
    return SUMMARIES / study / "card"


@cache
def _stored() -> dict[str, archives.Tables]:
    offering = [study.name for study in archives.studies() if study.offers]
    found = {study: archives.read_stored(_folder(study), study) for study in offering}
    return {study: tables for study, tables in found.items() if tables}


def _counts_and_effects(
    tables: archives.Tables, task: CardTask, subject: str
) -> tuple[Array, dict[str, Estimate]]:
    counts, effects = (
        table[(table["task"] == task.id) & (table["subject"] == subject)]
        for table in (tables["counts"], tables["effects"])
    )
    sizes = {row.effect: Estimate(row.value, row.low, row.high) for row in effects.itertuples()}
    answers = counts.assign(unit=0, item=counts["item"].astype(str), weight=counts["count"])
    return counts_of(task, answers), sizes


def _condense(study: str) -> archives.Tables:
    _stored.cache_clear()  # Another study's people may have just been written.
    offers = resolve_name(archives.Study(study).offers)()
    rows: dict[str, list[Any]] = {"people": [], "scores": [], "counts": [], "effects": []}
    curves, own = {}, {}
    for offer in sorted(offers, key=lambda offer: offer.subject != PEOPLE):
        _, task = built_in()[offer.task]
        found: Yardstick | Measured
        if offer.subject == PEOPLE:
            own[task.id] = found = yardstick(task, offer.filled(), study)
            rows["people"].append((task.id, found.people, found.bar))
            steps = pd.RangeIndex(1, len(found.curve) + 1, name="people")
            curve = pd.DataFrame(found.curve, steps, list(task.items))
            curves[f"curve_{task.id}"] = curve.round(_CURVE_DIGITS)
        elif people := own.get(task.id) or stored_yardstick(task):
            found = measure(offer, people, "archive")
            scalars = (getattr(found, name) for name in _SCALARS)
            rows["scores"].append((task.id, offer.subject, *found.distance, *scalars))
        else:
            raise SubrationalError(f"No people are stored for {task.id}. Write their study first.")
        items, actions = list(task.items), list(task.actions)
        for item, action in zip(*np.nonzero(found.counts), strict=True):
            cell = (items[item], actions[action], found.counts[item, action])
            rows["counts"].append((task.id, offer.subject, *cell))
        rows["effects"] += [(task.id, offer.subject, k, *v) for k, v in found.effects.items()]
    columns = {
        "people": ["task", "people", "bar"],
        "scores": ["task", "subject", *Estimate._fields, *_SCALARS],
        "counts": ["task", "subject", "item", "action", "count"],
        "effects": ["task", "subject", "effect", *Estimate._fields],
    }
    return {name: pd.DataFrame(rows[name], columns=columns[name]) for name in rows} | curves
