"""Put a class, or any people, on a chapter's chart and on the card, from a survey's export."""

import argparse
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from subrational._files import checked_output, use_cache, write_whole
from subrational.cli import chapters
from subrational.cli._table_file import add_file_arguments, pairs, table_options
from subrational.errors import SubrationalError

if TYPE_CHECKING:
    import pandas as pd

    from subrational.people import Form

_MOST_STATES_SHOWN = 30


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "target", metavar="TARGET", help="a chapter, a card task, or a .py or .yaml experiment"
    )
    add_file_arguments(parser)
    parser.epilog = (
        "The file has a column for each state, headed as in 'Offer $3', or the columns respondent, "
        "action and the states. For other headings: --column 'action=Q1_{offer}', or "
        "--column offer:3=Q2. Only respondent numbers, states and actions are kept."
    )
    parser.add_argument("--name", help="what to call these people (default: the file's name)")
    parser.add_argument(
        "--state",
        action="append",
        default=[],
        metavar="NAME[=VALUE]",
        help="the column that holds a state, or one that everyone had, such as role=winner or "
        "pot=100; may be repeated",
    )
    parser.add_argument(
        "--answer",
        action="append",
        default=[],
        metavar="WORD=ANSWER",
        help="what a word in the file means, such as yes=accept or unsure=skip; may be repeated",
    )
    boxes = parser.add_mutually_exclusive_group()
    boxes.add_argument("--ticked", metavar="ANSWER", help="what a ticked box means")
    boxes.add_argument(
        "--lowest", metavar="ANSWER", help="people gave the lowest state at which they answer so"
    )
    parser.add_argument(
        "--assume",
        action="append",
        default=[],
        choices=["separate", "repeats", "same-stakes", "amounts", "skipped"],
        help="settle a doubt that stopped the command; may be repeated",
    )
    parser.add_argument(
        "--cache", type=Path, metavar="DIR", help="where to keep them (default: your data folder)"
    )
    parser.add_argument(
        "--no-chapter", dest="chapter", action="store_false", help="do not run the chapter"
    )


def run(options: argparse.Namespace) -> None:
    from subrational import people
    from subrational.llm import questions

    use_cache(options.cache, may_be_new=True)
    fixed = pairs("--state", "NAME=VALUE", [text for text in options.state if "=" in text])
    notebook = _notebook(options.target)
    form = people.form_of(options.target, fixed)
    if form.task is None:
        questions.refuse_task_name(form.name)
    stem = re.sub(r"[^\w-]+", "-", Path(options.file).stem)[:60].strip("-") or "class"
    name = stem if options.name is None else options.name
    path = people.file_of(form.name, name)
    table = people.read_against(
        form,
        options.file,
        fixed=fixed,
        picked=[text for text in options.state if "=" not in text],
        answers=pairs("--answer", "WORD=ANSWER", options.answer, last=True),
        ticked=options.ticked,
        lowest=options.lowest,
        assume=options.assume,
        **table_options(options),
    )
    earlier = table[:0]
    with suppress(SubrationalError):  # A group that is missing or damaged holds nothing to lose.
        earlier = people.load(form.name, name)
    if options.name is None and earlier.to_csv() != table[: len(earlier)].to_csv():
        raise SubrationalError(
            f"Other people are stored as {name!r}. Give these another --name, or pass "
            f"--name {name} to replace them."
        )
    output, yardstick = path.with_suffix(".ipynb"), path.with_suffix(".csv")
    if notebook and options.chapter:
        chapters.checked_notebook(output)
    if is_yardstick := form.experiment and not form.tasks and not form.experiment.people:
        ours = _as_csv(earlier, form).encode()
        checked_output(
            yardstick,
            "copy of this group",
            lambda file: file.read_bytes() == ours and not file.samefile(options.file),
        )
    people.save(form.name, name, table)
    print(f"{people.label(name)}: {table['respondent'].max()} people, {len(table)} answers")
    print(f"Stored in {path}{', in place of those of that name' * (not earlier.empty)}\n")
    print(_summary(table, form), end="\n\n")
    if is_yardstick:
        write_whole(yardstick, _as_csv(people.load(form.name, name), form))
        print(_as_yardstick(form, table, yardstick))
    else:
        print(_card(form, name), flush=True)
    if notebook and options.chapter:
        chapters.execute(notebook, output, {"people": name}, bar=True)
        print(f"\nThe chapter, with them on its chart: {output}")
    elif output.exists():
        print(f"\nThe chapter was not run again, so {output} shows the earlier answers.")


def _notebook(target: str) -> Path | None:
    """The target's chapter, if it has one. A chapter that would not show the people is refused."""
    from subrational.llm import questions

    if target not in chapters.chapter_names():
        return None
    if "people" in chapters.default_parameters(notebook := chapters.notebook_path(target)):
        return notebook
    tasks = ", ".join(task.id for task in questions.get(target).tasks)
    other = f"Name one of its card tasks: {tasks}." if tasks else "See `subrational fit`."
    raise SubrationalError(f"The chapter {target} has no chart for your people. {other}")


def _summary(table: "pd.DataFrame", form: "Form") -> str:
    """What was understood, for the user to check against their own tally."""
    states = [name for name in form.values if table[name].notna().any()]
    if form.task and len(states) > 1:
        states.remove("item")
    measure = f"share {form.yes_word}" if form.yes_word else "mean"
    values = table["action"] == max(form.items[0].named) if form.yes_word else table["action"]
    groups = values.groupby([table[name] for name in states] or [0] * len(table), dropna=False)
    rows = groups.agg(["size", "mean"]).set_axis(["answers", measure], axis=1)
    rows = rows.round(2).reset_index(drop=not states)
    return rows.to_string(index=False, na_rep="", max_rows=_MOST_STATES_SHOWN)


def _card(form: "Form", name: str) -> str:
    from subrational import card, people

    if not form.tasks:
        return card.text(card.score(experiment=form.experiment, people=[name]))
    chapter = form.experiment.name if form.experiment else form.name
    reached = [task.id for task in form.tasks if len(people.answers(task, chapter, name))]
    if not reached:
        tasks = ", ".join(task.id for task in form.tasks)
        return f"None of these questions is on the card. Its tasks here are: {tasks}."
    return card.text(card.score(people=[name], tasks=reached))


def _as_csv(table: "pd.DataFrame", form: "Form") -> str:
    from subrational.tables import csv_text

    words = {action: word for word, action in form.items[0].options.items()}
    table = table.assign(action=[words.get(action, action) for action in table["action"]])
    # A second answer to one question needs its round, or it would be taken for a slip.
    rounds = table.groupby(list(table)[:-1], dropna=False).cumcount() + 1
    return csv_text(table.assign(repetition=rounds) if rounds.max() > 1 else table)


def _as_yardstick(form: "Form", table: "pd.DataFrame", file: Path) -> str:
    """The card of the user's own game, which names no people, against those in `file`."""
    from subrational import card

    assert form.experiment is not None
    if table["respondent"].max() < 2:
        return "The card needs at least two people."
    scored = card.score(experiment=replace(form.experiment, people=file))
    return (
        f"{card.text(scored)}\n\nThe experiment names no people, so these are the yardstick. "
        f"To keep them so, set its `people` to {file}"
    )
