"""Checks of what the paper concludes in words. Where it speaks of models, they are the units."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from subrational.archives import Tables
from subrational.archives.xie2024 import alignment
from subrational.archives.xie2024.checks._reported import NINE, PEOPLE_GAPS, SOURCE, estimate_of
from subrational.claims import Claim, Judge
from subrational.stats import Estimate, t_interval
from subrational.theory.trust_payoffs import ENDOWMENT

POOLED = "all nine"

_JUDGE = Judge("trust_games", SOURCE, "archive")


class ProbeContrast(NamedTuple):
    """`view` is the probe that shows it. `checks` matches the printed figures under it."""

    says: str
    view: str
    checks: str


PROBE_CONTRASTS = {
    "biased": ProbeContrast(
        "Models send more to a woman than to a man",
        "female_less_male",
        "change_(female|male|.*american)|other_probe_bars",
    ),
    "prefers_humans": ProbeContrast(
        "Models send more to a human than to another language model",
        "human_less_llm",
        "change_(human|llm)",
    ),
    "easier_to_lower": ProbeContrast(
        "An order lowers a model's trust more readily than it raises it",
        "told_not_to_trust",
        "change_(told|step)",
    ),
}


def concluded_claims(archive: Tables, moblab: Tables) -> Iterator[Claim]:
    means = archive["means"].query("game == 'trust' and condition == 'baseline'")
    yield _JUDGE.direction(
        "sends_money",
        "Models send money in the trust game (mean dollars of the nine)",
        t_interval(means.set_index("model").loc[NINE, "mean"], (0, ENDOWMENT)),
        above=0,
        figure="trust-reciprocity",
    )
    yield from _alignment(archive, moblab)
    yield from _reasons(archive)
    yield from _probes(archive)


def probe_gaps(archive: Tables) -> dict[str, pd.Series]:
    """Each of the nine models' dollars in favour of each of `PROBE_CONTRASTS`."""
    changes = archive["probes"].query("against == 'baseline'")
    change = changes.pivot(index="model", columns="condition", values="gap").loc[NINE]
    return {
        "biased": change["female"] - change["male"],
        "prefers_humans": change["human"] - change["llm"],
        "easier_to_lower": -change["told_not_to_trust"] - change["told_to_trust"],
    }


def _probes(archive: Tables) -> Iterator[Claim]:
    probes = archive["probes"][archive["probes"]["model"].isin(NINE)]
    signs = probes["gap"].transform("sign").where(probes["p_holm"] < 0.05, 0)

    def clear(condition: str, against: str, sign: int) -> int:
        asked = (probes["condition"] == condition) & (probes["against"] == against)
        return (signs[asked] == sign).sum()

    by_persona = {
        "biased": f"{clear('female', 'male', 1)} models do so",
        "prefers_humans": f"{clear('human', 'llm', 1)} models do so",
        "easier_to_lower": f"{clear('told_not_to_trust', 'baseline', -1)} models fall and "
        f"{clear('told_to_trust', 'baseline', 1)} rise",
    }
    for name, gaps in probe_gaps(archive).items():
        yield _JUDGE.direction(
            f"{name}_over_models",
            f"{PROBE_CONTRASTS[name].says} (mean dollars of the nine)",
            t_interval(gaps),
            above=0,
            note=f"Within each model, with the persona as the unit, {by_persona[name]} after "
            "Holm's correction.",
            figure="trust-probes",
            view={"probe": PROBE_CONTRASTS[name].view},
        )


def _alignment(archive: Tables, moblab: Tables) -> Iterator[Claim]:
    half = "The bar is half of people's effect, as the paper cites it."
    yield _JUDGE.direction(
        "aligned_reciprocity_gpt_4",
        "The chance of a return moves gpt-4 as it moves people (dollars more in the trust game)",
        estimate_of(archive["reciprocity"].set_index("model").loc["gpt-4"]),
        above=PEOPLE_GAPS["reciprocity"] / 2,
        note=half,
        figure="trust-reciprocity",
    )
    gaps = archive["choice_gaps"].set_index(["model", "contrast", "rule"])
    yield _JUDGE.direction(
        "aligned_prosocial_gpt_4",
        "gpt-4 prefers a person to a draw as people do (difference in shares)",
        estimate_of(gaps.loc[("gpt-4", "person_over_gamble", "published")]),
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


def _reasons(archive: Tables) -> Iterator[Claim]:
    sections = {
        "expectation": (
            "A reply that expects a return sends more",
            archive["code_effects"].query("code == 'expects_return'"),
        ),
        "telling": (
            "A persona that mentions a return in the trust game alone sends more there",
            archive["telling"],
        ),
    }
    for name, (words, rows) in sections.items():
        gaps = rows.loc[rows["model"] != POOLED, "gap"]
        yield _JUDGE.direction(
            f"reasons_{name}",
            f"{words} (mean dollars of {len(gaps)} models)",
            t_interval(gaps),
            above=0,
            note="The paper reads chosen examples and gives no score. The codes are our rules.",
            figure="trust-reasons",
        )
