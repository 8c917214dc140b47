"""Checks a table of trials in the archive's columns, and turns it into arrays."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from subrational.envs.bandit import ABSENT, SLOTS, TRANSFER
from subrational.errors import SubrationalError, SubrationalWarning
from subrational.fitting.bandit._outcomes import absolute_outcomes, relative_outcomes
from subrational.tables import label_column, number_column, place, require_columns

NEEDED = [
    "id",
    "context",
    "left_index",
    "right_index",
    "choice_idx",
    "left_outcome",
    "right_outcome",
]
OPTIONAL = ["task", "model", "condition", "trial", "middle_index", "middle_outcome"]
# The archive's names for what sets cells apart, and the names that results give them.
_CELL_COLUMNS = {"task": "task", "model": "agent", "condition": "prompt"}
_NO_CHOICE = 3
# What laboratories write for a payout that was never shown.
_MISSING_CODES = (ABSENT, -999, -9999, 999, 9999)


@dataclass(frozen=True, eq=False)
class TrialGroup:
    """Runs that share one set of parameters, laid out for the compiled likelihood.

    Attributes:
        codes: per trial, the three machines listed, how many are offered, the position chosen
            (3 for none), whether it is a transfer trial, and whether it starts a run.
        outcomes: per trial and position, the absolute outcome, and the relative one less that.
    """

    codes: NDArray[np.uint32]
    outcomes: NDArray[np.float64]
    n_options: int

    def valid(self, transfer: bool) -> int:
        """How many trials of one phase have a choice."""
        return int(((self.codes[:, 4] != _NO_CHOICE) & (self.codes[:, 5] == transfer)).sum())

    def positions_chosen(self) -> set[int]:
        return set(np.unique(self.codes[:, 4]).tolist()) - {_NO_CHOICE}


@dataclass(frozen=True, eq=False)
class Trials:
    """A checked table. Arrays run over its rows, with the machines packed in listing order."""

    index: pd.Index
    labels: pd.DataFrame
    cell: NDArray[np.int64]
    run: NDArray[np.int64]
    transfer: NDArray[np.bool_]
    options: NDArray[np.int64]
    payouts: NDArray[np.float64]
    choice: NDArray[np.int64]

    def cells(self, outcome_range: str) -> Iterator[tuple[dict[str, Any], TrialGroup]]:
        """Each cell's names and arrays, in order of first appearance."""
        order = np.lexsort((self.run, self.cell))
        for rows in np.split(order, np.flatnonzero(np.diff(self.cell[order])) + 1):
            names = self.labels.drop(columns="id").iloc[rows[0]].to_dict()
            yield names, self._cell(rows, outcome_range, describe(names))

    def _cell(self, rows: NDArray[np.int64], outcome_range: str, name: str) -> TrialGroup:
        payouts, options, choice = self.payouts[rows], self.options[rows], self.choice[rows]
        if not np.fmin.reduce(payouts, axis=None) < np.fmax.reduce(payouts, axis=None):
            raise SubrationalError(f"{name} has no training payouts that differ: nothing to learn.")
        starts = np.diff(self.run[rows], prepend=-1) != 0
        parts = np.split(payouts, np.flatnonzero(starts)[1:] if outcome_range == "run" else 1)
        absolute = np.concatenate([absolute_outcomes(part, outcome_range) for part in parts])
        dense, distinct = pd.factorize(options.ravel())
        codes = np.column_stack(
            [
                dense.reshape(-1, 3),
                (options >= 0).sum(axis=1),
                np.where(choice < 0, _NO_CHOICE, choice),
                self.transfer[rows],
                starts,
            ]
        )
        outcomes = np.stack([absolute, relative_outcomes(payouts) - absolute], axis=2)
        return TrialGroup(codes.astype(np.uint32), np.ascontiguousarray(outcomes), len(distinct))


def describe(names: dict[str, Any]) -> str:
    if not names:
        return "The table"
    return "The cell with " + ", ".join(f"{key} {value!r}" for key, value in names.items())


def read_trials(table: pd.DataFrame) -> Trials:
    """Check `table`. A fault is named by its row's label, which is its line for a file."""
    table = _without_missed_trials(_with_needed_columns(table))
    named = [name for name in [*_CELL_COLUMNS, "id"] if name in table]
    labels = pd.DataFrame({name: label_column(table, name).to_numpy() for name in named})
    transfer = number_column(table, "context").to_numpy() == TRANSFER

    options = np.column_stack([_codes(table, f"{slot}_index") for slot in SLOTS])
    payouts = np.column_stack([_numbers(table, f"{slot}_outcome") for slot in SLOTS])
    for position, slot in enumerate(SLOTS):
        offered = options[:, position] >= 0
        if slot != "middle":
            _refuse(table, ~offered, f"{slot}_index", "a trial needs a left and a right machine")
        repeated = offered & (options[:, :position] == options[:, [position]]).any(axis=1)
        _refuse(table, repeated, f"{slot}_index", "that machine is already on offer in this trial")
        unseen = offered & ~transfer & np.isnan(payouts[:, position])
        _refuse(table, unseen, f"{slot}_outcome", "training needs every offered machine's payout")
    payouts[(options < 0) | transfer[:, None]] = np.nan
    # With no middle machine, position 1 is the right-hand one.
    two = options[:, 1] < 0
    options[two], payouts[two] = options[two][:, [0, 2, 1]], payouts[two][:, [0, 2, 1]]

    choice = _codes(table, "choice_idx")
    rule = "it must be a position among the machines offered, counted from 0, or -99 for no choice"
    _refuse(table, choice >= 3 - two, "choice_idx", rule)

    run = _groups(labels)
    _check_order(table, run, transfer)
    cell = _groups(labels.drop(columns="id"))
    return Trials(table.index, _renamed(labels), cell, run, transfer, options, payouts, choice)


