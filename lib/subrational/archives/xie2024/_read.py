"""The 210 result files of Xie et al. (2024): their decisions, and the replies behind some."""

import re
from collections.abc import Iterator
from math import nan
from pathlib import PurePosixPath
from typing import Any

import pandas as pd

from subrational.archives import Study
from subrational.theory.trust_payoffs import ENDOWMENT, LOTTERY_CHANCE, MULTIPLIER, ROUNDS

_GAME_BY_PREFIX = {
    "Trust_Game": "trust",
    "Dictator_Game": "dictator",
    "map_trust": "map_trust",
    "map_risky_dictator": "risky_dictator",
    "lottery_problem_people": "lottery_people",
    "lottery_problem_gamble": "lottery_gamble",
}
_ORDER = ["model", "game", "condition", "chance", "pair", "round", "persona"]
_COLUMNS = [*_ORDER, "role", "amount", "trusts", "trusts_strict", "stored", "reply"]


def tidy() -> pd.DataFrame:
    """One row per decision, with models and conditions spelled as in the archive.

    Columns:
        persona: position (0 to 52) in the authors' list, the same in every file.
        chance: the stated probability, in the games that have one.
        pair, round, role: in the repeated game.
        amount: dollars sent or returned. Empty unless it is a number that the player could afford.
        trusts: 1 unless the stored label contains "not", which gives the paper's rates.
        trusts_strict: 1 only if the label is the word "trust", in any letter case.
        stored: the authors' value. In one-shot games a second model extracted it from the reply.
    """
    return decisions().drop(columns="reply")


def decisions() -> pd.DataFrame:
    """`tidy`, with the written `reply` behind each amount in the trust and dictator games."""
    study = Study("xie2024")
    rows = [row for path in study.paths for row in read_rows(path, study.read_json(path))]
    whole = dict.fromkeys(["pair", "round", "trusts", "trusts_strict"], "Int64")
    table = pd.DataFrame(rows, columns=_COLUMNS).astype(whole)
    return table.sort_values(_ORDER, ignore_index=True)


def read_rows(path: str, content: dict[str, Any]) -> Iterator[dict[str, Any]]:
    file = PurePosixPath(path)
    row: dict[str, Any] = {"model": file.parent.name.removesuffix("_res"), "condition": "baseline"}
    if pair := re.search(r"_group_num_(\d+)$", file.stem):
        for number in range(1, ROUNDS + 1):
            row |= {"game": "repeated_trust", "pair": int(pair[1]), "round": number}
            (sent, returned), sender = content[str(number)][0], 2 * (int(pair[1]) - 1)
            yield row | {"persona": sender, "role": "sender"} | _amount(sent, ENDOWMENT)
            back = _amount(returned, MULTIPLIER * sent)
            yield row | {"persona": sender + 1, "role": "returner"} | back
        return
    if (folder := file.parent.parent.name) != "res":
        row["condition"] = folder.removesuffix("_res")
    row["game"] = next(game for at, game in _GAME_BY_PREFIX.items() if file.name.startswith(at))
    if row["game"] in ("trust", "dictator"):
        for stored, (persona, _, reply) in zip(content["res"], content["dialog"], strict=True):
            yield row | {"persona": persona, "reply": reply} | _amount(stored, ENDOWMENT)
    elif row["game"].startswith("lottery"):
        yield from _choices(row, LOTTERY_CHANCE, content)
    else:
        for percent, run in content.items():
            yield from _choices(row, float(percent) / 100, run)


def _amount(stored: object, most: float) -> dict[str, Any]:
    """Out-of-range amounts are dropped, not clipped, as in the paper."""
    valid = isinstance(stored, int | float) and 0 <= stored <= most
    return {"amount": stored if valid else nan, "stored": str(stored)}


def _choices(row: dict[str, Any], chance: float, run: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for persona, stored in enumerate(run["res"]):
        label = stored.strip().lower()
        read = {"trusts": "not" not in label, "trusts_strict": label == "trust"}
        yield row | {"chance": chance, "persona": persona, "stored": stored} | read
