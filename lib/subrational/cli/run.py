"""Run one chapter, with your own parameters, and save the executed notebook."""

import argparse
import ast
from contextlib import suppress
from pathlib import Path
from typing import Any

from subrational._files import use_cache
from subrational.cli import chapters
from subrational.errors import SubrationalError, check_choice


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


def run(options: argparse.Namespace) -> None:
    notebook, parameters = chapters.notebook_path(options.chapter), {}
    defaults = chapters.default_parameters(notebook)
    for name, text in options.parameter:
        if check_choice("parameter", name, defaults) in parameters:
            raise SubrationalError(f"The parameter {name} is given twice.")
        parameters[name] = text if isinstance(defaults[name], str) else _plain_value(text)
    if "seeds" in parameters:
        from subrational.baselines import check_effort

        # A chapter would refuse it too, but only when it came to train.
        check_effort(parameters["seeds"], 1)
    use_cache(options.cache)
    output = chapters.checked_notebook(options.output or Path(f"{options.chapter}.out.ipynb"))
    chapters.execute(notebook, output, parameters, bar=True)
    print(f"Wrote {output}")


def _plain_value(text: str) -> Any:
    """A number, flag or list. Other text is passed on, for the chapter to refuse by name."""
    with suppress(ValueError, SyntaxError, TypeError):
        value = ast.literal_eval(text.capitalize() if text.isalpha() else text)
        if isinstance(value, int | float | list | None):
            return value
    return text
