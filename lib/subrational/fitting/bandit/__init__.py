"""Relative-value learning in bandit tasks: measure the bias, simulate it, and fit models of it."""

from subrational.fitting.bandit._fit import fit, negative_log_likelihood, predict, recover, winners
from subrational.fitting.bandit._measures import (
    EXCESS,
    MEASURES,
    RANK_ALONE,
    average,
    run_means,
    score,
    score_choices,
    transfer_choices,
)
from subrational.fitting.bandit._models import MODELS, OUTCOME_RANGES, Parameters, simulate
from subrational.fitting.bandit._trials import CELL, COLUMNS, describe, from_recording, read_trials

__all__ = [
    "MODELS",
    "Parameters",
    "average",
    "fit",
    "from_recording",
    "negative_log_likelihood",
    "predict",
    "recover",
    "score",
    "simulate",
    "transfer_choices",
    "winners",
]
