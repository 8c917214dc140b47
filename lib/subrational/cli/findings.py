"""List what each paper concludes, and what became of it."""

import argparse
import json
import textwrap
from dataclasses import asdict
from pathlib import Path

from subrational._files import use_cache
from subrational.errors import SubrationalError, check_choice, note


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

    use_cache(options.cache)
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
        note(f"{options.model} is not recorded in {', '.join(missing)}. These are left out.")
    return recorded


def run(options: argparse.Namespace) -> None:
    from subrational.claims import phrases
    from subrational.experiments import ledger

    found = [each for name in chapters(options) for each in ledger.findings(name, options.model)]
    if options.json:
        objects = [
            {**asdict(f), "chapter": f.chapter, "verdict": f.verdict, "basis": f.basis}
            for f in found
        ]
        print(json.dumps(objects, indent=2, allow_nan=False))
        return
    for paper in dict.fromkeys(finding.paper for finding in found):
        own = [finding for finding in found if finding.paper == paper]
        print(f"{paper}: {phrases.findings_tally(own)}\n")
        for finding in own:
            verdict = phrases.verdict_words(finding.verdict).upper()
            qualified = ", ".join([verdict, *phrases.tags(finding)])
            _say(1, f"{qualified}: {finding.finding} [{finding.id}]")
            _say(2, finding.ours)
            for label, words, trials in phrases.grounds(finding):
                _say(2, f"{label}: {words}")
                for tried in trials:
                    judged = f"{phrases.trial_text(tried)}, {phrases.verdict_words(tried.verdict)}"
                    _say(3, f"{judged}. {phrases.uncounted_text(tried)}")
            print()
    print(phrases.findings_tally(found))


def _say(depth: int, text: str) -> None:
    print(textwrap.indent(textwrap.fill(text, 100 - 2 * depth), "  " * depth))
