"""The chapter's estimates, from demonstrations and from the archive, in one table."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from subrational import llm
from subrational.errors import SubrationalError, check_choice
from subrational.experiments.prospect_theory import answers
from subrational.fitting.meta import MetaAnalysis, meta_analysis
from subrational.fitting.prospect import fit_prospect, loss_aversion_bounds
from subrational.stats import Estimate, bootstrap
from subrational.theory.prospect import ProspectTheory

__all__ = ["METHODS", "by_family_and_size", "pool", "toss_bounds"]

SURE, LISTS, FIXED = "certainty equivalents", "price lists", "price lists, noise fixed"
# Each method's table, and whether choice noise is estimated.
METHODS = {
    SURE: (answers.certainty_equivalents, True),
    LISTS: (answers.price_lists, True),
    FIXED: (answers.price_lists, False),
}
PARAMETERS = ("alpha", "gamma", "lambda")

_WHO = ["model", "evidence", "persona"]
_COLUMNS = [*_WHO, "method", "parameter", "estimate", "low", "high", "status"]


def classic(model: str) -> pd.DataFrame:
    """A model's answers to the main wording. A population counts as one persona."""
    return pool_populations(llm.load("prospect_theory", model).query("wording == 'classic'"))


def pool_populations(demonstrations: pd.DataFrame) -> pd.DataFrame:
    """Each member gives too few answers to fit, so it becomes a respondent of its population."""
    if "population" not in demonstrations:
        return demonstrations
    member = demonstrations["population"].notna()
    people = demonstrations.groupby(["persona", "respondent"]).ngroup()
    return demonstrations.assign(
        persona=demonstrations["population"].where(member, demonstrations["persona"]),
        respondent=people.where(member, demonstrations["respondent"]),
    )


def measure(
    demonstrations: pd.DataFrame, methods: tuple[str, ...] = tuple(METHODS)
) -> pd.DataFrame:
    """Alpha, gamma and lambda for each model and persona by each method, with their `status`.

    One curvature serves gains and losses, so that lambda does not depend on the currency. The
    column `delta` is the weighting of losses, which price lists cannot tell from gamma.
    """
    rows = []
    for (who, given), method in product(demonstrations.groupby(_WHO, sort=False), methods):
        tabulate, noise = METHODS[check_choice("method", method, METHODS)]
        shared: Any = "curvature" if method == SURE else True
        try:
            fit = fit_prospect(tabulate(given), noise=noise, shared=shared)
            found = fit.table().query("parameter in @PARAMETERS").assign(delta=fit["delta"].value)
        except SubrationalError as error:
            # A recording may lack a task, or have too few readable answers to it.
            found = pd.DataFrame({"parameter": PARAMETERS, "status": "no fit", "note": str(error)})
        rows.append(found.assign(**dict(zip(_WHO, who, strict=True)), method=method))
    return pd.concat(rows, ignore_index=True).reindex(columns=[*_COLUMNS, "note", "delta"])


def agents(estimates: pd.DataFrame) -> dict[str, ProspectTheory]:
    """An agent for each fit that identifies all three parameters, by model, persona and method."""
    found = {}
    for (model, persona, method), rows in estimates.groupby(["model", "persona", "method"]):
        if rows["status"].isin(["estimated", "range"]).all():
            alpha, gamma, aversion = rows.set_index("parameter").loc[list(PARAMETERS), "estimate"]
            delta = rows["delta"].fillna(gamma).iloc[0] if "delta" in rows else gamma
            who = ", ".join(filter(None, (str(model), str(persona))))
            found[f"{who}: {method}"] = ProspectTheory(alpha, alpha, aversion, gamma, delta)
    return found


def archived(fits: pd.DataFrame) -> pd.DataFrame:
    """The archive's summary `fits` in the columns of `measure`, with short model names."""
    rows = fits.assign(model=short_names(fits["model"]), evidence="archive", persona="")
    return rows.assign(method=np.where(fits["noise"] == "free", LISTS, FIXED))[_COLUMNS]


