"""`fit prospect --by`: one fit for each person, or each group."""

import json
import math
from dataclasses import replace
from typing import Any

import pandas as pd
from tqdm import tqdm

from subrational.errors import SubrationalError, note
from subrational.fitting.prospect import Parameter, ProspectFit, TooLittleData, fit_prospect
from subrational.tables import label_column, print_csv

_MOST_FITS = 5000


def fit_each(table: pd.DataFrame, by: str, pool: bool, as_json: bool, **options: Any) -> None:
    groups = table.groupby(label_column(table, by), sort=False)
    if len(groups) > _MOST_FITS:
        raise SubrationalError(f"{by!r} has {len(groups):,} values. The limit is {_MOST_FITS:,}.")
    if pool and options["shared"] is None:
        # Otherwise lambda takes up any chance difference between alpha and beta.
        options["shared"] = True
    # Fitting everyone together also finds a bad line before any time is spent on the groups.
    quick: dict[str, Any] = options | {"resamples": 0}
    everyone = fit_prospect(table, **quick)
    if by in {*everyone.to_dict(), *_row(everyone)}:
        raise SubrationalError(
            f"The result has a column {by!r}. Pass --column group={by} --by group."
        )
    if pool:
        options["fixed"] = _pooled_curves(everyone) | options["fixed"]
    counted = tqdm(groups, unit="fit", delay=2, leave=False, disable=None)
    fits = {key: _fit(own, everyone, options) for key, own in counted}
    if loose := sum(bool(fit.loose) for fit in fits.values()):
        remedy = "" if pool else " Try --pool, which leaves only lambda to each, or --fix."
        note(
            f"For {loose} of {len(fits)} values of {by!r}, so few answers cannot tell the "
            f"parameters apart: see their notes.{remedy}"
        )
    if as_json:
        objects = [{by: key, **fit.to_dict()} for key, fit in fits.items()]
        print(json.dumps(objects, indent=2, allow_nan=False, default=lambda value: value.item()))
    else:
        print_csv(pd.DataFrame({by: key, **_row(fit)} for key, fit in fits.items()))


def _pooled_curves(everyone: ProspectFit) -> dict[str, float]:
    if not everyone["lambda"].identified:
        raise SubrationalError(
            "--pool leaves only lambda to fit, and even all the answers together do not identify "
            f"it. {everyone['lambda'].note}"
        )
    held = {name: getattr(everyone.theory, name) for name in ("alpha", "beta", "gamma", "delta")}
    curves = ", ".join(f"{name} {value:.3f}" for name, value in held.items())
    note(f"Held at everyone's fit: {curves}. The intervals take these as known.")
    return held


def _fit(own: pd.DataFrame, everyone: ProspectFit, options: dict[str, Any]) -> ProspectFit:
    """One group's fit. A group with too little data gets an empty one, and the rest go on."""
    try:
        return fit_prospect(own, **options)
    except TooLittleData as error:
        nothing = dict.fromkeys(everyone.parameters, Parameter("unidentified"))
        answers = float(own["count"].sum() if "count" in own else len(own))
        empty = replace(everyone, parameters=nothing, quality={}, loose=tuple(nothing))
        return replace(empty, answers=answers, notes=(str(error),))


def _row(fit: ProspectFit) -> dict[str, Any]:
    row = {"answers": fit.to_dict()["answers"]}
    for name, found in fit.parameters.items():
        row |= {
            name: math.nan if found.status == "on_bound" else round(found.value, 4),
            f"{name}_low": round(found.low, 4),
            f"{name}_high": round(found.high, 4),
            f"{name}_status": found.status,
        }
    return row | {"notes": " ".join(fit.notes)}
