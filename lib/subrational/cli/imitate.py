"""Fit an imitation policy to your own demonstrations: a column `action`, and any state columns."""

import argparse
import json
import sys
from pathlib import Path

from subrational.cli._table_file import add_file_arguments, table_options
from subrational.errors import SubrationalError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_file_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print a JSON array instead of CSV")
    state = parser.add_mutually_exclusive_group()
    state.add_argument(
        "--state",
        action="append",
        metavar="NAME",
        help="a column that the policy sees; may be repeated (default: all but action)",
    )
    state.add_argument(
        "--no-state", dest="state", action="store_const", const=[], help="use action alone"
    )
    parser.add_argument(
        "--save", type=Path, metavar="FILE", help="write the policy, for imitation.load"
    )
    order = parser.add_mutually_exclusive_group()
    order.add_argument(
        "--unordered", action="store_true", help="the actions are labels, even if they are numbers"
    )
    order.add_argument(
        "--order", nargs="+", metavar="ACTION", help="the text actions, from one end of their scale"
    )


def run(options: argparse.Namespace) -> None:
    from subrational.cli._imitate import imitate
    from subrational.tables import column_name, print_csv, read_table

    save, file = options.save and options.save.expanduser(), Path(options.file).expanduser()
    if save and save.exists() and file.exists() and save.samefile(file):
        raise SubrationalError("--save names the table itself. Choose another file for the policy.")
    state = options.state and list(dict.fromkeys(column_name(name, ()) for name in options.state))
    if state and "action" in state:
        raise SubrationalError("'action' is what the policy chooses, so it cannot be a state.")
    table = read_table(
        options.file,
        expect=["action", *(state or ())],
        only=None if state is None else [*state, "action"],
        labels=["action"] if options.unordered else [],
        **table_options(options),
    )
    policy, chances = imitate(table, state, unordered=options.unordered, order=options.order)
    if save:
        policy.save(save)
        names = ", ".join(chances.columns[:-2]) or "none"
        print(f"subrational: Saved the policy in {save}. Its states: {names}.", file=sys.stderr)
    if options.json:
        print(json.dumps(chances.to_dict("records"), indent=2, allow_nan=False))
    else:
        print_csv(chances.round({"probability": 4}))
