"""Takes a user's table of demonstrations through `subrational.imitation`."""

import re
import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd

from subrational import imitation, tables
from subrational.errors import SubrationalError, SubrationalWarning
from subrational.tables import is_number, label_column, place, require_columns

MAX_STATES = 5000
MAX_ACTIONS = 1001
MAX_LABELS = 500
MAX_PROBABILITIES = 250_000

_DIGITS = 6
_NOTABLE_GAP = 0.05
_FEWEST_TO_DOUBT = 4
# What oTree, Qualtrics and Google Forms record about a response.
_BOOKKEEPING = re.compile(
    r"(participant|session)[._].*|(.*[._])?(payoff|id|code|id_in_group|email|email_address)"
    r"|timestamp|(start|end|recorded)date|responseid|ipaddress|duration.*seconds.*"
)


def imitate(
    table: pd.DataFrame, state: list[str] | None, *, unordered: bool, order: Sequence[str] | None
) -> tuple[imitation.Policy, pd.DataFrame]:
    """The policy, and each demonstrated state's `probability` of each `action`."""
    require_columns(table, ["action"])
    rows = _answered(table, order or ())
    if state is None:
        state = [name for name in table if name != "action"]
        _doubt_states(rows, state)
    if "probability" in state:
        raise SubrationalError(
            "The result has a column 'probability', so rename yours: --column chance=probability."
        )
    if order and pd.api.types.is_numeric_dtype(rows["action"]):
        raise SubrationalError("These actions are numbers, which have an order. Leave out --order.")
    _refuse_a_question(rows)
    # One slip of the keyboard turns a column of amounts into labels.
    if not (unordered or order) and (slip := _word_among_numbers(rows, "action")):
        raise SubrationalError(f"{slip}. Correct it, or pass --unordered if these are labels.")
    for name in state:
        if slip := _word_among_numbers(rows, name):
            _note(f"{slip}, so they all count as labels.")

    # Stand-in names keep a state called "weight" apart from the library's own columns.
    stand_ins = {f"state {number}": name for number, name in enumerate(state)}
    demonstrations = pd.DataFrame(
        {key: label_column(rows, name).to_numpy() for key, name in stand_ins.items()}
    )
    demonstrations["action"] = label_column(rows, "action", order).to_numpy()
    _check_size(demonstrations, stand_ins)
    ordered = False if unordered else True if order else None
    policy = imitation.fit(demonstrations, list(stand_ins), actions=order, ordered=ordered)

    gap = (policy.fitted["probability"] - policy.fitted["density"]).abs().max()
    if gap > _NOTABLE_GAP:
        _note(
            f"The policy departs from the demonstrations by up to {gap:.2f}: it smooths over "
            "states that are many, or close together."
        )
    chances = policy.fitted[[*stand_ins, "action", "probability"]].round({"probability": _DIGITS})
    return policy.renamed(stand_ins), chances.rename(columns=stand_ins)


def _answered(table: pd.DataFrame, order: Sequence[str]) -> pd.DataFrame:
    named = set(map(tables.folded, order))
    blanks = [
        cell
        for cell in table["action"].unique()
        if tables.means_no_value(cell) and tables.folded(cell) not in named
    ]
    # Beside a plus, a dash is a minus.
    if "+" in table["action"].unique().tolist():
        blanks = [cell for cell in blanks if cell != "-"]
    empty = table["action"].isna() | table["action"].isin(blanks)
    if empty.all():
        raise SubrationalError("The column 'action' is empty.")
    if not empty.any():
        return table
    first = place(table, empty.idxmax()).lower()
    kept = f" If {blanks[0]!r} is an action, name them all with --order." if blanks else ""
    _note(f"Left out {empty.sum()} of {len(table)} rows for having no action, first {first}.{kept}")
    # The empty cells had made floats of whole numbers.
    rows = table[~empty].infer_objects()
    whole = {name: tables.whole_if_possible(rows[name]) for name in rows.select_dtypes(float)}
    return rows.assign(**whole)


def _doubt_states(rows: pd.DataFrame, state: list[str]) -> None:
    """Every column is state unless told otherwise, which an export seldom means."""
    # Stacking repeats a line, and with it whatever is unique to that line.
    lines = rows.index.nunique()
    unique = [
        name
        for name in state
        if lines >= _FEWEST_TO_DOUBT
        and rows[name].nunique() == rows[~rows.index.duplicated()][name].nunique() == lines
    ]
    records = [name for name in state if name not in unique and _BOOKKEEPING.fullmatch(name)]
    causes = [
        f"{cause}: {', '.join(names)}."
        for cause, names in [("Unique to a row", unique), ("Seemingly an export's own", records)]
        if names
    ]
    if causes:
        _note(
            f"Every column but 'action' counts as state. {' '.join(causes)} "
            "Choose the state with --state NAME, or --no-state."
        )


def _refuse_a_question(rows: pd.DataFrame) -> None:
    """A survey's second header row, where the columns that would give it away were deleted."""
    first = rows["action"].iloc[0]
    is_question = isinstance(first, str) and "?" in first and " " in first
    if is_question and not rows["action"].iloc[1:].astype(str).str.contains("?", regex=False).any():
        raise SubrationalError(
            f"{place(rows, rows.index[0])} has the action {first!r}, like a second header. "
            "Delete it."
        )


def _note(text: str) -> None:
    warnings.warn(text, SubrationalWarning, stacklevel=1)


def _word_among_numbers(rows: pd.DataFrame, name: str) -> str | None:
    if pd.api.types.is_numeric_dtype(rows[name]):
        return None
    cells = rows[name].dropna().drop_duplicates()
    numeric = np.array([is_number(cell) for cell in cells])
    if numeric.all() or not numeric.any():
        return None
    word, number = cells.iloc[numeric.argmin()], cells.iloc[numeric.argmax()]
    where = place(rows, cells.index[numeric.argmin()])
    return f"{where} has the {name} {word!r} among numbers such as {number}"


def _check_size(demonstrations: pd.DataFrame, stand_ins: dict[str, str]) -> None:
    values = demonstrations.nunique()
    states = len(demonstrations[list(stand_ins)].drop_duplicates()) if stand_ins else 1
    actions = values.pop("action")
    if actions > MAX_ACTIONS:
        raise SubrationalError(
            f"There are {actions:,} different actions, over the limit of {MAX_ACTIONS:,}. "
            "Round them."
        )
    labels = values[demonstrations[list(stand_ins)].select_dtypes(exclude="number").columns]
    if labels.sum() > MAX_LABELS:
        raise SubrationalError(
            f"The state columns hold {labels.sum():,} different labels, over the limit of "
            f"{MAX_LABELS}. The column {stand_ins[labels.idxmax()]!r} "
            f"has {labels.max():,}: group them, or choose the state with --state."
        )
    if states > (limit := min(MAX_STATES, MAX_PROBABILITIES // actions)):
        raise SubrationalError(
            f"There are {states:,} different states, over the limit of {limit:,} for {actions:,} "
            f"actions. The column {stand_ins[values.idxmax()]!r} has "
            f"{values.max():,} values: round it, or choose the state with --state."
        )
