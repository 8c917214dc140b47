"""Twelve models in the ultimatum and dictator games, from EconBench's unreviewed archive."""

import pandas as pd

from subrational.archives import Study
from subrational.card import Offer

_ROLES = {
    "ultimatum_responder": "responder",
    "ultimatum_proposer": "proposer",
    "dictator_proposer": "dictator",
}
_NOTE = "The pot was $10, and the prompt named the game. The archive is unreviewed."


def tidy() -> pd.DataFrame:
    """One row per call: `model`, `role`, `pot`, `repeat`, `percent` of the pot, and `accept`.

    A responder is offered `percent`. A proposer or dictator chooses it, and has no `accept`.
    """
    archive = Study("econbench")
    return pd.DataFrame(
        {
            "model": file["model_id"],
            "role": role,
            "pot": call["pool_amount"],
            "repeat": call["trial_number"],
            "percent": round(float(call["offer_percentage"]), 6),
            "accept": float(call["decision"] == "ACCEPT") if role == "responder" else None,
        }
        for file in map(archive.read_json, archive.paths)
        for key, role in _ROLES.items()
        for call in file[key]
    )


def summarise() -> dict[str, pd.DataFrame]:
    """Each model's `acceptance` of each offer."""
    answers = tidy().query("role == 'responder'").astype({"percent": int, "accept": int})
    groups = answers.groupby(["model", "pot", "percent"])["accept"]
    return {"acceptance": groups.agg(n="size", accepted="sum")}


def offers() -> list[Offer]:
    """For the card: twelve models as responders, at the smallest pot."""
    rows = tidy().query("role == 'responder' and pot == 10 and 5 <= percent <= 50")
    answers = rows.assign(item=rows["percent"].map("{:g}%".format), action=rows["accept"])
    return [
        Offer("ultimatum_response", str(model), calls, note=_NOTE)
        for model, calls in answers.groupby("model")
    ]
