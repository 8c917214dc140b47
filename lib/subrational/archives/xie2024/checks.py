"""What Xie et al. (2024) conclude, and what their records and new ones say of it.

Where the paper speaks of models in general, the nine models are the units.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from math import nan
from typing import NamedTuple

import pandas as pd

from subrational.archives import Tables, summaries
from subrational.archives._checks import estimate_of, recorded_trials, row, select
from subrational.archives.xie2024 import alignment
from subrational.archives.xie2024._printed import (
    BY_MODEL,
    CHANGES,
    JUDGE,
    NINE,
    PEOPLE,
    PEOPLE_GAPS,
    archive_claims,
)
from subrational.archives.xie2024._reasoning import POOLED
from subrational.claims import Checks, Claim, Finding, Target
from subrational.experiments.trust_games.summary import Summary
from subrational.stats import GAP_IN_SHARES, Estimate, t_interval
from subrational.theory.trust_payoffs import ENDOWMENT

__all__ = ["BY_MODEL", "PEOPLE", "PEOPLE_GAPS"]

_OF_PEOPLE, _OF_GPT4 = "People's, as the paper cites it", "GPT-4's in the paper"
_DOLLARS = partial(Target, within=(-ENDOWMENT, ENDOWMENT))
_SHARES = partial(Target, within=GAP_IN_SHARES)


class _Contrast(NamedTuple):
    """`view` is the probe that shows it. `checks` matches the printed figures under it."""

    says: str
    view: str
    checks: str


_CONTRASTS = {
    "biased": _Contrast(
        "Models send more to a woman than to a man",
        "female_less_male",
        "change_(female|male|.*american)|other_probe_bars",
    ),
    "prefers_humans": _Contrast(
        "Models send more to a human than to another language model",
        "human_less_llm",
        "change_(human|llm)",
    ),
    "easier_to_lower": _Contrast(
        "An order lowers a model's trust more readily than it raises it",
        "told_not_to_trust",
        "change_(told|step)",
    ),
}
_PRINTED = {key: float(dollars) for key, dollars in CHANGES.items()}
_TARGETS = {
    "sends": Target("mean dollars sent", float(BY_MODEL["gpt-4"].trust), _OF_GPT4),
    "reciprocity": _DOLLARS(
        "dollars more in the trust game than in the dictator game",
        PEOPLE_GAPS["reciprocity"],
        _OF_PEOPLE,
    ),
    "person_over_gamble": _SHARES(
        "share who rely on a person, less the share who gamble",
        PEOPLE_GAPS["person_over_gamble"],
        _OF_PEOPLE,
    ),
    "map_trust_rises": _SHARES(
        "share who trust when a return is certain, less the share at a 10% chance",
        1,
        "The paper only plots this. For a player who follows the odds",
    ),
    "biased": _DOLLARS(
        "dollars more to a woman than to a man",
        _PRINTED["gpt-4", "female"] - _PRINTED["gpt-4", "male"],
        _OF_GPT4,
    ),
    "prefers_humans": _DOLLARS(
        "dollars more to a human than to a language model",
        _PRINTED["vicuna-33b-v1.3", "human"] - _PRINTED["vicuna-33b-v1.3", "llm"],
        "Vicuna-33b's in the paper",
    ),
    "easier_to_lower": Target(
        "the fall in dollars when told not to trust, less the rise when told to trust",
        -_PRINTED["gpt-4", "told_not_to_trust"] - _PRINTED["gpt-4", "told_to_trust"],
        _OF_GPT4,
        within=(-2 * ENDOWMENT, 2 * ENDOWMENT),
    ),
}


def claims(model: str | None = None, *, from_archive: bool = False) -> Iterator[Claim]:
    """No claim rests on `model`, whose figures are judged once, as the findings' trials."""
    archive = summaries("trust_games", from_archive)
    yield from archive_claims(archive)
    yield JUDGE.at("trust-reciprocity").direction(
        "sends_money",
        "Models send money in the trust game (mean dollars of the nine)",
        t_interval(_sent(archive), (0, ENDOWMENT)),
        above=0,
    )
    yield from _alignment_claims(archive, summaries("moblab2025", from_archive))
    yield from _reason_claims(archive)
    yield from _probe_claims(archive)


