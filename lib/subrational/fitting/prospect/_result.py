"""What a fit of prospect theory returns."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from subrational.errors import check_choice
from subrational.theory.prospect import ProspectTheory

PARAMETERS = ("alpha", "beta", "gamma", "delta", "lambda")
_COLUMNS = ["parameter", "estimate", "low", "high", "status", "note"]


@dataclass(frozen=True)
class Parameter:
    """One parameter, with its 95% interval. An end that the data leave open is 0 or infinity.

    Attributes:
        status: `estimated`; `range` if a stretch of values fits equally well, and `value` is its
            middle; `on_bound` if `value` is the limit of the search; `unidentified`, with no
            value; or `assumed`, if it was fixed or tied to another.
        note: why, unless it is estimated.
    """

    status: str
    value: float = math.nan
    low: float = math.nan
    high: float = math.nan
    note: str = ""

    @property
    def identified(self) -> bool:
        return self.status in ("estimated", "range")


@dataclass(frozen=True)
class ProspectFit:
    """A fit. Index it by a parameter's name: alpha, beta, gamma, delta or lambda.

    Attributes:
        method: `certainty_equivalent` or `choice`.
        theory: one best-fitting agent. Whatever the data do not identify is arbitrary in it.
        quality: `rmse` in the table's currency, or `log_likelihood`, `mcfadden_r2` (against a coin
            toss) and `sensitivity` (log odds per unit of value).
        respondents: how many were resampled; 0 if the intervals treat answers as independent.
        loose: the fitted parameters whose interval is open, or spans more than a factor of three.
    """

    method: str
    parameters: Mapping[str, Parameter]
    theory: ProspectTheory
    quality: Mapping[str, float]
    answers: float
    respondents: int
    notes: tuple[str, ...]
    loose: tuple[str, ...] = ()

    def __getitem__(self, name: str) -> Parameter:
        return self.parameters[check_choice("parameter", name, self.parameters)]

    def table(self) -> pd.DataFrame:
        """A row for each parameter: `parameter, estimate, low, high, status, note`."""
        rows = [(n, p.value, p.low, p.high, p.status, p.note) for n, p in self.parameters.items()]
        return pd.DataFrame(rows, columns=_COLUMNS)

    def to_dict(self) -> dict[str, Any]:
        """What `subrational fit prospect --json` prints. Only an identified value is a number."""
        items = self.parameters.items()
        found = {name: p.value for name, p in items if p.identified}
        intervals = {
            name: [end if 0 < end < math.inf else None for end in (p.low, p.high)]
            for name, p in items
            if not math.isnan(p.low)
        }
        return {
            "alpha": None,
            "gamma": None,
            **found,
            "intervals": intervals,
            "status": {name: p.status for name, p in items},
            "method": self.method,
            "weighting": self.theory.weighting,
            "answers": int(self.answers) if self.answers.is_integer() else self.answers,
            "respondents": self.respondents,
            **self.quality,
            "notes": [*(f"{name}: {p.note}" for name, p in items if p.note), *self.notes],
        }
