"""The meta-analysis's figures, and the four effects in them that new answers can test."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from subrational.experiments.prospect_theory import answers
from subrational.experiments.prospect_theory.estimates import (
    LISTS,
    SURE,
    design_effect,
    measure,
    toss_bounds,
)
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
NO_FIGURE = Estimate(np.nan)


class Contrast(NamedTuple):
    measure: str
    paper: float
    null: float
    figure: str
    view: Mapping[str, str]


EFFECTS = {
    "loss_aversion": Contrast(
        "loss aversion λ, from sure amounts",
        PUBLISHED["lambda", "all"].value,
        1,
        "risk-estimates",
        {"parameter": "lambda"},
    ),
    "weighting": Contrast(
        "probability weighting γ, from sure amounts",
        PUBLISHED["gamma", SURE].value,
        1,
        "risk-estimates",
        {"parameter": "gamma"},
    ),
    "method": Contrast(
        "curvature α from sure amounts, less that from price lists",
        round(PUBLISHED["alpha", SURE].value - PUBLISHED["alpha", LISTS].value, 2),
        0,
        "risk-estimates",
        {"parameter": "alpha"},
    ),
    "design": Contrast(
        "λ with smaller losses, less that with symmetric ones",
        round(
            PUBLISHED["lambda", "smaller losses"].value - PUBLISHED["lambda", "symmetric"].value, 2
        ),
        0,
        "risk-design",
        {},
    ),
}


def effects_by_persona(classic: pd.DataFrame) -> dict[str, dict[str, Estimate]]:
    """Each of `EFFECTS`, and `curvature`. The model as itself comes first, as the paper has it."""
    personas = sorted(set(classic["persona"]) or {"assistant"}, key=lambda p: (p != "assistant", p))
    return {persona: _effects(classic[classic["persona"] == persona]) for persona in personas}


def _effects(rows: pd.DataFrame) -> dict[str, Estimate]:
    found = {}
    # A coin's sure amounts would pass for weighted chances, and its prizes for loss aversion.
    if answers.follow_the_odds(rows):
        fits = measure(rows, (SURE, LISTS)).query("status in ['estimated', 'range']")
        ends = fits.set_index(["method", "parameter"])[["estimate", "low", "high"]]
        found = {key: Estimate(*row) for key, row in ends.iterrows()}
    alpha, by_lists = (found.get((method, "alpha"), NO_FIGURE) for method in (SURE, LISTS))
    return {
        "loss_aversion": found.get((SURE, "lambda"), NO_FIGURE),
        "weighting": found.get((SURE, "gamma"), NO_FIGURE),
        "curvature": alpha,
        "method": difference(alpha, by_lists),
        "design": design_effect(toss_bounds(rows)),
    }
