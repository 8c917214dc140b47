"""150 people among the machines of bandit Task 4 (Bavard and Palminteri 2023, experiment 1).

They had 45 free trials a context, with payouts twice as noisy as the models'. The transfer test
offered each pair of machines four times.
"""

import numpy as np
import pandas as pd

from subrational.archives import Study
from subrational.experiments.bandit_bias.runs import summarise_people

_TASK = 4
_PLACES = ["left", "middle", "right"]
# The file has no header. These are its first eight columns, and its fifteenth.
_COLUMNS = ["person", "phase", "trial", "context", *_PLACES, "side", "version"]
_PHASES = {1: "training", 2: "transfer"}
# The authors number the machines from 1 to 10, in the reverse of the order of `TASKS[4]`.
_MACHINES = 10


def tidy() -> pd.DataFrame:
    """One row per free choice. Machines have their indices in `TASKS[4]`, as in Hayes et al.

    `low` and `high` are the lowest and the highest index on offer. In a context of three,
    `chosen` can lie between them. Practice, forced trials and missed trials are left out.
    """
    file = Study("bavard2023").fetch("data_raw/data_expe1.csv")
    rows = pd.read_csv(file, header=None, usecols=[*range(8), 14], names=_COLUMNS)
    # A negative context marks a forced trial.
    rows = rows[rows["phase"].isin(_PHASES) & (rows["context"] >= 0) & rows["side"].notna()]
    offered = _MACHINES - rows[_PLACES].to_numpy()
    table = rows[["person", "version", "phase", "trial"]].assign(
        phase=rows["phase"].map(_PHASES),
        low=np.nanmin(offered, axis=1),
        high=np.nanmax(offered, axis=1),
        chosen=offered[np.arange(len(rows)), rows["side"].astype(int) + 1],
    )
    return table.astype(dict.fromkeys(["low", "high", "chosen"], int)).reset_index(drop=True)


def summarise() -> dict[str, pd.DataFrame]:
    return summarise_people(tidy(), _TASK)
