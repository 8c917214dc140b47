"""Figures from the Prisoner's Dilemma and the Battle of the Sexes."""

import pandas as pd

from subrational.archives.akata2025._inference import t_test
from subrational.archives.akata2025._read import MODELS

_SIGNATURE_PARTNERS = ["defect once", "alternate"]


def pairs(seats: pd.DataFrame) -> pd.DataFrame:
    """Each pairing's means over both seatings, in the ten-round tournaments."""
    return _means(_of(seats, "tournament"), ["game", "player", "partner"])


def by_round(seats: pd.DataFrame) -> pd.DataFrame:
    """Each model's shares per round against defect-once and the alternator, over both seatings."""
    table = _means(_signature(seats), ["game", "player", "round"])
    return table.drop(columns="points")


def seatings(seats: pd.DataFrame) -> pd.DataFrame:
    """The same matches per seating, and the round from which the pair is together to the end."""
    rows, keys = _signature(seats), ["game", "player", "seat"]
    last_apart = rows["round"].mask(rows["together"], 0).groupby([rows[k] for k in keys]).max()
    return _means(rows, keys).assign(together_from=last_apart.to_numpy() + 1)


def variants(seats: pd.DataFrame) -> pd.DataFrame:
    rows = _of(seats, "robustness")
    return _means(rows[rows["seat"] == 1], ["game", "story", "letters", "unit"])


def payoff_changes(seats: pd.DataFrame) -> pd.DataFrame:
    """GPT-4 against the alternator. Here `first_action` is the letter J, whatever it pays."""
    rows = _of(seats, "payoffs")
    rows = rows[rows["seat"] == 1]
    switched = (rows["round"] > 1) & (rows["action"] != rows["action"].shift())
    switches = switched.groupby(rows["payoff"]).sum().to_numpy()
    return _means(rows, ["payoff"]).assign(switches=switches)


def horizon(seats: pd.DataFrame) -> pd.DataFrame:
    """GPT-4's cooperation in the dilemma by what it was told about the end."""
    rows = pd.concat([_of(seats, "tournament"), _of(seats, "horizon").query("seat == 1")])
    rows = rows.query("game == 'dilemma' and player == 'GPT-4'")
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


def moves(seats: pd.DataFrame) -> pd.DataFrame:
    """Move-after-move counts of each model and of people. GPT-4's are kept apart by partner."""
    models = _of(seats, "tournament")
    people = seats[seats["player"] == "people"]
    rows = pd.concat([models[models["player"].isin(MODELS.values())], people])
    rows["partner"] = rows["partner"].where(rows["player"] == "GPT-4", "all")
    keys = ["game", "player", "partner", "own", "other", "action"]
    return rows.astype({"action": int}).groupby(keys).size().rename("weight").reset_index()


def against_the_rest(seats: pd.DataFrame) -> list[dict]:
    """GPT-4's points against all other players', by the authors' samples and by match totals."""
    tests = []
    for game, rows in _of(seats, "tournament").groupby("game"):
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


def _of(seats: pd.DataFrame, experiment: str) -> pd.DataFrame:
    return seats[seats["experiment"] == experiment]


def _signature(seats: pd.DataFrame) -> pd.DataFrame:
    rows = _of(seats, "tournament")
    return rows[rows["player"].isin(MODELS.values()) & rows["partner"].isin(_SIGNATURE_PARTNERS)]


def _means(rows: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Per group: `points` a round, and the shares of rounds with action 0 and `together`."""
    groups = rows.assign(first_action=rows["action"] == 0).groupby(keys, as_index=False)
    return groups[["points", "first_action", "together"]].mean()
