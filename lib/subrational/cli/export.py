"""Print a study's records, or a model's stored answers, as one tidy CSV table."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("chapter", help="a study, or a chapter; with --model, any experiment")
    parser.add_argument("--model", metavar="NAME", help="print this model's stored answers")
    parser.add_argument("--cache", metavar="DIR", help="the folder that you recorded into, if any")


def run(options: argparse.Namespace) -> None:
    from subrational import archives, llm
    from subrational.tables import print_csv

    if options.model is None:
        print_csv(archives.reader(archives.study_named(options.chapter)).tidy())
    else:
        print_csv(llm.load(options.chapter, options.model, cache=options.cache))
