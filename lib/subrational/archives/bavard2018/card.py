"""Offers the card its people on the transfer choices."""

from subrational.archives.bavard2018 import tidy
from subrational.card import PEOPLE, Offer, labelled


def offers() -> list[Offer]:
    rows = tidy().query("phase == 'transfer'")
    rows = rows.rename(columns={"person": "unit", "low": "worse", "high": "better"})
    answers = labelled("bandit", rows.assign(action=(rows["chosen"] == rows["better"]).astype(int)))
    first = answers[answers["experiment"] == 1]
    note = "The people of the study's first experiment, against those of its second."
    return [
        Offer("bandit", PEOPLE, answers),
        Offer("bandit", "people, one experiment", first, PEOPLE, note=note, in_yardstick=True),
    ]
