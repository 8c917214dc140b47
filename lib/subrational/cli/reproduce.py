"""Recompute the stored summaries from the archives, and fail on any difference."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("chapter", nargs="?", help="only this study, or those of this chapter")
    parser.add_argument(
        "--write", action="store_true", help="replace the stored summaries instead of comparing"
    )


def run(options: argparse.Namespace) -> int:
    from subrational import archives, card

    names = [study.name for study in archives.studies(options.chapter)]
    status = 0
    for name in names or [archives.study_named(options.chapter)]:
        kept = [archives.figures(name), *card.figures(name)]
        if options.write:
            lines = [f"stored {', '.join(table for part in kept for table in part.store())}"]
        elif lines := [line for part in kept for line in part.differences()]:
            status = 1
        else:
            lines = ["every stored table comes back from the archive"]
        for line in lines:
            print(f"{name}: {line}.", flush=True)
    return status
