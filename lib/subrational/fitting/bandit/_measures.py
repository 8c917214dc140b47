"""Accuracy in each phase and the relative choice rate, with the run as the unit."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from subrational.envs.bandit import ABSENT, Task, get_task
from subrational.errors import SubrationalError, check_choice
from subrational.fitting.bandit._trials import Trials, read_trials
from subrational.players import Array
from subrational.stats import SHARE, t_intervals
from subrational.tables import refuse

MEASURES = ("training accuracy", "transfer accuracy", "relative choice rate")
# The relative choice rate, less a payout maximiser's on the same pairs.
EXCESS = "excess"
# The relative choice rate in the pairs where the higher relative value pays no more.
RANK_ALONE = "rank alone"


def score(trials: pd.DataFrame, task: int | Task) -> pd.DataFrame:
    """Each run's `value` on each `measure`, leaving out trials with no valid choice.

    Accuracy is how often the machine with the highest mean payout was chosen. The relative choice
    rate is how often a transfer trial went to the higher relative value: compare it with the task's
    `ideal_rate`, not with a half. Trials on which all machines tie are left out.

    >>> from subrational.fitting.bandit import Parameters, simulate
    >>> by_rank = Parameters(beta_train=100, beta_transfer=100, omega=1)
    >>> average(score(simulate(3, by_rank), 3))["mean"].round(1).tolist()
    [1.0, 0.6, 1.0]
    """
    read = _of_one_task(trials, task)
    chosen = np.where(read.choice < 0, ABSENT, np.choose(read.choice.clip(0), read.options.T))
    scores = score_choices(get_task(task), read.options, chosen, read.transfer)
    return run_means(read.labels, scores[list(MEASURES)])


def score_choices(task: Task, offered: ArrayLike, chosen: ArrayLike, transfer: Any) -> pd.DataFrame:
    """Each choice's score on `MEASURES`, `EXCESS` and `RANK_ALONE`, or NaN where it has none.

    Args:
        offered: by choice, the machines on offer. In transfer they are the first two.
        chosen: the machine that was taken. Here and in `offered`, -99 stands for none.
    """
    offered, chosen = np.asarray(offered, dtype=int), np.asarray(chosen, dtype=int)
    accurate = _took_best(task.means, offered, chosen)
    relative = np.where(transfer, _took_best(task.relative_values, offered, chosen), np.nan)
    first, second = offered[:, :2].clip(0).T
    gaps = [values[first] - values[second] for values in (task.means, task.relative_values)]
    ideal = (1 + np.sign(gaps[0] * gaps[1])) / 2
    by_phase = np.where(transfer, np.nan, accurate), np.where(transfer, accurate, np.nan)
    scores = *by_phase, relative, relative - ideal, np.where(ideal < 1, relative, np.nan)
    return pd.DataFrame(np.column_stack(scores), columns=[*MEASURES, EXCESS, RANK_ALONE])


def run_means(labels: pd.DataFrame, scores: pd.DataFrame, weight: ArrayLike = 1) -> pd.DataFrame:
    """The weighted mean `value` of each `measure` in `scores`, over rows with the same `labels`."""
    both = pd.concat({"sum": scores, "count": scores.notna()}, axis=1).mul(weight, axis=0)
    runs = both.groupby([pd.Index(labels[name]) for name in labels], sort=False).sum()
    means = (runs["sum"] / runs["count"]).melt(var_name="measure", ignore_index=False)
    return means.dropna().reset_index()


def average(scores: pd.DataFrame, by: Sequence[str] = ()) -> pd.DataFrame:
    """The `mean` of each measure over `runs`, with a 95% t interval from `low` to `high`."""
    keys = [check_choice("column", name, scores.columns) for name in [*by, "measure"]]
    means = t_intervals(scores.groupby(keys, sort=False)["value"], "runs", SHARE)
    return means[[*keys, "mean", "low", "high", "runs"]]


def transfer_choices(trials: pd.DataFrame, task: int | Task) -> pd.DataFrame:
    """Per cell and transfer pair, how often each was `asked` and the `left_index` was `chosen`."""
    read = _of_one_task(trials, task)
    pairs = read.labels.drop(columns="id").assign(
        left_index=read.options[:, 0], right_index=read.options[:, 1]
    )
    valid = read.transfer & (read.choice >= 0) & (read.options[:, 2] < 0)
    groups = pairs.assign(left=read.choice == 0)[valid].groupby(list(pairs))
    return groups["left"].agg(asked="size", chosen="sum").reset_index()


def _of_one_task(trials: pd.DataFrame, task: int | Task) -> Trials:
    read, count = read_trials(trials), len(get_task(task).machines)
    if "task" in read.labels and read.labels["task"].nunique() > 1:
        raise SubrationalError("These trials come from several tasks. Score one task at a time.")
    for name in read.table.filter(regex="^(left|middle|right)_index$"):
        unknown = pd.to_numeric(read.table[name]) >= count
        refuse(read.table, str(name), unknown, f"one of the task's machines, 0 to {count - 1}")
    return read


def _took_best(values: Array, offered: NDArray[np.int64], chosen: NDArray[np.int64]) -> Array:
    on_offer = np.where(offered >= 0, values[offered.clip(0)], np.nan)
    best, worst = np.fmax.reduce(on_offer, axis=1), np.fmin.reduce(on_offer, axis=1)
    return np.where((chosen >= 0) & (best > worst), values[chosen.clip(0)] == best, np.nan)
