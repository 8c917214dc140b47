"""Sixty people among the machines of bandit Task 1 (Bavard et al. 2018).

They had 20 trials a context in each of two sessions, saw pictures, and had to remember the
payouts. The transfer test offered each pair of the second session's machines four times.
"""

import numpy as np
import pandas as pd
from scipy.io import loadmat

from subrational.archives import Study
from subrational.card import PEOPLE, Offer, labelled
from subrational.experiments.bandit_bias.runs import summarise_people

_TASK = 1
# The authors' symbols 1 to 8, as indices of `TASKS[1]`. A context holds two, the better first.
_MACHINES = np.array([7, 6, 5, 4, 1, 0, 3, 2])
_BETTER = 2


def tidy() -> pd.DataFrame:
    """One row per choice. Machines have their indices in `TASKS[1]`, as in Hayes et al.

    `low` and `high` are the lower and the higher index on offer, and `chosen` is one of them.
    """
    study = Study("bavard2018")
    parts: list[pd.DataFrame] = []
    for experiment, path in enumerate(study.paths, 1):
        record = loadmat(study.fetch(path), squeeze_me=True)
        columns = (record[name] for name in ("con2", "cho", "ss", "aa"))
        for contexts, picks, symbols, sides in zip(*columns, strict=True):
            trained = _MACHINES.reshape(-1, 2)[contexts.astype(int) - 1]
            tested = _MACHINES[symbols.astype(int) - 1]
            phases = {"training": (trained, picks == _BETTER), "transfer": (tested, sides == 1)}
            rows = pd.concat(_choices(*each).assign(phase=name) for name, each in phases.items())
            parts.append(rows.assign(person=len(parts) + 1, experiment=experiment))
    order = ["person", "experiment", "phase", "trial", "low", "high", "chosen"]
    return pd.concat(parts, ignore_index=True)[order]


def offers() -> list[Offer]:
    """The people on the transfer choices."""
    rows = tidy().query("phase == 'transfer'")
    rows = rows.rename(columns={"person": "unit", "low": "worse", "high": "better"})
    answers = labelled("bandit", rows.assign(action=(rows["chosen"] == rows["better"]).astype(int)))
    first = answers[answers["experiment"] == 1]
    note = "The people of the study's first experiment, against those of its second."
    return [
        Offer("bandit", PEOPLE, answers),
        Offer("bandit", "people, one experiment", first, PEOPLE, note=note, in_yardstick=True),
    ]


def summarise() -> dict[str, pd.DataFrame]:
    return summarise_people(tidy(), _TASK)


def _choices(pairs: np.ndarray, took_first: np.ndarray) -> pd.DataFrame:
    rows = pd.DataFrame(np.sort(pairs), columns=["low", "high"])
    return rows.assign(trial=rows.index, chosen=np.where(took_first, *pairs.T))
