"""What a table of estimates holds: their variances, their studies and their moderators."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from subrational.errors import SubrationalError
from subrational.fitting._rows import LARGEST, check_table, named_like, numbers
from subrational.players import Array
from subrational.stats import t_margin
from subrational.tables import label_column, place, refuse

_MOST_COEFFICIENTS = 200
_MOST_CELLS = 5_000_000
# The square of a standard error rounded to three or four places can be this far off.
_SE_AGREEMENT = 0.05
# What a column of studies, or of other groups of rows, tends to be called.
_STUDY = r"study|studies|paper|article|publication|trial|author|reference|ref|citation|doi"
_OTHER_GROUP = r"experiment|sample(?!.?size)|cluster|lab|source|id"
# The labels of pooled rows in papers, and in the output of RevMan, metafor, meta and Stata.
_SUMMARY = (
    r"(?i)\W*(\w[-+]\w )?((grand|total|sub-?(total|group)|overall|pooled|combined|summary|all|"
    r"weighted|average|mean|random|fixed|common|equal|[rfe]e model|meta-?analy(sis|tic))[- ]*)+"
    r"((effect|estimate|model|result|studie|size|\b([orh]r|[sw]?md|es|[dgr]))s? *)*"
    r"(for .*|[(\[,:].*)?\W*"
)


def read_estimates(
    table: pd.DataFrame, moderators: Sequence[str], independent: bool
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each row's `label, estimate, variance, low, high` and `study` from 0; and its moderators."""
    check_table(table)
    estimates, variances = numbers(table, "estimate"), _variances(table)
    _refuse_summary_rows(table, estimates, variances, moderators)
    values = _moderators(table, moderators)
    study = np.arange(len(table)) if independent else _studies(table, moderators)
    named = table.filter(["label", "study"]).astype(object).fillna("")
    labels = [place(table, row) for row in table.index] if named.empty else named.iloc[:, 0]
    rows = pd.DataFrame({"label": list(map(str, labels)), "estimate": estimates, "study": study})
    reach = t_margin(np.sqrt(variances), np.inf)
    return rows.assign(variance=variances, low=estimates - reach, high=estimates + reach), values


def _variances(table: pd.DataFrame) -> Array:
    found = {n: numbers(table, n, 0, strict=True) for n in ("se", "variance") if n in table}
    if not found:
        present = ", ".join(map(str, table.columns))
        raise SubrationalError(f"The table has no column 'se' or 'variance', only: {present}.")
    for name, values in found.items():
        refuse(table, name, values < 1 / LARGEST, "large enough to compute with")
    if len(found) == 2:
        differ = np.abs(found["se"] / np.sqrt(found["variance"]) - 1) > _SE_AGREEMENT
        refuse(table, "variance", differ, "the square of 'se'", "Keep one of the two columns.")
    return found["variance"] if "variance" in found else found["se"] ** 2


def _refuse_summary_rows(
    table: pd.DataFrame, estimates: Array, variances: Array, moderators: Sequence[str]
) -> None:
    """A table copied from a paper often holds its own pooled estimate, which would count twice."""
    for name in dict.fromkeys([table.columns[0], *named_like(table, f"{_STUDY}|label|name")]):
        if name not in moderators:
            pooled = table[name].astype(str).str.fullmatch(_SUMMARY, na=False)
            advice = "That names a pooled result. Delete the row, or relabel it if it is a study."
            refuse(table, name, pooled, "a study's own", advice)
    # Whatever its label, a last row that is the precision-weighted mean of the others gives itself
    # away. A study of its own would hardly match both their mean and its standard error.
    weights = 1 / variances[:-1]
    if len(weights) > 1:
        se = weights.sum() ** -0.5
        if (
            abs(np.sqrt(variances[-1]) / se - 1) < _SE_AGREEMENT
            and abs(estimates[-1] - np.average(estimates[:-1], weights=weights)) < se / 10
        ):
            advice = "With its error it pools the rows above. Delete it, or move it up if a study."
            refuse(table.tail(1), "estimate", [True], "a study's own", advice)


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


def _moderators(table: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """Each moderator as numbers, or as categories in sorted order."""
    found, terms = pd.DataFrame(index=range(len(table))), 1
    for name in names:
        if name in found or name in ("estimate", "intercept"):
            cause = "is named twice" if name in found else "cannot be a moderator"
            raise SubrationalError(f"{name} {cause}.")
        text = label_column(table, name).astype(str)
        # A column with any number in it must be all numbers. Otherwise one slip of the keyboard
        # would turn a slope into a level for every value.
        as_levels = table[name].dtype == "category" or pd.to_numeric(text, "coerce").isna().all()
        found[name] = pd.Categorical(text) if as_levels else numbers(table, name)
        if found[name].nunique() == 1:
            raise SubrationalError(f"The moderator {name} is {text.iloc[0]!r} on every row.")
        terms += text.nunique() - 1 if as_levels else 1
        if terms > (limit := min(_MOST_COEFFICIENTS, _MOST_CELLS // len(table))):
            cause = f"has {text.nunique():,} levels, which make" if as_levels else "makes"
            raise SubrationalError(
                f"The moderator {name} {cause} {terms:,} coefficients, over the limit of {limit} "
                f"for {len(table):,} estimates. Use fewer, or call it study if it names studies."
            )
    if len(table) <= terms:
        raise SubrationalError(
            f"Too little data: this model needs at least {terms + 1} estimates, "
            f"and the table has {len(table)}."
        )
    return found


def design_matrix(moderators: pd.DataFrame) -> pd.DataFrame:
    """An intercept, a column for each numeric moderator, and one for each level but the first."""
    parts = (pd.get_dummies(moderators[[n]], prefix_sep="=", drop_first=True) for n in moderators)
    return pd.concat([pd.Series(1, moderators.index, name="intercept"), *parts], axis=1) * 1.0
