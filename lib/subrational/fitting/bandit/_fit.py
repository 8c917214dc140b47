"""Fits the cognitive models to a table of trials, cell by cell."""

from collections.abc import Sequence

import pandas as pd

from subrational.errors import SubrationalError, check_choice, check_whole
from subrational.fitting.bandit._models import MODELS, OutcomeRange, Parameters, checked
from subrational.fitting.bandit._trials import CELL, TrialGroup, describe, read_trials

_FEWEST_CHOICES = 20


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

    >>> from subrational.fitting.bandit import simulate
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
