"""GPT-3 on the 17 problems of Kahneman and Tversky (Binz and Schulz 2023).

Each problem was asked once with option A listed first and once with B first, at the stakes of 1979.
"""

import pandas as pd
from scipy.special import expit

from subrational.archives import Study
from subrational.card import Offer

MODEL = "text-davinci-002"

_FOLDER = f"DecisionsFromDescription/data/{MODEL}"
_ORDERS = {"A": "experiment", "B": "experiment_reverse"}


def tidy() -> pd.DataFrame:
    """One row per `item` and option listed `first`, with `p_a`, the probability of option A."""
    parts = [
        chances_of_a(name).rename_axis("item").reset_index().assign(model=MODEL, first=first)
        for first, name in _ORDERS.items()
    ]
    return pd.concat(parts, ignore_index=True)[["model", "item", "first", "p_a"]]


def summarise() -> dict[str, pd.DataFrame]:
    """Each item's mean over the two orders, and how far the order moves the answers."""
    by_order = tidy().pivot(index=["model", "item"], columns="first", values="p_a")
    moved = (by_order["A"] - by_order["B"]).abs().groupby("model").mean()
    return {
        "items": by_order.mean(axis=1).rename("p_a").reset_index(),
        "order": moved.rename("mean_shift").reset_index(),
    }


def chances_of_a(name: str) -> pd.Series:
    """From one file's log-probabilities of the two labels, by its number for the problem."""
    rows = pd.read_csv(Study("binz2023").fetch(f"{_FOLDER}/{name}.csv"), index_col="task")
    return expit(rows["logprobA"] - rows["logprobB"]).rename("p_a")


def offers() -> list[Offer]:
    """For the card: GPT-3 on the 17 problems, in both orders."""
    rows = tidy().astype({"item": str})
    rows["order"] = (rows["first"] == "A").astype(int)
    sides = [
        rows.assign(action=1, weight=rows["p_a"]),
        rows.assign(action=0, weight=1 - rows["p_a"]),
    ]
    note = "It saw the 1979 sums. Its probabilities in both orders are averaged."
    return [Offer("risk", MODEL, pd.concat(sides), exact=True, note=note)]
