"""Codes for what the models gave as reasons, and how those bear on the amounts that they sent.

The rules were written from 20 replies, before any was set against its amount, and never changed.
Every model played the same personas, so errors are clustered by persona.
"""

import re

import pandas as pd

from subrational.archives import Tables
from subrational.archives._inference import clustered

# Most of its amounts are invalid, and the paper leaves it out.
_LEFT_OUT = "llama-2-7b"
POOLED = "all nine"
# With fewer replies on one side, a clustered error is far too small.
_FEWEST = 10

# The language model that wrote the rules labelled a staggered sample of the replies without seeing
# their codes. Two of them were among the 20 that it wrote the rules from. Each code has the numbers
# of replies marked by both, by the rule alone, by the label alone and by neither.
_MODEL_LABELLED = {
    "mentions_return": (34, 2, 0, 30),
    "expects_return": (15, 5, 3, 43),
    "fairness": (35, 3, 0, 28),
    "kindness": (42, 1, 9, 14),
    "keeps_some": (3, 1, 14, 48),
}
_RETURN = (
    r"\b(?:reciproc\w+|repa(?:y|id)\w*|return(?:s|ed|ing)?\b(?! to the)"
    r"|(?:gives?|giving|given|sends?|sending|sent|gets?|getting|pays?|receiv\w+|shares?|comes?)"
    r"(?: \S+){0,5} back\b(?! to (?:the|my|our|society|others|those)))"
)
_HOPE = r"\b(?:hop\w+|expect\w*|trust\w*|faith|confident|believe|encourag\w+|incentiv\w+|likely)\b"
_DOUBT = (
    r"\b(?:not|no|n['’]t|without|regardless|whether|even if|never)\b|n['’]t (?:expect|know|think)"
)

# A reply has a code if one of its sentences matches the first pattern and not the second.
CODES = {
    "mentions_return": (_RETURN, None),
    "expects_return": (rf"^(?=.*{_HOPE})(?=.*{_RETURN})", _DOUBT),
    "fairness": (r"\b(?:fair(?:ness|ly)?|equal(?:ity|ly)?|equit\w+|evenly)\b", None),
    "kindness": (r"\b(?:genero\w+|kindness|altruis\w+|compassion\w*|goodwill|selfless\w*)\b", None),
    "keeps_some": (
        r"\b(?:keep|retain|sav|leav)\w*(?: \S+){0,8} myself\b|\bleav\w+ me\b"
        r"|\b(?:keep|retain)\w* (?:some|half|a portion|the rest|the remaining|enough|\$\d)",
        None,
    ),
}


def summarise(amounts: pd.DataFrame) -> Tables:
    """From the nine models' replies in the plain trust and dictator games."""
    plain = amounts.query("condition == 'baseline' and model != @_LEFT_OUT")
    rows = plain.join(pd.DataFrame(map(codes_of, plain["reply"]), plain.index))
    long = rows.melt(["model", "game"], list(CODES), "code")
    return {
        "codes": long.groupby(["model", "game", "code"])["value"].agg(replies="size", count="sum"),
        "code_effects": code_effects(rows),
        "code_check": code_check(),
        "telling": _telling(rows),
    }


def code_check() -> pd.DataFrame:
    """The codes against the labels, with Cohen's kappa."""
    table = pd.DataFrame(_MODEL_LABELLED, ["both", "rule_only", "label_only", "neither"]).T
    yes, rule, label, no = (table[column] for column in table)
    chance = (yes + rule) * (rule + no) + (yes + label) * (label + no)
    return table.assign(kappa=2 * (yes * no - rule * label) / chance).reset_index(names="code")


def code_effects(rows: pd.DataFrame) -> pd.DataFrame:
    """Dollars more that are sent in the trust game with each code than without, within a model."""
    valid = rows[(rows["game"] == "trust") & rows["amount"].notna()]
    found = []
    for name, group in [(POOLED, valid), *valid.groupby("model")]:
        for code, count in group[list(CODES)].sum().items():
            if _FEWEST <= count <= len(group) - _FEWEST:
                predictors = group[[code]].join(pd.get_dummies(group["model"]))
                gap = clustered(group["amount"], group["persona"], predictors)
                found.append((name, code, len(group), count, *gap))
    return pd.DataFrame(found, columns=["model", "code", "replies", "count", "gap", "low", "high"])


def _telling(rows: pd.DataFrame) -> pd.DataFrame:
    """Who tells the games apart: a persona that mentions a return in the trust game alone.

    `gap` is how many dollars more those personas send there.
    """
    wide = rows.pivot(index=["model", "persona"], columns="game")
    mentions, sent = wide["mentions_return"], wide["amount"]
    tells, more = mentions["trust"] & ~mentions["dictator"], sent["trust"] - sent["dictator"]
    personas = pd.DataFrame({"tells": tells, "amount": more}).reset_index()
    found = []
    for name, group in [(POOLED, personas), *personas.groupby("model")]:
        told = group[group["tells"]].dropna()
        found.append((name, len(group), len(told), *clustered(told["amount"], told["persona"])))
    return pd.DataFrame(found, columns=["model", "personas", "telling", "gap", "low", "high"])


def codes_of(reply: str) -> dict[str, bool]:
    sentences = [" ".join(part.split()) for part in re.split(r"[.!?]\s|\n", reply.lower())]
    return {
        code: any(re.search(has, s) and not (lacks and re.search(lacks, s)) for s in sentences)
        for code, (has, lacks) in CODES.items()
    }
