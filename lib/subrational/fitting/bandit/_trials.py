"""Checks a table of trials in the archive's columns, and turns it into arrays."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from subrational.envs.bandit import ABSENT, SLOTS, TRANSFER
from subrational.errors import SubrationalError, note
from subrational.fitting._rows import check_table, numbers
from subrational.fitting.bandit._models import OutcomeRange, read_range, scaled_outcomes
from subrational.players import Array
from subrational.tables import label_column, person_columns, place, refuse, require_columns

_SHOWN = ["trial", "context", *(f"{s}_{part}" for s in SLOTS for part in ("index", "outcome"))]
COLUMNS = ["task", "model", "condition", "id", *_SHOWN, "choice_idx"]
# What results call the columns task, model and condition, which set cells apart.
CELL = ["task", "agent", "prompt"]
_PROMPTS = {"standard prompt": "standard", "comparisons prompt": "comparisons"}
_NO_CHOICE = 3
# Payouts this rare are suspect if they lie further from the rest than the rest span. Commoner ones
# must lie further in proportion, so that a task which pays 0, 1 and 10 passes.
_RARE = 0.02


class TrialGroup(NamedTuple):
    """The runs of one cell, laid out for the compiled likelihood.

    Attributes:
        codes: per trial, the three machines listed, how many are offered, the position chosen
            (3 for none), whether it is a transfer trial, and whether it starts a run.
        outcomes: per trial and position, the absolute outcome, and the relative one less that.
    """

    names: dict[str, Any]
    codes: NDArray[np.uint32]
    outcomes: Array
    n_options: int

    @property
    def choices(self) -> NDArray[np.uint32]:
        """Per valid choice: the position chosen, and whether it was made in transfer."""
        return self.codes[self.codes[:, 4] != _NO_CHOICE, 4:6]


class Trials(NamedTuple):
    """A checked table. Arrays run over its rows, with the machines packed in listing order."""

    table: pd.DataFrame
    labels: pd.DataFrame
    run: NDArray[np.int64]
    transfer: NDArray[np.bool_]
    options: NDArray[np.int64]
    payouts: Array
    choice: NDArray[np.int64]

    def cells(self, outcome_range: OutcomeRange) -> Iterator[TrialGroup]:
        """Each cell, in order of first appearance."""
        by_run, limits = read_range(outcome_range)
        cell = _groups(self.labels.assign(id=0))
        order = np.lexsort((self.run, cell))
        for rows in np.split(order, np.flatnonzero(np.diff(cell[order])) + 1):
            names = self.labels.iloc[rows[:1]].to_dict("records")[0]
            del names["id"]
            payouts, options, choice = self.payouts[rows], self.options[rows], self.choice[rows]
            if not np.fmin.reduce(payouts, axis=None) < np.fmax.reduce(payouts, axis=None):
                raise SubrationalError(f"{describe(names)} has no training payouts that differ.")
            self._check_payouts(rows, by_run, limits)
            starts = np.diff(self.run[rows], prepend=-1) != 0
            parts = np.split(payouts, np.flatnonzero(starts)[1:] if by_run else 1)
            absolute, relative = np.hstack([scaled_outcomes(part, outcome_range) for part in parts])
            dense, distinct = pd.factorize(options.ravel())
            played = (options >= 0).sum(axis=1), np.where(choice < 0, _NO_CHOICE, choice)
            codes = np.column_stack([dense.reshape(-1, 3), *played, self.transfer[rows], starts])
            outcomes = np.ascontiguousarray(np.dstack([absolute, relative - absolute]))
            yield TrialGroup(names, codes.astype(np.uint32), outcomes, len(distinct))

    def _check_payouts(
        self, rows: NDArray[np.int64], by_run: bool, limits: tuple[float, float] | None
    ) -> None:
        """One code for a missing value, such as -999, would squash the scale of all the others."""
        paid = self.payouts[rows]
        low, high = limits or _usual_range(paid[~np.isnan(paid)])
        if (outside := (paid < low) | (paid > high)).any():
            whole = ":".join(str(end(paid)).removesuffix(".0") for end in (np.nanmin, np.nanmax))
            rest = "the stated range" if limits else "the rest, which run"
            raise SubrationalError(
                f"{place(self.table, self.table.index[rows[outside.any(axis=1).argmax()]])} has "
                f"the payout {paid[outside][0]:g}, outside {rest} from {low:g} to {high:g}. If it "
                "means that none was shown, empty it and that trial's choice_idx. If it is real, "
                f"pass --outcome-range={'run:' * by_run}{whole}."
            )


def _usual_range(paid: Array) -> tuple[float, float]:
    """The range of the payouts, grown outwards from their median until a suspect gap."""
    values, counts = np.unique(paid, return_counts=True)
    order = np.argsort(np.abs(values - np.median(paid)), kind="stable")
    low, high = np.minimum.accumulate(values[order]), np.maximum.accumulate(values[order])
    span, beyond = (high - low)[:-1], 1 - counts[order].cumsum()[:-1] / len(paid)
    far = np.diff(high - low) > span * np.maximum(1, beyond / _RARE)
    # The other columns use -99 for none, so as the lowest payout it is suspect at any distance.
    coded = (values[order][1:] == ABSENT) & (values[0] == ABSENT)
    gaps = np.flatnonzero((far & (span > 0) & (beyond < 0.5)) | coded)
    last = gaps[0] if len(gaps) else -1
    return low[last], high[last]


def describe(row: Mapping[str, Any]) -> str:
    """What to call the cell that `row` belongs to."""
    names = ", ".join(f"{key} {row[key]!r}" for key in CELL if key in row)
    return f"The cell with {names}" if names else "The table"


def read_trials(table: pd.DataFrame) -> Trials:
    """Check `table`. A fault is named by its row's label, which is its line for a file."""
    check_table(table)
    table = table.rename(columns=lambda name: str(name).strip().lower())
    if "middle_index" not in table and "middle_outcome" not in table:
        table = table.assign(middle_index=ABSENT, middle_outcome=ABSENT)
    require_columns(table, ["id", *_SHOWN[1:], "choice_idx"])
    choice = _codes(table, "choice_idx")
    options = np.column_stack([_codes(table, f"{slot}_index") for slot in SLOTS])
    payouts = np.column_stack([numbers(table, f"{slot}_outcome", optional=True) for slot in SLOTS])
    kept = ~_missed(table, choice >= 0, options >= 0, payouts)
    table, choice, options, payouts = table[kept], choice[kept], options[kept], payouts[kept]

    transfer = numbers(table, "context") == TRANSFER
    for position, slot in enumerate(SLOTS):
        offered = options[:, position] >= 0
        if slot != "middle":
            refuse(table, f"{slot}_index", ~offered, "a machine in every trial")
        repeated = offered & (options[:, :position] == options[:, [position]]).any(axis=1)
        refuse(table, f"{slot}_index", repeated, "a machine that is not already on offer")
        unseen = offered & ~transfer & np.isnan(payouts[:, position])
        refuse(table, f"{slot}_outcome", unseen, "a payout in a training trial")
    payouts[(options < 0) | transfer[:, None]] = np.nan
    # With no middle machine, position 1 is the right-hand one.
    two = options[:, 1] < 0
    options[two], payouts[two] = options[two][:, [0, 2, 1]], payouts[two][:, [0, 2, 1]]
    refuse(table, "choice_idx", choice >= 3 - two, "a position on offer, from 0, or -99 for none")

    named = {new: old for new, old in zip([*CELL, "id"], COLUMNS[:4], strict=True) if old in table}
    labels = pd.DataFrame({new: label_column(table, old).to_numpy() for new, old in named.items()})
    # A table with both spellings of a prompt keeps them, or two of its cells would share a name.
    if "prompt" in labels and not labels["prompt"].isin(_PROMPTS.values()).any():
        labels["prompt"] = labels["prompt"].replace(_PROMPTS)
    run = _groups(labels)
    _check_runs(table, run, transfer)
    return Trials(table, labels, run, transfer, options, payouts, choice)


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


