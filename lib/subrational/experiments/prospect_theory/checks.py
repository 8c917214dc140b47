"""What the meta-analysis and Wang et al. conclude, tried on the panel or on a recorded model."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from subrational.archives import summaries
from subrational.claims import Checks, Claim, Finding, Judge, Target, Trial
from subrational.experiments.prospect_theory import answers, estimates
from subrational.experiments.prospect_theory.estimates import LISTS, SURE
from subrational.page import comparison
from subrational.stats import Estimate, difference

# What the meta-analysis reports of language models: parameter, subgroup, estimate and interval.
PUBLISHED = {
    ("lambda", "all"): Estimate(1.26, 1.06, 1.46),
    ("lambda", "symmetric"): Estimate(1.15),
    ("lambda", "smaller losses"): Estimate(1.46),
    ("alpha", SURE): Estimate(1.01),
    ("alpha", LISTS): Estimate(0.52),
    ("gamma", SURE): Estimate(0.81),
    ("gamma", LISTS): Estimate(0.84),
}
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

_POOLED = "From the paper's pooled figures"
_DESIGNS = "smaller losses", "symmetric"
_SECOND_HAND = "The paper's figures are second-hand, from a summary."
_META = Judge("prospect_theory", "Tarabeih (2026)", "panel", _SECOND_HAND)
_WANG = Judge("prospect_theory", "Wang et al. (2025)", "archive")
# McFadden's rule of thumb for a good fit starts here.
_GOOD_FIT = 0.2
_WORDS = {"alpha": "curvature", "gamma": "probability weighting", "lambda": "loss aversion"}


def findings(model: str = "panel", *, from_archive: bool = False) -> list[Finding]:
    checks, panel = Checks(_META.source, claims(from_archive=from_archive)), model == "panel"
    who, evidence = ("LLM panel", "panel") if panel else (model, "recorded")
    control = comparison.why_uncounted(model)
    classic = estimates.classic(model)
    # The first trial gives the verdict, and the paper speaks of models as themselves.
    personas = sorted(set(classic["persona"]) or {"assistant"}, key=lambda p: (p != "assistant", p))
    effects = {persona: _effects(classic[classic["persona"] == persona]) for persona in personas}

    def on_new_data(
        name: str, says: str, beneath: str, target: Target, beside: str = "", **more: Any
    ) -> Finding:
        found = [target.tried(f"{who}, {p}", evidence, effects[p][name], control) for p in personas]
        if name == "design":
            found = [_unless_too_coarse(tried) for tried in found]
        ours = f"{_in_words(f'The {who}' if panel else who, personas, found)} {beside}".strip()
        more.setdefault("figure", "risk-estimates")
        return checks.finding(name, says, ours, beneath, trials=tuple(found), **more)

    pooled, people = PUBLISHED["lambda", "all"], PEOPLE["lambda", "Brown et al. 2024"].value
    chosen = "this reading of the paper, and the figure for people"
    fixed, free = (checks[f"open_model_poor_fit_{noise}"].ours for noise in ("fixed", "free"))
    family, weighting = checks["family_alpha"], PUBLISHED["gamma", SURE].value
    return [
        on_new_data(
            "loss_aversion",
            "Language models are less loss averse than people.",
            "medians|pooled_lambda_all",
            Target("loss aversion λ, from sure amounts", pooled.value, _POOLED, people),
            f"The paper's interval is {pooled.low} to {pooled.high}, and Brown et al. put "
            f"people's λ at {people}. More cautious reviews put it at 1.07 and 1.31.",
            baseline="A reward maximiser has a λ of 1, and so is less loss averse than people.",
            exploratory=f"We chose {chosen}, with the answers known." if panel else "",
            view={"parameter": "lambda"},
        ),
        on_new_data(
            "weighting",
            "Like people, language models overweight small chances.",
            "pooled_gamma",
            Target("probability weighting γ, from sure amounts", weighting, _POOLED, 1),
            human_like=True,
            view={"parameter": "gamma"},
        ),
        on_new_data(
            "method",
            "Models value further dollars far less on price lists than when naming sure amounts.",
            "pooled_alpha",
            _gap("curvature α from sure amounts, less that from price lists", "alpha", SURE, LISTS),
            view={"parameter": "alpha"},
        ),
        on_new_data(
            "design",
            "Like people, models look more loss averse when the losses on offer are smaller.",
            "pooled_lambda_s",
            _gap("λ with smaller losses, less that with symmetric ones", "lambda", *_DESIGNS),
            "The coin tosses only put bounds on λ. Where these leave more doubt than the smallest "
            "effect that counts, they cannot show that there is none.",
            human_like=True,
            figure="risk-design",
        ),
        checks.finding(
            "family",
            "A model's attitude to risk shifts with its family.",
            f"We know neither the size nor the direction of that shift. Among the open models, a "
            f"Qwen's curvature is {family.ours:.2f} times another's of its size, with an interval "
            f"from {family.low:.2f} to {family.high:.2f}. So few models cannot test it.",
            "family",
            figure=family.figure,
        ),
        checks.finding(
            "unreliable_fit",
            "Prospect theory does not describe every model's choices reliably.",
            f"Fitted as the authors do, {fixed:.0f} of the six open models fit poorly. With the "
            f"noise of their choices estimated too, {free:.0f} still do.",
            "open_model",
            decided_by="open_model_poor_fit_fixed",
            paper=_WANG.source,
            baseline="A coin's choices have an R squared of 0, and so fit poorly.",
            exploratory="We chose the bar for a poor fit with the figures in view.",
        ),
    ]


def _gap(measure: str, parameter: str, first: str, second: str) -> Target:
    gap = PUBLISHED[parameter, first].value - PUBLISHED[parameter, second].value
    return Target(measure, round(gap, 2), _POOLED)


def _unless_too_coarse(tried: Trial) -> Trial:
    """Bounds that reach further to each side than the smallest effect cannot rule it out."""
    if tried.verdict != "does_not_generalise" or tried.low is None or tried.high is None:
        return tried
    coarse = (tried.high - tried.low) / 2 > tried.smallest
    return replace(tried, verdict="inconclusive") if coarse else tried


def _in_words(who: str, personas: list[str], trials: list[Trial]) -> str:
    known = [(t.ours, p) for p, t in zip(personas, trials, strict=True) if t.ours is not None]
    if not known:
        return f"{who} gives no figure: its answers are too few, or hardly follow the odds."
    ours = ", and ".join(f"{figure:.2f} with the persona “{name}”" for figure, name in known)
    return f"For {trials[0].measure}, the paper has {trials[0].paper:.2f}. {who} gives {ours}."


def _effects(rows: pd.DataFrame) -> dict[str, Estimate]:
    """One persona's figure for each finding that new answers can test."""
    found: dict[Any, Estimate] = defaultdict(lambda: Estimate(np.nan))
    # A coin's sure amounts would pass for weighted chances, and its prizes for loss aversion.
    if answers.follow_the_odds(rows):
        fits = estimates.measure(rows, (SURE, LISTS)).query("status in ['estimated', 'range']")
        for fit in fits.itertuples():
            found[fit.method, fit.parameter] = Estimate(fit.estimate, fit.low, fit.high)
    return {
        "loss_aversion": found[SURE, "lambda"],
        "weighting": found[SURE, "gamma"],
        "method": difference(found[SURE, "alpha"], found[LISTS, "alpha"]),
        "design": estimates.design_effect(estimates.toss_bounds(rows)),
    }