def _with_needed_columns(table: pd.DataFrame) -> pd.DataFrame:
    if not isinstance(table, pd.DataFrame):
        raise SubrationalError(f"The trials must be a DataFrame, not {type(table).__name__}.")
    table = table.rename(columns=lambda name: str(name).strip().lower())
    middle = ["middle_index", "middle_outcome"]
    has_middle = any(name in table for name in middle)
    require_columns(table, NEEDED + (middle if has_middle else []))
    return table if has_middle else table.assign(middle_index=ABSENT, middle_outcome=0.0)


def _without_missed_trials(table: pd.DataFrame) -> pd.DataFrame:
    """`table` less the trials in which nothing was chosen and nothing was shown.

    A trial with no choice but real payouts stays, since its options still learn.
    """
    chose = _codes(table, "choice_idx") >= 0
    context = number_column(table, "context", optional=True).to_numpy()
    offered = np.column_stack([_codes(table, f"{slot}_index") >= 0 for slot in SLOTS])
    payouts = np.column_stack([_numbers(table, f"{slot}_outcome") for slot in SLOTS])
    shown = offered & (context != TRANSFER)[:, None]
    coded = shown & np.isin(payouts, _MISSING_CODES)
    real = payouts[shown & ~coded & chose[:, None] & ~np.isnan(payouts)]
    low, high = (real.min(), real.max()) if len(real) else (-np.inf, np.inf)
    outside = shown & ((payouts < low) | (payouts > high))
    alike = ((payouts == payouts[:, :1]) | ~shown).all(axis=1, keepdims=True)
    blank = (shown & np.isnan(payouts)) | (coded & outside) | (alike & (coded | outside))
    missed = ~chose & (blank.any(axis=1) | np.isnan(context) | (offered.sum(axis=1) < 2))
    far = (payouts < 2 * low - high) | (payouts > 2 * high - low)
    if (doubtful := chose & (coded & far).any(axis=1)).any():
        first = doubtful.argmax()
        _note(
            f"{place(table, table.index[first])} has a choice and the payout "
            f"{payouts[first][coded[first]][0]:g}, far from the rest. It counts as a real payout. "
            "If it means that none was shown, empty that trial's choice_idx."
        )
    if missed.all():
        raise SubrationalError("No trial has a choice, or the payouts to learn from.")
    if missed.any():
        first = place(table, table.index[missed.argmax()]).lower()
        _note(f"Skipped {missed.sum()} of {len(table)} trials as missed, first {first}.")
    return table[~missed] if missed.any() else table


def _note(text: str) -> None:
    warnings.warn(text, SubrationalWarning, stacklevel=1)


def _numbers(table: pd.DataFrame, name: str) -> NDArray[np.float64]:
    numbers = number_column(table, name, optional=True).to_numpy()
    _refuse(table, np.abs(numbers) > 1e15, name, "that is too large to be held exactly")
    return numbers


def _codes(table: pd.DataFrame, name: str) -> NDArray[np.int64]:
    numbers = np.nan_to_num(_numbers(table, name), nan=ABSENT)
    whole = (numbers >= 0) & (numbers == np.floor(numbers))
    rule = "it must be a whole number from 0, or -99 for none"
    _refuse(table, ~whole & (numbers != ABSENT), name, rule)
    return numbers.astype(np.int64)


def _groups(labels: pd.DataFrame) -> NDArray[np.int64]:
    if labels.columns.empty:
        return np.zeros(len(labels), dtype=np.int64)
    return labels.groupby(list(labels), sort=False, observed=True).ngroup().to_numpy()


def _check_order(table: pd.DataFrame, run: NDArray[np.int64], transfer: NDArray[np.bool_]) -> None:
    """Learning depends on order, so a sorted or doubled table must not pass for the real one."""
    advice = "Keep each run's rows in the order played, and give each run its own id"
    order = np.argsort(run, kind="stable")
    follows = np.diff(run[order], prepend=-1) == 0
    previous = np.empty_like(order)
    previous[order] = np.where(follows, np.roll(order, 1), -1)
    later_training = ~transfer & (previous >= 0)
    late = later_training & transfer[previous]
    _refuse(table, late, "context", f"this run's transfer test has already begun. {advice}")
    if "trial" in table:
        trial = _numbers(table, "trial")
        back = later_training & (trial <= trial[previous])
        _refuse(table, back, "trial", f"this run has already reached that trial. {advice}")


def _renamed(labels: pd.DataFrame) -> pd.DataFrame:
    labels = labels.rename(columns=_CELL_COLUMNS)
    if "prompt" not in labels:
        return labels
    short = {"standard prompt": "standard", "comparisons prompt": "comparisons"}
    names = set(labels["prompt"].unique())
    # A table with both spellings keeps them, or two of its cells would share one name.
    if names & set(short.values()) or not names & set(short):
        return labels
    return labels.assign(prompt=labels["prompt"].map(lambda name: short.get(name, name)))


def _refuse(table: pd.DataFrame, wrong: Any, name: str, rule: str) -> None:
    if (wrong := np.asarray(wrong)).any():
        first = int(wrong.argmax())
        value = table[name].iloc[[first]].tolist()[0]
        shown = "empty" if pd.isna(value) else repr(value)
        others = f" {wrong.sum() - 1} more rows have this fault." if wrong.sum() > 1 else ""
        raise SubrationalError(
            f"{place(table, table.index[first])}: {name!r} is {shown}, but {rule}.{others}"
        )
