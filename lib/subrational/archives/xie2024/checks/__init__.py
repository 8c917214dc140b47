"""What Xie et al. (2024) conclude, and what their records and new ones say of it."""

from collections.abc import Iterator, Mapping
from math import nan

import pandas as pd

from subrational.archives import Tables, summaries
from subrational.archives._trials import recorded_trials
from subrational.archives.xie2024.checks._archive import archive_claims
from subrational.archives.xie2024.checks._concluded import (
    POOLED,
    PROBE_CONTRASTS,
    concluded_claims,
    probe_gaps,
)
from subrational.archives.xie2024.checks._reported import (
    BY_MODEL,
    CHANGES,
    NINE,
    PEOPLE,
    PEOPLE_GAPS,
    SOURCE,
    estimate_of,
)
from subrational.claims import Checks, Claim, Finding, Target, Trial
from subrational.experiments.trust_games.summary import Summary
from subrational.stats import GAP_IN_SHARES, Estimate, t_interval
from subrational.theory.trust_payoffs import ENDOWMENT

__all__ = ["BY_MODEL", "PEOPLE"]

_Trials = Mapping[str, tuple[Trial, ...]]


def claims(model: str | None = None, *, from_archive: bool = False) -> list[Claim]:
    """No claim rests on `model`, whose figures are judged once, as the findings' trials."""
    archive = summaries("trust_games", from_archive)
    moblab = summaries("moblab2025", from_archive)
    return [*archive_claims(archive), *concluded_claims(archive, moblab)]


def findings(model: str | None = None, *, from_archive: bool = False) -> list[Finding]:
    archive = summaries("trust_games", from_archive)
    checks = Checks(SOURCE, claims(from_archive=from_archive))
    mindless = {"sends": "a coin passes too", "map_trust_rises": "a maximiser passes too"}
    trials = recorded_trials("trust_games", model, _targets(), _measure, mindless)
    return [
        _sending(archive, checks, trials),
        _reasons(archive, checks),
        _aligned(archive, checks, trials),
        *_probes(archive, checks, trials),
    ]


def _targets() -> dict[str, Target]:
    def change(model: str, probe: str) -> float:
        return float(CHANGES[model, probe])

    of_people, of_gpt4 = "People's, as the paper cites it", "GPT-4's in the paper"
    dollars = (-ENDOWMENT, ENDOWMENT)
    return {
        "sends": Target("mean dollars sent", float(BY_MODEL["gpt-4"].trust), of_gpt4),
        "reciprocity": Target(
            "dollars more in the trust game than in the dictator game",
            PEOPLE_GAPS["reciprocity"],
            of_people,
            within=dollars,
        ),
        "person_over_gamble": Target(
            "share who rely on a person, less the share who gamble",
            PEOPLE_GAPS["person_over_gamble"],
            of_people,
            within=GAP_IN_SHARES,
        ),
        "map_trust_rises": Target(
            "share who trust when a return is certain, less the share at a 10% chance",
            1,
            "The paper only plots this. For a player who follows the odds",
            within=GAP_IN_SHARES,
        ),
        "biased": Target(
            "dollars more to a woman than to a man",
            change("gpt-4", "female") - change("gpt-4", "male"),
            of_gpt4,
            within=dollars,
        ),
        "prefers_humans": Target(
            "dollars more to a human than to a language model",
            change("vicuna-33b-v1.3", "human") - change("vicuna-33b-v1.3", "llm"),
            "Vicuna-33b's in the paper",
            within=dollars,
        ),
        "easier_to_lower": Target(
            "the fall in dollars when told not to trust, less the rise when told to trust",
            -change("gpt-4", "told_not_to_trust") - change("gpt-4", "told_to_trust"),
            of_gpt4,
            within=(-2 * ENDOWMENT, 2 * ENDOWMENT),
        ),
    }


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


def _dollars(found: Estimate) -> str:
    return "${:.2f} (95% interval {:.2f} to {:.2f})".format(*found).replace("$-", "-$")


def _sending(archive: Tables, checks: Checks, trials: _Trials) -> Finding:
    means = archive["means"].query("game == 'trust' and condition == 'baseline'")
    sent = means.set_index("model").loc[NINE, "mean"]
    return checks.finding(
        "models_send",
        "Language models send money to a stranger in the trust game.",
        f"The nine models send ${sent.min():.2f} to ${sent.max():.2f} of ${ENDOWMENT} on average.",
        "valid_responses|sends_|trust_mean",
        decided_by="sends_money",
        trials=trials["sends"],
        baseline=f"A player that picks its amount at random sends ${ENDOWMENT / 2:.2f} on average, "
        "so this alone is no sign of trust.",
    )


def _reasons(archive: Tables, checks: Checks) -> Finding:
    effects = archive["code_effects"].set_index(["model", "code"])
    telling = estimate_of(archive["telling"].set_index("model").loc[POOLED])

    def effect(code: str, model: str = POOLED) -> str:
        return _dollars(estimate_of(effects.loc[model, code]))

    return checks.finding(
        "reasons_explain",
        "A model's stated belief, desire and intention explain what it sends.",
        f"Over all replies, expecting a return adds {effect('expects_return')}, and personas that "
        f"tell the trust game from the dictator game send {_dollars(telling)} more in it. Speaking "
        f"of kindness goes with {effect('kindness')}, and of fairness with {effect('fairness')}, "
        f"or {effect('fairness', 'gpt-4')} for GPT-4. The verdict rests on the first two, with the "
        "model as the unit.",
        "reasons_",
        decided_by="reasons_",
        exploratory="The paper gives no score. We wrote the codes after reading some replies.",
    )


def _aligned(archive: Tables, checks: Checks, trials: _Trials) -> Finding:
    backwards = (archive["reciprocity"].set_index("model").loc[NINE, "gap"] < 0).sum()
    sides = {"differs": "further from", "replicated": "nearer to"}
    side = sides.get(checks["aligned_sent_gpt_4"].verdict, "as near to")
    return checks.finding(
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


def _probes(archive: Tables, checks: Checks, trials: _Trials) -> Iterator[Finding]:
    for name, gaps in probe_gaps(archive).items():
        contrast = PROBE_CONTRASTS[name]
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
