"""The records of Akata et al. (2025), github.com/eliaka/repeatedgames (MIT licence)."""

import pandas as pd

from subrational.archives.akata2025._read import (
    FOLDERS,
    by_seat,
    listed_games,
    recorded_policy,
    tidy,
)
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
    from subrational.archives.akata2025 import _families, _humans, _named_games

    seats, listed = by_seat(tidy()), listed_games()
    totals = _families.match_totals(seats)
    return {
        "family_scores": _families.family_scores(totals),
        "departures": _families.departures(listed),
        "dominant_openings": _families.dominant_openings(seats, listed),
        "tests": pd.DataFrame(_families.rival_tests(totals) + _named_games.against_the_rest(seats)),
        "pairs": _named_games.pairs(seats),
        "by_round": _named_games.by_round(seats),
        "seatings": _named_games.seatings(seats),
        "variants": _named_games.variants(seats),
        "payoff_changes": _named_games.payoff_changes(seats),
        "horizon": _named_games.horizon(seats),
        "moves": _named_games.moves(seats),
        "policy_scores": _humans.policy_scores(),
        "policy_moves": _humans.policy_moves(),
        "human_tests": _humans.human_tests(seats),
        "human_moves": _humans.human_moves(seats),
        "label_check": _humans.label_check(seats),
    }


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
