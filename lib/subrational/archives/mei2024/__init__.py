"""People and GPT models in a $100 ultimatum game, from Mei, Xie, Yuan and Jackson (2024).

A responder names a threshold, the smallest offer that they would take. The same study put
the dictator and trust games to the models.
"""

import json
import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from subrational.archives import Study

POT = 100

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
_RESAMPLES = 2000


def tidy() -> pd.DataFrame:
    """One row per person and round, or per chat. An unreadable or illegal amount is missing."""
    # The second half of the file of jobs is the authors' own reading of the replies.
    by_job, _ = _records(_JOBS)
    groups = [
        _people(pd.read_csv(Study("mei2024").fetch(_PEOPLE))),
        _chats("GPT-4 baseline", _records(_BASELINE)),
        _chats("GPT-4 after proposing", _records(_BOTH_SEATS), proposes=True),
        _chats("GPT-3.5", _records(_GPT_35)),
        *(_chats(f"GPT-4 {job}", by_job[job]) for job in sorted(by_job)),
    ]
    table = pd.concat(groups, ignore_index=True)
    sums = table[["offer", "threshold"]].astype(float)
    return table.assign(**sums.where((sums >= 0) & (sums <= POT)))


def amounts() -> pd.DataFrame:
    """One row per chat on each `item`: the `model`'s `amount`, which is at most `out_of`.

    An unreadable or illegal amount is missing.
    """
    rows = pd.DataFrame(
        {
            "item": item,
            "model": replies[-1]["model"],
            "chat": number,
            "amount": _offer(chat[-1]["content"]),
            "out_of": out_of,
        }
        for path, (item, out_of) in _OTHER_GAMES.items()
        for record in [_records(path)]
        for number, (chat, replies) in enumerate(
            zip(record["messages"], record["responses"], strict=True), 1
        )
    )
    return rows.assign(amount=rows["amount"].where(rows["amount"] <= rows["out_of"]))


def summarise() -> dict[str, pd.DataFrame]:
    """Histograms of `thresholds` and `offers`, and what each group of `responders` makes best.

    `amounts` is the histogram for the dictator and trust games.
    """
    rows = tidy().query("round == 1")
    # As in the authors' analysis, a person counts only if both of their choices are legal.
    usable = rows["threshold"].notna() & ((rows["kind"] == "gpt") | rows["offer"].notna())
    rows = rows.assign(threshold=rows["threshold"].where(usable))
    offers = rows[usable & rows["offer"].notna()]
    offers = offers.assign(proposers=offers["kind"].map({"people": "people", "gpt": "GPT-4"}))
    responders = [
        {"responders": name, "kind": kind, **_describe(group)}
        for (name, kind), group in rows.groupby(["responders", "kind"], sort=False)
    ]
    others = amounts().groupby(["item", "model", "out_of", "amount"])
    return {
        "thresholds": _histogram(rows[usable], "responders", "threshold"),
        "offers": _histogram(offers, "proposers", "offer"),
        "responders": pd.DataFrame(responders),
        "amounts": others.size().reset_index(name="count"),
    }


def _records(path: str) -> Any:
    return json.loads(Study("mei2024").fetch(path).read_bytes())


def _people(rows: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "responders": "people",
            "kind": "people",
            "model": None,
            "id": rows["UserID"],
            "round": rows["Round"],
            "offer": rows["propose"],
            "threshold": rows["accept"],
        }
    )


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
    return _only_amount(re.findall(r"\[(.*?)\]", reply))


def _offer(reply: str) -> float:
    """Some proposals bracket both shares. Where these are equal, the offer is not in doubt."""
    return _only_amount(list(set(re.findall(r"\[(.*?)\]", reply))))


def _only_amount(brackets: list[str]) -> float:
    amount = re.fullmatch(r"\$?(\d+(?:\.\d+)?)", brackets[0]) if len(brackets) == 1 else None
    return float(amount[1]) if amount else np.nan


def _histogram(rows: pd.DataFrame, group: str, amount: str) -> pd.DataFrame:
    counts = rows.groupby([group, "kind"], sort=False)[amount].apply(
        lambda sums: sums.value_counts().sort_index()
    )
    return counts.rename_axis([group, "kind", amount]).reset_index(name="count")


def _describe(group: pd.DataFrame) -> dict[str, float]:
    read = group[group["threshold"].notna()]
    thresholds = read["threshold"].to_numpy()
    best, pay = _best_offer(thresholds, np.ones(len(read)))
    # Some people played more than once, so the unit that is resampled is the ID.
    owners, ids = pd.factorize(read["id"])
    rng = np.random.default_rng(0)
    draws = np.empty((_RESAMPLES, 2))
    for draw in draws:
        times = np.bincount(rng.integers(len(ids), size=len(ids)), minlength=len(ids))
        draw[:] = _best_offer(thresholds, times[owners])
    low, high = np.quantile(draws, [0.025, 0.975], axis=0, method="nearest")
    return {
        "n": len(read),
        "ids": len(ids),
        "unreadable": len(group) - len(read),
        "mean_threshold": thresholds.mean(),
        "accept_10": (thresholds <= 10).mean(),
        "accept_20": (thresholds <= 20).mean(),
        "best_offer": best,
        "best_offer_low": int(low[0]),
        "best_offer_high": int(high[0]),
        "best_offer_share": (draws[:, 0] == best).mean(),
        "expected_pay": pay,
        "expected_pay_low": low[1],
        "expected_pay_high": high[1],
    }


def _best_offer(thresholds: NDArray, counts: NDArray) -> tuple[int, float]:
    """The whole-dollar offer that pays the proposer most (the lowest, if tied), and that pay."""
    accepting = np.bincount(np.ceil(thresholds).astype(int), counts, POT + 1).cumsum()
    totals = (POT - np.arange(POT + 1)) * accepting
    return int(totals.argmax()), float(totals.max() / counts.sum())
