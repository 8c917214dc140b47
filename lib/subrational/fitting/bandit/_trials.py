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
from subrational.fitting._rows import Array, check_table, refuse
from subrational.fitting.bandit._models import (
    OutcomeRange,
    absolute_outcomes,
    read_range,
    relative_outcomes,
)
from subrational.tables import label_column, number_column, person_columns, place, require_columns

_SHOWN = ["trial", "context", *(f"{s}_{part}" for s in SLOTS for part in ("index", "outcome"))]
_MIDDLE = ["middle_index", "middle_outcome"]
COLUMNS = ["task", "model", "condition", "id", *_SHOWN, "choice_idx"]
_OPTIONAL = ["task", "model", "condition", "trial"]
# The archive's names for what sets cells apart, and the names that results give them.
_CELL_COLUMNS = {"task": "task", "model": "agent", "condition": "prompt"}
_NO_CHOICE = 3
# Payouts this rare are suspect if they lie further from the rest than the rest span. Commoner ones
# must lie further in proportion, so that a task which pays 0, 1 and 10 passes.
_RARE = 0.02


@dataclass(frozen=True, eq=False)
class TrialGroup:
    """Runs that share one set of parameters, laid out for the compiled likelihood.

    Attributes:
        codes: per trial, the three machines listed, how many are offered, the position chosen
            (3 for none), whether it is a transfer trial, and whether it starts a run.
        outcomes: per trial and position, the absolute outcome, and the relative one less that.
    """

    codes: NDArray[np.uint32]
    outcomes: Array
    n_options: int

    def valid(self, transfer: bool) -> int:
        """How many trials of one phase have a choice."""
        return int(((self.codes[:, 4] != _NO_CHOICE) & (self.codes[:, 5] == transfer)).sum())

    def positions_chosen(self) -> set[int]:
        return set(np.unique(self.codes[:, 4]).tolist()) - {_NO_CHOICE}


@dataclass(frozen=True, eq=False)
class Trials:
    """A checked table. Arrays run over its rows, with the machines packed in listing order."""

    table: pd.DataFrame
    labels: pd.DataFrame
    cell: NDArray[np.int64]
    run: NDArray[np.int64]
    transfer: NDArray[np.bool_]
    options: NDArray[np.int64]
    payouts: Array
    choice: NDArray[np.int64]

    def cells(self, outcome_range: OutcomeRange) -> Iterator[tuple[dict[str, Any], TrialGroup]]:
        """Each cell's names and arrays, in order of first appearance."""
        order = np.lexsort((self.run, self.cell))
        for rows in np.split(order, np.flatnonzero(np.diff(self.cell[order])) + 1):
            names = self.labels.drop(columns="id").iloc[rows[0]].to_dict()
            yield names, self._cell(rows, outcome_range, describe(names))

    def _cell(self, rows: NDArray[np.int64], outcome_range: OutcomeRange, name: str) -> TrialGroup:
        payouts, options, choice = self.payouts[rows], self.options[rows], self.choice[rows]
        if not np.fmin.reduce(payouts, axis=None) < np.fmax.reduce(payouts, axis=None):
            raise SubrationalError(f"{name} has no training payouts that differ: nothing to learn.")
        by_run, limits = read_range(outcome_range)
        self._check_payouts(rows, limits)
        starts = np.diff(self.run[rows], prepend=-1) != 0
        parts = np.split(payouts, np.flatnonzero(starts)[1:] if by_run else 1)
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

    def _check_payouts(self, rows: NDArray[np.int64], limits: tuple[float, float] | None) -> None:
        """One code for a missing value, such as -999, would squash the scale of all the others."""
        paid = self.payouts[rows]
        low, high = limits or _usual_range(paid[~np.isnan(paid)])
        outside = (paid < low) | (paid > high)
        if outside.any():
            whole = f"{np.nanmin(paid):.15g}:{np.nanmax(paid):.15g}"
            rest = "the stated range" if limits else "the rest, which run"
            raise SubrationalError(
                f"{place(self.table, self.table.index[rows[outside.any(axis=1).argmax()]])} has "
                f"the payout {paid[outside][0]:g}, outside {rest} from {low:g} to {high:g}. If it "
                "means that none was shown, empty it and that trial's choice_idx. If it is real, "
                f"pass --outcome-range={whole}."
            )