def claims(model: str = "panel", *, from_archive: bool = False) -> list[Claim]:
    """No claim rests on `model`, whose figures are judged once, as the findings' trials."""
    stored = summaries("prospect_theory", from_archive)
    medians = replace(_META, source="Tversky and Kahneman (1992)").untestable(
        "medians_1992",
        "The median alpha, gamma and lambda of Tversky and Kahneman's people",
        "0.88, 0.61, 2.25",
        note="These are medians of individual fits. We have only the median answers, and a fit to "
        "those is another quantity.",
        figure="risk-estimates",
    )
    open_models = _of_open_models(stored["fits"], stored["quality"])
    return [medians, *open_models, *_of_family(stored["fits"]), *_pooled()]


def _of_open_models(every_fit: pd.DataFrame, qualities: pd.DataFrame) -> Iterator[Claim]:
    fits, quality = (table.query("noise == 'fixed'") for table in (every_fit, qualities))
    note, on_bound = "From the authors' released results.", sum(fits["status"] == "on_bound")
    yield _WANG.at("risk-noise").printed(
        "open_model_parameters",
        "Six open models' three parameters: how many our fit matches to three decimals",
        str(len(fits)),
        sum(abs(fits["estimate"] - fits["reported"]) <= 0.0005),
        note=f"{note} {on_bound} are the search's lower limit for lambda, not estimates.",
    )
    judge = _WANG.at("risk-quality")
    words = "Their McFadden R squared: how many our fit matches to three decimals"
    ours = sum(abs(quality["mcfadden_r2"] - quality["reported_r2"]) <= 0.0005)
    yield judge.printed("open_model_r2", words, str(len(quality)), ours, note=note)
    note = "The abstract gives no bar. We took a common one."
    for noise, rows in qualities.groupby("noise"):
        words = f"Models whose R squared is under {_GOOD_FIT}, with the noise {noise}"
        poor = sum(rows["mcfadden_r2"] < _GOOD_FIT)
        yield judge.direction(f"open_model_poor_fit_{noise}", words, poor, above=0, note=note)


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


def _pooled() -> Iterator[Claim]:
    for (parameter, group), found in PUBLISHED.items():
        among = "over 102 estimates" if group == "all" else f"({group})"
        yield replace(_META, figure="risk-pooled", view={"parameter": parameter}).untestable(
            f"pooled_{parameter}_{group.replace(' ', '_')}",
            f"Pooled {_WORDS[parameter]} {among}",
            found.value,
            note="We have neither the estimates nor the list of studies.",
        )
