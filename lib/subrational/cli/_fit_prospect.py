"""Fit prospect theory to certainty equivalents or to choices between two lotteries."""

import argparse
import json
import math

from subrational.cli._table_file import add_file_arguments, read_file
from subrational.errors import SubrationalError

_COLUMNS = [
    prefix + name
    for prefix in ("", "a_", "b_")
    for name in ("outcome_1", "outcome_2", "probability")
] + ["certainty_equivalent", "choice", "count", "respondent"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_file_arguments(parser)
    parser.epilog = (
        "Columns: outcome_1, outcome_2, probability (of the first) and certainty_equivalent; or "
        "the first three with each of the prefixes a_ and b_, and choice (A or B). "
        "Optional: count, respondent."
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument(
        "--weighting", choices=("tk", "prelec"), default="tk", help="default: %(default)s"
    )
    parser.add_argument(
        "--no-noise",
        dest="noise",
        action="store_false",
        help="fix the logit's scale at 1 per unit of value instead of estimating it",
    )
    parser.add_argument(
        "--shared",
        action=argparse.BooleanOptionalAction,
        help="tie beta to alpha and delta to gamma (default: only if the lotteries require it)",
    )
    parser.add_argument(
        "--fix",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help="hold a parameter at a value; may be repeated",
    )
    parser.add_argument(
        "--by", metavar="COLUMN", help="fit each person or group apart, and print a row for each"
    )
    parser.add_argument(
        "--pool",
        action="store_true",
        help="with --by: hold the curves at everyone's fit, and fit only lambda to each",
    )
    parser.add_argument(
        "--resamples",
        type=int,
        default=1000,
        metavar="N",
        help="size of the bootstrap over respondents, or 0 for none (default: %(default)s)",
    )
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="of the bootstrap")


def run(options: argparse.Namespace) -> None:
    from subrational.cli._fit_each import fit_each
    from subrational.fitting.prospect import fit_prospect
    from subrational.tables import column_name

    names = ("weighting", "noise", "shared", "resamples", "seed")
    settings = {name: getattr(options, name) for name in names}
    settings["fixed"] = _fixed(options.fix)
    if options.by is not None:
        by = column_name(options.by, _COLUMNS)
        table = read_file(options, list(dict.fromkeys([*_COLUMNS, by])), labels=[by])
        fit_each(table, by, options.pool, options.json, **settings)
        return
    if options.pool:
        raise SubrationalError("--pool needs --by, to say who is fitted apart.")
    fit = fit_prospect(read_file(options, _COLUMNS), **settings)
    if options.json:
        print(json.dumps(fit.to_dict(), indent=2, allow_nan=False))
        return
    kind = "choices" if fit.method == "choice" else "certainty equivalents"
    who = f" from {fit.respondents} respondents" if fit.respondents else ""
    quality = ", ".join(f"{name} {value:.4g}" for name, value in fit.quality.items())
    print(f"{fit.answers:,.10g} {kind}{who}, {options.weighting} weighting: {quality}\n")
    print(f"{'':8}{'estimate':10}{'95% interval':18}status")
    for name, found in fit.parameters.items():
        value = "" if math.isnan(found.value) else f"{found.value:.3f}"
        interval = "" if math.isnan(found.low) else f"{found.low:.3f} to {found.high:.3f}"
        status = f"{found.status}. {found.note}" if found.note else found.status
        print(f"{name:8}{value:10}{interval:18}{status}")
    for note in fit.notes:
        print(f"\n{note}")


def _fixed(pairs: list[list[str]]) -> dict[str, float]:
    fixed = {}
    for name, text in pairs:
        if name in fixed:
            raise SubrationalError(f"--fix names {name} twice.")
        try:
            fixed[name] = float(text)
        except ValueError:
            raise SubrationalError(f"--fix {name} needs a number, not {text!r}.") from None
    return fixed
