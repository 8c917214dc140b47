"""The rules that give a paper's results their verdicts. `experiments.ledger` gathers them."""

from subrational.claims._findings import FINDING_VERDICTS, Finding, Trial, numbers_of, trial
from subrational.claims._format import (
    EVIDENCE_WORDS,
    findings_tally,
    ours_text,
    records_text,
    subject_text,
    tally,
    trial_text,
    trials_by_test,
    uncounted_text,
    verdict_words,
)
from subrational.claims._rules import EVIDENCE, VERDICTS, Claim, Judge

__all__ = ["Claim", "Finding", "Judge"]
