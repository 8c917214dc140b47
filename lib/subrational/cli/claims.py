"""List the checks beneath the findings: each paper's figures beside ours, with a verdict."""

import argparse
import json
from dataclasses import asdict

from subrational.cli import _judged

add_arguments = _judged.add_arguments


def run(options: argparse.Namespace) -> None:
    from subrational.claims import ours_text, tally
    from subrational.experiments import ledger

    claims = [
        each for name in _judged.chapters(options) for each in ledger.claims(name, options.model)
    ]
    if options.json:
        print(json.dumps([asdict(claim) for claim in claims], indent=2, allow_nan=False))
        return
    for claim in claims:
        print(f"{claim.verdict:<13}{claim.id}: {claim.claim}")
        paper, ours = claim.printed or "no figure", ours_text(claim) or "none"
        print(f"{'':<13}paper: {paper}; ours: {ours} ({claim.evidence})")
    print(tally(claims))
