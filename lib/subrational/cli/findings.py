"""List what each paper concludes, and what became of it."""

import argparse
import json
import textwrap
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING

from subrational.cli import _judged

if TYPE_CHECKING:
    from subrational.claims import Finding

add_arguments = _judged.add_arguments


def run(options: argparse.Namespace) -> None:
    from subrational.claims import findings_tally
    from subrational.experiments import ledger

    found = [
        each for name in _judged.chapters(options) for each in ledger.findings(name, options.model)
    ]
    if options.json:
        objects = [
            {**asdict(f), "chapter": f.chapter, "verdict": f.verdict, "basis": f.basis}
            for f in found
        ]
        print(json.dumps(objects, indent=2, allow_nan=False))
        return
    for paper in dict.fromkeys(finding.paper for finding in found):
        own = [finding for finding in found if finding.paper == paper]
        print(f"{paper}: {findings_tally(own)}\n")
        for finding in own:
            for depth, text in _lines(finding):
                indent = "  " * depth
                print(textwrap.fill(text, 100, initial_indent=indent, subsequent_indent=indent))
            print()
    print(findings_tally(found))


def _lines(finding: "Finding") -> Iterator[tuple[int, str]]:
    from subrational import claims

    headline = ", ".join([claims.verdict_words(finding.verdict).upper(), *claims.tags(finding)])
    yield 1, f"{headline}: {finding.finding} [{finding.id}]"
    yield 2, finding.ours
    for label, words, trials in claims.grounds(finding):
        yield 2, f"{label}: {words}"
        for tried in trials:
            verdict = claims.verdict_words(tried.verdict)
            yield 3, f"{claims.trial_text(tried)}, {verdict}. {claims.uncounted_text(tried)}"
