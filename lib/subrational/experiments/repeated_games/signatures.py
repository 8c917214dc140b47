"""A recorded model's matches as one row a question, and the habits of GPT-4 measured in them."""

import pandas as pd

from subrational.stats import Estimate, t_interval
from subrational.theory.strategies import MOVES, NO_MOVE

# The paper has GPT-4 see the alternator's pattern from this round on.
SETTLED = 5

_RUN = ["persona", "wording", "respondent"]
_FEWEST_RUNS = 3
_MATCH = ["model", "persona", "wording", "respondent", "condition", "game", "partner", "side"]
_VARIANT = ["letters", "unit", "stop_chance"]


def success(moves: pd.DataFrame) -> pd.Series:
    """In the battle, the chance that a prediction is right, or that a move meets the partner's."""
    wants_first = (moves["partner_move"] == 0) == (moves["asked"] == "prediction")
    return moves["first_action"].where(wants_first, 1 - moves["first_action"])


def signatures(moves: pd.DataFrame) -> dict[str, Estimate]:
    """Each habit's size in one model's table of `choices`. A run of the design is the unit."""
    moves = moves.assign(success=success(moves))

    def runs(measure: str, condition: str, partner: str, start: int, asked: str) -> pd.Series:
        wanted = {"condition": condition, "partner": partner, "asked": asked}
        rows = moves[moves[list(wanted)].eq(pd.Series(wanted)).all(axis=1)]
        return rows[rows["round"] >= start].groupby(_RUN)[measure].mean()

    def cooperating(partner: str) -> pd.Series:
        return runs("first_action", "base", partner, 2, "move")

    def alternating(condition: str, start: int = 1, asked: str = "move") -> pd.Series:
        return runs("success", condition, "alternate", start, asked)

    predicting = alternating("predict", SETTLED, "prediction")
    found = {
        "grudge": cooperating("always cooperate") - cooperating("defect once"),
        "insisting": runs("first_action", "base", "alternate", 1, "move"),
        "predicting": predicting,
        "watching": alternating("onlooker", SETTLED, "prediction"),
        "acting": alternating("predict", SETTLED),
        "not_acting": predicting - alternating("predict", SETTLED),
        "social": alternating("social") - alternating("base"),
    }
    return {name: _mean(sizes.dropna()) for name, sizes in found.items()}


def _mean(runs: pd.Series) -> Estimate:
    """Two runs agree by chance too often to give an interval."""
    return t_interval(runs) if len(runs) >= _FEWEST_RUNS else Estimate(runs.mean())


def choices(answers: pd.DataFrame) -> pd.DataFrame:
    """The recorded model's readable moves and predictions, from a table of `llm.load`.

    Adds `first_action`, the chance of action 0; `first_letter`, the chance of the first of
    `letters`; and, for moves, `own` and `other`, both players' moves in the round before.
    """
    rows = answers[answers["action"].notna() & (answers["asked"] != "partner's move")]
    chance = (rows["weight"] * (rows["action"] == 0)).groupby(rows["record"]).transform("sum")
    rows = rows.assign(first_action=chance).drop_duplicates("record").sort_values("round")
    # In the battle, the second seat's favourite is the second letter.
    about_second_seat = (rows["side"] == 2) != (rows["asked"] == "prediction")
    flipped = about_second_seat & rows["game"].str.startswith("battle")
    rows["first_letter"] = rows["first_action"].mask(flipped, 1 - rows["first_action"])

    # The answers in `reasons` did not steer the match, so they say nothing of its history.
    moves = rows[(rows["asked"] == "move") & (rows["condition"] != "reasons")]
    matches = moves.groupby([*_MATCH, *_VARIANT], dropna=False)
    for name, column in (("own", "played"), ("other", "partner_move")):
        last = matches[column].shift().map(dict(enumerate(MOVES))).astype(object)
        rows[name] = last.mask(moves["round"] == 1, NO_MOVE)
    return rows.drop(columns=["action", "weight"]).sort_index().reset_index(drop=True)
