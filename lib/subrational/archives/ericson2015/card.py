"""Offers the card its people on money sooner or later."""

from subrational.archives.ericson2015 import tidy
from subrational.card import PEOPLE, Offer, labelled


def offers() -> list[Offer]:
    rows = tidy().rename(
        columns={"person": "unit", "chose_later": "action", "sooner_week": "sooner"}
    )
    answers = labelled("patience", rows)
    note = "Those of the same people who had the plain question, as a model does."
    apart = "Those who had the plain question, against those who had the other four framings."
    plain = answers[answers["framing"] == "plain"]
    return [
        Offer("patience", PEOPLE, answers),
        Offer("patience", "people, plain question only", plain, PEOPLE, note=note),
        Offer("patience", "people, one framing", plain, PEOPLE, note=apart, in_yardstick=True),
    ]