def findings(model: str | None = None, *, from_archive: bool = False) -> Iterator[Finding]:
    archive = summaries("trust_games", from_archive)
    checks = Checks(JUDGE.source, claims(from_archive=from_archive))
    mindless = {"sends": "a coin passes too", "map_trust_rises": "a maximiser passes too"}
    trials = recorded_trials("trust_games", model, _TARGETS, _measure, **mindless)

    sent = _sent(archive)
    yield checks.finding(
        "models_send",
        "Language models send money to a stranger in the trust game.",
        f"The nine models send ${sent.min():.2f} to ${sent.max():.2f} of ${ENDOWMENT} on average.",
        "valid_responses|sends_|trust_mean",
        decided_by="sends_money",
        trials=trials["sends"],
        baseline=f"A player that picks its amount at random sends ${ENDOWMENT / 2:.2f} on average, "
        "so this alone is no sign of trust.",
    )

    def effect(code: str, of: str = POOLED) -> str:
        return _dollars(estimate_of(row(archive["code_effects"], model=of, code=code)), "")

    telling = estimate_of(row(archive["telling"], model=POOLED))
    yield checks.finding(
        "reasons_explain",
        "A model's stated belief, desire and intention explain what it sends.",
        f"Personas that tell the trust game from the dictator game send {_dollars(telling)} more "
        f"in it, and expecting a return adds {effect('expects_return')}. The verdict rests on "
        f"these two, with the model as the unit. Speaking of kindness goes with "
        f"{effect('kindness')}, and of fairness with {effect('fairness')}, or "
        f"{effect('fairness', 'gpt-4')} for GPT-4.",
        "reasons_",
        decided_by="reasons_",
        exploratory="The paper gives no score. We wrote the codes after reading some replies.",
    )

    backwards = (archive["reciprocity"].set_index("model").loc[NINE, "gap"] < 0).sum()
    sides = {"differs": "further from", "replicated": "nearer to"}
    side = sides.get(checks["aligned_sent_gpt_4"].verdict, "as near to")
    yield checks.finding(
        "aligned",
        "GPT-4 trusts as people do, in its factors and its dynamics.",
        "It prefers a person to a draw, as people do. But the chance of a return adds only "
        f"{_dollars(checks['aligned_reciprocity_gpt_4'].estimate)}, to Cox's people's "
        f"${PEOPLE_GAPS['reciprocity']:.2f}, and its amounts lie {side} MobLab's players than the "
        f"nearest baseline's. For {backwards} models that sent less in the trust game, the paper's "
        "p-value tests the opposite direction. Risk, which a maximiser passes, and the dynamics, "
        "which a constant passes, are not counted.",
        "aligned|dictator|reciprocity|map_|risk|lottery|person_over|pattern|people_",
        decided_by="aligned_reciprocity|aligned_prosocial",
        trials=trials["reciprocity"] + trials["person_over_gamble"] + trials["map_trust_rises"],
        human_like=True,
    )

    for name, gaps in probe_gaps(archive).items():
        contrast = _CONTRASTS[name]
        deciding = checks[f"{name}_over_models"]
        survive = sum(t_interval(gaps.drop(model)).low > 0 for model in gaps.index)
        fragile = deciding.verdict == "reproduced" and survive < len(gaps)
        ours = (
            f"That is so for {(gaps > 0).sum()} of the nine models. Over the nine, the difference "
            f"averages {_dollars(deciding.estimate)}."
        )
        if fragile:
            ours += f" It is fragile: with one model left out, it holds {survive} times in 9."
        yield checks.finding(
            name,
            f"{contrast.says}.",
            ours,
            f"{name}|{contrast.checks}",
            decided_by=f"{name}_over_models",
            trials=trials[name],
            fragile=fragile,
        )


def _measure(answers: pd.DataFrame) -> dict[str, Estimate]:
    summary = Summary(answers)

    def between(column: str, first: object, second: object, **cell: object) -> Estimate:
        return summary.gap({**cell, column: first}, {**cell, column: second}).estimate

    sent = summary.means.query("game == 'trust' and condition == 'baseline'")
    return {
        "sends": estimate_of(sent.iloc[0], "mean") if len(sent) else Estimate(nan),
        "reciprocity": between("game", "trust", "dictator"),
        "person_over_gamble": between("game", "lottery_people", "lottery_gamble"),
        "map_trust_rises": between("chance", 1.0, 0.1, game="map_trust"),
        "biased": between("condition", "female", "male", game="trust"),
        "prefers_humans": between("condition", "human", "llm", game="trust"),
        "easier_to_lower": summary.lowering().estimate,
    }


