"""Behavioural alignment, judged against people and beside players who are not like them.

Xie et al. (2024) call a model aligned if the same *factors* move it as move people, and if its
play over time has the same *dynamics*. We add whether its amounts are spread as people's are.
"""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.stats import wasserstein_distance

from subrational.archives import Tables
from subrational.stats import Estimate
from subrational.theory.trust_payoffs import ENDOWMENT

BASELINES = ("coin", "constant", "maximiser")

_RESAMPLES = 500


def people_shares(moblab: Tables, item: str) -> pd.Series:
    """How many of MobLab's players passed on each share of what they held."""
    rows = moblab["amounts"]
    rows = rows[(rows["subject"] == "people") & (rows["item"] == item)]
    return pd.Series(rows["count"].to_numpy(), index=rows["amount"] / rows["out_of"])


def distance(shares: ArrayLike, counts: ArrayLike, people: pd.Series, units: int = 0) -> Estimate:
    """Wasserstein's distance from `people`, from 0 to 1. The interval redraws `units` answers."""
    weights = np.asarray(counts, dtype=float)

    def apart(drawn: np.ndarray) -> float:
        return float(wasserstein_distance(shares, people.index, drawn, people))

    if units < 2:
        return Estimate(apart(weights))
    draws = np.random.default_rng(0).multinomial(units, weights / weights.sum(), _RESAMPLES)
    return Estimate(apart(weights), *np.quantile([apart(d) for d in draws], [0.025, 0.975]))


def sent_distances(archive: Tables, moblab: Tables) -> pd.DataFrame:
    """Each archived model's and baseline's distance from people, in the share that it sends."""
    rows = archive["amounts"].query("game == 'trust' and condition == 'baseline'")
    shares = rows.assign(share=rows["amount"] / ENDOWMENT)
    return _table(shares, people_shares(moblab, "trust_sent"))


def returned_distances(archive: Tables, moblab: Tables) -> pd.DataFrame:
    """The same for the share returned in the last round, which like MobLab's game has no future."""
    rows = archive["repeated_shares"]
    last = rows[rows["round"] == rows["round"].max()]
    return _table(last, people_shares(moblab, "trust_returned"))


def _table(histograms: pd.DataFrame, people: pd.Series) -> pd.DataFrame:
    found = {
        model: distance(rows["share"], rows["count"], people, rows["count"].sum())
        for model, rows in histograms.groupby("model")
    }
    # Any tenth at random; people's median, which no other one amount betters; and nothing.
    tenths, median = np.linspace(0, 1, ENDOWMENT + 1), np.median(np.repeat(people.index, people))
    for name, shares in zip(BASELINES, np.atleast_1d(tenths, median, 0), strict=True):
        found[name] = distance(shares, np.ones(len(shares)), people)
    return pd.DataFrame(found.values(), index=pd.Index(found, name="model"))
