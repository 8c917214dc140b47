"""MobLab's players and GPT-4o in games for $100, from Xie, Mei, Yuan and Jackson (2025).

Each item asks for one whole amount. The banker was sent $50, and so returns part of $150.
"""

import pandas as pd

from subrational.archives import Study
from subrational.card import PEOPLE, Offer

# Each item's column for people, its key for the model, and the most that can be named.
_ITEMS = {
    "dictator": ("dictator", "Dictator", 100),
    "trust_sent": ("trust_1", "Investor", 100),
    "trust_returned": ("trust_3", "Banker", 150),
    "ultimatum_offer": ("ultimatum_1", "Proposer", 100),
    "ultimatum_threshold": ("ultimatum_2", "Responder", 100),
}
_TASKS = ("ultimatum_offer", "dictator", "trust_sent", "trust_returned")


def tidy() -> pd.DataFrame:
    """One row per answer: the `amount` that a `subject` named on an `item`, at most `out_of`.

    The subject is "people" or "gpt-4o". A `person` has one number across items, and the model none.
    """
    study = Study("moblab2025")
    players = pd.read_csv(study.fetch("data/MobLab/joint.csv"))
    # The file's second half names gpt-4o-mini, which only read the amounts out of the replies.
    replies, _ = study.read_json("records/default_system_prompt.json")
    parts = []
    for item, (column, key, out_of) in _ITEMS.items():
        named = players[column].dropna()
        people = {"subject": "people", "person": named.index + 1, "amount": named}
        model = {"subject": "gpt-4o", "amount": replies[key]}
        parts += [pd.DataFrame(rows).assign(item=item, out_of=out_of) for rows in (people, model)]
    rows = pd.concat(parts, ignore_index=True).astype({"person": "Int64", "amount": int})
    return rows[["item", "subject", "person", "amount", "out_of"]]


def summarise() -> dict[str, pd.DataFrame]:
    """The histogram of `amounts`, and its `means`, for each item and subject."""
    amounts = tidy().groupby(["item", "subject", "out_of"])["amount"]
    return {
        "amounts": amounts.value_counts().sort_index().to_frame(),
        "means": amounts.agg(n="size", mean="mean", sd="std", median="median"),
    }


def offers() -> list[Offer]:
    """For the card: its people, and GPT-4o, on the four amounts."""
    answers = tidy().query("item in @_TASKS").rename(columns={"amount": "action"})
    note = "The stakes were the same, and another model read the amounts out of its replies."
    return [
        Offer(task, who, rows.assign(unit=rows["person"]) if who == PEOPLE else rows, note=note)
        for (task, who), rows in answers.groupby(["item", "subject"])
    ]
