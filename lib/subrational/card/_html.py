"""The card as HTML that needs no other file. The template escapes all text."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from subrational.archives import Study
from subrational.card._card import Card
from subrational.card._distance import shares_of
from subrational.card._measure import BASELINE, MODEL, PEOPLE, YOUR_PEOPLE, Result, Row
from subrational.card._questions import PROTOCOL
from subrational.card._text import FEW_SUBJECTS, figure, headline, worth_text
from subrational.card._verdict import VERDICTS
from subrational.card._yardstick import SAMPLE
from subrational.llm.questions import CardTask

_MOST_BARS = 120
_BINS = 10
_GROUPS = {
    (YOUR_PEOPLE, YOUR_PEOPLE): "your people",
    (MODEL, "panel"): "LLM panel",
    (MODEL, "recorded"): "recorded model",
    (MODEL, "archive"): "archived model",
    (PEOPLE, "archive"): "other people",
    (BASELINE, "simulated"): "baseline",
}

_TEMPLATES = Environment(
    loader=PackageLoader("subrational.card", "page"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(figure=figure, worth=worth_text, VERDICTS=VERDICTS, SAMPLE=SAMPLE)


def html(card: Card) -> str:
    """The card as one self-contained page."""
    return _TEMPLATES.get_template("page.html").render(_view(card), today=datetime.now(UTC).date())


def section(card: Card) -> str:
    """The card as a part of the book's page, with each task leading to its chapter."""
    return _TEMPLATES.get_template("card.html").render(_view(card), in_book=True)


def _view(card: Card) -> dict[str, Any]:
    tables = card.to_dict()
    results, tasks = card.results, {}
    for about in tables["people"]:
        task = next(each.people.task for each in results if each.people.task.id == about["task"])
        tasks[task.id] = about | {
            "id": _slug(task.id),
            "cells": [],
            "study": about["source"] and Study(about["source"]),
            "plotted": _plotted(task),
            "meanings": {effect.name: effect.meaning for effect in task.effects},
            "prompts": list({each.wording: each for each in task.askings()}.values()),
            "gaps": [each for each in tables["differences"] if each["task"] == task.id],
        }
    subjects: dict[tuple[str, str], Row] = {}
    for result, row in zip(results, tables["rows"], strict=True):
        who, group = (row["subject"], row["evidence"]), _GROUPS[row["kind"], row["evidence"]]
        subject = subjects.setdefault(who, {"name": who[0], "group": group, "cells": {}})
        subject["cells"][row["task"]] = row
        tasks[row["task"]]["cells"].append(row)
        row |= {
            "id": "-".join(map(_slug, (row["task"], *who))),
            "group": group,
            "study": row["source"] and Study(row["source"]),
            "bars": list(islice(_bars(result), _MOST_BARS)),
            "examples": result.examples,
            "wordings": result.wordings,
            "effects": [],
        }
    for each in tables["effects"]:
        subjects[each["subject"], each["evidence"]]["cells"][each["task"]]["effects"].append(each)
    for each in tables["overall"]:
        each["group"] = _GROUPS[each["kind"], each["evidence"]]
    listed = sorted(subjects.values(), key=lambda each: list(_GROUPS.values()).index(each["group"]))
    return {
        "protocol": PROTOCOL,
        "models": tables["models"],
        "whole": headline(tables),
        "tasks": list(tasks.values()),
        "subjects": listed,
        "groups": list(dict.fromkeys(s["group"] for s in listed if s["group"] != BASELINE)),
        "many": sum(each["group"] != BASELINE for each in listed) > FEW_SUBJECTS,
    }


def _slug(name: str) -> str:
    """A name may hold any character, so its address spells out all but the plain ones."""
    return re.sub(r"[^\w-]", lambda odd: f".{ord(odd[0]):x}.", name, flags=re.ASCII)


def _plotted(task: CardTask) -> str:
    if task.is_amount or len(task.actions) > 2:
        return "Share of answers"
    return f"Share answering “{list(task.actions.values())[1]}”"


def _bars(cell: Result) -> Iterator[tuple[str, float | None, float | None]]:
    """Each row of the picture: its label, the people's share and the subject's."""
    task, counts = cell.people.task, np.array([cell.people.counts, cell.counts])
    words = list(task.actions.values())
    if task.is_amount:
        # Round amounts draw most answers, so they are the middles of the bins.
        places = np.arange(len(words))
        bins = (places + (step := max(1, (len(words) - 1) // _BINS)) // 2) // step
        groups = [places[bins == each] for each in np.unique(bins)]
    else:
        groups = [np.array([place]) for place in range(len(words) == 2, len(words))]
    for item, both in zip(task.items, shares_of(counts).swapaxes(0, 1), strict=True):
        for group in groups:
            span = " to ".join(dict.fromkeys([words[group[0]], words[group[-1]]]))
            parts = [task.captions.get(item, item)] if len(task.items) > 1 else []
            parts += [span] if len(groups) > 1 else []
            people, subject = (float(each[group].sum()) if each.any() else None for each in both)
            yield ": ".join(parts) or span, people, subject
