"""Reads each kind of value from a hidden layer, on histories that the probe never saw."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from subrational.envs.bandit import Task
from subrational.experiments.bandit_bias.hidden_states.regress import redealt
from subrational.stats import SHARE, t_interval

_FOLDS = 5
# The widths of the made-up units' tuning curves, as shares of the range of mean payouts: from
# units that tell neighbouring machines apart to units that only rise or fall with payout.
_TUNING_WIDTHS = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 1)
_UNITS_PER_MACHINE = 32
_HALVINGS = 12


def decode(
    task: Task,
    pairs: NDArray[np.int64],
    units: NDArray[np.floating],
    took_first: NDArray[np.bool_],
    shuffles: int,
) -> pd.DataFrame:
    """How often a `reader` tells which of two machines has the higher `value`.

    The readers are a ridge regression on all units, the same with values shuffled within each run,
    and the model's own choice. Intervals are over runs, or span 95% of the shuffles.

    Args:
        pairs: per run and question, the first and second machine listed.
        units: per run and question, each unit's activation.
    """
    # The first deal of values to machines is the true one.
    gaps = _gaps(task, np.concatenate([pairs[None], redealt(task, pairs, shuffles, seed=0)]))
    probed, chosen = _probe(units, gaps), _accuracies(took_first, gaps)
    rows = []
    for value in probed:
        for reader, by_run in (("probe", probed[value][0]), ("own choice", chosen[value][0])):
            rows.append((value, reader, *t_interval(by_run, SHARE)))
        shuffled = probed[value][1:].mean(axis=1)
        rows.append((value, "shuffled", shuffled.mean(), *np.quantile(shuffled, [0.025, 0.975])))
    return pd.DataFrame(rows, columns=["value", "reader", "accuracy", "low", "high"])


def payout_alone(task: Task, pairs: NDArray[np.int64], accuracy: float) -> pd.DataFrame:
    """What the probe reads from made-up layers that hold each machine's mean payout and no more.

    A machine's rank is a fixed function of its payout, so units that respond to payout along a
    curve give its rank away, and a half is not the score to beat. Each made-up unit has a
    bell-shaped response to one listed machine's payout. Noise is added until the probe reads
    payout with the same `accuracy` as from the real layer.

    Returns:
        For each `tuning_width`, in the task's unit of payout: the probe's `absolute` and
        `relative` accuracy.
    """
    gaps, span = _gaps(task, pairs[None]), np.ptp(task.means)
    preferred = np.linspace(task.means.min(), task.means.max(), _UNITS_PER_MACHINE)
    distances = (task.means[pairs][..., None] - preferred).reshape(*pairs.shape[:2], -1)
    noise = np.random.default_rng(0).normal(size=distances.shape)
    rows = []
    for width in span * np.array(_TUNING_WIDTHS):
        responses = np.exp(-((distances / width) ** 2) / 2)
        least, most = 1e-3, 1e2
        for _ in range(_HALVINGS):
            size = np.sqrt(least * most)
            read = {k: v.mean() for k, v in _probe(responses + size * noise, gaps).items()}
            least, most = (size, most) if read["absolute"] > accuracy else (least, size)
        rows.append({"tuning_width": width, **read})
    return pd.DataFrame(rows)


def _gaps(task: Task, deals: NDArray[np.int64]) -> NDArray[np.float64]:
    """The first machine's lead over the second, by kind of value, deal, run and question."""
    values = np.stack([task.means, task.relative_values])
    return values[:, deals[..., 0]] - values[:, deals[..., 1]]


def _probe(units: NDArray[np.floating], gaps: NDArray[np.float64]) -> dict[str, NDArray]:
    runs, questions, width = units.shape
    # The penalty is set by rule, at one for each standardised unit, and is never tuned.
    read = cross_val_predict(
        make_pipeline(StandardScaler(), Ridge(alpha=width)),
        units.reshape(-1, width).astype(float),
        gaps.reshape(-1, runs * questions).T,
        groups=np.repeat(np.arange(runs), questions),
        cv=GroupKFold(_FOLDS),
    )
    return _accuracies(read.T.reshape(gaps.shape) > 0, gaps)


def _accuracies(first: NDArray[np.bool_], gaps: NDArray[np.float64]) -> dict[str, NDArray]:
    """By deal and run, scored so that always following the other kind of value earns a half."""
    by_payout, by_rank = first == (gaps > 0)
    agreement = gaps[0] * gaps[1]
    along, against = (by_rank.mean(axis=2, where=side) for side in (agreement > 0, agreement < 0))
    return {
        "absolute": by_payout.mean(axis=2, where=gaps[1] == 0),
        "relative": (along + against) / 2,
    }
