"""Fit an imitation policy to your own demonstrations: a column `action`, and any state columns."""

import argparse
import json
import os
import re
import sys
from pathlib import Path

from subrational.cli._table_file import add_file_arguments, table_options
from subrational.errors import SubrationalError

_COUNTS = re.compile(r"counts?|freq|frequency")
_WEIGHTS = re.compile(rf"{_COUNTS.pattern}|n|wt|(.*[._]|survey|sampl\w*)?weights?")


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
    weight = parser.add_mutually_exclusive_group()
    weight.add_argument("--weight", metavar="NAME", help="how many answers each row counts as")
    weight.add_argument(
        "--no-weight", dest="weight", action="store_const", const="", help="each row counts once"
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
    # Arrow's own allocator reserves a gigabyte at once, which is half of a small machine's cap.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    from subrational import imitation, tables
    from subrational.cli._imitate import doubt_states, imitate

    save = options.save and imitation.checked_policy_path(options.save)
    state = options.state and list(dict.fromkeys(map(tables.column_name, options.state)))
    weight = options.weight and tables.column_name(options.weight)
    if "action" in (state or ()):
        raise SubrationalError("'action' is what the policy chooses, so it cannot be a state.")
    used = ["action", *(state or ()), *filter(None, [weight])]
    table = tables.read_table(
        options.file,
        expect=used,
        only=None if state is None else used,
        labels=["action"] if options.unordered else [],
        **table_options(options),
    )
    tables.require_columns(table, used)
    # With no --state, a column `weight` is a state like any other.
    rule = _COUNTS if state is None else _WEIGHTS
    unused = [name for name in table.attrs.get("left_out", table) if name not in used]
    if weight is None and (counts := next(filter(rule.fullmatch, unused), None)):
        raise SubrationalError(
            f"If the column {counts!r} says how many answers each row counts as, pass "
            f"--weight {counts}. If not, pass --no-weight."
        )
    if state is None:
        doubt_states(table, state := unused, bool(save))
    policy, chances = imitate(
        table, state, weight, unordered=options.unordered, order=options.order
    )
    if save:
        policy.save(save)
        names = ", ".join(state) or "none"
        print(f"subrational: Saved the policy in {save}. Its states: {names}.", file=sys.stderr)
    if options.json:
        print(json.dumps(chances.to_dict("records"), indent=2, allow_nan=False))
    else:
        tables.print_csv(chances.round({"probability": 4}))
