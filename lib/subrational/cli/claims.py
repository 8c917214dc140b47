"""List the checks beneath the findings: each paper's figures beside ours, with a verdict."""

import argparse
import json
from collections import Counter
from dataclasses import asdict

from subrational.cli import findings

add_arguments = findings.add_arguments


def run(options: argparse.Namespace) -> None:
    from subrational.claims.phrases import ours_text, verdicts_text
    from subrational.experiments import ledger

    claims = [c for name in findings.chapters(options) for c in ledger.claims(name, options.model)]
    if options.json:
        print(json.dumps([asdict(claim) for claim in claims], indent=2, allow_nan=False))
        return
    for claim in claims:
        print(f"{claim.verdict:<13}{claim.id}: {claim.claim}")
        paper, ours = claim.printed or "no figure", ours_text(claim) or "none"
        print(f"{'':<13}paper: {paper}; ours: {ours} ({claim.evidence})")
    print(f"{len(claims)} claims: {verdicts_text(Counter(each.verdict for each in claims))}.")
