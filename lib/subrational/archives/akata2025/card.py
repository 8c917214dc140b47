"""Offers the card its people, and GPT-4, on the move after each pair of moves."""

from subrational.archives.akata2025._read import FOLDERS, by_seat, tidy
from subrational.card import PEOPLE, Offer, labelled

_NOTE = "These are its own matches against models and scripts, at temperature 0."


def offers() -> list[Offer]:
    seats = by_seat(tidy()).dropna(subset="action")
    people = seats[seats["player"] == "people"]
    model = seats[(seats["player"] == "GPT-4") & (seats["experiment"] == "tournament")]
    subjects = {
        PEOPLE: people.assign(unit=people["participant"]),
        "GPT-4": model.assign(unit=model["match"]),
    }
    return [
        Offer(game, subject, labelled(game, rows[rows["game"] == game]), note=_NOTE)
        for game in FOLDERS
        for subject, rows in subjects.items()
    ]
