"""Fit eight models of absolute and relative value learning to bandit trials."""

import argparse
import json
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from subrational.cli._table_file import add_file_arguments, read_file

if TYPE_CHECKING:
    import pandas as pd


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_file_arguments(parser)
    parser.epilog = (
        "Columns: id (the run), context (99 in transfer), left_index, right_index, left_outcome, "
        "right_outcome and choice_idx (the position chosen, from 0; -99 for none). Optional: "
        "middle_index, middle_outcome, trial, and task, model and condition, which split the file "
        "into cells that are fitted apart."
    )
    parser.add_argument("--json", action="store_true", help="print a JSON array instead of CSV")
    parser.add_argument(
        "--model",
        action="append",
        metavar="NAME",
        help="a cognitive model, such as ABS or REL-full; may be repeated (default: all eight)",
    )
    parser.add_argument(
        "--outcome-range",
        choices=("cell", "run"),
        default="cell",
        help="scale payouts by the cell's extremes, or by those a run has seen (default: cell)",
    )
    parser.add_argument(
        "--starts", type=int, default=8, metavar="N", help="searches per fit (default: 8)"
    )
    parser.add_argument(
        "--jobs", type=int, metavar="N", help="cells to fit at once, -1 for all cores (default: 1)"
    )


def run(options: argparse.Namespace) -> None:
    from subrational.fitting import bandit
    from subrational.fitting.bandit import NEEDED, OPTIONAL
    from subrational.tables import print_csv

    fits = bandit.fit(
        read_file(options, NEEDED + OPTIONAL, labels=["task", "model", "condition"]),
        options.model,
        outcome_range=options.outcome_range,
        starts=options.starts,
        jobs=options.jobs,
    )
    for note in _notes(fits, all_models=options.model is None):
        print(f"subrational: {note}", file=sys.stderr)
    if options.json:
        print(json.dumps(fits.to_dict("records"), indent=2, allow_nan=False, default=str))
    else:
        print_csv(fits)


def _notes(fits: "pd.DataFrame", all_models: bool) -> Iterator[str]:
    """For each cell, its winner and whatever a reader of the numbers should beware of."""
    from subrational.fitting import bandit
    from subrational.fitting.bandit import CELL, at_bounds, describe

    keys = [name for name in CELL if name in fits]
    for rows in [rows for _, rows in fits.groupby(keys, sort=False)] if keys else [fits]:
        (best,) = bandit.winners(rows).to_dict("records")
        cell = f"{describe({key: best[key] for key in keys})}: " if keys else ""
        note = f"{cell}{best['model']} has the lowest BIC."
        if bounded := at_bounds(best["model"], bandit.Parameters.of(best)):
            note += f" On a bound: {', '.join(bounded)}."
        if best["starts_near_best"] < 2:
            note += " Only one search reached this fit, so try more --starts."
        if all_models and len(rows) < len(bandit.MODELS):
            note += " Its choices are all in one phase, so models with two betas were left out."
        yield note
