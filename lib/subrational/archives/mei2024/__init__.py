"""People and GPT models in a $100 ultimatum game, from Mei, Xie, Yuan and Jackson (2024).

A responder names a threshold, the smallest offer that they would take. The same study put
the dictator and trust games to the models.
"""

import re
from typing import Any

import numpy as np
import pandas as pd

from subrational.archives import Study
from subrational.card import PEOPLE, Offer, labelled
from subrational.stats import bootstrap

POT = 100

_STUDY = Study("mei2024")
_PEOPLE = "data/ultimatum_strategy.csv"
_BASELINE = "records/ultimatum_2_gpt4_2023_04_05-04_49_55_AM.json"
_BOTH_SEATS = "records/ultimatum_12_gpt4_2023_04_07-03_14_30_AM.json"
_GPT_35 = "records/ultimatum_2_wo_ex_2023_03_14-12_44_57_AM.json"
_JOBS = "records/ultimatum_2_gpt4_occupations_described_2023_04_10-10_56_28_AM.json"
_OTHER_GAMES = {
    "records/dictator_gpt4_2023_04_05-04_34_28_AM.json": ("dictator", 100),
    "records/trust_1_gpt4_2023_04_05-05_49_06_PM.json": ("trust_sent", 100),
    "records/trust_1_wo_ex_2023_03_16-11_20_16_PM.json": ("trust_sent", 100),
    "records/trust_3_gpt4_2023_04_08-12_03_33_AM.json": ("trust_returned", 150),
}
_OFFER_MESSAGE = 4
_BRACKETED = re.compile(r"\[(.*?)\]")
_COLUMNS = {"UserID": "id", "Round": "round", "propose": "offer", "accept": "threshold"}


def tidy() -> pd.DataFrame:
    """One row per person and round, or per chat. An unreadable or illegal amount is missing."""
    # The second half of the file of jobs is the authors' own reading of the replies.
    by_job, _ = _STUDY.read_json(_JOBS)
    people = pd.read_csv(_STUDY.fetch(_PEOPLE)).rename(columns=_COLUMNS)
    groups = [
        people.assign(responders="people", kind="people"),
        _chats("GPT-4 baseline", _STUDY.read_json(_BASELINE)),
        _chats("GPT-4 after proposing", _STUDY.read_json(_BOTH_SEATS), proposes=True),
        _chats("GPT-3.5", _STUDY.read_json(_GPT_35)),
        *(_chats(f"GPT-4 {job}", by_job[job]) for job in sorted(by_job)),
    ]
    columns = ["responders", "kind", "model", *_COLUMNS.values()]
    table = pd.concat(groups, ignore_index=True)[columns]
    sums = table[["offer", "threshold"]].astype(float)
    return table.assign(**sums.where((sums >= 0) & (sums <= POT)))


def amounts() -> pd.DataFrame:
    """One row per chat on each `item`: the `model`'s `amount`, which is at most `out_of`.

    An unreadable or illegal amount is missing.
    """
    parts = []
    for path, (item, out_of) in _OTHER_GAMES.items():
        record = _STUDY.read_json(path)
        named = [_offer(chat[-1]["content"]) for chat in record["messages"]]
        parts.append(_chats(item, record).assign(item=item, amount=named, out_of=out_of))
    rows = pd.concat(parts, ignore_index=True)[["item", "model", "amount", "out_of"]]
    return rows.assign(amount=rows["amount"].where(rows["amount"] <= rows["out_of"]))


def summarise() -> dict[str, pd.DataFrame]:
    """Histograms of `thresholds` and other games' `amounts`, and best offers to `responders`."""
    rows = tidy().query("round == 1").dropna(subset="threshold")
    # As in the authors' analysis, a person counts only if both of their choices are legal.
    rows = rows[(rows["kind"] == "gpt") | rows["offer"].notna()]
    others = amounts().groupby(["item", "model", "out_of", "amount"])
    return {
        "thresholds": rows.groupby(["responders", "threshold"]).size().reset_index(name="count"),
        "responders": rows.groupby("responders").apply(_best_offer),
        "amounts": others.size().reset_index(name="count"),
    }


def offers() -> list[Offer]:
    """For the card: two earlier GPT versions, and a second yardstick for the ultimatum."""
    first, task = tidy().query("round == 1"), "ultimatum_response"
    people = first.query("kind == 'people'").dropna(subset=["offer", "threshold"])
    rows = people[["id", "threshold"]].merge(pd.DataFrame({"offer": range(POT)}), how="cross")
    rows = rows.assign(unit=rows["id"], action=(rows["offer"] >= rows["threshold"]).astype(int))
    note = "MobLab's players named the least that they would take of $100, and were made no offer."
    found = [Offer(task, "people, by stated thresholds", labelled(task, rows), PEOPLE, note=note)]

    proposals = first[first["responders"] == "GPT-4 after proposing"]
    proposals = proposals.assign(item="ultimatum_offer", amount=proposals["offer"])
    named = pd.concat([amounts(), proposals]).rename(columns={"amount": "action"})
    note = "The stakes were the same, in a chat with the study's wording."
    groups = named.groupby(["item", "model"])
    return found + [Offer(item, model, rows, note=note) for (item, model), rows in groups]


def _chats(name: str, record: dict[str, Any], proposes: bool = False) -> pd.DataFrame:
    chats = record["messages"]
    return pd.DataFrame(
        {
            "responders": name,
            "kind": "gpt",
            "model": [replies[-1]["model"] for replies in record["responses"]],
            "id": [str(number) for number in range(1, len(chats) + 1)],
            "round": 1,
            "offer": [_offer(c[_OFFER_MESSAGE]["content"]) if proposes else np.nan for c in chats],
            "threshold": [_threshold(chat[-1]["content"]) for chat in chats],
        }
    )


def _threshold(reply: str) -> float:
    """The amount in the reply's only pair of square brackets."""
    return _offer(reply) if len(_BRACKETED.findall(reply)) == 1 else np.nan


def _offer(reply: str) -> float:
    """Some proposals bracket both shares. Where these are equal, the offer is not in doubt."""
    named = set(_BRACKETED.findall(reply))
    amount = re.fullmatch(r"\$?(\d+(?:\.\d+)?)", named.pop()) if len(named) == 1 else None
    return float(amount[1]) if amount else np.nan


def _best_offer(responders: pd.DataFrame) -> pd.Series:
    """The lowest of the whole-dollar offers that pay the proposer most, and its interval."""
    least = np.ceil(responders["threshold"].to_numpy()).astype(int)
    # Some people played more than once, so the unit that is resampled is the ID.
    owners, ids = pd.factorize(responders["id"])

    def best(drawn: np.ndarray) -> float:
        accepting = np.bincount(least, np.bincount(drawn, minlength=len(ids))[owners], POT + 1)
        return float(np.argmax((POT - np.arange(POT + 1)) * accepting.cumsum()))

    figures = [len(responders), len(ids), *bootstrap(np.arange(len(ids)), best)]
    names = ["n", "ids", "best_offer", "best_offer_low", "best_offer_high"]
    return pd.Series(figures, names, dtype="Int64")