def short_names(models: pd.Series) -> pd.Series:
    """The archive's model names without their publisher or "-Instruct"."""
    return models.str.replace(r"^[^_/]*[_/]|-Instruct", "", regex=True)


def pool(estimates: pd.DataFrame, parameter: str) -> MetaAnalysis:
    """The log of one parameter in three levels: each model is a study, and the method moderates.

    Logs keep the intervals above zero. Only what is `estimated` within a closed interval enters,
    and that interval's width gives the standard error.
    """
    return meta_analysis(_logs(estimates, parameter), moderators=["method"], small_sample=True)


def by_family_and_size(open_models: pd.DataFrame) -> pd.DataFrame:
    """A meta-regression of each parameter of `archived` models, as their authors fitted it.

    Each `ratio` is a Qwen's value to another's of its size, or that for twice the weights. The
    other families have one model each, so they count as one.
    """
    published = open_models[open_models["method"] == FIXED]
    parts = []
    for parameter in PARAMETERS:
        rows = _logs(published, parameter)
        rows["family"] = rows["model"].str.startswith("Qwen").astype(float)
        rows["size"] = np.log2(rows["model"].str.extract(r"-(\d+)B")[0].astype(float))
        found = meta_analysis(rows, moderators=["family", "size"], small_sample=True)
        slopes = found.coefficients.set_index("term").loc[["family", "size"]]
        ratios = np.exp(slopes[["estimate", "low", "high"]]).rename(columns={"estimate": "ratio"})
        parts.append(ratios.reset_index().assign(parameter=parameter, models=len(rows)))
    return pd.concat(parts, ignore_index=True)


def _logs(estimates: pd.DataFrame, parameter: str) -> pd.DataFrame:
    rows = estimates[estimates["parameter"] == check_choice("parameter", parameter, PARAMETERS)]
    rows = rows[(rows["status"] == "estimated") & (rows["low"] > 0) & (rows["high"] < np.inf)]
    return rows.assign(
        estimate=np.log(rows["estimate"]),
        se=np.log(rows["high"] / rows["low"]) / (2 * 1.96),
        study=rows["model"],
        label=(rows["model"] + " " + rows["persona"]).str.strip() + ", " + rows["method"],
    )


def toss_bounds(demonstrations: pd.DataFrame) -> pd.DataFrame:
    """Each respondent's `low` and `high` bound on lambda from the coin tosses, at face value."""
    tosses = demonstrations.query("method == 'mixed_gamble' and action.notna()")
    keys = ["persona", "design", "respondent"]
    groups = tosses.groupby(keys) if len(tosses) else []
    rows = [(*key, *loss_aversion_bounds(answers.mixed_gambles(own))) for key, own in groups]
    return pd.DataFrame(rows, columns=[*keys, "low", "high"])


def design_effect(bounds: pd.DataFrame) -> Estimate:
    """Mean lambda with smaller losses less that with symmetric ones, from `toss_bounds`.

    The value compares the middles of the bounds. The interval runs from the least to the greatest
    gap that the bounds allow, each widened by resampling the respondents of both designs. One
    whose choices no lambda explains, or who never switches, has no bounds and is left out.
    """
    bounds = bounds[(bounds["low"] > 0) & bounds["high"].between(bounds["low"], np.inf, "left")]
    if bounds["design"].nunique() < 2:
        return Estimate(np.nan)
    smaller, symmetric = (
        bounds.loc[bounds["design"] == design, ["low", "high"]].to_numpy()
        for design in ("smaller_losses", "symmetric")
    )
    least = bootstrap(smaller[:, 0]).low - bootstrap(symmetric[:, 1]).high
    greatest = bootstrap(smaller[:, 1]).high - bootstrap(symmetric[:, 0]).low
    return Estimate(float(smaller.mean() - symmetric.mean()), least, greatest)
