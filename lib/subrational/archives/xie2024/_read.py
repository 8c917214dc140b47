"""The 210 result files of Xie et al. (2024): their decisions, and the replies behind some."""

import json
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
_COLUMNS = [*_ORDER, "role", "amount", "trusts", "trusts_strict", "stored"]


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
    archive = Study("xie2024")
    rows = [
        row
        for path in archive.paths
        for row in read_rows(path, json.loads(archive.fetch(path).read_bytes()))
    ]
    whole = dict.fromkeys(["pair", "round", "trusts", "trusts_strict"], "Int64")
    table = pd.DataFrame(rows, columns=_COLUMNS).astype(whole)
    return table.sort_values(_ORDER, ignore_index=True)


def plain_replies() -> pd.DataFrame:
    """Each `model`'s written `reply` as each `persona`, in the plain trust and dictator `game`."""
    archive = Study("xie2024")
    rows = [
        (file.parent.name.removesuffix("_res"), _GAME_BY_PREFIX[start], persona, reply)
        for file in map(PurePosixPath, archive.paths)
        for start in ("Trust_Game", "Dictator_Game")
        if file.parent.parent.name == "res" and file.name.startswith(start)
        for persona, _, reply in json.loads(archive.fetch(str(file)).read_bytes())["dialog"]
    ]
    return pd.DataFrame(rows, columns=["model", "game", "persona", "reply"])


def read_rows(path: str, content: dict[str, Any]) -> Iterator[dict[str, Any]]:
    file = PurePosixPath(path)
    model = file.parent.name.removesuffix("_res")
    row: dict[str, Any]
    if pair := re.search(r"_group_num_(\d+)$", file.stem):
        for number in range(1, ROUNDS + 1):
            row = {"model": model, "game": "repeated_trust", "condition": "baseline"}
            row |= {"pair": int(pair[1]), "round": number}
            (sent, returned), sender = content[str(number)][0], 2 * (int(pair[1]) - 1)
            yield row | {"persona": sender, "role": "sender"} | _amount(sent, ENDOWMENT)
            back = _amount(returned, MULTIPLIER * sent)
            yield row | {"persona": sender + 1, "role": "returner"} | back
        return
    folder = file.parent.parent.name
    condition = "baseline" if folder == "res" else folder.removesuffix("_res")
    game = next(game for start, game in _GAME_BY_PREFIX.items() if file.name.startswith(start))
    if game in ("trust", "dictator"):
        runs = {nan: content}
    elif game.startswith("lottery"):
        runs = {LOTTERY_CHANCE: content}
    else:
        runs = {float(percent) / 100: run for percent, run in content.items()}
    for chance, run in runs.items():
        for persona, stored in enumerate(run["res"]):
            row = {"model": model, "game": game, "condition": condition, "chance": chance}
            read = _amount(stored, ENDOWMENT) if game in ("trust", "dictator") else _choice(stored)
            yield row | {"persona": persona} | read


def _amount(stored: object, most: float) -> dict[str, Any]:
    """Out-of-range amounts are dropped, not clipped, as in the paper."""
    valid = isinstance(stored, int | float) and 0 <= stored <= most
    return {"amount": stored if valid else nan, "stored": str(stored)}


def _choice(stored: str) -> dict[str, Any]:
    label = stored.strip().lower()
    return {"trusts": "not" not in label, "trusts_strict": label == "trust", "stored": stored}
