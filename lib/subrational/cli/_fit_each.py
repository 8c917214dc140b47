"""`fit prospect --by`: one fit for each person, or each group."""

import json
import math
import warnings
from typing import Any

import pandas as pd
from tqdm import tqdm

from subrational.errors import SubrationalError, SubrationalWarning
from subrational.fitting.prospect import PARAMETERS, ProspectFit, TooLittleData, fit_prospect
from subrational.tables import label_column, print_csv

MAX_GROUPS = 5000

_CURVES = ("alpha", "beta", "gamma", "delta")


def fit_each(table: pd.DataFrame, by: str, pool: bool, as_json: bool, **options: Any) -> None:
    groups = table.groupby(label_column(table, by), sort=False)
    if groups.ngroups > MAX_GROUPS:
        raise SubrationalError(
            f"{by!r} has {groups.ngroups:,} values, over the limit of {MAX_GROUPS:,} fits."
        )
    if pool and options["shared"] is None:
        # Otherwise lambda takes up any chance difference between alpha and beta.
        options["shared"] = True
    # Fitting everyone together also finds a bad line before any time is spent on the groups.
    quick: dict[str, Any] = options | {"resamples": 0}
    everyone = fit_prospect(table, **quick)
    if by in {*everyone.to_dict(), *_row(everyone, everyone.to_dict())}:
        raise SubrationalError(
            f"The result has a column {by!r}. Pass --column group={by} --by group."
        )
    if pool:
        options["fixed"] = _pooled_curves(everyone) | options["fixed"]
    objects, rows, loose = [], [], 0
    for key, own in tqdm(groups, unit="fit", delay=2, leave=False, disable=None):
        fit, found = _fit(own, options)
        objects.append({by: key, **found})
        rows.append({by: key, **_row(fit, found)})
        loose += fit is None or bool(fit.loose)
    if loose:
        remedy = "" if pool else " Try --pool, which leaves only lambda to each, or --fix."
        _note(
            f"For {loose} of {len(rows)} values of {by!r}, so few answers cannot tell the "
            f"parameters apart: see their notes.{remedy}"
        )
    if as_json:
        print(json.dumps(objects, indent=2, allow_nan=False, default=lambda value: value.item()))
    else:
        print_csv(pd.DataFrame(rows))


def _pooled_curves(everyone: ProspectFit) -> dict[str, float]:
    if not everyone["lambda"].identified:
        raise SubrationalError(
            "--pool leaves only lambda to fit, and even all the answers together do not identify "
            f"it. {everyone['lambda'].note}"
        )
    held = {name: getattr(everyone.theory, name) for name in _CURVES}
    curves = ", ".join(f"{name} {value:.3f}" for name, value in held.items())
    _note(f"Held at everyone's fit: {curves}. The intervals take these as known.")
    return held


def _fit(own: pd.DataFrame, options: dict[str, Any]) -> tuple[ProspectFit | None, dict[str, Any]]:
    try:
        fit = fit_prospect(own, **options)
    except TooLittleData as error:
        status = dict.fromkeys(PARAMETERS, "unidentified")
        nothing = {"alpha": None, "gamma": None, "intervals": {}, "status": status}
        answers = float(own["count"].sum()) if "count" in own else len(own)
        return None, {**nothing, "answers": answers, "notes": [str(error)]}
    return fit, fit.to_dict()


def _row(fit: ProspectFit | None, found: dict[str, Any]) -> dict[str, Any]:
    row = {"answers": found["answers"]}
    for name in PARAMETERS:
        low, high = (fit[name].low, fit[name].high) if fit else (math.nan, math.nan)
        is_value = fit and fit[name].status != "on_bound"
        row |= {
            name: round(fit[name].value, 4) if fit and is_value else math.nan,
            f"{name}_low": round(low, 4),
            f"{name}_high": round(high, 4),
            f"{name}_status": found["status"][name],
        }
    return row | {"notes": " ".join(fit.notes if fit else found["notes"])}


def _note(text: str) -> None:
    warnings.warn(text, SubrationalWarning, stacklevel=1)
