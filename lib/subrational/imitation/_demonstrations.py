"""Checks a table of demonstrations, and counts its actions state by state."""

from collections.abc import Collection, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from subrational.errors import SubrationalError, check_choice, check_number
from subrational.players import STAKES, Array, as_typed

_MOST_STATES = 25_000
_MOST_ACTIONS = 2_001
_MOST_CHANCES = 1_000_000
_HEAVIEST = 1e15


class Tally(NamedTuple):
    """The distinct `states`, with a row of each array for each.

    Attributes:
        weights: of each action.
        counts: the same shares, scaled to the number of independent answers that they are worth.
        exact: whether it holds chances, such as logits give, with no sampling noise to smooth away.
    """

    states: pd.DataFrame
    weights: Array
    counts: Array
    exact: NDArray[np.bool_]


def as_names(state: str | Sequence[str]) -> list[str]:
    return [state] if isinstance(state, str) else list(state)


def usable_rows(demonstrations: pd.DataFrame, state: list[str]) -> pd.DataFrame:
    """The rows that hold an action, each with a `weight`."""
    if not isinstance(demonstrations, pd.DataFrame):
        raise SubrationalError(f"Give the answers as a table, not {type(demonstrations).__name__}.")
    for name in [*state, "action"]:
        check_choice("column", name, demonstrations.columns)
    check_names(state)
    if "weight" in state:
        raise SubrationalError("A state column cannot be called 'weight'. Rename it.")
    rows = _single_values(demonstrations, [*state, "action", "weight"])
    rows = rows[rows["action"].notna()]
    if "weight" not in rows:
        rows = rows.assign(weight=1.0)
    for name in [*state, "weight"]:
        if (empty := rows[name].isna()).any():
            raise SubrationalError(f"Row {empty.idxmax()} has no value for {name!r}.")
    for weight in rows["weight"].unique().tolist():
        if check_number("A weight", weight, 0) > _HEAVIEST:
            raise SubrationalError(f"A weight counts answers, so {weight:g} is too large.")
    rows = rows[rows["weight"].astype(float) > 0].astype({"weight": float})
    if rows.empty:
        raise SubrationalError("No demonstration holds a readable action to imitate.")
    for name in (*state, "action"):
        # Numbers that pandas holds as objects would otherwise count as labels.
        rows[name] = as_typed(rows[name].infer_objects())
    return rows


def _single_values(table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """The table, if each of these `names` means one column with one value in a cell."""
    for name in filter(table.columns.__contains__, names):
        if table[name].ndim > 1:
            raise SubrationalError(f"The table has more than one column {name!r}.")
        if table[name].dtype == object and not all(isinstance(c, Hashable) for c in table[name]):
            raise SubrationalError(
                f"The column {name!r} holds lists or arrays. Give each number a column of its own."
            )
    return table.rename_axis([None] * table.index.nlevels)


def stakes_of(rows: pd.DataFrame, state: list[str]) -> dict[str, float]:
    """The money that all these answers were about, where the table says."""
    stakes = {}
    for name in set(STAKES).difference(state):
        default = rows.attrs.get("settings", {}).get(name) or np.nan
        column = pd.to_numeric(rows.get(name, pd.Series([default])), errors="coerce")
        amounts = column.fillna(default).dropna().unique()
        if len(amounts) == 1:
            stakes[name] = float(amounts[0])
        elif len(amounts) and (name in rows.attrs.get("settings", {}) or "offer" in state):
            raise SubrationalError(
                f"These answers are about more than one {name}: {amounts[0]:g} and {amounts[1]:g}. "
                f"Keep the rows of one, or add {name!r} to the state."
            )
    return dict(sorted(stakes.items()))


def legal_actions(rows: pd.DataFrame, actions: Sequence[Any] | None) -> tuple[Any, ...]:
    shown = rows["action"].drop_duplicates().tolist()
    if actions is None:
        return tuple(sorted(shown, key=lambda action: (isinstance(action, str), action)))
    if isinstance(actions, set | frozenset) or not isinstance(actions, Collection):
        raise SubrationalError(f"List the actions in their order, as [0, 1], not as {actions!r}.")
    if len(set(actions)) != len(actions):
        raise SubrationalError(f"The legal actions must differ, but are {list(actions)}.")
    for action in shown:
        check_choice("action", action, actions)
    return tuple(actions)


def indices_of(taken: pd.Series, actions: Sequence[Any]) -> NDArray[np.intp]:
    """Each answer's place among the `actions`. A pandas index would not find True among 0 and 1."""
    places = {action: place for place, action in enumerate(actions)}
    codes, distinct = pd.factorize(taken)
    return np.array([places[action] for action in distinct], dtype=np.intp)[codes]


def tally(rows: pd.DataFrame, state: list[str], actions: Sequence[Any]) -> Tally:
    groups = rows.groupby(state, observed=True).ngroup() if state else np.zeros(len(rows), int)
    _, firsts, places = np.unique(groups, return_index=True, return_inverse=True)
    check_size(len(firsts), len(actions))
    each = rows["weight"].to_numpy(dtype=float)
    weights = np.zeros((len(firsts), len(actions)))
    np.add.at(weights, (places, indices_of(rows["action"], actions)), each)
    states, totals = rows[state].iloc[firsts].reset_index(drop=True), weights.sum(axis=1)

    # Only answers read from logits have a `leftover`.
    sampled = rows["leftover"].isna() if "leftover" in rows else np.ones(len(rows))
    exact = np.bincount(places, sampled) == 0
    split = (weights > 0).sum(axis=1) > 1
    # With one row for each state and action, the table holds totals and not single answers.
    summed = np.count_nonzero(weights) == len(rows) and split.any()
    if summed and totals.max() < 1.02 and (split.mean() >= 0.5 or totals.min() > 0.98):
        exact[:] = True
    if exact.any() or (each == each.round()).all() or (summed and split.all() and totals.min() > 5):
        return Tally(states, weights, weights, exact)
    # Survey weights change whose answers count, but not how many there are (Kish 1965).
    answers = (totals**2 / np.bincount(places, each**2)).round()
    return Tally(states, weights / each.mean(), weights * (answers / totals)[:, None], exact)


def check_size(states: int, actions: int) -> None:
    for what, count, limit in (
        ("different states", states, _MOST_STATES),
        ("actions", actions, _MOST_ACTIONS),
        ("states times actions", states * actions, _MOST_CHANCES),
    ):
        if count > limit:
            raise SubrationalError(
                f"A policy holds at most {limit:,} {what}, not {count:,}. Round or group them."
            )


def check_names(state: Sequence[str]) -> None:
    """Refuse state columns that would clash in `Policy.fitted`."""
    if len(set(state)) < len(state):
        raise SubrationalError(f"The state columns must differ, but are {list(state)}.")
    if taken := {"action", "frequency", "density", "probability"}.intersection(state):
        raise SubrationalError(f"A state column cannot be called {min(taken)!r}. Rename it.")
