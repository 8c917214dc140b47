"""Ask a model, store its answers, and replay them. Only `record` ever makes a request."""

from subrational.llm._player import as_player
from subrational.llm._reports import excerpt, outcomes, sensitivity, unreadable
from subrational.llm.running import IncompleteError, Report
from subrational.llm.running.record import record
from subrational.llm.store.table import load, main_wording, models

__all__ = [
    "IncompleteError",
    "Report",
    "as_player",
    "load",
    "models",
    "outcomes",
    "record",
    "sensitivity",
    "unreadable",
]
