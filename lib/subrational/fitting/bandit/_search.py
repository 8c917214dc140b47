"""Finds each model's most likely parameters for one cell."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import fmin_l_bfgs_b
from scipy.stats import qmc
from threadpoolctl import ThreadpoolController

from subrational.fitting._rows import Array
from subrational.fitting.bandit._likelihood import nll_and_gradient
from subrational.fitting.bandit._models import HIGHEST, LOWEST, MODELS, LearningModel, Parameters
from subrational.fitting.bandit._trials import TrialGroup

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


class End(NamedTuple):
    nll: float
    parameters: Parameters


def fit_cell(cell: TrialGroup, models: Sequence[str], starts: int) -> list[dict[str, Any]]:
    """A row of results for each of `models`, which come in the order of `MODELS`."""
    valid = cell.valid(transfer=False) + cell.valid(transfer=True)
    best: dict[LearningModel, End] = {}
    rows = []
    for name in models:
        model = MODELS[name]
        search = _Search(cell, model)
        # Starting also from the best simpler fit keeps a model from losing to one that it holds.
        simpler = sorted(end for other, end in best.items() if model.extends(other))
        origins = [*_guesses(starts), *(end.parameters for end in simpler[:1])]
        with _THREADS.limit(limits=1, user_api="blas"):
            ends = [search.descend(origin, _ROUGH) for origin in origins]
            nll, parameters = best[model] = search.descend(min(ends).parameters, _EXACT)
        rows.append(
            {
                "model_index": list(MODELS).index(name),
                "model": name,
                "n_params": model.size,
                "n_valid": valid,
                "nll": nll,
                "bic": 2 * nll + model.size * np.log(valid),
                **parameters._asdict(),
                "starts_near_best": sum(end.nll <= nll + _NEAR for end in ends),
            }
        )
    return rows


@cache
def _guesses(count: int) -> list[Parameters]:
    """Fixed points spread over the plausible range, so that a fit needs no seed."""
    spread = (qmc.Halton(5, scramble=False).random(count) + 0.5) % 1
    low, high = np.log([0.05, 0.01, 3, 3]), np.log([0.95, 0.95, 30, 30])
    rates = np.exp(low + spread[:, :4] * (high - low))
    return [Parameters(*row) for row in np.column_stack([rates, [0.5] * count, 0.6 * spread[:, 4]])]


class _Search:
    """L-BFGS-B over one model's free parameters."""

    def __init__(self, cell: TrialGroup, model: LearningModel) -> None:
        self._cell, self._ties = cell, model.ties
        self._sources = self._ties.argmax(axis=0)
        self._logged, self._units = _LOGGED[self._sources], _UNITS[self._sources]
        self._bounds = list(zip(self._point(LOWEST), self._point(HIGHEST), strict=True))

    def descend(self, origin: Parameters, rules: dict[str, float]) -> End:
        point, nll, _ = fmin_l_bfgs_b(
            self._objective, self._point(origin), bounds=self._bounds, m=20, **rules
        )
        parameters = np.clip(self._ties @ self._free(point), LOWEST, HIGHEST)
        return End(float(nll), Parameters(*parameters.tolist()))

    def _objective(self, point: Array) -> tuple[float, Array]:
        free = self._free(point)
        nll, gradient = nll_and_gradient(self._ties @ free, self._cell)
        return nll, gradient @ self._ties * np.where(self._logged, free, self._units)

    def _point(self, parameters: Parameters) -> Array:
        free = np.array(parameters, dtype=float)[self._sources]
        return np.log(free, out=free / self._units, where=self._logged)

    def _free(self, point: Array) -> Array:
        return np.exp(point, out=point * self._units, where=self._logged)
