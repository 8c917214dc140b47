"""Six open models on the price lists, 256 runs each (Wang et al. 2025, arXiv:2508.08992).

The authors release counts of each choice for every model, and the single runs of one.
"""

from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

import pandas as pd

from subrational.archives import Study
from subrational.experiments.prospect_theory.answers import choices
from subrational.experiments.prospect_theory.lotteries import PRICE_LISTS
from subrational.fitting.prospect import fit_prospect

TOLERANCES = {
    "fits": {"estimate": 1e-3, "low": 2e-3, "high": 2e-3},
    "quality": {"log_likelihood": 1e-3, "mcfadden_r2": 1e-6},
    "dependence": {"low": 2e-3, "high": 2e-3},
}

# The counts by row are the authors' own table.
UNSTORED = ("shares",)

# The authors' order. Their sigma is our alpha, which serves gains and losses alike.
_PARAMETERS = ("alpha", "lambda", "gamma")
_RISKIER = "U"


def tidy() -> pd.DataFrame:
    """How often each model made each choice, in the columns of `fit_prospect`. A is the safer."""
    rows = [
        (model, series, row, took_b, record["data"][series - 1][row - 1][took_b])
        for model, record in _files("processed")
        for series, row in PRICE_LISTS
        for took_b in (0, 1)
    ]
    return _with_lotteries(rows, "count")


def summarise() -> dict[str, pd.DataFrame]:
    """Shares by row; fits with the noise fixed, as the authors have it, and free; and the runs."""
    counts = tidy()
    fits, quality = [], []
    for model, record in sorted(_files("processed")):
        theirs = dict(zip(_PARAMETERS, record["parameters"], strict=True))
        printed = {"fixed": theirs | {"r2": record["McFadden R square"]}, "free": {}}
        for noise, reported in printed.items():
            fit = fit_prospect(counts[counts["model"] == model], noise=noise == "free")
            about = {"model": model, "noise": noise}
            for name in _PARAMETERS:
                found = fit[name]
                fits.append(
                    {**about, "parameter": name, "estimate": found.value, "low": found.low}
                    | {"high": found.high, "status": found.status, "reported": reported.get(name)}
                )
            measures = {name: fit.quality[name] for name in ("log_likelihood", "mcfadden_r2")}
            quality.append(about | measures | {"reported_r2": reported.get("r2")})
    by_row = counts.assign(riskier=counts["count"] * (counts["choice"] == "B"))
    totals = by_row.groupby(["model", "series", "row"])[["riskier", "count"]].sum()
    runs = _runs()
    return {
        "shares": totals.rename(columns={"count": "runs"}).reset_index(),
        "fits": pd.DataFrame(fits),
        "quality": pd.DataFrame(quality),
        "switching": _switching(runs),
        "dependence": _dependence(runs),
    }


def _files(folder: str) -> Iterator[tuple[str, Any]]:
    archive = Study("wang2025")
    for path in map(PurePosixPath, archive.paths):
        if path.parent.name == folder:
            yield path.stem, archive.read_json(str(path))


def _with_lotteries(rows: list[tuple], last: str) -> pd.DataFrame:
    table = pd.DataFrame(rows, columns=["model", "series", "row", "took_b", last])
    pairs = (PRICE_LISTS[key] for key in zip(table["series"], table["row"], strict=True))
    shown = choices(pairs, table.pop("took_b"))
    return pd.concat([table.iloc[:, :3], shown, table.iloc[:, 3:]], axis=1)


def _runs() -> pd.DataFrame:
    rows = [
        (model, series, row, run["choices"][series - 1][row - 1] == _RISKIER, number)
        for model, runs in _files("result")
        for number, run in enumerate(runs)
        for series, row in PRICE_LISTS
    ]
    return _with_lotteries(rows, "respondent")


def _switching(runs: pd.DataFrame) -> pd.DataFrame:
    """How many runs never go back to the safer lottery once the riskier one has got better."""
    took_b = (runs["choice"] == "B").astype(int)
    goes_back = took_b.groupby([runs["model"], runs["respondent"], runs["series"]]).diff() < 0
    consistent = ~goes_back.groupby([runs["model"], runs["respondent"]]).any()
    return consistent.groupby("model").agg(consistent="sum", runs="size").reset_index()


def _dependence(runs: pd.DataFrame) -> pd.DataFrame:
    """Intervals that allow for the choices of one run going together, with the noise free."""
    tables = [
        fit_prospect(table).table().assign(model=model).dropna(subset="low")
        for model, table in runs.groupby("model")
    ]
    return pd.concat(tables)[["model", "parameter", "low", "high"]].reset_index(drop=True)
