"""From a table of estimates to a fitted model."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import chdtrc, stdtr, stdtrit

from subrational.errors import SubrationalError, check_choice, check_flag
from subrational.fitting._rows import Array, check_table, named_like, numbers, refuse
from subrational.fitting.meta._design import read_design
from subrational.fitting.meta._levels import Sample, reml_variances
from subrational.fitting.meta._result import MetaAnalysis, Regression
from subrational.tables import label_column, place

_FEW_STUDIES = 10
# The square of a standard error rounded to three or four places can be this far off.
_SE_AGREEMENT = 0.05
# What a column of studies, or of other groups of rows, tends to be called.
_STUDY = r"study|studies|paper|article|publication|trial|author|reference|ref|citation|doi"
_OTHER_GROUP = r"experiment|sample(?!.?size)|cluster|lab|source|id"
# The labels of pooled rows in papers, and in the output of RevMan, metafor, meta and Stata.
_SUMMARY = (
    r"(?i)\W*((grand|total|sub-?(total|group)|overall|pooled|combined|summary|all|weighted|average|"
    r"mean|random|fixed|common|equal|[rfe]e model)[- ]*)+"
    r"((effect|estimate|model|result|studie|size)s? *)*(for .*|[(\[,:].*)?\W*"
)


def meta_analysis(
    table: pd.DataFrame,
    *,
    moderators: Sequence[str] = (),
    method: str = "reml",
    small_sample: bool = False,
    independent: bool = False,
) -> MetaAnalysis:
    """Pool estimates whose true effects vary.

    Args:
        table: `estimate`, and `se` or `variance`. With `study`, the estimates of one study share a
            random effect, which makes three levels. An optional `label` names each row.
        moderators: columns to regress on. Text is a set of levels, set against the first in order.
        method: "reml", or "dl" (DerSimonian and Laird; two levels only).
        small_sample: take intervals from Student's t, on as many degrees of freedom as there are
            studies less coefficients, and not from the normal.
        independent: take every row for a study of its own, whatever the other columns suggest.

    >>> table = pd.DataFrame({"estimate": [0.35, 0.4, 0.3], "se": [0.1, 0.15, 0.2]})
    >>> pooled = meta_analysis(table)
    >>> round(pooled.estimate, 3), round(pooled.se, 3)
    (0.356, 0.077)
    """
    check_choice("method", method, ("reml", "dl"))
    check_flag("small_sample", small_sample)
    check_table(table)
    estimates, variances = numbers(table, "estimate"), _variances(table)
    moderators = [moderators] if isinstance(moderators, str) else moderators
    _refuse_summary_rows(table, estimates, variances, moderators)
    design = read_design(table, moderators)
    apart = check_flag("independent", independent)
    study = np.arange(len(table)) if apart else _studies(table, moderators)
    studies, terms = int(study.max()) + 1, len(design.terms)
    nested = studies < len(table)

    # Centred and scaled, so that neither the estimates' unit nor a column of years upsets the fit.
    unit, centre = float(np.sqrt(np.median(variances))), float(np.median(estimates))
    rescale = _standardiser(design.matrix)
    sample = Sample(
        (estimates - centre) / unit, variances / unit**2, design.matrix @ rescale, study
    )
    if nested:
        _check_nesting(sample, method)
    q, typical = _heterogeneity(sample)
    if method == "reml":
        between, within = reml_variances(sample, nested)
    else:
        between, within = 0.0, typical * max(q / (len(table) - terms) - 1, 0)
    slopes, covariance, _, _ = sample.regress(between, within)
    freedom = max(studies - terms, 1) if small_sample else np.inf
    critical = float(stdtrit(freedom, 0.975))
    slopes = unit * slopes + centre * np.eye(terms)[0]
    regression = Regression(design, rescale, slopes, unit**2 * covariance, critical)

    pooled = regression.combine(design.row({}))
    tau2 = (between + within) * unit**2
    reach = critical * float(np.sqrt(pooled.se**2 + tau2))
    coefficients = pd.DataFrame([regression.combine(row) for row in np.eye(terms)])
    coefficients["p"] = 2 * stdtr(freedom, -abs(coefficients["estimate"] / coefficients["se"]))
    coefficients.insert(0, "term", design.terms)
    weights = sample.weigh(sample.x, between, within)[0] @ covariance[0]
    return MetaAnalysis(
        *pooled,
        tau2=tau2,
        tau2_between=between * unit**2 if nested else None,
        tau2_within=within * unit**2 if nested else None,
        q=q,
        q_p=float(chdtrc(len(table) - terms, q)),
        i2=100 * (between + within) / (between + within + typical),
        prediction=(pooled.estimate - reach, pooled.estimate + reach),
        estimates=len(table),
        studies=studies,
        method=method,
        notes=tuple(_notes(studies, small_sample)),
        coefficients=coefficients,
        rows=_rows(table, estimates, variances).assign(weight=weights),
        _regression=regression,
    )


def _variances(table: pd.DataFrame) -> Array:
    found = {
        name: numbers(table, name, 0, strict=True) for name in ("se", "variance") if name in table
    }
    if not found:
        present = ", ".join(map(str, table.columns))
        raise SubrationalError(
            f"The table has no column 'se' or 'variance'. Its columns are: {present}."
        )
    if len(found) == 2:
        differ = np.abs(found["se"] / np.sqrt(found["variance"]) - 1) > _SE_AGREEMENT
        refuse(table, differ, "variance", "that is not the square of 'se'. Keep one column")
    return found["variance"] if "variance" in found else found["se"] ** 2


def _refuse_summary_rows(
    table: pd.DataFrame, estimates: Array, variances: Array, moderators: Sequence[str]
) -> None:
    """A table copied from a paper often holds its own pooled estimate, which would count twice."""
    for name in dict.fromkeys([table.columns[0], *named_like(table, f"{_STUDY}|label")]):
        if name not in moderators:
            pooled = table[name].astype(str).str.fullmatch(_SUMMARY, na=False)
            rule = "that names a pooled result. Delete the row, or relabel it if it is a study"
            refuse(table, pooled, name, rule)
    # Whatever its label, a last row that is the precision-weighted mean of the others gives itself
    # away. A study of its own would hardly match both their mean and its standard error.
    weights = 1 / variances[:-1]
    if len(weights) > 1:
        se = weights.sum() ** -0.5
        if (
            abs(np.sqrt(variances[-1]) / se - 1) < _SE_AGREEMENT
            and abs(estimates[-1] - np.average(estimates[:-1], weights=weights)) < se / 10
        ):
            rule = "with its error it pools the rows above. Delete it, or move it up if a study"
            refuse(table.tail(1), [True], "estimate", rule)


def _studies(table: pd.DataFrame, moderators: Sequence[str]) -> NDArray[np.intp]:
    if "study" in table:
        return pd.factorize(label_column(table, "study"))[0]
    # Estimates of one study, taken as independent, would give too narrow an interval.
    for name in named_like(table, f"{_STUDY}|{_OTHER_GROUP}", moderators):
        # An author's papers of different years are different studies.
        keys = table.filter([name, "year"] if "author" in str(name).lower() else [name]).dropna()
        if keys.duplicated().any() or 0 < table[name].count() < len(table):
            raise SubrationalError(
                f"The column {name!r} may group the rows into studies. If it does, pass --column "
                f"'study={name}'. If every row is a study of its own, pass --independent."
            )
    return np.arange(len(table))


def _standardiser(matrix: Array) -> Array:
    """The matrix that gives every column but the intercept a mean of 0 and a spread of 1."""
    spreads = np.append(1, matrix[:, 1:].std(axis=0))
    rescale = np.diag(1 / spreads)
    rescale[0, 1:] = -matrix[:, 1:].mean(axis=0) / spreads[1:]
    return rescale


def _check_nesting(sample: Sample, method: str) -> None:
    if method != "reml":
        raise SubrationalError("Three levels need the method reml. Use it, or --independent.")
    studies = sample.study.max() + 1
    inside = sample.x - pd.DataFrame(sample.x).groupby(sample.study).transform("mean").to_numpy()
    rank = studies + np.linalg.matrix_rank(inside, tol=1e-8)
    if rank == sample.x.shape[1]:
        cause = "every row is from one study" if studies == 1 else "the moderators tell them apart"
        raise SubrationalError(
            f"Too little data for the variance between studies: {cause}. Pass --independent."
        )
    if rank == len(sample.y):
        raise SubrationalError(
            "Too little data for the variance within studies: the moderators account for every "
            "difference within one. Drop a moderator, or pass --independent."
        )


def _heterogeneity(sample: Sample) -> tuple[float, float]:
    """Cochran's Q, and the typical sampling variance of Higgins and Thompson (2002)."""
    _, covariance, q, _ = sample.regress(0, 0)
    weighed = sample.x / sample.v[:, None]
    trace = (1 / sample.v).sum() - np.trace(covariance @ weighed.T @ weighed)
    return max(q, 0.0), float((len(sample.y) - sample.x.shape[1]) / trace)


def _rows(table: pd.DataFrame, estimates: Array, variances: Array) -> pd.DataFrame:
    column = next((name for name in ("label", "study") if name in table), None)
    labels = (
        table[column].astype(object).fillna("")
        if column
        else [place(table, i) for i in table.index]
    )
    reach = stdtrit(np.inf, 0.975) * np.sqrt(variances)
    ends = {"low": estimates - reach, "high": estimates + reach}
    return pd.DataFrame({"label": list(map(str, labels)), "estimate": estimates, **ends})


def _notes(studies: int, small_sample: bool) -> Iterator[str]:
    if studies < _FEW_STUDIES and not small_sample:
        yield f"With {studies} studies, normal intervals tend to be too narrow; try --small-sample."
