"""Plays the learner through fresh runs of a task, to check the fitter and its fits."""

import numpy as np
import pandas as pd

from subrational.envs.bandit import Task, get_task
from subrational.errors import check_choice, check_whole
from subrational.fitting.bandit._fit import fit, winners
from subrational.fitting.bandit._measures import MEASURES, score
from subrational.fitting.bandit._models import (
    MODELS,
    OutcomeRange,
    Parameters,
    checked,
    scaled_outcomes,
)
from subrational.fitting.bandit._trials import read_trials

# Where made-up learners are drawn from. Untied pairs do not overlap and omega stays clear of 0,
# since a model is no different from a simpler one where its extra parameter has no effect.
_DRAWN_FROM = Parameters(0.35, 0.05, 8, 3, 0, 0.1), Parameters(0.8, 0.25, 16, 6, 1.5, 0.6)


def simulate(
    task: int | Task,
    parameters: Parameters,
    runs: int = 30,
    *,
    seed: int = 0,
    outcome_range: OutcomeRange = "cell",
) -> pd.DataFrame:
    """The trials of a learner with `parameters`, in the columns that `fit` and `score` read.

    Args:
        task: one of the study's tasks, from 1 to 5, or your own.
        runs: how many times the learner plays it, each from the start.
        outcome_range: what payouts are scaled by, as in `fit`.

    >>> trials = simulate(3, Parameters(omega=0.25), runs=2)
    >>> trials.groupby("id").size().tolist()
    [88, 88]
    """
    rng = np.random.default_rng(check_whole("seed", seed))
    schedule = get_task(task).draw(runs, rng)
    alpha_con, alpha_dis, beta_train, beta_transfer, bias_first, omega = checked(parameters)
    runs, trials, width = schedule.options.shape
    absolute, relative = scaled_outcomes(schedule.payouts[:, : schedule.training], outcome_range)
    outcomes = np.nan_to_num((1 - omega) * absolute + omega * relative)

    # The largest of log odds plus Gumbel noise is a draw from their softmax.
    pulls = np.where(schedule.options >= 0, rng.gumbel(size=(runs, trials, width)), -np.inf)
    pulls[..., 0] += bias_first
    # An empty position points at a spare last column, which no choice reads.
    options = np.maximum(schedule.options, -1)
    values = np.full((runs, options.max() + 2), 0.5)
    run, choices = np.arange(runs)[:, None], np.empty((runs, trials), dtype=np.int64)
    for trial in range(trials):
        offered = values[run, options[:, trial]]
        training = trial < schedule.training
        beta = beta_train if training else beta_transfer
        choices[:, trial] = (beta * offered + pulls[:, trial]).argmax(axis=1)
        if training:
            surprise = outcomes[:, trial] - offered
            confirms = (np.arange(width) == choices[:, [trial]]) == (surprise >= 0)
            values[run, options[:, trial]] += np.where(confirms, alpha_con, alpha_dis) * surprise
    return schedule.table(choices)


def recover(
    task: int | Task, model: str, learners: int, *, runs: int = 30, seed: int = 0
) -> pd.DataFrame:
    """Make up learners of one `model`, simulate each, and fit all eight models to its choices.

    Returns:
        Per `learner` and `parameter`: its `true` value, the value `fitted` by the `generating`
        model, and the `winner` by BIC.
    """
    ties = MODELS[check_choice("cognitive model", model, MODELS)].ties
    rng = np.random.default_rng([check_whole("seed", seed), list(MODELS).index(model)])
    rows = []
    for learner in range(check_whole("learners", learners, 1)):
        true = Parameters(*(ties @ rng.uniform(*_DRAWN_FROM)[ties.argmax(axis=0)]))
        trials = simulate(task, true, runs, seed=int(rng.integers(2**32)))
        # Simulated payouts are all real, however rare. And choices made by the model itself have
        # one clear optimum, so few starts are enough.
        paid = read_trials(trials).payouts
        fits = fit(trials, outcome_range=(np.nanmin(paid), np.nanmax(paid)), starts=2)
        fitted, winner = fits.set_index("model").loc[model], winners(fits)["model"].item()
        rows += [
            (model, learner, winner, *pair, fitted[pair[0]]) for pair in true._asdict().items()
        ]
    columns = ["generating", "learner", "winner", "parameter", "true", "fitted"]
    return pd.DataFrame(rows, columns=columns)


def predict(fits: pd.DataFrame, runs: int = 100, *, seed: int = 0) -> pd.DataFrame:
    """Play each row of `fits` through fresh runs of its `task`, adding a column per measure."""
    check_choice("column", "task", fits.columns)
    means = []
    for place, row in enumerate(fits.to_dict("records")):
        scale, own_seed = row.get("outcome_range", "cell"), seed * len(fits) + place
        trials = simulate(row["task"], Parameters.of(row), runs, seed=own_seed, outcome_range=scale)
        means.append(score(trials, row["task"]).groupby("measure")["value"].mean())
    return fits.assign(**{name: [mean[name] for mean in means] for name in MEASURES})
