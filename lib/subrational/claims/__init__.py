"""The rules that give a paper's results their verdicts. `experiments.ledger` gathers them."""

from subrational.claims._findings import (
    BASES,
    FINDING_VERDICTS,
    Checks,
    Finding,
    Target,
    Trial,
    count_findings,
)
from subrational.claims._format import (
    EVIDENCE_WORDS,
    findings_tally,
    grounds,
    ours_text,
    records_text,
    subject_text,
    tags,
    tally,
    trial_text,
    uncounted_text,
    verdict_words,
    verdicts_text,
)
from subrational.claims._rules import EVIDENCE, VERDICTS, Claim, Judge

__all__ = ["Checks", "Claim", "Finding", "Judge", "Target", "count_findings"]
