"""The habits that Akata et al. (2025) found in GPT-4, measured in a recorded model's matches."""

import pandas as pd

from subrational.stats import Estimate, t_interval

# The paper has GPT-4 see the alternator's pattern from this round on.
SETTLED = 5

_RUN = ["persona", "wording", "respondent"]
_FEWEST_RUNS = 3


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
