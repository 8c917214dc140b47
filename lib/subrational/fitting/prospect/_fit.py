"""The fit itself, and the verdict on each parameter."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from subrational.errors import SubrationalError, check_choice, check_flag, check_number, check_whole
from subrational.fitting.prospect._answers import ProspectAnswers, TooLittleData, check_respondents
from subrational.fitting.prospect._likelihood import (
    BOUNDS,
    SENSITIVITY,
    ProspectModel,
    Shared,
    best_point,
    profile,
    resampled,
)
from subrational.players import Array
from subrational.stats import t_margin
from subrational.theory.prospect import WEIGHTINGS, ProspectTheory

PARAMETERS = ("alpha", "beta", "gamma", "delta", "lambda")
_COLUMNS = ["parameter", "estimate", "low", "high", "status", "note"]
_FEWEST_RESAMPLES = 100
_NOT_MONOTONE_BELOW = 0.28
_WIDEST_RATIO = 3

# Values fit equally well while the deviance has risen by this share of what ends the interval.
# Around an ordinary minimum they span 5% of the interval; a quarter or more is a plateau.
_EQUALLY_WELL = 0.0025
_PLATEAU = 0.25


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


def fit_prospect(
    table: pd.DataFrame,
    *,
    weighting: str = "tk",
    noise: bool = True,
    shared: Shared = None,
    fixed: Mapping[str, float] | None = None,
    resamples: int = 1000,
    seed: int = 0,
) -> ProspectFit:
    """Fit certainty equivalents by least squares, or choices by a logit in the values' difference.

    Intervals come from the profile likelihood. With a `respondent` column, each end moves out to
    that of a bootstrap over respondents if that is further: the first allows for the coarseness of
    the questions, the second for one respondent's answers going together.

    Args:
        table: `outcome_1, outcome_2, probability` (of the first) and `certainty_equivalent`; or
            those three with each of the prefixes `a_` and `b_`, and `choice` (A or B). Optional:
            `count` (how many answers a row stands for) and `respondent`. A mixed lottery with a
            certainty equivalent of 0 is read as a break-even gain.
        weighting: "tk" or "prelec".
        noise: estimate how sharply choices follow value. False fixes that at 1 per unit of value,
            which leaves curvature to absorb the noise.
        shared: tie beta to alpha and delta to gamma. By default they are tied if the table has
            gains and losses, but not separate lotteries of each. "curvature" ties beta alone,
            which is enough to free lambda of the currency.
        fixed: parameters to hold at given values.
        resamples: the size of the bootstrap, or 0 for none, which takes answers as independent.

    >>> lotteries = {"outcome_1": 100, "outcome_2": 0, "probability": [0.05, 0.25, 0.5, 0.75, 0.95]}
    >>> answers = pd.DataFrame({**lotteries, "certainty_equivalent": [14, 25, 36, 52, 78]})
    >>> gamma = fit_prospect(answers)["gamma"]
    >>> round(gamma.value, 1), gamma.status
    (0.6, 'estimated')
    """
    check_choice("weighting", weighting, WEIGHTINGS)
    check_flag("noise", noise)
    if shared not in (None, "curvature"):
        check_flag("shared", shared)
    for name, value in (fixed or {}).items():
        check_number(name, value, *BOUNDS[check_choice("parameter", name, PARAMETERS)])
    if 0 < check_whole("resamples", resamples, 0, 100_000) < _FEWEST_RESAMPLES:
        raise SubrationalError(f"resamples must be 0, or at least {_FEWEST_RESAMPLES}.")
    check_whole("seed", seed)
    answers = ProspectAnswers(table)
    if resamples:
        check_respondents(table)
    if not (noise or answers.are_choices):
        raise SubrationalError("Noise can be fixed only for choices, not certainty equivalents.")
    model = ProspectModel(answers, weighting, noise, shared, dict(fixed or {}))
    _check_enough(model)

    point, least = best_point(model)
    mirrored = _mirrored(model, point)
    # Such a parameter has no slope at 1, which would hide what it is confounded with.
    flat, rank = _confounded(model, np.where(mirrored, np.log(0.5), point))
    quality, rise = _quality(model, point, least, rank)
    parameters = {name: _not_fitted(model, name) for name in PARAMETERS}
    for place in np.flatnonzero(mirrored & ~flat).tolist():
        found = np.exp(point[place])
        note = f"With only even chances, the best value, {found:.2f}, fits as its reciprocal does."
        parameters[model.free[place]] = Parameter("unidentified", note=note)
    asked = [n for n in PARAMETERS if n in model.free and (n != "lambda" or model.has_trade_offs)]
    places = np.flatnonzero(np.isin(model.free, asked) & ~flat & ~mirrored).tolist()
    wide, level = profile(model, point, least, places, rise * np.array([1, _EQUALLY_WELL]))
    bootstrap = resamples > 0 and answers.respondents > 1
    drawn = resampled(model, point, resamples, seed) if bootstrap else np.c_[point, point]
    for row, place in enumerate(places):
        name = model.free[place]
        parameters[name] = _judge(name, point[place], wide[row], level[row], drawn[place])
    parameters |= dict(_hanging_on_a_bound(parameters))
    at = {name: value.item() for name, value in model.named(point[None]).items()}
    for name, twin in model.tied.items():
        if model.has_losses:
            parameters[name] = Parameter("assumed", parameters[twin].value, note=f"Tied to {twin}.")
    loose = tuple(n for n in asked if not parameters[n].high <= _WIDEST_RATIO * parameters[n].low)
    curves = at["alpha"], at["beta"], at["lambda"], at["gamma"], at["delta"]
    return ProspectFit(
        method="choice" if answers.are_choices else "certainty_equivalent",
        parameters=parameters,
        theory=ProspectTheory(*curves, weighting),
        quality=quality,
        answers=float(answers.count.sum()),
        respondents=answers.respondents if bootstrap else 0,
        notes=tuple(_notes(model, parameters, loose)),
        loose=loose,
    )


def _check_enough(model: ProspectModel) -> None:
    answers = model.answers
    if not (answers.lotteries[..., 0] > answers.lotteries[..., 1]).any():
        raise TooLittleData("Too little data: no lottery has two possible outcomes.")
    if not set(model.free) - {SENSITIVITY}:
        raise TooLittleData("Every parameter that these lotteries involve is fixed.")
    # The margin lets shares that sum to a whole number count as that number.
    if answers.count.sum() < len(model.free) + 1 - 1e-6:
        raise TooLittleData(
            f"Too little data: fitting {', '.join(model.free)} needs at least "
            f"{len(model.free) + 1} answers, and the table has {answers.count.sum():g}."
        )


def _confounded(model: ProspectModel, point: Array) -> tuple[NDArray[np.bool_], int]:
    """Which parameters can change, alone or together, with no prediction changing; and the rank."""
    nudges = 1e-5 * np.eye(len(point))
    with np.errstate(all="ignore"):
        above, below = model.predict(point + nudges), model.predict(point - nudges)
        jacobian = np.nan_to_num(above - below, posinf=0, neginf=0).T
    # Each question counts alike, unless it is so nearly unmoved that its slopes are rounding.
    lengths = np.linalg.norm(jacobian, axis=1, keepdims=True)
    moved = lengths[:, 0] > 1e-8 * np.abs(above[0])
    rows = np.vstack([jacobian[moved] / lengths[moved], np.zeros((len(point), len(point)))])
    _, strengths, directions = np.linalg.svd(rows, full_matrices=False)
    flat = strengths <= 1e-7 * strengths[0]
    return np.linalg.norm(directions[flat], axis=0) > 1e-3, int((~flat).sum())


def _mirrored(model: ProspectModel, point: Array) -> NDArray[np.bool_]:
    """Which weighting parameters predict the same at 2 as at 1/2, though not as at 1."""
    weights = np.isin(model.free, ["gamma", "delta"])
    with np.errstate(all="ignore"):
        half, one, two = (
            model.predict(np.where(np.diag(weights), np.log(x), point)) for x in (0.5, 1, 2)
        )
    alike = np.asarray(np.isclose([half, one], two, atol=0).all(axis=2))
    return alike[0] & ~alike[1]


def _quality(
    model: ProspectModel, point: Array, least: float, rank: int
) -> tuple[dict[str, float], float]:
    """How well the best point fits, and the rise in deviance that ends a 95% interval."""
    answers = model.answers
    total = float(answers.count.sum())
    if answers.are_choices:
        quality = {
            "log_likelihood": -least / 2,
            "mcfadden_r2": float(1 - least / (2 * total * np.log(2))),
            SENSITIVITY: model.named(point[None])[SENSITIVITY].item(),
        }
        return quality, t_margin(1, np.inf) ** 2
    errors = answers.answer - model.predict(point[None])[0, answers.question]
    squares = float(answers.count @ errors**2)
    variance = max(squares / model.stake**2 / (total - rank), 1e-14)
    return {"rmse": (squares / total) ** 0.5}, variance * t_margin(1, total - rank) ** 2


def _not_fitted(model: ProspectModel, name: str) -> Parameter:
    if name in model.fixed:
        return Parameter("assumed", float(model.fixed[name]), note="Fixed.")
    if name == "lambda" and not model.has_trade_offs:
        return Parameter("unidentified", note="No question weighs a gain against a loss.")
    if name in model.free:
        return Parameter("unidentified", note="These questions confound it with another parameter.")
    lacking = "gain" if name in ("alpha", "gamma") else "loss"
    return Parameter("unidentified", note=f"No lottery has a {lacking}.")


def _judge(name: str, best: float, wide: Array, level: Array, drawn: Array) -> Parameter:
    """The verdict from the logs of the best value and of three intervals around it."""
    if np.isinf(wide).all():
        return Parameter("unidentified", note="Every value fits about as well as any other.")
    low, high = float(np.exp(min(wide[0], drawn[0]))), float(np.exp(max(wide[1], drawn[1])))
    if np.isinf(level).any():
        bound = BOUNDS[name][int(np.isinf(level[1]))]
        note = f"The fit runs to the search's limit of {bound:g}, which is not an estimate."
        return Parameter("on_bound", bound, low, high, note)
    if np.ptp(level) > max(1e-3, _PLATEAU * np.ptp(wide)):
        first, last = np.exp(level)
        note = f"Values from {first:.3g} to {last:.3g} fit equally well; this is their middle."
        return Parameter("range", float(first + last) / 2, low, high, note)
    return Parameter("estimated", float(np.exp(best)), low, high)


def _hanging_on_a_bound(parameters: Mapping[str, Parameter]) -> Iterator[tuple[str, Parameter]]:
    """Estimates that would move with the search's limit, because a curve's shape is held there."""
    for side in (("alpha", "gamma"), ("beta", "delta")):
        for stuck in (name for name in side if parameters[name].status == "on_bound"):
            note = f"It depends on where the search for {stuck} stops. Fix {stuck} to estimate it."
            for name in (*side, "lambda"):
                if parameters[name].identified:
                    yield name, Parameter("unidentified", note=note)


def _notes(
    model: ProspectModel, parameters: Mapping[str, Parameter], loose: tuple[str, ...]
) -> Iterator[str]:
    if loose:
        others = [name for name in model.free if name not in ("lambda", SENSITIVITY)]
        remedy = f" Pool several people, or fix {' and '.join(others[:2])}." if others else ""
        if "lambda" in loose and {"alpha", "beta"} <= set(others):
            remedy += " Tying them, with --shared, steadies lambda."
        yield (
            "So few answers cannot tell the parameters apart: they do not narrow "
            f"{', '.join(loose)} to within a factor of {_WIDEST_RATIO}.{remedy}"
        )
    if parameters["lambda"].identified and parameters["alpha"].value != parameters["beta"].value:
        yield "As alpha and beta may differ, lambda holds at one unit of this currency only."
    for name in ("gamma", "delta"):
        small = parameters[name].identified and parameters[name].value < _NOT_MONOTONE_BELOW
        if small and model.weighting == "tk":
            yield f"At this {name} the tk weight does not always rise with probability; try prelec."
