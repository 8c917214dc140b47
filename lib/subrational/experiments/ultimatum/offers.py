"""Offers as tenths of the pot, and how often the archives' players accept them."""

import numpy as np
import pandas as pd

from subrational.archives import summaries

TENTHS = np.arange(11)
HEFFNER, MOBLAB = "People (Heffner)", "People (MobLab)"
MEI_PLAYERS = {
    "people": MOBLAB,
    "GPT-4 baseline": "GPT-4",
    "GPT-4 after proposing": "GPT-4 after proposing",
}


def in_tenths(answers: pd.DataFrame) -> pd.DataFrame:
    """`answers` with each `offer` out of ten, whatever the pot, which moves to `dollars`."""
    tenths = (10 * answers["offer"] / answers["pot"]).round(6)
    offers = tenths.astype(int) if (tenths % 1 == 0).all() else tenths
    return answers.assign(offer=offers, dollars=answers["pot"], pot=10)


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


def kinds_of_people(from_archive: bool = False) -> dict[str, pd.DataFrame]:
    """Per study and offer in tenths, the shares of people who take it 0, 0.5 or 1 of the time."""
    heffner = summaries("heffner2022", from_archive)["acceptance"].query("percent % 10 == 0")
    always = (heffner["always"] / heffner["people"]).to_numpy()
    once = 2 * (heffner["accepted"] / heffner["n"] - always).to_numpy()
    accepted = archived_acceptance(from_archive).query("percent > 0 and percent % 10 == 0")
    stated = accepted.loc[accepted["player"] == MOBLAB, "mean"].to_numpy()
    shares = {HEFFNER: (1 - always - once, once, always), MOBLAB: (1 - stated, 0 * stated, stated)}
    return {
        study: pd.DataFrame(np.column_stack(parts), TENTHS[1:6], [0, 0.5, 1])
        for study, parts in shares.items()
    }
