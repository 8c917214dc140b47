"""People who accept or reject shares of $1, from Heffner and FeldmanHall (2022)."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from subrational import stats
from subrational.archives import Study
from subrational.card import PEOPLE, Offer


def tidy() -> pd.DataFrame:
    """One row per answer: `person`, `trial`, `percent` of the pot offered, `accept` (1 or 0)."""
    rows = pd.read_csv(Study("heffner2022").fetch("data/behavioral/ug_data.csv"))
    # The file holds the share that the proposer keeps, and codes a rejection as 1.
    return pd.DataFrame(
        {
            "person": rows["sub"],
            "trial": rows["trial"],
            "percent": (100 - 100 * rows["unfairness"]).round().astype(int),
            "accept": 1 - rows["choice"],
        }
    )


def summarise() -> dict[str, pd.DataFrame]:
    """The `acceptance` of each offer, and `overall` figures. Intervals resample people.

    Each person saw each offer twice, and `always` counts those who accepted it both times.
    """
    rows = tidy()
    by_person = rows.pivot_table(index="person", columns="percent", values="accept")
    percents, shares = by_person.columns.to_numpy(), by_person.to_numpy()

    def best_offer(sample: NDArray) -> float:
        return percents[((100 - percents) * sample.mean(axis=0)).argmax()]

    overall = {
        "rejected": stats.bootstrap(1 - shares.mean(axis=1)),
        "never_reject": stats.share((shares == 1).all(axis=1).astype(np.float64)),
        "best_offer": stats.bootstrap(shares, best_offer),
    }
    acceptance = rows.groupby("percent").agg(
        people=("person", "nunique"), n=("accept", "size"), accepted=("accept", "sum")
    )
    acceptance["always"] = (shares == 1).sum(axis=0)
    acceptance[["share", "low", "high"]] = [stats.bootstrap(offer) for offer in shares.T]
    return {
        "acceptance": acceptance,
        "overall": pd.DataFrame(overall.values(), pd.Index(overall, name="measure")),
    }


def offers() -> list[Offer]:
    """For the card: its people on the ultimatum's responses."""
    rows = tidy().rename(columns={"person": "unit", "accept": "action"})
    answers = rows.assign(item=rows["percent"].map("{}%".format))
    return [Offer("ultimatum_response", PEOPLE, answers)]
