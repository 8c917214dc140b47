"""The results of Akata et al. (2025), recomputed from their records."""

from subrational.archives import summaries
from subrational.archives.akata2025.checks._families import (
    family_claims,
    reported_scores,
    rival_claims,
)
from subrational.archives.akata2025.checks._findings import findings_of
from subrational.archives.akata2025.checks._humans import human_claims
from subrational.archives.akata2025.checks._judge import Tables
from subrational.archives.akata2025.checks._named_games import (
    battle_claims,
    dilemma_claims,
    tournament_claims,
)
from subrational.archives.akata2025.checks._recorded import trials
from subrational.claims import Claim, Finding

__all__ = ["claims", "reported_scores"]


def claims(model: str | None = None, *, from_archive: bool = False) -> list[Claim]:
    return claims_of_tables(summaries("repeated_games", from_archive))


def findings(model: str | None = None, *, from_archive: bool = False) -> list[Finding]:
    tables = summaries("repeated_games", from_archive)
    return findings_of(tables, claims_of_tables(tables), trials(model))


def claims_of_tables(tables: Tables | None = None) -> list[Claim]:
    """The chapter's claims, from the stored summaries unless `tables` are given."""
    tables = summaries("repeated_games") if tables is None else tables
    parts = (family_claims, rival_claims, dilemma_claims, battle_claims, tournament_claims)
    return [claim for part in (*parts, human_claims) for claim in part(tables)]
