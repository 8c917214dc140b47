"""Other studies' records: fetched on request, verified, and never stored in the project.

Each folder here is one study, declared by its `source.json`. book/archives.md says what it holds.
"""

from subrational.archives._study import Study, studies
from subrational.archives._summaries import (
    Figures,
    Tables,
    figures,
    read_stored,
    reader,
    study_named,
    summaries,
)

__all__ = ["summaries"]
