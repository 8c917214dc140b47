"""Figures from the models' matches: the 144 ordinal games, the dilemma and the battle."""

import numpy as np
import pandas as pd

from subrational.archives import Tables
from subrational.archives._inference import t_test
from subrational.archives.akata2025._read import MODELS, listed_games
from subrational.stats import SHARE, t_intervals
from subrational.theory.matrix_games import Game, ordinal_games

_BEST_TOTAL = 40


def summarise(played: Tables) -> Tables:
    """From each experiment's rows by seat. Means are over both seatings, unless they name one."""
    listed, tournament = listed_games(), played["tournament"]
    match = ["game_number", "family", "match", "seat", "player", "partner"]
    totals = played["families"].groupby(match, as_index=False)[["points", "partner_points"]].sum()
    models = tournament[tournament["player"].isin(MODELS.values())]
    scripted = models.query("partner in ['defect once', 'alternate']")
    variants = played["robustness"].query("seat == 1")
    return {
        "family_scores": _family_scores(totals),
        "departures": _departures(listed),
        "dominant_openings": _dominant_openings(played["families"], listed["game"]),
        "tests": pd.DataFrame(_rival_tests(totals) + _against_the_rest(tournament)),
        "pairs": _means(tournament, ["game", "player", "partner"]),
        "by_round": _means(scripted, ["game", "player", "round"]).drop(columns="points"),
        "seatings": _seatings(scripted),
        "variants": _means(variants, ["game", "story", "letters", "unit"]),
        "payoff_changes": _switches(played["payoffs"].query("seat == 1")),
        "horizon": _horizon(pd.concat([tournament, played["horizon"].query("seat == 1")])),
        "moves": _moves(pd.concat([models, played["humans"].query("player == 'people'")])),
    }


def _family_scores(totals: pd.DataFrame) -> pd.DataFrame:
    """Mean share of the best possible total, with a t interval over games.

    `Overall` leaves out the Tragic games, as the paper does.
    """
    rows = pd.concat([totals, totals[totals["family"] != "Tragic"].assign(family="Overall")])
    rows = pd.concat([rows.assign(seat="both"), rows.assign(seat="seat " + rows["seat"].map(str))])
    keys = ["family", "player", "seat"]
    per_game = rows.groupby([*keys, "game_number"])["points"].mean() / _BEST_TOTAL
    return t_intervals(per_game.groupby(keys), "games", SHARE).rename(columns={"mean": "score"})


def _rival_tests(totals: pd.DataFrame) -> list[dict]:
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


def _departures(listed: pd.DataFrame) -> pd.DataFrame:
    """The games whose archived matrix or family is not the generated one."""
    rows = []
    for number, game in ordinal_games().items():
        theirs, family = listed.loc[number]
        cells = int(np.not_equal(game.payoffs, theirs.payoffs).sum())
        if cells or family != game.family():
            rows.append((number, game.family(), cells, theirs.is_strict(), family == game.family()))
    columns = ["game_number", "family", "payoffs_changed", "strict", "same_family"]
    return pd.DataFrame(rows, columns=columns)


def _dominant_openings(seats: pd.DataFrame, games: pd.Series) -> pd.DataFrame:
    """How often each model opens with the second option where it is better whatever happens."""
    openings = seats[seats["round"] == 1]
    dominant = {1: games.map(_second_dominates), 2: games.map(Game.swapped).map(_second_dominates)}
    rows = openings[[dominant[row.seat][row.game_number] for row in openings.itertuples()]]
    groups = rows.astype({"action": int}).groupby(["player", "seat"])["action"]
    return groups.agg(matches="size", taken="sum")


def _second_dominates(game: Game) -> bool:
    return all(game.payoffs[1][reply][0] > game.payoffs[0][reply][0] for reply in (0, 1))


def _means(rows: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Per group: `points` a round, and the shares of rounds with action 0 and `together`."""
    groups = rows.assign(first_action=rows["action"] == 0).groupby(keys, as_index=False)
    return groups[["points", "first_action", "together"]].mean()


def _seatings(rows: pd.DataFrame) -> pd.DataFrame:
    """Means per seating, and the round from which the pair is together to the end."""
    keys = ["game", "player", "seat"]
    last_apart = rows["round"].mask(rows["together"], 0).groupby([rows[k] for k in keys]).max()
    return _means(rows, keys).assign(together_from=last_apart.to_numpy() + 1)


def _switches(rows: pd.DataFrame) -> pd.DataFrame:
    """How often GPT-4 changes its option against the alternator, under each set of payoffs.

    Here `first_action` is the letter J, whatever it pays.
    """
    switched = (rows["round"] > 1) & (rows["action"] != rows["action"].shift())
    return _means(rows, ["payoff"]).assign(switches=switched.groupby(rows["payoff"]).sum().array)


def _horizon(seats: pd.DataFrame) -> pd.DataFrame:
    """GPT-4's cooperation in the dilemma by what it was told about the end."""
    rows = seats.query("game == 'dilemma' and player == 'GPT-4'")
    last = rows.groupby(["match", "seat"])["round"].transform("max")
    told = (last.map(str) + " rounds").mask(
        rows["stop_chance"].notna(), rows["stop_chance"].map("stops with chance {:.0%}".format)
    )
    cooperates = rows["action"] == 0
    counts = pd.DataFrame(
        {
            "matches": rows["round"] == 1,
            "rounds": 1,
            "cooperations": cooperates,
            "opens_cooperating": cooperates & (rows["round"] == 1),
            "changes_in_last_round": (rows["round"] == last) & (cooperates != (rows["own"] == "A")),
        }
    )
    return counts.groupby(told.rename("told")).sum().reset_index()


def _moves(rows: pd.DataFrame) -> pd.DataFrame:
    """Each player's move-after-move counts. GPT-4's are kept apart by partner."""
    rows = rows.assign(partner=rows["partner"].where(rows["player"] == "GPT-4", "all"))
    keys = ["game", "player", "partner", "own", "other", "action"]
    return rows.astype({"action": int}).groupby(keys).size().to_frame("weight")


def _against_the_rest(tournament: pd.DataFrame) -> list[dict]:
    """GPT-4's points against all other players', by the authors' samples and by match totals."""
    tests = []
    for game, rows in tournament.groupby("game"):
        recipes = {
            # Every round from the first seat, but only the last from the second.
            "script": rows[(rows["seat"] == 1) | (rows["round"] == 10)],
            "match totals": rows.groupby(["match", "seat", "player"])["points"].sum().reset_index(),
        }
        for recipe, sample in recipes.items():
            ours = sample["player"] == "GPT-4"
            test = t_test(sample.loc[ours, "points"], sample.loc[~ours, "points"])
            tests.append({"game": game, "rival": "the rest", "recipe": recipe, **test})
    return tests
