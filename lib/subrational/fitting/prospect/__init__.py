"""Prospect theory's parameters, estimated from certainty equivalents or from choices."""

from subrational.fitting.prospect._answers import COLUMNS, TooLittleData
from subrational.fitting.prospect._fit import fit_prospect
from subrational.fitting.prospect._model import loss_aversion_bounds
from subrational.fitting.prospect._result import Parameter, ProspectFit

__all__ = ["Parameter", "ProspectFit", "fit_prospect", "loss_aversion_bounds"]
