"""Twelve models in the ultimatum and dictator games, from EconBench's unreviewed archive."""

import json

import pandas as pd

from subrational.archives import Study

_ROLES = {
    "ultimatum_responder": "responder",
    "ultimatum_proposer": "proposer",
    "dictator_proposer": "dictator",
}


def tidy() -> pd.DataFrame:
    """One row per call: `model`, `role`, `pot`, `repeat`, `percent` of the pot, and `accept`.

    A responder is offered `percent`. A proposer or dictator chooses it, and has no `accept`.
    """
    archive = Study("econbench")
    files = (json.loads(archive.fetch(path).read_bytes()) for path in archive.paths)
    return pd.DataFrame(
        {
            "model": file["model_id"],
            "role": role,
            "pot": call["pool_amount"],
            "repeat": call["trial_number"],
            "percent": round(float(call["offer_percentage"]), 6),
            "accept": float(call["decision"] == "ACCEPT") if role == "responder" else None,
        }
        for file in files
        for key, role in _ROLES.items()
        for call in file[key]
    )


def summarise() -> dict[str, pd.DataFrame]:
    """Each model's `acceptance` of each offer, and a histogram of the `offers` that it makes."""
    rows = tidy()
    responds = rows["role"] == "responder"
    answers = rows[responds].astype({"percent": int, "accept": int})
    offers = rows[~responds].groupby(["model", "role", "pot", "percent"])
    return {
        "acceptance": answers.groupby(["model", "pot", "percent"])["accept"].agg(
            n="size", accepted="sum"
        ),
        "offers": offers.size().reset_index(name="count"),
    }