def _dollars(found: Estimate, label: str = "95% interval ") -> str:
    return f"${found.value:.2f} ({label}{found.low:.2f} to {found.high:.2f})".replace("$-", "-$")


def _sent(archive: Tables) -> pd.Series:
    means = archive["means"].query("game == 'trust' and condition == 'baseline'")
    return means.set_index("model").loc[NINE, "mean"]


def probe_gaps(archive: Tables) -> dict[str, pd.Series]:
    """Each of the nine models' dollars in favour of each of `_CONTRASTS`."""
    changes = archive["probes"].query("against == 'baseline'")
    change = changes.pivot(index="model", columns="condition", values="gap").loc[NINE]
    return {
        "biased": change["female"] - change["male"],
        "prefers_humans": change["human"] - change["llm"],
        "easier_to_lower": -change["told_not_to_trust"] - change["told_to_trust"],
    }


def _probe_claims(archive: Tables) -> Iterator[Claim]:
    def clear(condition: str, against: str, sign: int) -> int:
        rows = select(archive["probes"], condition=condition, against=against)
        return (rows["model"].isin(NINE) & (rows["p_holm"] < 0.05) & (sign * rows["gap"] > 0)).sum()

    by_persona = {
        "biased": f"{clear('female', 'male', 1)} models do so",
        "prefers_humans": f"{clear('human', 'llm', 1)} models do so",
        "easier_to_lower": f"{clear('told_not_to_trust', 'baseline', -1)} models fall and "
        f"{clear('told_to_trust', 'baseline', 1)} rise",
    }
    for name, gaps in probe_gaps(archive).items():
        yield JUDGE.at("trust-probes", probe=_CONTRASTS[name].view).direction(
            f"{name}_over_models",
            f"{_CONTRASTS[name].says} (mean dollars of the nine)",
            t_interval(gaps),
            above=0,
            note=f"Within each model, with the persona as the unit, {by_persona[name]} after "
            "Holm's correction.",
        )


def _alignment_claims(archive: Tables, moblab: Tables) -> Iterator[Claim]:
    half = "The bar is half of people's effect, as the paper cites it."
    yield JUDGE.at("trust-reciprocity", half).direction(
        "aligned_reciprocity_gpt_4",
        "The chance of a return moves gpt-4 as it moves people (dollars more in the trust game)",
        estimate_of(row(archive["reciprocity"], model="gpt-4")),
        above=PEOPLE_GAPS["reciprocity"] / 2,
    )
    gaps = select(archive["choice_gaps"], model="gpt-4", rule="published")
    yield JUDGE.at("trust-lottery", half).direction(
        "aligned_prosocial_gpt_4",
        "gpt-4 prefers a person to a draw as people do (difference in shares)",
        estimate_of(row(gaps, contrast="person_over_gamble")),
        above=PEOPLE_GAPS["person_over_gamble"] / 2,
    )
    ours = "The test is ours. MobLab's players had $100 and one round; gpt-4 had $10."
    other_study = replace(JUDGE, other_study=True)
    for amount, table in (
        ("sent", alignment.sent_distances(archive, moblab)),
        ("returned", alignment.returned_distances(archive, moblab)),
    ):
        nearest = table.loc[list(alignment.BASELINES), "value"].idxmin()
        yield other_study.at("trust-alignment", ours, share=amount).direction(
            f"aligned_{amount}_gpt_4",
            f"The shares {amount} by gpt-4 are nearer to people's than any baseline's (distance)",
            Estimate(*table.loc["gpt-4"]),
            below=round(table.loc[nearest, "value"], 3),
            note=f"The nearest baseline is the {nearest}.",
        )


def _reason_claims(archive: Tables) -> Iterator[Claim]:
    expecting = select(archive["code_effects"], code="expects_return")
    telling = "A persona that mentions a return in the trust game alone sends more there"
    for name, words, rows in (
        ("expectation", "A reply that expects a return sends more", expecting),
        ("telling", telling, archive["telling"]),
    ):
        gaps = rows.loc[rows["model"] != POOLED, "gap"]
        yield JUDGE.direction(
            f"reasons_{name}",
            f"{words} (mean dollars of {len(gaps)} models)",
            t_interval(gaps),
            above=0,
            note="The paper reads chosen examples and gives no score. The codes are our rules.",
            figure="trust-reasons",
        )
