"""Gemma-7b's last hidden layer in bandit Task 3 (Hayes, Yax and Palminteri 2024).

Under each prompt it read 100 histories of 40 rounds, and chose within all 28 pairs of machines.
The files are large, so they are a study apart, and the chapter always reads the stored figures.
"""

from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from subrational.archives import Study
from subrational.envs.bandit import TASKS, TRANSFER
from subrational.experiments.bandit_bias.hidden_states.decode import decode, payout_alone
from subrational.experiments.bandit_bias.hidden_states.regress import regress

# Another processor's rounding can tip a reading that lies at zero.
TOLERANCES = {
    "probe": dict.fromkeys(("accuracy", "low", "high"), 0.002),
    "payout_alone": dict.fromkeys(("absolute", "relative"), 0.005),
    "units": dict.fromkeys(("shuffled_mean",), 0.02),
}

_TASK = TASKS[3]
_SHUFFLES = 200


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
        found = regress(_TASK, pairs, units, seed=0, shuffles=_SHUFFLES)["units"]
        counts += [{"prompt": prompt, "follows": kind, **row} for kind, row in found.items()]
        read = decode(_TASK, pairs, units, took_first, _SHUFFLES)
        probes.append(read.assign(prompt=prompt))
        payout = read.query("value == 'absolute' and reader == 'probe'")["accuracy"].item()
        controls.append(payout_alone(_TASK, pairs, payout).assign(prompt=prompt))
    return {
        "units": pd.DataFrame(counts).rename(columns={"value": "units"}).drop(columns="p"),
        "probe": pd.concat(probes, ignore_index=True).round(4),
        "payout_alone": pd.concat(controls, ignore_index=True).round(4),
    }
