"""Other people in the prisoner's dilemma: the three studies with ten rounds and no noise."""

import pandas as pd

from subrational.archives import Study
from subrational.card import PEOPLE, Offer, labelled
from subrational.theory.strategies import MOVES, NO_MOVE

_STUDIES = {1: "Bereby-Meyer and Roth", 5: "Kunreuther", 18: "Andreoni and Miller"}


def tidy() -> pd.DataFrame:
    """One row per move: its `study`, the `own` and `other` last moves, and `action` 1 to defect."""
    import rdata

    archive = Study("nay2016")
    rows = rdata.read_rda(archive.fetch(archive.paths[0]))["NV_games"].reset_index(drop=True)
    last = {"own": "my.decision1", "other": "other.decision1"}
    moves = {k: rows[v].map({1: MOVES[0], 0: MOVES[1]}).fillna(NO_MOVE) for k, v in last.items()}
    study, defects = rows["group"].astype(int).map(_STUDIES), rows["my.decision"] == "defect"
    return pd.DataFrame({"study": study, **moves, "action": defects.astype(int)}).dropna()


def summarise() -> dict[str, pd.DataFrame]:
    """How often each study's people defect in the first round."""
    first = tidy().query("own == @NO_MOVE").groupby("study")["action"]
    return {"openings": first.agg(moves="size", defect="mean")}


def offers() -> list[Offer]:
    note = "They played each other, for other points. The file does not tell people apart."
    return [
        Offer("dilemma", f"people, {study}", rows.assign(unit=0), PEOPLE, note=note)
        for study, rows in labelled("dilemma", tidy()).groupby("study")
    ]
