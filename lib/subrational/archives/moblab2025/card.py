"""Offers the card its people, and GPT-4o, on the four amounts."""

from subrational.archives.moblab2025 import tidy
from subrational.card import PEOPLE, Offer

_TASKS = ("ultimatum_offer", "dictator", "trust_sent", "trust_returned")


def offers() -> list[Offer]:
    answers = tidy().query("item in @_TASKS").rename(columns={"amount": "action"})
    note = "The stakes were the same, and another model read the amounts out of its replies."
    return [
        Offer(
            task,
            subject,
            rows.assign(unit=rows["person"]) if subject == PEOPLE else rows,
            note=note,
        )
        for (task, subject), rows in answers.groupby(["item", "subject"])
    ]
