"""Print a study's records, or a model's stored answers, as one tidy CSV table."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("chapter", help="a study, or a chapter; with --model, any experiment")
    parser.add_argument("--model", metavar="NAME", help="print this model's stored answers")
    parser.add_argument("--cache", metavar="DIR", help="the folder that you recorded into, if any")
    parser.add_argument(
        "--encoding", metavar="NAME", help="of the experiment's file, if not Unicode"
    )


def run(options: argparse.Namespace) -> None:
    from subrational import archives, llm
    from subrational.llm.store.table import without_details
    from subrational.tables import print_csv

    if options.model is None:
        print_csv(archives.reader(archives.study_named(options.chapter)).tidy())
        return
    where = {"cache": options.cache, "encoding": options.encoding}
    detailed = llm.load(options.chapter, options.model, details=True, **where)
    table = without_details(detailed)
    if "label" in detailed.attrs:
        table.insert(1, "served_model", detailed["served_model"], allow_duplicates=True)
    print_csv(table)
