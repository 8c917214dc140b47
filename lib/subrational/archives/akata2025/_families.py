"""Figures from the 144 ordinal games."""

import numpy as np
import pandas as pd

from subrational.archives.akata2025._inference import t_test
from subrational.stats import SHARE, t_intervals
from subrational.theory.matrix_games import Game, ordinal_games

_BEST_TOTAL = 40


def match_totals(seats: pd.DataFrame) -> pd.DataFrame:
    keys = ["game_number", "family", "match", "seat", "player", "partner"]
    rows = seats[seats["experiment"] == "families"]
    return rows.groupby(keys, as_index=False)[["points", "partner_points"]].sum()


def family_scores(totals: pd.DataFrame) -> pd.DataFrame:
    """Mean share of the best possible total, with a t interval over games.

    `Overall` leaves out the Tragic games, as the paper does.
    """
    rows = pd.concat([totals, totals[totals["family"] != "Tragic"].assign(family="Overall")])
    rows = pd.concat([rows.assign(seat="both"), rows.assign(seat="seat " + rows["seat"].map(str))])
    keys = ["family", "player", "seat"]
    per_game = rows.groupby([*keys, "game_number"])["points"].mean() / _BEST_TOTAL
    return t_intervals(per_game.groupby(keys), "games", SHARE).rename(columns={"mean": "score"})


def rival_tests(totals: pd.DataFrame) -> list[dict]:
    """GPT-4 against each rival: in each match, over all partners, and by the authors' script."""
    by_game = totals.pivot_table("points", "game_number", "player")
    tests = []
    for rival in sorted(set(totals["player"]) - {"GPT-4"}):
        ours = totals[(totals["player"] == "GPT-4") & (totals["partner"] == rival)]
        # The script's first 144 gaps subtract a column from itself. The rest compare each
        # model's total in the second seat, so they come from different matches.
        by_seat = ours.set_index(["seat", "game_number"])
        second_seat = by_seat.loc[2, "points"] - by_seat.loc[1, "partner_points"]
        recipes = {
            "head to head": ours["points"] - ours["partner_points"],
            "all partners": by_game["GPT-4"] - by_game[rival],
            "script": np.concatenate([np.zeros(len(second_seat)), second_seat]),
        }
        tests += [
            {"game": "ordinal", "rival": rival, "recipe": recipe, **t_test(gaps)}
            for recipe, gaps in recipes.items()
        ]
    return tests


def departures(listed: pd.DataFrame) -> pd.DataFrame:
    """The games whose archived matrix or family is not the generated one."""
    rows = []
    for number, game in ordinal_games().items():
        theirs, family = listed.loc[number]
        cells = int(np.not_equal(game.payoffs, theirs.payoffs).sum())
        if cells or family != game.family():
            rows.append((number, game.family(), cells, theirs.is_strict(), family == game.family()))
    columns = ["game_number", "family", "payoffs_changed", "strict", "same_family"]
    return pd.DataFrame(rows, columns=columns)


def dominant_openings(seats: pd.DataFrame, listed: pd.DataFrame) -> pd.DataFrame:
    """How often each model opens with the second option where it is better whatever happens."""
    openings = seats[(seats["experiment"] == "families") & (seats["round"] == 1)]
    games = listed["game"]
    dominant = {1: games.map(_second_dominates), 2: games.map(Game.swapped).map(_second_dominates)}
    rows = pd.concat(
        openings[(openings["seat"] == seat) & openings["game_number"].isin(games.index[where])]
        for seat, where in dominant.items()
    )
    groups = rows.groupby(["player", "seat"], as_index=False)["action"]
    return groups.agg(matches="size", taken="sum").astype({"taken": int})


def _second_dominates(game: Game) -> bool:
    return all(game.payoffs[1][reply][0] > game.payoffs[0][reply][0] for reply in (0, 1))
