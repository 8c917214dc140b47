"""The `subrational` command. Each subcommand is a module with `add_arguments` and `run`.

A module's docstring is its line of help. Heavy imports go inside `run`, so that `--help` is quick.
"""

import argparse
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from subrational.cli.chapters import ChapterCrashed
from subrational.errors import SubrationalError

_COMMANDS = (
    "card",
    "claims",
    "export",
    "findings",
    "fit",
    "imitate",
    "meta",
    "people",
    "probe",
    "record",
    "reproduce",
    "run",
    "unreadable",
)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one subcommand and return its status: 1 for a crash, 2 for bad input, 130 for Ctrl-C."""
    parser = argparse.ArgumentParser(
        prog="subrational", description="Do language models behave like people?"
    )
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    for name in _COMMANDS:
        command = import_module(f"{__name__}.{name}")
        subparser = subparsers.add_parser(
            name, help=command.__doc__, description=command.__doc__, allow_abbrev=False
        )
        command.add_arguments(subparser)
        subparser.set_defaults(run=command.run)
    options = parser.parse_args(arguments)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _print_note
            status = options.run(options) or 0
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        # The reader, such as `head`, has what it wanted. Keep Python's last flush quiet.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (SubrationalError, OSError, ChapterCrashed) as error:
        _print_note(error)
        return 1 if isinstance(error, ChapterCrashed) else 2
    except KeyboardInterrupt:
        _print_note("interrupted.")
        return 130


def _print_note(message: Exception | str, *_: object, **__: object) -> None:
    print(f"subrational: {message}", file=sys.stderr)
