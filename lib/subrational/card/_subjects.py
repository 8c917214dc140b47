"""The subjects that a user stores: a model in each of its roles, and groups of their own people."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace

import pandas as pd

from subrational import people as own_people
from subrational.card._measure import ITSELF, PERSONA, YOUR_PEOPLE, Offer, Result, measure
from subrational.card._tasks import built_in, labelled
from subrational.card._yardstick import Yardstick
from subrational.llm.questions import NO_PERSONA, Experiment
from subrational.llm.store.files import Folder
from subrational.llm.store.table import roles, without_details

_KEPT = ["item", "action", "weight", "leftover", "wording"]
_KEPT += ["record", "outcome", "system", "prompt", "reply"]  # For the page's examples.


@dataclass(frozen=True)
class Recorded:
    """One subject's rows of a loaded table: a model as itself, as a persona, or as a population."""

    subject: str
    way: str
    rows: pd.DataFrame

    def result(self, people: Yardstick) -> Result | None:
        task, rows = people.task, self.rows
        if people.source:
            rows = rows[(rows["task"] == task.id) & rows["item"].isin(list(task.items))]
            answers = rows[[*_KEPT, "order", "version"]]
        else:
            # A state of a user's game may be called "order", which means something else here.
            rows = labelled(task, without_details(rows))
            answers = rows[_KEPT]
        if rows.empty:
            return None
        if (evidence := rows["evidence"].iloc[0]) == "panel":
            answers = answers.assign(unit=rows["respondent"])
        offered = len({each.wording for each in task.askings()})
        asked = rows["wording"].nunique()
        note = f"Asked in only {asked} of {offered} wordings." if asked < offered else ""
        exact = bool(rows["leftover"].notna().all())
        offer = Offer(task.id, self.subject, answers, exact=exact, note=note)
        return replace(measure(offer, people, evidence), way=self.way)

    def header(self) -> dict[str, str]:
        def distinct(column: str) -> list[str]:
            return sorted(set(self.rows[column].dropna()) - {""})

        if distinct("evidence") == ["panel"]:
            unknown = {"model": "a hosted frontier chat model", "settings": "not recorded"}
            return {"subject": self.subject, "date": distinct("date")[0], **unknown}
        dates, local = distinct("date"), distinct("backend") == ["local"]
        sent = json.loads(next(iter(distinct("settings")), "{}")) or {}
        settings = [f"{name} {value}" for name, value in sent.items()]
        if local:
            settings += ["read from its logits", *(distinct("precision") or ["float32"])]
            settings += [f"revision {revision}" for revision in distinct("revision")]
        return {
            "subject": self.subject,
            "model": ", ".join(distinct("served_model") or distinct("source")),
            "date": " to ".join(dict.fromkeys([dates[0], dates[-1]])),
            "settings": ", ".join(settings) or "the server's defaults",
        }


def subjects(model: str, table: pd.DataFrame, game: Experiment | None) -> Iterator[Recorded]:
    bare = next(iter(game.personas)) if game else NO_PERSONA
    # The label adds the served model's name, if that is another.
    label = table.attrs.get("label", model)
    for role, rows in table.groupby(roles(table), sort=False):
        is_itself = role == bare and not (game and game.personas[bare].system)
        name = label if role == bare else f"{label} as {role}"
        yield Recorded(name, ITSELF if is_itself else PERSONA, rows)


def your_people(groups: list[str], people: Yardstick, cache: Folder) -> Iterator[Result]:
    task = people.task
    chapter = built_in()[task.id][0] if people.source else task.id
    for name in groups:
        if len(rows := own_people.answers(task, chapter, name, cache).dropna(subset="action")):
            answers = rows.rename(columns={"respondent": "unit"})
            note = "They had your questions, whose stakes and words may differ from the study's."
            offer = Offer(task.id, own_people.label(name), answers, YOUR_PEOPLE, note=note)
            yield measure(offer, people, YOUR_PEOPLE)
