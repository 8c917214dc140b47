"""The compiled likelihood of the six-parameter learner, and the search for its maximum."""

from collections.abc import Sequence
from functools import cache
from math import exp, log
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import fmin_l_bfgs_b
from scipy.stats import qmc
from threadpoolctl import ThreadpoolController

from subrational.fitting.bandit._models import HIGHEST, LOWEST, MODELS, LearningModel, Parameters
from subrational.fitting.bandit._trials import TrialGroup
from subrational.players import Array

ALPHA_CON, ALPHA_DIS, BETA_TRAIN, BETA_TRANSFER, BIAS, OMEGA = range(6)

# Rates and betas are searched as logarithms, which straightens the ridge along which a lower rate
# trades against a higher beta. Omega, the steepest of the rest, moves in smaller steps.
_LOGGED = np.array([True, True, True, True, False, False])
_UNITS = np.array([1.0, 1.0, 1.0, 1.0, 1.0, 0.25])
_NEAR = 0.01
# L-BFGS-B's stopping rules: enough to rank the starts, then enough to agree across machines.
_ROUGH = {"factr": 1e9, "pgtol": 0.3}
_EXACT = {"factr": 1e4, "pgtol": 1e-4}
# On matrices this small, extra BLAS threads only spin: they double the cost, or worse under load.
_THREADS = ThreadpoolController()


def fit_cell(cell: TrialGroup, models: Sequence[str], starts: int) -> list[dict[str, Any]]:
    """A row of results for each of `models`, which come in the order of `MODELS`."""
    best: dict[LearningModel, tuple[float, Parameters]] = {}
    valid, rows = len(cell.choices), []
    for name in models:
        model, ties = MODELS[name], MODELS[name].ties
        # Starting also from the best simpler fit keeps a model from losing to one that it holds.
        simpler = sorted(end for other, end in best.items() if model.extends(other))
        origins = [*_guesses(starts), *(parameters for _, parameters in simpler[:1])]
        with _THREADS.limit(limits=1, user_api="blas"):
            ends = [_descend(cell, ties, origin, _ROUGH) for origin in origins]
            nll, parameters = best[model] = _descend(cell, ties, min(ends)[1], _EXACT)
        row = {"model_index": list(MODELS).index(name), "model": name, "n_params": model.size}
        row |= {"n_valid": valid, "nll": nll, "bic": 2 * nll + model.size * np.log(valid)}
        near = sum(rough <= nll + _NEAR for rough, _ in ends)
        rows.append({**cell.names, **row, **parameters._asdict(), "starts_near_best": near})
    return rows


@cache
def _guesses(count: int) -> list[Parameters]:
    """Fixed points spread over the plausible range, so that a fit needs no seed."""
    spread = (qmc.Halton(5, scramble=False).random(count) + 0.5) % 1
    low, high = np.log([0.05, 0.01, 3, 3]), np.log([0.95, 0.95, 30, 30])
    rates = np.exp(low + spread[:, :4] * (high - low))
    return [Parameters(*row) for row in np.column_stack([rates, [0.5] * count, 0.6 * spread[:, 4]])]


def _descend(
    cell: TrialGroup, ties: Array, origin: Parameters, rules: dict[str, float]
) -> tuple[float, Parameters]:
    """The least misfit that L-BFGS-B finds over one model's free parameters, and where."""
    sources = ties.argmax(axis=0)
    logged, units = _LOGGED[sources], _UNITS[sources]
    given = np.array([origin, LOWEST, HIGHEST])[:, sources]
    start, *ends = np.log(given, out=given / units, where=logged)
    bounds = np.transpose(ends).tolist()

    def objective(point: Array) -> tuple[float, Array]:
        free = np.exp(point, out=point * units, where=logged)
        nll, gradient = nll_and_gradient(ties @ free, cell)
        return nll, gradient @ ties * np.where(logged, free, units)

    point, nll, _ = fmin_l_bfgs_b(objective, start, bounds=bounds, m=20, **rules)
    parameters = ties @ np.exp(point, out=point * units, where=logged)
    return float(nll), Parameters(*parameters.clip(LOWEST, HIGHEST).tolist())


