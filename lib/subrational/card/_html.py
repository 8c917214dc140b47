"""The card as HTML that needs no other file. The template escapes all text."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from subrational.archives import Study
from subrational.card._card import Card
from subrational.card._distance import shares_of
from subrational.card._measure import Result, Row
from subrational.card._text import GROUPS, figure, layout, worth_text
from subrational.card._verdict import VERDICTS
from subrational.card._yardstick import SAMPLE
from subrational.llm.questions import CardTask

_MOST_BARS = 120
_BINS = 10
_EXAMPLES = 3

_TEMPLATES = Environment(
    loader=PackageLoader("subrational.card", "page"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(figure=figure, worth=worth_text, Study=Study)
_TEMPLATES.globals.update(VERDICTS=VERDICTS, SAMPLE=SAMPLE)


def html(card: Card) -> str:
    """The card as one self-contained page."""
    return _TEMPLATES.get_template("page.html").render(_view(card), today=datetime.now(UTC).date())


def section(card: Card) -> str:
    """The card as a part of the book's page, with each task leading to its chapter."""
    return _TEMPLATES.get_template("card.html").render(_view(card), in_book=True)


def _view(card: Card) -> Row:
    """The layout, with what only the page shows."""
    view = layout(card)
    view["subjects"].sort(key=lambda each: list(GROUPS.values()).index(each["group"]))
    for about in view["tasks"]:
        task = about["cells"][0]["result"].people.task
        about["id"] = _slug(task.id)
        about["plotted"] = _plotted(task)
        about["meanings"] = {effect.name: effect.meaning for effect in task.effects}
        about["prompts"] = list({each.wording: each for each in task.askings()}.values())
        for cell in about["cells"]:
            cell["id"] = "-".join(map(_slug, (task.id, cell["subject"], cell["evidence"])))
            cell["bars"] = list(islice(_bars(cell["result"]), _MOST_BARS))
            cell["examples"] = list(_examples(cell["result"]))
    return view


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


def _examples(cell: Result) -> Iterator[Row]:
    """The first answer in each of a few wordings, and the first few that could not be read."""
    task, rows = cell.people.task, cell.answers
    if "record" not in rows:
        return
    firsts = rows[["record", "wording", "action"]].drop_duplicates("record")
    readable = firsts["action"].notna()
    shown = [firsts[readable].drop_duplicates("wording"), firsts[~readable]]
    chosen = [record for part in shown for record in part["record"][:_EXAMPLES]]
    listed = rows[rows["record"].isin(chosen)].to_dict("records")
    for record in chosen:
        own = [each for each in listed if each["record"] == record]
        first, reply, read = own[0], own[0]["reply"], ""
        if pd.notna(first["leftover"]):
            legal = (each for each in own if pd.notna(each["action"]))
            likeliest = sorted(legal, key=lambda each: -each["weight"])[:_EXAMPLES]
            reply = ", ".join(f"{task.actions[e['action']]} {e['weight']:.0%}" for e in likeliest)
            reply += f" (and {first['leftover']:.0%} of all probability on no legal answer)"
        elif pd.notna(first["action"]):
            read = task.actions.get(first["action"], f"{first['action']:g}")
        yield {**first, "reply": reply, "read_as": read}
