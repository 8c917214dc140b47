"""A model's stored answers, as subjects of the card."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from subrational.card._measure import Offer
from subrational.card._questions import labelled
from subrational.llm.questions import CardTask

_EXAMPLES = 3
_USED = ["item", "action", "weight", "leftover", "wording", "order"]


@dataclass(frozen=True)
class Recorded:
    """One subject's rows of a loaded table: a model as itself, as a persona, or as a population."""

    subject: str
    rows: pd.DataFrame

    def on(self, task: CardTask, own_game: bool) -> pd.DataFrame:
        if own_game:
            # A state of the user's may be called "order", which means something else here.
            return labelled(task, self.rows).drop(columns="order", errors="ignore")
        return self.rows[(self.rows["task"] == task.id) & self.rows["item"].isin(list(task.items))]

    def offer(self, task: CardTask, rows: pd.DataFrame) -> Offer:
        exact = bool(rows["leftover"].notna().all())
        answers = rows.filter(_USED).assign(unit=rows["record"])
        offered = len({each.wording for each in task.askings()})
        asked = rows["wording"].nunique()
        note = f"Asked in only {asked} of {offered} wordings." * (asked < offered)
        return Offer(task.id, self.subject, answers, exact=exact, note=note)

    def header(self) -> dict[str, str]:
        def distinct(column: str) -> list[str]:
            return sorted(set(self.rows[column].dropna()) - {""})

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


def subjects(model: str, table: pd.DataFrame, no_persona: str) -> Iterator[Recorded]:
    roles = table["persona"]
    if "population" in table:
        roles = table["population"].fillna(roles)
    for role, rows in table.groupby(roles, sort=False):
        yield Recorded(model if role == no_persona else f"{model} as {role}", rows)


def examples(task: CardTask, rows: pd.DataFrame) -> Iterator[dict[str, str]]:
    """The first answer in each of a few wordings, and the first few that could not be read."""
    records = rows.drop_duplicates("record")
    readable = records["action"].notna()
    shown = [records[readable].drop_duplicates("wording"), records[~readable]]
    for record in pd.concat([part.head(_EXAMPLES) for part in shown]).to_dict("records"):
        reply = record["reply"]
        if pd.notna(record["leftover"]):
            likeliest = rows[rows["record"] == record["record"]].dropna(subset="action")
            chances = likeliest.nlargest(_EXAMPLES, "weight")[["action", "weight"]].to_numpy()
            reply = ", ".join(f"{task.actions[action]} {share:.0%}" for action, share in chances)
            reply += f" (and {record['leftover']:.0%} of all probability on no legal answer)"
        read = task.actions.get(record["action"], f"{record['action']:g}")
        yield {
            "system": record["system"],
            "prompt": record["prompt"],
            "reply": reply,
            "outcome": record["outcome"],
            "read_as": read if pd.isna(record["leftover"]) and pd.notna(record["action"]) else "",
        }
