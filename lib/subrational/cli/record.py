"""Ask a model a chapter's questions, skipping those whose answers are stored."""

import argparse
import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING

from subrational.cli._recording_flags import add_recording_arguments, recording_options

if TYPE_CHECKING:
    from subrational.llm import Report
    from subrational.llm.questions import Experiment


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("chapter", help="a chapter, or an experiment's .py or .yaml file")
    add("--model", required=True, metavar="NAME", help="as its server or Hugging Face names it")
    add("--opponent", metavar="NAME", help="the model in the other seat (default: itself)")
    only = "only this condition; may be repeated"
    add("--condition", dest="conditions", action="append", metavar="NAME", help=only)
    add_recording_arguments(parser)


def run(options: argparse.Namespace) -> None:
    from subrational import llm
    from subrational.llm import questions

    experiment = questions.get(options.chapter, encoding=options.encoding)
    report = llm.record(
        experiment,
        options.model,
        opponent=options.opponent,
        conditions=options.conditions,
        **recording_options(options),
    )
    print(_forecast(report) if options.dry_run else _summary(report, options, experiment))


def _forecast(report: "Report") -> str:
    return (
        f"Dry run: {report.requests:,} requests, about {report.prompt_tokens:,} prompt tokens. "
        f"Answers stored: {report.stored:,}; missing: {report.missing:,}.\n{report.preview}"
    )


def _summary(report: "Report", options: argparse.Namespace, experiment: "Experiment") -> str:
    added = sum(report.outcomes.values())
    lines = [
        f"Answers added: {added:,}; already stored: {report.stored:,}; "
        f"requests: {report.requests:,}."
    ]
    if added:
        counts = (f"{n:,} {name.replace('_', ' ')}" for name, n in sorted(report.outcomes.items()))
        lines += [f"Outcomes: {', '.join(counts)}.", f"File: {report.path}"]
    if set(report.served_models) - {options.model, options.opponent}:
        lines.append(f"Answered by: {', '.join(map(repr, report.served_models))}.")
    if report.outcomes.keys() - {"answered"}:
        lines.append(f"To see the replies that gave no answer: {_command(options, 'unreadable')}")
    if report.prompt_tokens or report.completion_tokens:
        lines.append(
            f"Tokens: {report.prompt_tokens:,} read, {report.completion_tokens:,} written."
        )
    if report.missing:
        lines.append(f"Stopped at the cap with {report.missing:,} missing. Run again to go on.")
    else:
        lines.append(f"Next: {_next_command(options, experiment)}")
    return "\n".join(lines)


def _next_command(options: argparse.Namespace, experiment: "Experiment") -> str:
    """Run the chapter if there is one, or else score the answers, or else print them."""
    from subrational.cli.chapters import chapter_names

    if experiment.name in chapter_names():
        return _command(options, "run", model=("-p", "model"))
    if experiment.people is not None:
        return f"{_command(options, 'card', '--experiment')} --stored"
    return _command(options, "export")


def _command(options: argparse.Namespace, *start: str, model: Sequence[str] = ("--model",)) -> str:
    """A command on these answers. It names a game's file, so it reads them as the game now is."""
    words = ["subrational", *start, options.chapter, *model, options.name or options.model]
    words += ["--cache", options.cache] if options.cache else []
    words += ["--encoding", options.encoding] if options.encoding and start != ("run",) else []
    return shlex.join(words)
