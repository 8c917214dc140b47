"""Fit bandit learning models, or prospect theory, to your own data."""

import argparse
import json
import math
from typing import Any

from subrational.cli._table_file import add_file_arguments, read_file
from subrational.errors import SubrationalError, note


def add_arguments(parser: argparse.ArgumentParser) -> None:
    families = parser.add_subparsers(metavar="FAMILY", required=True)
    for name, add, fit in (
        ("bandit", _bandit_arguments, _fit_bandit),
        ("prospect", _prospect_arguments, _fit_prospect),
    ):
        family = families.add_parser(
            name, help=fit.__doc__, description=fit.__doc__, allow_abbrev=False
        )
        add_file_arguments(family)
        add(family)
        family.set_defaults(run_family=fit)


def run(options: argparse.Namespace) -> None:
    options.run_family(options)


def _bandit_arguments(parser: argparse.ArgumentParser) -> None:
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
        default="cell",
        metavar="RANGE",
        help="scale payouts by the extremes of the `cell` (the default), by those that a `run` has "
        "seen, or by LOW:HIGH, as in --outcome-range=-10:10. run:LOW:HIGH only declares the limits",
    )
    parser.add_argument(
        "--starts", type=int, default=8, metavar="N", help="searches per fit (default: 8)"
    )
    parser.add_argument(
        "--jobs", type=int, metavar="N", help="cells to fit at once, -1 for all cores (default: 1)"
    )


def _fit_bandit(options: argparse.Namespace) -> None:
    """Fit eight models of absolute and relative value learning to bandit trials."""
    from subrational.fitting import bandit
    from subrational.tables import print_csv

    trials = read_file(options, bandit.COLUMNS, labels=["task", "model", "condition"])
    scale, starts = _outcome_range(options.outcome_range), options.starts
    fits = bandit.fit(trials, options.model, outcome_range=scale, starts=starts, jobs=options.jobs)
    winners = bandit.winners(fits).to_dict("records")
    for best in winners:
        cell = f"{bandit.describe(best)}: " if best.keys() & bandit.CELL else ""
        remark = f"{cell}{best['model']} has the lowest BIC."
        if bounded := bandit.MODELS[best["model"]].at_bounds(bandit.Parameters.of(best)):
            remark += f" On a bound: {', '.join(bounded)}."
        if best["starts_near_best"] < 2:
            remark += " Only one search reached this fit, so try more --starts."
        note(remark)
    if options.model is None and len(fits) < len(winners) * len(bandit.MODELS):
        note("Where a cell's choices are all in one phase, models with two betas were left out.")
    if options.json:
        print(json.dumps(fits.to_dict("records"), indent=2, allow_nan=False, default=str))
    else:
        print_csv(fits)


def _outcome_range(text: str) -> Any:
    parts = text.split(":")
    limits = (_number("--outcome-range", end) for end in parts[-2:])
    return (*parts[:-2], *limits) if ":" in text else text


def _prospect_arguments(parser: argparse.ArgumentParser) -> None:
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


def _fit_prospect(options: argparse.Namespace) -> None:
    """Fit prospect theory to certainty equivalents or to choices between two lotteries."""
    from subrational.cli._fit_each import fit_each
    from subrational.fitting.prospect import COLUMNS, fit_prospect
    from subrational.tables import column_name

    names = ("weighting", "noise", "shared", "resamples", "seed")
    settings = {name: getattr(options, name) for name in names}
    settings["fixed"] = {name: _number(f"--fix {name}", text) for name, text in options.fix}
    if len(settings["fixed"]) < len(options.fix):
        raise SubrationalError("--fix names a parameter twice.")
    if options.by is not None:
        by = column_name(options.by, COLUMNS)
        table = read_file(options, list(dict.fromkeys([*COLUMNS, by])), labels=[by])
        fit_each(table, by, options.pool, options.json, **settings)
        return
    if options.pool:
        raise SubrationalError("--pool needs --by, to say who is fitted apart.")
    fit = fit_prospect(read_file(options, COLUMNS), **settings)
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
    for remark in fit.notes:
        print(f"\n{remark}")


def _number(flag: str, text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise SubrationalError(f"{flag} needs a number, not {text!r}.") from None
