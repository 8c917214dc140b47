"""Gemma-7b's last hidden layer in bandit Task 3 (Hayes, Yax and Palminteri 2024).

Under each prompt it read 100 histories of 40 rounds, and chose within all 28 pairs of machines.
The files are large, so they are a study apart, and the chapter always reads the stored figures.
"""

from pathlib import PurePosixPath

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from subrational.archives import Study
from subrational.envs.bandit import TRANSFER
from subrational.experiments.bandit_bias.hidden_states import TASK, redealt, regress
from subrational.stats import SHARE, t_interval

# Another processor's rounding can tip a reading that lies at zero.
TOLERANCES = {
    "probe": dict.fromkeys(("accuracy", "low", "high"), 0.002),
    "payout_alone": dict.fromkeys(("absolute", "relative"), 0.005),
    "units": dict.fromkeys(("shuffled_mean",), 0.02),
}

_SHUFFLES = 200
_FOLDS = 5
# The widths of the made-up units' tuning curves, as shares of the range of mean payouts: from
# units that tell neighbouring machines apart to units that only rise or fall with payout.
_TUNING_WIDTHS = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 1)
_UNITS_PER_MACHINE = 32
_HALVINGS = 12


def tidy() -> pd.DataFrame:
    """One row per transfer trial, in the order of the activations, which stay in their files."""
    study = Study("hayes2024_activations")
    parts = []
    for path in map(PurePosixPath, study.paths):
        if path.suffix == ".csv":
            prompt, run = path.stem.split()
            trials = pd.read_csv(study.fetch(str(path)))
            parts.append(trials[trials["context"] == TRANSFER].assign(prompt=prompt, run=int(run)))
    columns = ["prompt", "run", "trial", "left_index", "right_index", "chose_left"]
    return pd.concat(parts)[columns].sort_values(columns[:3], ignore_index=True)


def summarise() -> dict[str, pd.DataFrame]:
    """The authors' count of `units`, and our held-out `probe`, each beside shuffled values.

    `payout_alone` is the same probe on made-up layers that hold only the payouts.
    """
    study = Study("hayes2024_activations")
    counts, probes, controls = [], [], []
    for prompt, trials in tidy().groupby("prompt"):
        files = (
            f"hidden_states/hidden_states/{prompt} {run}.npy" for run in trials["run"].unique()
        )
        units = np.stack([np.load(study.fetch(file)) for file in files])
        pairs = trials[["left_index", "right_index"]].to_numpy().reshape(len(units), -1, 2)
        took_first = trials["chose_left"].to_numpy().reshape(len(units), -1) == 1
        found = regress(pairs, units, seed=0, shuffles=_SHUFFLES)["units"]
        counts += [{"prompt": prompt, "follows": kind, **row} for kind, row in found.items()]
        read = decode(pairs, units, took_first, _SHUFFLES)
        probes.append(read.assign(prompt=prompt))
        payout = read.query("value == 'absolute' and reader == 'probe'")["accuracy"].item()
        controls.append(payout_alone(pairs, payout).assign(prompt=prompt))
    return {
        "units": pd.DataFrame(counts).rename(columns={"value": "units"}).drop(columns="p"),
        "probe": pd.concat(probes, ignore_index=True).round(4),
        "payout_alone": pd.concat(controls, ignore_index=True).round(4),
    }


def decode(pairs: NDArray, units: NDArray, took_first: NDArray, shuffles: int) -> pd.DataFrame:
    """How often a `reader` tells which of two machines has the higher `value`.

    The readers are a ridge regression on all units, the same with values shuffled within each run,
    and the model's own choice. Intervals are over runs, or span 95% of the shuffles.
    `pairs` and `units` are as in `regress`.
    """
    # The first deal of values to machines is the true one.
    gaps = _gaps(np.concatenate([pairs[None], redealt(pairs, shuffles, seed=0)]))
    probed, chosen = _probe(units, gaps), _accuracies(took_first, gaps)
    rows: list[tuple] = []
    for value in probed:
        for reader, by_run in (("probe", probed[value][0]), ("own choice", chosen[value][0])):
            rows.append((value, reader, *t_interval(by_run, SHARE)))
        shuffled = probed[value][1:].mean(axis=1)
        rows.append((value, "shuffled", shuffled.mean(), *np.quantile(shuffled, [0.025, 0.975])))
    return pd.DataFrame(rows, columns=["value", "reader", "accuracy", "low", "high"])


def payout_alone(pairs: NDArray[np.int64], accuracy: float) -> pd.DataFrame:
    """What the probe reads from made-up layers that hold each machine's mean payout and no more.

    A machine's rank is a fixed function of its payout, so units that respond to payout along a
    curve give its rank away, and a half is not the score to beat. Each made-up unit has a
    bell-shaped response to one listed machine's payout. Noise is added until the probe reads
    payout with the same `accuracy` as from the real layer.

    Returns:
        For each `tuning_width`, in the task's unit of payout: the probe's `absolute` and
        `relative` accuracy.
    """
    gaps, span = _gaps(pairs[None]), np.ptp(TASK.means)
    preferred = np.linspace(TASK.means.min(), TASK.means.max(), _UNITS_PER_MACHINE)
    distances = (TASK.means[pairs][..., None] - preferred).reshape(*pairs.shape[:2], -1)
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


def _gaps(deals: NDArray[np.int64]) -> NDArray[np.float64]:
    """The first machine's lead over the second, by kind of value, deal, run and question."""
    values = np.stack([TASK.means, TASK.relative_values])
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
