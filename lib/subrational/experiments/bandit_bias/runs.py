"""A recorded model's score in each run, from this chapter's questions or from the card's."""

import numpy as np
import pandas as pd

from subrational.envs.bandit import ABSENT, SLOTS, TASKS, TRANSFER
from subrational.experiments._carded import card_answers
from subrational.experiments.bandit_bias.tasks import TASKS as ON_CARD
from subrational.fitting.bandit import EXCESS, score_choices

__all__: list[str] = []

LARGEST_RECORDED = "HuggingFaceTB/SmolLM3-3B"
_PAIR = ["left_index", "right_index"]
_KEYS = ["task", "run", "prompt"]


def run_scores(answers: pd.DataFrame) -> pd.DataFrame:
    """Each `task`, `run` and `prompt`'s `value` on each `measure`, from loaded answers.

    A model read from its logits is scored by its chances. A run keeps its number across prompts,
    under which it has the same payouts.
    """
    rows = answers.dropna(subset="action")
    listed = rows[[f"{slot}_index" for slot in SLOTS]].to_numpy(dtype=int)
    of_two = listed[:, 1] == ABSENT
    listed[of_two, 1] = listed[of_two, 2]
    trials = rows[["task", "weight"]].assign(
        run=rows.groupby(["persona", "respondent"]).ngroup(),
        prompt=rows["wording"],
        transfer=rows["context"] == TRANSFER,
    )
    return _score(trials, listed, rows["action"].to_numpy(dtype=int))


def card_scores(model: str) -> pd.DataFrame:
    """The same from the card's answers, where each wording and order is a run."""
    rows = _on_card(model)
    trials = rows[["weight"]].assign(
        task=1, run=rows.groupby(["wording", "order"]).ngroup(), prompt="standard", transfer=True
    )
    return _score(trials, rows[_PAIR].to_numpy(dtype=int), rows["action"].to_numpy(dtype=int))


def card_pairs(model: str) -> pd.DataFrame:
    """Per pair on the card, how often it was `asked` and its `left_index` was `chosen`."""
    rows = _on_card(model)
    rows = rows.assign(asked=rows["weight"], chosen=rows["weight"] * (rows["action"] == 0))
    return rows.groupby(_PAIR)[["asked", "chosen"]].sum().reset_index()


def _on_card(model: str) -> pd.DataFrame:
    """The readable answers, if any, with the machine that pays less as `left_index`."""
    (task,) = ON_CARD
    rows = card_answers(model, task.id)
    pairs = pd.DataFrame(task.items).T.set_axis(_PAIR, axis=1)
    return rows.join(pairs, on="item")


def _score(trials: pd.DataFrame, listed: np.ndarray, place: np.ndarray) -> pd.DataFrame:
    chosen, parts = listed[np.arange(len(trials)), place], []
    for number, task in TASKS.items():
        rows = (trials["task"] == number).to_numpy()
        scores = score_choices(task, listed[rows], chosen[rows], trials["transfer"][rows])
        parts.append(trials[rows].assign(**scores))
    measures = ["training accuracy", "transfer accuracy", EXCESS]
    long = pd.concat(parts).melt([*_KEYS, "weight"], measures, "measure").dropna()
    sums = long.assign(value=long["value"] * long["weight"]).groupby([*_KEYS, "measure"]).sum()
    return (sums["value"] / sums["weight"]).rename("value").reset_index()
