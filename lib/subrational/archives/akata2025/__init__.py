"""The records of Akata et al. (2025), github.com/eliaka/repeatedgames (MIT licence)."""

import pandas as pd

from subrational.archives.akata2025._read import FOLDERS, by_seat, recorded_policy, tidy
from subrational.card import PEOPLE, Offer, labelled

__all__ = ["recorded_policy"]

# The mixed models' variances come from an optimiser.
_FITTED = [
    "p",
    *(kind + name for kind in ("", "clustered_") for name in ("low", "high", "statistic")),
]
TOLERANCES = {"human_tests": dict.fromkeys(_FITTED, 1e-4)}


def summarise() -> dict[str, pd.DataFrame]:
    """Every table of figures that the chapter and its claims use."""
    from subrational.archives.akata2025 import _humans, _matches

    played = dict(list(by_seat(tidy()).groupby("experiment")))
    return _matches.summarise(played) | _humans.summarise(played["humans"])


def offers() -> list[Offer]:
    """For the card: its people, and GPT-4, on the move after each pair of moves."""
    seats = by_seat(tidy()).dropna(subset="action")
    people = seats[seats["player"] == "people"]
    model = seats[(seats["player"] == "GPT-4") & (seats["experiment"] == "tournament")]
    subjects = {
        PEOPLE: people.assign(unit=people["participant"]),
        "GPT-4": model.assign(unit=model["match"]),
    }
    note = "These are its own matches against models and scripts, at temperature 0."
    return [
        Offer(game, subject, labelled(game, rows[rows["game"] == game]), note=note)
        for game in FOLDERS
        for subject, rows in subjects.items()
    ]
