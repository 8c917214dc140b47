"""Checks of what the paper concludes without a figure: alignment, and the stated reasons."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from subrational.archives import Tables
from subrational.archives.xie2024 import alignment
from subrational.archives.xie2024.checks._reported import PEOPLE_GAPS, SOURCE
from subrational.claims import Claim, Judge
from subrational.stats import Estimate

_JUDGE = Judge("trust_games", SOURCE, "archive")
_POOLED = "all nine"


def _estimate(row: pd.Series) -> Estimate:
    return Estimate(row["gap"], row["low"], row["high"])


def alignment_claims(archive: Tables, moblab: Tables) -> Iterator[Claim]:
    half = "The bar is half of people's effect, as the paper cites it."
    yield _JUDGE.direction(
        "aligned_reciprocity_gpt_4",
        "The chance of a return moves gpt-4 as it moves people (dollars more in the trust game)",
        _estimate(archive["reciprocity"].set_index("model").loc["gpt-4"]),
        above=PEOPLE_GAPS["reciprocity"] / 2,
        note=half,
        figure="trust-reciprocity",
    )
    gaps = archive["choice_gaps"].set_index(["model", "contrast", "rule"])
    yield _JUDGE.direction(
        "aligned_prosocial_gpt_4",
        "gpt-4 prefers a person to a draw as people do (difference in shares)",
        _estimate(gaps.loc[("gpt-4", "person_over_gamble", "published")]),
        above=PEOPLE_GAPS["person_over_gamble"] / 2,
        note=half,
        figure="trust-lottery",
    )
    moblab_judge = replace(
        _JUDGE,
        other_study=True,
        figure="trust-alignment",
        note="The test is ours. MobLab's players had $100 and one round; gpt-4 had $10.",
    )
    for amount, table in (
        ("sent", alignment.sent_distances(archive, moblab)),
        ("returned", alignment.returned_distances(archive, moblab)),
    ):
        nearest = table.loc[list(alignment.BASELINES), "value"].idxmin()
        yield moblab_judge.direction(
            f"aligned_{amount}_gpt_4",
            f"The shares {amount} by gpt-4 are nearer to people's than any baseline's (distance)",
            Estimate(*table.loc["gpt-4"]),
            below=round(table.loc[nearest, "value"], 3),
            note=f"The nearest baseline is the {nearest}.",
            view={"share": amount},
        )


def reason_claims(archive: Tables) -> Iterator[Claim]:
    judge = replace(
        _JUDGE,
        figure="trust-reasons",
        note="The paper reads chosen examples and gives no score. The codes are our rules.",
    )
    effects = archive["code_effects"].set_index(["model", "code"])
    yield judge.direction(
        "reasons_expectation",
        "A reply that expects a return sends more (dollars, within the nine models)",
        _estimate(effects.loc[(_POOLED, "expects_return")]),
        above=0,
    )
    yield judge.direction(
        "reasons_telling",
        "A persona that mentions a return in the trust game alone sends more there (dollars)",
        _estimate(archive["telling"].set_index("model").loc[_POOLED]),
        above=0,
    )
