"""Offers as tenths of the pot, and the one that pays a proposer most."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from subrational.archives import summaries
from subrational.experiments._coletta import FEWEST_UNITS
from subrational.stats import Estimate, bootstrap, mean_action

TENTHS = np.arange(11)
HEFFNER, MOBLAB = "People (Heffner)", "People (MobLab)"
MEI_PLAYERS = {
    "people": MOBLAB,
    "GPT-4 baseline": "GPT-4",
    "GPT-4 after proposing": "GPT-4 after proposing",
}


def in_tenths(answers: pd.DataFrame) -> pd.DataFrame:
    """`answers` with each `offer` out of ten, whatever the pot."""
    tenths = (10 * answers["offer"] / answers["pot"]).round(6)
    return answers.assign(offer=tenths.astype(int) if (tenths % 1 == 0).all() else tenths)


def best_offer(answers: pd.DataFrame) -> Estimate:
    """The offer that pays most against these responders, who need not each answer every offer."""
    means = mean_action(answers, ["respondent", "offer"])
    curves = means.pivot(index="respondent", columns="offer", values="mean").reindex(columns=TENTHS)
    fewest = curves.count().min()
    if not fewest:
        return Estimate(np.nan)
    estimate = bootstrap(curves.to_numpy(float), _best)
    return estimate if fewest >= FEWEST_UNITS else Estimate(estimate.value)


def archived_acceptance(from_archive: bool = False) -> pd.DataFrame:
    """The `mean` acceptance of each `percent` up to half, for every `player` in the archives."""
    heffner = summaries("heffner2022", from_archive)["acceptance"]
    thresholds = summaries("mei2024", from_archive)["thresholds"]
    econbench = summaries("econbench", from_archive)["acceptance"]
    rows = [(HEFFNER, "people", *pair) for pair in heffner[["percent", "share"]].values]
    for group, player in MEI_PLAYERS.items():
        counts = thresholds[thresholds["responders"] == group]
        for percent in range(0, 51, 5):
            accepts = np.average(counts["threshold"] <= percent, weights=counts["count"])
            rows.append((player, "people" if group == "people" else "archive", percent, accepts))
    for row in econbench.query("pot == 10 and percent <= 50").to_dict("records"):
        rows.append((row["model"], "archive", row["percent"], row["accepted"] / row["n"]))
    return pd.DataFrame(rows, columns=["player", "kind", "percent", "mean"])


def _best(curves: NDArray[np.float64]) -> float:
    answered = np.isfinite(curves).sum(axis=0)
    return float(np.argmax((10 - TENTHS) * np.nansum(curves, axis=0) / answered.clip(1)))
