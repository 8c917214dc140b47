"""What `findings` and `claims` share: their flags, and the chapters to judge a model in."""

import argparse
import os
import warnings
from pathlib import Path

from subrational._files import CACHE_VARIABLE
from subrational.errors import SubrationalError, SubrationalWarning, check_choice


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("chapter", nargs="?", help="only this chapter")
    parser.add_argument(
        "--model", metavar="NAME", help="judge what is about new data on this recorded model"
    )
    parser.add_argument(
        "--cache", type=Path, metavar="DIR", help="the folder that you recorded into, if any"
    )
    parser.add_argument("--json", action="store_true", help="print a JSON array of objects")


def chapters(options: argparse.Namespace) -> list[str]:
    """The chapters asked for. With a model, those in which it was recorded."""
    from subrational import llm
    from subrational.experiments import ledger

    if options.cache:
        if not (cache := options.cache.expanduser()).is_dir():
            raise SubrationalError(f"There is no folder {options.cache} to read recordings from.")
        os.environ[CACHE_VARIABLE] = str(cache.resolve())
    asked = ledger.checked_chapters()
    if options.chapter is not None:
        asked = [check_choice("chapter", options.chapter, asked)]
    if options.model is None:
        return asked
    stored = {chapter: llm.models(chapter) for chapter in asked}
    recorded = [chapter for chapter in asked if options.model in stored[chapter]]
    if not recorded:
        others = ", ".join(sorted({model for models in stored.values() for model in models}))
        raise SubrationalError(
            f"No answers of the model {options.model!r} are stored for "
            f"{options.chapter or 'any chapter'}. Stored: {others}. Record it with `subrational "
            "record`, or name its folder with --cache."
        )
    if missing := [chapter for chapter in asked if chapter not in recorded]:
        note = f"{options.model} is not recorded in {', '.join(missing)}. These are left out."
        warnings.warn(note, SubrationalWarning, stacklevel=1)
    return recorded
