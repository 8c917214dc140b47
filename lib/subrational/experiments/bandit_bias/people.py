"""Real people's choices in a bandit task, summarised by the measures that the models get."""

import pandas as pd

from subrational.envs.bandit import TASKS
from subrational.fitting.bandit import EXCESS, score_choices
from subrational.stats import t_intervals

__all__: list[str] = []


def summarise_people(choices: pd.DataFrame, task: int) -> dict[str, pd.DataFrame]:
    """Means over people, with Student's intervals: of each measure, and of each transfer pair.

    Args:
        choices: `person`, `phase`, the `low` and `high` index on offer, and the one `chosen`.
    """
    transfer = choices["phase"] == "transfer"
    pairs = choices[["low", "high"]].add_suffix("_index")
    scores = pd.DataFrame(score_choices(TASKS[task], pairs, choices["chosen"], transfer))
    scores = scores.drop(columns=EXCESS).assign(person=choices["person"].to_numpy())
    took_high = pairs.assign(person=choices["person"], value=choices.eval("chosen == high"))
    tables = {
        "measures": _over_people(scores.melt("person", var_name="measure"), ["measure"]),
        "pairs": _over_people(took_high[transfer], list(pairs)),
    }
    return {name: table.assign(task=task) for name, table in tables.items()}


def _over_people(rows: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    return t_intervals(rows.groupby([*by, "person"])["value"].mean().groupby(by), "people")
