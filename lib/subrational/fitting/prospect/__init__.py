"""Prospect theory's parameters, estimated from certainty equivalents or from choices."""

from subrational.fitting.prospect._answers import COLUMNS, TooLittleData, loss_aversion_bounds
from subrational.fitting.prospect._fit import Parameter, ProspectFit, fit_prospect

__all__ = ["Parameter", "ProspectFit", "fit_prospect", "loss_aversion_bounds"]
