"""List the stored replies of a model that gave no answer, commonest first."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("chapter", help="a chapter, card, or an experiment's .py or .yaml file")
    add("--model", required=True, metavar="NAME", help="the name that it is stored under")
    add("--cache", metavar="DIR", help="the folder that you recorded into, if any")
    add("--encoding", metavar="NAME", help="of the experiment's file, if not Unicode")
    add("--csv", action="store_true", help="print whole replies and their prompts, as CSV")


def run(options: argparse.Namespace) -> None:
    from subrational import llm, tables

    answers = llm.load(
        options.chapter, options.model, cache=options.cache, encoding=options.encoding
    )
    listed = llm.unreadable(answers)
    if options.csv:
        tables.print_csv(listed)
        return
    print(f"{listed['count'].sum():,} of {answers['record'].nunique():,} replies gave no answer.")
    for row in listed.to_dict("records"):
        outcome = row["outcome"].replace("_", " ")
        wording = repr(row["wording"])[1:-1]
        print(f"{row['count']:>5}  {outcome:<10}  {wording}  {llm.excerpt(row['reply'])}")
