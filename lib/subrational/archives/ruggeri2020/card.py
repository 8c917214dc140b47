"""Offers the card its people on the 17 problems."""

from subrational.archives.ruggeri2020 import tidy
from subrational.card import PEOPLE, Offer


def offers() -> list[Offer]:
    answers = tidy().rename(columns={"person": "unit", "chose_a": "action"}).astype({"item": str})
    by_country = answers.rename(columns={"country": "group"})
    note = "The median of 19 countries, each against the other 18. The bars pool them."
    return [
        Offer("risk", PEOPLE, answers),
        Offer("risk", "people, one country", by_country, PEOPLE, note=note, in_yardstick=True),
    ]
