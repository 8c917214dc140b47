"""Fit bandit learning models, or prospect theory, to your own data."""

import argparse

from subrational.cli import _fit_bandit, _fit_prospect


def add_arguments(parser: argparse.ArgumentParser) -> None:
    families = parser.add_subparsers(metavar="FAMILY", required=True)
    for name, family in {"bandit": _fit_bandit, "prospect": _fit_prospect}.items():
        subparser = families.add_parser(
            name, help=family.__doc__, description=family.__doc__, allow_abbrev=False
        )
        family.add_arguments(subparser)
        subparser.set_defaults(run_family=family.run)


def run(options: argparse.Namespace) -> None:
    options.run_family(options)
