"""People's choices between gambles (Peterson et al. 2021), as a test of fitted curves.

The problems and their rates are the authors' records, so only each player's score is stored.
"""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
import pandas as pd

from subrational.archives import Study, binz2023, summaries
from subrational.experiments.prospect_theory import estimates
from subrational.experiments.prospect_theory.predictions import (
    RISK_NEUTRAL,
    Gamble,
    agreement,
    takes_second,
)
from subrational.stats import t_interval
from subrational.theory.prospect import ProspectTheory

# A fit that moves in its last digits can change sides on a few close problems.
TOLERANCES = {"scores": dict.fromkeys(("agreement", "gain", "low", "high"), 0.001)}


def tidy() -> pd.DataFrame:
    """One row per problem and condition: the gambles `a` and `b`, and the mean share taking B."""
    study = Study("choices13k")
    rows = pd.read_csv(study.fetch("c13k_selections.csv"))
    # The gambles are keyed by row number, not by problem.
    gambles = study.read_json("c13k_problems.json")
    names = {"Problem": "problem", "Feedback": "feedback", "Amb": "ambiguous", "n": "people"}
    a, b = ([_merged(gambles[str(row)][side]) for row in rows.index] for side in "AB")
    return rows[list(names)].rename(columns=names).assign(a=a, b=b, share_b=rows["bRate"])


def score(agents: Mapping[str, ProspectTheory]) -> pd.DataFrame:
    """Each `player`'s `agreement` with people, and its `gain` over a risk-neutral agent.

    Only problems with known chances and no feedback count. The gain's interval is over them.
    """
    rows = _described()
    pairs = rows["a"].tolist(), rows["b"].tolist()
    return _score(rows, {name: takes_second(agent, *pairs) for name, agent in agents.items()})


def summarise() -> dict[str, pd.DataFrame]:
    rows = _described()
    panel = estimates.measure(estimates.classic("panel"), (estimates.SURE, estimates.LISTS))
    theirs = estimates.archived(summaries("wang2025")["fits"]).query("method == @estimates.LISTS")
    plain = {
        "people's majority": (1 + np.sign(rows["share_b"].to_numpy() - 0.5)) / 2,
        "coin": np.full(len(rows), 0.5),
    }
    gpt3 = (binz2023.chances_of_a("experiment_choice13k")[rows.index] < 0.5).to_numpy(dtype=float)
    parts = {
        "simulated": pd.concat([_score(rows, plain), score({"risk neutral": RISK_NEUTRAL})]),
        "reported": score({"people, 1992": ProspectTheory()}),
        "panel": score(estimates.agents(panel)),
        "archive": pd.concat([score(estimates.agents(theirs)), _score(rows, {"GPT-3": gpt3})]),
    }
    return {"scores": pd.concat(t.assign(evidence=kind) for kind, t in parts.items()).round(4)}


def _merged(branches: list[list[float]]) -> Gamble:
    gamble: dict[float, float] = defaultdict(float)
    for chance, amount in branches:
        gamble[amount] += chance
    return {amount: chance for amount, chance in gamble.items() if chance > 0}


def _described() -> pd.DataFrame:
    return tidy().query("not feedback and not ambiguous")


def _score(rows: pd.DataFrame, takes_b: Mapping[str, np.ndarray]) -> pd.DataFrame:
    rates = rows["share_b"].to_numpy()
    neutral = agreement(takes_second(RISK_NEUTRAL, rows["a"].tolist(), rows["b"].tolist()), rates)
    scores = []
    for player, takes in takes_b.items():
        gain = t_interval(agreement(takes, rates) - neutral)
        scores.append((player, len(rows), neutral.mean() + gain.value, *gain))
    return pd.DataFrame(scores, columns=["player", "problems", "agreement", "gain", "low", "high"])
