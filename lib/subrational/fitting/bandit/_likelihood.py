"""The compiled likelihood of the six-parameter learner, with its exact gradient."""

from math import exp, log

import numba
import numpy as np
from numpy.typing import NDArray

from subrational.fitting._rows import Array
from subrational.fitting.bandit._trials import TrialGroup

ALPHA_CON, ALPHA_DIS, BETA_TRAIN, BETA_TRANSFER, BIAS, OMEGA = range(6)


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
            # Log odds against the first machine; `weights` become chance less chosen.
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
