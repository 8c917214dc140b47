"""A model's stored answers, as subjects of the card."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace

import pandas as pd

from subrational.card._measure import ITSELF, PERSONA, Offer, Result, Row, measure
from subrational.card._questions import labelled
from subrational.card._yardstick import Yardstick
from subrational.llm.questions import NO_PERSONA, CardTask, Experiment
from subrational.llm.store.table import roles, without_details

_EXAMPLES = 3
_SHOWN = ["record", "action", "weight", "leftover", "outcome", "system", "prompt", "reply"]
_USED = ["item", "action", "weight", "leftover", "wording"]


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
        else:
            rows = labelled(task, without_details(rows))
        if rows.empty:
            return None
        # A state of a user's game may be called "order", which means something else here.
        answers = rows[[*_USED, "order"] if people.source else _USED]
        if (evidence := rows["evidence"].iloc[0]) == "panel":
            answers = answers.assign(unit=rows["respondent"])
        offered = len({each.wording for each in task.askings()})
        asked = rows["wording"].nunique()
        note = f"Asked in only {asked} of {offered} wordings." if asked < offered else ""
        exact = bool(rows["leftover"].notna().all())
        found = measure(Offer(task.id, self.subject, answers, exact=exact), people, evidence)
        return replace(found, way=self.way, note=note, examples=list(_examples(task, rows)))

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


def subjects(table: pd.DataFrame, game: Experiment | None) -> Iterator[Recorded]:
    bare = next(iter(game.personas)) if game else NO_PERSONA
    # The label adds the served model's name, if that is another.
    model = table.attrs.get("label", table["model"].iloc[0])
    for role, rows in table.groupby(roles(table), sort=False):
        name, way = (model, ITSELF) if role == bare else (f"{model} as {role}", PERSONA)
        yield Recorded(name, way, rows)


def _examples(task: CardTask, rows: pd.DataFrame) -> Iterator[Row]:
    """The first answer in each of a few wordings, and the first few that could not be read."""
    firsts = rows[["record", "wording", "action"]].drop_duplicates("record")
    readable = firsts["action"].notna()
    shown = [firsts[readable].drop_duplicates("wording"), firsts[~readable]]
    chosen = [record for part in shown for record in part["record"][:_EXAMPLES]]
    listed = rows.loc[rows["record"].isin(chosen), _SHOWN].to_dict("records")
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
