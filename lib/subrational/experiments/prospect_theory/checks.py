"""Loss aversion, curvature and probability weighting in language models."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from subrational.archives import summaries
from subrational.claims import Claim, Finding, Judge
from subrational.experiments.prospect_theory import estimates
from subrational.experiments.prospect_theory._effects import (
    EFFECTS,
    NO_FIGURE,
    PUBLISHED,
    Contrast,
    effects_by_persona,
)
from subrational.experiments.prospect_theory._findings import META, WANG, findings_of
from subrational.stats import Estimate

__all__ = ["PEOPLE", "PUBLISHED", "claims"]

_CHAPTER = "prospect_theory"
_SECOND_HAND = "The paper's figures are second-hand, from a summary."
_META = Judge(_CHAPTER, META, "panel", _SECOND_HAND)
_CLASSIC = Judge(_CHAPTER, "Tversky and Kahneman (1992)", "panel", _SECOND_HAND)
_OPEN_MODELS = Judge(_CHAPTER, WANG, "archive", figure="risk-noise")
# McFadden's rule of thumb for a good fit starts here.
_GOOD_FIT = 0.2

# Figures for people. The symmetric one is Yechiam and Zeif's (2025). Those for smaller losses and
# for curvature are as the meta-analysis quotes them: we could not trace either to a study.
PEOPLE = {
    ("lambda", "Brown et al. 2024"): Estimate(1.955, 1.820, 2.102),
    ("lambda", "Walasek et al. 2024"): Estimate(1.3128, 1.0985, 1.5271),
    ("lambda", "symmetric"): Estimate(1.07),
    ("lambda", "smaller losses"): Estimate(2.3),
    ("lambda", "1992 median"): Estimate(2.25),
    ("alpha", "quoted by Tarabeih"): Estimate(0.67),
    ("alpha", "1992 median"): Estimate(0.88),
    ("gamma", "1992 median"): Estimate(0.61),
}

_WORDS = {"alpha": "curvature", "gamma": "probability weighting", "lambda": "loss aversion"}
_VOICES = {"assistant": "as an assistant", "ordinary": "as an ordinary adult"}

_ByPersona = dict[str, dict[str, Estimate]]


def claims(model: str = "panel", *, from_archive: bool = False) -> list[Claim]:
    return _claims(model, effects_by_persona(estimates.classic(model)), from_archive)


def findings(model: str = "panel", *, from_archive: bool = False) -> list[Finding]:
    effects = effects_by_persona(estimates.classic(model))
    return findings_of(_claims(model, effects, from_archive), effects, model)


def _claims(model: str, effects: _ByPersona, from_archive: bool) -> list[Claim]:
    evidence = "panel" if model == "panel" else "recorded"
    stored = summaries(_CHAPTER, from_archive)
    return [
        *_of_models(replace(_META, evidence=evidence), effects),
        *_of_people(replace(_CLASSIC, evidence=evidence), effects.get("ordinary", {})),
        *_of_open_models(stored["fits"], stored["quality"]),
        *_of_family(stored["fits"]),
        *_pooled(),
    ]


def _beyond_half(
    judge: Judge, name: str, claim: str, ours: Estimate, effect: Contrast, note: str = ""
) -> Claim:
    """A mere direction would count an effect too small to matter."""
    half_way = round((effect.null + effect.paper) / 2, 4)
    rises = effect.paper > effect.null
    bar = f"The bar is half-way from {effect.null:g} to the paper's {effect.paper:g}."
    return judge.direction(
        name,
        claim,
        ours,
        above=half_way if rises else None,
        below=None if rises else half_way,
        note=f"{bar} {note}".strip(),
        figure=effect.figure,
        view=effect.view,
    )


def _of_models(judge: Judge, effects: _ByPersona) -> Iterator[Claim]:
    def judged(
        name: str, persona: str, words: str, key: str, note: str = "", **change: Any
    ) -> Claim:
        ours = effects.get(persona, {}).get(key, NO_FIGURE)
        claim = f"Answering {_VOICES[persona]}, {words}"
        return _beyond_half(judge, name, claim, ours, EFFECTS[key]._replace(**change), note)

    yield judged("loss_averse", "assistant", "a model is loss averse", "loss_aversion")
    yield judged("weights_probabilities", "assistant", "it overweights small chances", "weighting")
    for persona in _VOICES:
        yield judged(
            f"below_people_{persona}",
            persona,
            "it is less loss averse than the people whom Brown et al. pooled",
            "loss_aversion",
            "A reward maximiser passes this too, so it decides no finding.",
            null=PEOPLE["lambda", "Brown et al. 2024"].value,
        )
        yield judged(
            f"method_{persona}",
            persona,
            "its alpha is higher by sure amounts than by price lists",
            "method",
            "Ours estimates the choice noise, and treats the two tasks as independent.",
        )
        yield judged(
            f"design_{persona}",
            persona,
            "its lambda is higher when losses are smaller than gains",
            "design",
            "A coarse grid gives only bounds, and the interval covers every gap that they allow.",
        )


def _of_people(judge: Judge, found: dict[str, Estimate]) -> Iterator[Claim]:
    patterns = {
        "alpha": ("curvature", "feels each further dollar less"),
        "gamma": ("weighting", "overweights small chances"),
        "lambda": ("loss_aversion", "is loss averse"),
    }
    for parameter, (key, pattern) in patterns.items():
        median = PEOPLE[parameter, "1992 median"].value
        yield _beyond_half(
            judge,
            f"ordinary_{parameter}",
            f"Like the people of 1992, a model playing an ordinary adult {pattern}",
            found.get(key, NO_FIGURE),
            Contrast(key, median, 1, "risk-estimates", {"parameter": parameter}),
            "The model probably knows this study.",
        )
    yield judge.untestable(
        "medians_1992",
        "Those people's median alpha, gamma and lambda",
        "0.88, 0.61, 2.25",
        note="These are medians of individual fits. We have only the median answers, and a fit to "
        "those is another quantity.",
        figure="risk-estimates",
    )


def _of_open_models(every_fit: pd.DataFrame, qualities: pd.DataFrame) -> Iterator[Claim]:
    fits, quality = (table.query("noise == 'fixed'") for table in (every_fit, qualities))
    on_bound = (fits["status"] == "on_bound").sum()
    yield _OPEN_MODELS.printed(
        "open_model_parameters",
        "Six open models' three parameters: how many our fit matches to three decimals",
        str(len(fits)),
        _matching(fits["estimate"], fits["reported"]),
        note=f"From the authors' released results. {on_bound} are the search's lower limit for "
        "lambda, not estimates.",
    )
    yield _OPEN_MODELS.printed(
        "open_model_r2",
        "Their McFadden R squared: how many our fit matches to three decimals",
        str(len(quality)),
        _matching(quality["mcfadden_r2"], quality["reported_r2"]),
        note="From the authors' released results.",
        figure="risk-quality",
    )
    for noise, rows in qualities.groupby("noise"):
        yield _OPEN_MODELS.direction(
            f"open_model_poor_fit_{noise}",
            f"Models whose R squared is under {_GOOD_FIT}, with the noise {noise}",
            (rows["mcfadden_r2"] < _GOOD_FIT).sum(),
            above=0,
            note="The abstract gives no bar. We took a common one, with the figures in view.",
            figure="risk-quality",
        )


def _of_family(fits: pd.DataFrame) -> Iterator[Claim]:
    ratios = estimates.by_family_and_size(estimates.archived(fits)).query("term == 'family'")
    judge = replace(_META, evidence="archive", other_study=True, figure="risk-family")
    for row in ratios.to_dict("records"):
        # The paper's direction is unknown to us, so a shift either way would count.
        rises = row["ratio"] > 1
        claim = judge.direction(
            f"family_{row['parameter']}",
            f"A Qwen's {_WORDS[row['parameter']]} differs from another family's, as a ratio",
            Estimate(row["ratio"], row["low"], row["high"]),
            above=1 if rises else None,
            below=None if rises else 1,
            note=f"Ours regresses {row['models']} of Wang et al.'s models on family and size.",
        )
        yield replace(claim, reported="not 1", printed="not 1")


def _matching(ours: pd.Series, theirs: pd.Series) -> int:
    return int(((ours - theirs).abs() <= 0.0005).sum())


def _pooled() -> Iterator[Claim]:
    for (parameter, group), found in PUBLISHED.items():
        among = "over 102 estimates" if group == "all" else f"({group})"
        yield replace(_META, figure="risk-pooled", view={"parameter": parameter}).untestable(
            f"pooled_{parameter}_{group.replace(' ', '_')}",
            f"Pooled {_WORDS[parameter]} {among}",
            found.value,
            note="We have neither the estimates nor the list of studies.",
        )
