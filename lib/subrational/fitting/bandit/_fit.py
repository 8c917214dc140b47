"""Fits the cognitive models to a table of trials, cell by cell, and checks fits by playing them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from subrational.envs.bandit import Task
from subrational.errors import SubrationalError, check_choice, check_whole
from subrational.fitting.bandit._measures import MEASURES, score
from subrational.fitting.bandit._models import MODELS, OutcomeRange, Parameters, checked, simulate
from subrational.fitting.bandit._trials import CELL, TrialGroup, describe, read_trials

_FEWEST_CHOICES = 20
# Where made-up learners are drawn from. Untied pairs do not overlap and omega stays clear of 0,
# since a model is no different from a simpler one where its extra parameter has no effect.
_DRAWN_FROM = Parameters(0.35, 0.05, 8, 3, 0, 0.1), Parameters(0.8, 0.25, 16, 6, 1.5, 0.6)


def fit(
    trials: pd.DataFrame,
    models: Sequence[str] | None = None,
    *,
    outcome_range: OutcomeRange = "cell",
    starts: int = 8,
    jobs: int | None = None,
) -> pd.DataFrame:
    """Fit each model to each cell by maximum likelihood. The lowest `bic` in a cell wins it.

    A cell is the runs that share a `task`, `model` and `condition`, as far as the table has those
    columns. Results call the last two `agent` and `prompt`, since `model` is the cognitive model.

    Args:
        trials: one row per trial in the order played, in the columns of the study's archive.
        models: names from `MODELS`. By default all eight, or the four with one beta for a cell
            whose choices all lie in one phase.
        outcome_range: what payouts are scaled by: the extremes of the whole "cell", as in the
            authors' fits, or those that the "run" has shown so far. A rare payout far from the rest
            stops the fit, unless you state the limits: `(low, high)` scales by them, and
            `("run", low, high)` only declares them.
        starts: how many fixed points each search starts from.
        jobs: how many cells to fit at once, or -1 for one per core. By default one, unless
            `joblib.parallel_config` says otherwise, which is how a Dask cluster takes the work.

    >>> fits = fit(simulate(3, Parameters(omega=0.25)), ["ABS", "REL"])
    >>> winners(fits)["model"].item()
    'REL'
    """
    from joblib import Parallel, delayed

    from subrational.fitting.bandit._likelihood import fit_cell

    check_whole("starts", starts, 1, 10_000)
    if jobs is not None and jobs != -1:
        check_whole("jobs, unless -1,", jobs, 1)
    if models is not None:
        models = [models] if isinstance(models, str) else list(models)
        for name in models or [""]:
            check_choice("cognitive model", name, MODELS)
    cells = read_trials(trials).cells(outcome_range)
    work = [delayed(fit_cell)(cell, _usable(models, cell), starts) for cell in cells]
    return pd.DataFrame([row for rows in Parallel(n_jobs=jobs)(work) for row in rows])


def winners(fits: pd.DataFrame) -> pd.DataFrame:
    """The row with the lowest BIC in each cell of `fits`, and for each outcome range if stated."""
    ranked = fits.reset_index(drop=True).sort_values("bic", kind="stable")
    keys = [name for name in ["outcome_range", *CELL] if name in fits]
    return (ranked.drop_duplicates(keys) if keys else ranked.head(1)).sort_index()


def negative_log_likelihood(
    trials: pd.DataFrame, parameters: Parameters, *, outcome_range: OutcomeRange = "cell"
) -> float:
    """How unlikely the choices are for a learner with `parameters`, summed over all cells."""
    from subrational.fitting.bandit._likelihood import nll_and_gradient

    cells = read_trials(trials).cells(outcome_range)
    return sum(nll_and_gradient(checked(parameters), cell)[0] for cell in cells)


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


def _usable(models: Sequence[str] | None, cell: TrialGroup) -> list[str]:
    (position, transfer), who = cell.choices.T, describe(cell.names)
    if len(position) < _FEWEST_CHOICES:
        raise SubrationalError(
            f"{who} has {len(position)} valid choices. A fit needs at least {_FEWEST_CHOICES}."
        )
    if position.min() == position.max():
        raise SubrationalError(
            f"{who} always chooses the same listed position, which says nothing about learning. "
            "Check that choice_idx is the position chosen, counted from 0."
        )
    usable = [name for name in MODELS if 0 < transfer.mean() < 1 or not MODELS[name].two_betas]
    if lacking := [name for name in models or () if name not in usable]:
        raise SubrationalError(
            f"{who} has no {'training' if transfer.any() else 'transfer'} choices, so "
            f"{lacking[0]} cannot tell its two betas apart. Choose from: {', '.join(usable)}."
        )
    return [name for name in usable if models is None or name in models]
