"""The results of Xie et al. (2024), recomputed from their records and tried on a recorded model."""

from subrational.archives import Tables, summaries
from subrational.archives.xie2024.checks._aligned import alignment_claims, reason_claims
from subrational.archives.xie2024.checks._archive import archive_claims
from subrational.archives.xie2024.checks._findings import findings_of
from subrational.archives.xie2024.checks._recorded import CONTROL, recorded_claims, trials
from subrational.archives.xie2024.checks._reported import BY_MODEL, PEOPLE, PEOPLE_GAPS
from subrational.claims import Claim, Finding

__all__ = ["BY_MODEL", "PEOPLE", "claims"]


def claims(model: str = CONTROL, *, from_archive: bool = False) -> list[Claim]:
    """The claims on the authors' records, then the main patterns judged on `model`'s answers."""
    return _claims(summaries("trust_games", from_archive), model, from_archive)


def findings(model: str | None = None, *, from_archive: bool = False) -> list[Finding]:
    archive = summaries("trust_games", from_archive)
    return findings_of(archive, _claims(archive, model or CONTROL, from_archive), trials(model))


def _claims(archive: Tables, model: str, from_archive: bool) -> list[Claim]:
    return [
        *archive_claims(archive),
        *alignment_claims(archive, summaries("moblab2025", from_archive)),
        *reason_claims(archive),
        *recorded_claims(model),
    ]