def _missed(table: pd.DataFrame, chose: NDArray, offered: NDArray, payouts: Array) -> NDArray:
    """The trials in which nothing was chosen and nothing was shown.

    A trial with no choice but real payouts stays, since its options still learn.
    """
    context = numbers(table, "context", optional=True)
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
        note(f"Skipped {missed.sum()} of {len(table)} trials as missed, first {first}.")
    return missed


def _codes(table: pd.DataFrame, name: str) -> NDArray[np.int64]:
    codes = np.nan_to_num(numbers(table, name, optional=True), nan=ABSENT)
    whole = (codes >= 0) & (codes < 2**53) & (codes == np.floor(codes))
    refuse(table, name, ~whole & (codes != ABSENT), "a whole number from 0, or -99 for none")
    return codes.astype(np.int64)


def _groups(labels: pd.DataFrame) -> NDArray[np.int64]:
    return labels.groupby(list(labels), sort=False).ngroup().to_numpy()


def _check_runs(table: pd.DataFrame, run: NDArray[np.int64], transfer: NDArray[np.bool_]) -> None:
    """Learning depends on order, so a sorted or doubled table must not pass for the real one."""
    advice = "Keep each run's rows in the order played, and give each run its own id."
    late = ~transfer & pd.Series(transfer).groupby(run).cummax()
    refuse(table, "context", late, "99 once the run's transfer test has begun", advice)
    if "trial" in table:
        steps = pd.Series(numbers(table, "trial", optional=True)).groupby(run).diff()
        refuse(table, "trial", ~transfer & (steps <= 0), "above the run's previous trial", advice)
    for name in person_columns(table.columns):
        people = pd.Series(pd.factorize(table[name])[0])
        other = (people >= 0) & (people != people.groupby(run).transform("first"))
        advice = f"Pass --column model={name}, or give each person's runs their own ids."
        refuse(table, name, other, "the same throughout a run", advice)