def _usual_range(paid: Array) -> tuple[float, float]:
    """The range of the payouts, grown outwards from their median until a suspect gap."""
    values, counts = np.unique(paid, return_counts=True)
    order = np.argsort(np.abs(values - np.median(paid)), kind="stable")
    low, high = np.minimum.accumulate(values[order]), np.maximum.accumulate(values[order])
    span, beyond = (high - low)[:-1], 1 - counts[order].cumsum()[:-1] / len(paid)
    far = np.diff(high - low) > span * np.maximum(1, beyond / _RARE)
    # The table's own code for none is suspect at any distance, if nothing real is lower.
    coded = (values[order][1:] == ABSENT) & (values[0] == ABSENT)
    gaps = np.flatnonzero((far & (span > 0) & (beyond < 0.5)) | coded)
    last = gaps[0] if len(gaps) else -1
    return low[last], high[last]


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
            refuse(table, ~offered, f"{slot}_index", "a trial needs a left and a right machine")
        repeated = offered & (options[:, :position] == options[:, [position]]).any(axis=1)
        refuse(table, repeated, f"{slot}_index", "that machine is already on offer in this trial")
        unseen = offered & ~transfer & np.isnan(payouts[:, position])
        refuse(table, unseen, f"{slot}_outcome", "training needs every offered machine's payout")
    payouts[(options < 0) | transfer[:, None]] = np.nan
    # With no middle machine, position 1 is the right-hand one.
    two = options[:, 1] < 0
    options[two], payouts[two] = options[two][:, [0, 2, 1]], payouts[two][:, [0, 2, 1]]

    choice = _codes(table, "choice_idx")
    rule = "it must be a position among the machines offered, counted from 0, or -99 for no choice"
    refuse(table, choice >= 3 - two, "choice_idx", rule)

    run = _groups(labels)
    _check_order(table, run, transfer)
    for name in person_columns(table.columns):
        people = pd.Series(pd.factorize(table[name])[0])
        other = (people >= 0) & (people != people.groupby(run).transform("first"))
        rule = (
            f"its run began with another. Pass --column model={name}, or give each run its own id"
        )
        refuse(table, other, name, rule)
    cell = _groups(labels.drop(columns="id"))
    return Trials(table, _renamed(labels), cell, run, transfer, options, payouts, choice)


def from_recording(answers: pd.DataFrame) -> pd.DataFrame:
    """The trials in `llm.load("bandit_bias", model)`, in the columns that `fit` and `score` read.

    A trial's choice is the one played: for a model read from its logits, one draw from them. The
    `condition` is the wording, followed by the persona if there are several.
    """
    runs = ["task", "model", "persona", "wording", "respondent"]
    require_columns(answers, [*runs, *_SHOWN, "record", "played"])
    rows = answers.drop_duplicates("record")
    rows = rows.assign(transfer=rows["context"] == TRANSFER).sort_values(
        [*runs, "transfer", "trial"]
    )
    condition = rows["wording"]
    if rows["persona"].nunique() > 1:
        condition = condition + ", " + rows["persona"]
    choices = rows["played"].fillna(ABSENT).astype(int)
    trials = rows.assign(condition=condition, id=rows["respondent"], choice_idx=choices)
    return trials[COLUMNS].reset_index(drop=True)


def _with_needed_columns(table: pd.DataFrame) -> pd.DataFrame:
    check_table(table)
    table = table.rename(columns=lambda name: str(name).strip().lower())
    lacking = [] if any(name in table for name in _MIDDLE) else _MIDDLE
    require_columns(table, [name for name in COLUMNS if name not in _OPTIONAL + lacking])
    return table.assign(**dict.fromkeys(lacking, ABSENT))


def _without_missed_trials(table: pd.DataFrame) -> pd.DataFrame:
    """`table` less the trials in which nothing was chosen and nothing was shown.

    A trial with no choice but real payouts stays, since its options still learn.
    """
    chose = _codes(table, "choice_idx") >= 0
    context = _numbers(table, "context")
    offered = np.column_stack([_codes(table, f"{slot}_index") >= 0 for slot in SLOTS])
    payouts = np.column_stack([_numbers(table, f"{slot}_outcome") for slot in SLOTS])
    shown = offered & (context != TRANSFER)[:, None]
    real = pd.Series(payouts[shown & chose[:, None]])
    # A filler, such as 0, is the same for every machine and beyond what any choice paid.
    alike = ((payouts == payouts[:, :1]) | ~shown).all(axis=1, keepdims=True)
    filler = alike & ((payouts < real.min()) | (payouts > real.max()))
    blank = shown & (np.isnan(payouts) | (payouts == ABSENT) | filler)
    missed = ~chose & (blank.any(axis=1) | np.isnan(context) | (offered.sum(axis=1) < 2))
    if missed.all():
        raise SubrationalError("No trial has a choice, or the payouts to learn from.")
    if missed.any():
        first = place(table, table.index[missed.argmax()]).lower()
        note = f"Skipped {missed.sum()} of {len(table)} trials as missed, first {first}."
        warnings.warn(note, SubrationalWarning, stacklevel=1)
    return table[~missed] if missed.any() else table


def _numbers(table: pd.DataFrame, name: str) -> Array:
    numbers = number_column(table, name, optional=True).to_numpy()
    refuse(table, np.abs(numbers) > 1e15, name, "that is too large to be held exactly")
    return numbers


def _codes(table: pd.DataFrame, name: str) -> NDArray[np.int64]:
    numbers = np.nan_to_num(_numbers(table, name), nan=ABSENT)
    whole = (numbers >= 0) & (numbers == np.floor(numbers))
    rule = "it must be a whole number from 0, or -99 for none"
    refuse(table, ~whole & (numbers != ABSENT), name, rule)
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
    refuse(table, late, "context", f"this run's transfer test has already begun. {advice}")
    if "trial" in table:
        trial = _numbers(table, "trial")
        back = later_training & (trial <= trial[previous])
        refuse(table, back, "trial", f"this run has already reached that trial. {advice}")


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
