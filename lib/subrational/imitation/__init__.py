"""Imitation after Coletta et al. (2024): smooth answers by KDE, and train a network to match."""

from typing import TYPE_CHECKING, Any

from subrational.imitation._file import checked_policy_path
from subrational.imitation._fit import fit
from subrational.imitation._held_out import held_out_error
from subrational.imitation._load import load
from subrational.imitation._policy import Policy
from subrational.imitation._population import Population, mix, population

if TYPE_CHECKING:
    from subrational.imitation._cloning import clone
    from subrational.imitation.network import Network

__all__ = [
    "Network",
    "Policy",
    "Population",
    "clone",
    "fit",
    "held_out_error",
    "load",
    "mix",
    "population",
]


def __getattr__(name: str) -> Any:
    # These two need torch, which takes seconds to import.
    if name in ("Network", "clone"):
        from subrational.imitation import _cloning

        return getattr(_cloning, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
