"""Loss aversion, curvature and probability weighting in language models."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from subrational.archives import summaries
from subrational.claims import Claim, Finding, Judge
from subrational.experiments.prospect_theory import estimates
from subrational.experiments.prospect_theory._effects import PUBLISHED, effects_by_persona
from subrational.experiments.prospect_theory._findings import META, WANG, findings_of
from subrational.stats import Estimate

__all__ = ["PEOPLE", "PUBLISHED"]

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


def claims(model: str = "panel", *, from_archive: bool = False) -> list[Claim]:
    """No claim rests on `model`, whose figures are judged once, as the findings' trials."""
    stored = summaries(_CHAPTER, from_archive)
    medians = _CLASSIC.untestable(
        "medians_1992",
        "The median alpha, gamma and lambda of Tversky and Kahneman's people",
        "0.88, 0.61, 2.25",
        note="These are medians of individual fits. We have only the median answers, and a fit to "
        "those is another quantity.",
        figure="risk-estimates",
    )
    open_models = _of_open_models(stored["fits"], stored["quality"])
    return [medians, *open_models, *_of_family(stored["fits"]), *_pooled()]


def findings(model: str = "panel", *, from_archive: bool = False) -> list[Finding]:
    effects = effects_by_persona(estimates.classic(model))
    people = PEOPLE["lambda", "Brown et al. 2024"].value
    return findings_of(claims(from_archive=from_archive), effects, model, people)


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
            note="The abstract gives no bar. We took a common one.",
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
