"""Run one chapter, with your own parameters, and save the executed notebook."""

import argparse
import os
import sys
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("chapter", help="a notebook's name, such as ultimatum")
    parser.add_argument(
        "-p",
        "--parameter",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help="set a name from the chapter's parameters cell; may be repeated",
    )
    parser.add_argument(
        "--output", type=Path, metavar="FILE", help="default: CHAPTER.out.ipynb in this folder"
    )
    parser.add_argument(
        "--cache", type=Path, metavar="DIR", help="the folder that you recorded into, if any"
    )


def run(options: argparse.Namespace) -> int:
    from subrational._files import CACHE_VARIABLE
    from subrational.cli.chapters import (
        ChapterCrashed,
        checked_notebook,
        execute,
        notebook_path,
        read_parameters,
    )
    from subrational.errors import SubrationalError

    notebook = notebook_path(options.chapter)
    parameters = read_parameters(notebook, options.parameter)
    if "seeds" in parameters:
        from subrational.baselines import check_effort

        # A chapter would refuse it too, but only when it came to train.
        check_effort(parameters["seeds"], 1)
    if options.cache:
        if not options.cache.is_dir():
            raise SubrationalError(f"There is no folder {options.cache} to read recordings from.")
        os.environ[CACHE_VARIABLE] = str(options.cache.resolve())
    output = checked_notebook(options.output or Path(f"{options.chapter}.out.ipynb"))
    try:
        execute(notebook, output, parameters, progress=True)
    except ChapterCrashed as crash:
        print(f"subrational: {crash}", file=sys.stderr)
        return 1
    print(f"Wrote {output}")
    return 0