def nll_and_gradient(parameters: Array, cell: TrialGroup) -> tuple[float, Array]:
    gradient = np.zeros(6)
    # Scratch space is made here because compiling NumPy's allocators takes longer than the rest.
    learned, weights = np.empty((cell.n_options, 4)), np.empty(3)
    return _sweep(parameters, cell.codes, cell.outcomes, learned, weights, gradient), gradient


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _sweep(
    parameters: Array,
    codes: NDArray[np.uint32],
    outcomes: Array,
    learned: Array,
    weights: Array,
    gradient: Array,
) -> float:
    """One pass over a `TrialGroup`. A row of `learned` is a machine's value, then that value's
    slopes in alpha_con, alpha_dis and omega, which are carried forward with it."""
    alpha_con, alpha_dis = parameters[ALPHA_CON], parameters[ALPHA_DIS]
    bias, omega = parameters[BIAS], parameters[OMEGA]
    nll = by_con = by_dis = by_omega = by_bias = 0.0
    # The softmax denominators are multiplied up, which saves a logarithm on nearly every trial.
    denominators = 1.0
    for trial in range(len(codes)):
        offered, choice, transfer = codes[trial, 3], codes[trial, 4], codes[trial, 5]
        if codes[trial, 6]:
            for option in range(len(learned)):
                learned[option, 0] = 0.5
                learned[option, 1] = learned[option, 2] = learned[option, 3] = 0.0

        if choice < offered:
            beta = parameters[BETA_TRAIN + transfer]
            first, second = codes[trial, 0], codes[trial, 1]
            # `odds` are log odds against the first machine. Each other position gets a weight in
            # the gradient: its chance, less 1 if it was chosen.
            gap = learned[second, 0] - learned[first, 0]
            odds = beta * gap - bias
            if offered == 2:
                against = -odds if choice == 1 else odds
                small = exp(-abs(against))
                total = 1 + small
                nll += 0.5 * (against + abs(against))
                missed = (1.0 if against > 0 else small) / total
                weights[1] = -missed if choice == 1 else missed
            else:
                third = beta * (learned[codes[trial, 2], 0] - learned[first, 0]) - bias
                top = odds if odds > third else third
                top = top if top > 0 else 0.0
                weights[1], weights[2] = exp(odds - top), exp(third - top)
                total = exp(-top) + weights[1] + weights[2]
                nll += top - (0.0 if choice == 0 else odds if choice == 1 else third)
                weights[1] = weights[1] / total - (choice == 1)
                weights[2] = weights[2] / total - (choice == 2)
            denominators *= total
            if denominators > 1e100:
                nll += log(denominators)
                denominators = 1.0
            for place in range(1, offered):
                option, weight = codes[trial, place], weights[place]
                gradient[BETA_TRAIN + transfer] += weight * (learned[option, 0] - learned[first, 0])
                by_con += weight * beta * (learned[option, 1] - learned[first, 1])
                by_dis += weight * beta * (learned[option, 2] - learned[first, 2])
                by_omega += weight * beta * (learned[option, 3] - learned[first, 3])
                by_bias -= weight

        if not transfer:
            for place in range(offered):
                option, excess = codes[trial, place], outcomes[trial, place, 1]
                surprise = outcomes[trial, place, 0] + omega * excess - learned[option, 0]
                confirms = 1.0 * ((place == choice) == (surprise >= 0))
                alpha = alpha_dis + confirms * (alpha_con - alpha_dis)
                learned[option, 0] += alpha * surprise
                learned[option, 1] = (1 - alpha) * learned[option, 1] + confirms * surprise
                learned[option, 2] = (1 - alpha) * learned[option, 2] + (1 - confirms) * surprise
                learned[option, 3] = (1 - alpha) * learned[option, 3] + alpha * excess

    gradient[ALPHA_CON], gradient[ALPHA_DIS] = by_con, by_dis
    gradient[BIAS], gradient[OMEGA] = by_bias, by_omega
    return nll + log(denominators)
