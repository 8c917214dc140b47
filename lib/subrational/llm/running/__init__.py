"""Runs an experiment against a backend, asking only for what is not stored, and reports on it.

`record` checks its arguments and makes the `design`. A `session` opens the `recording`, counts what
is missing (`planning`), and asks for it (`episodes`).
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from subrational.errors import SubrationalError


@dataclass(frozen=True)
class Report:
    """What a recording did. After a dry run, `requests` and `prompt_tokens` are forecasts.

    Attributes:
        stored: answers of this design that were already there.
        outcomes: the answers added, counted by outcome.
        missing: answers still to be asked for, because of the cap or a dry run.
        requests: calls to the model, retries included.
        served_models: the models that the server says gave the stored answers.
        preview: a prompt in each wording as it is sent, and the states, as text for a terminal.
    """

    path: Path
    stored: int
    missing: int
    requests: int
    prompt_tokens: int
    completion_tokens: int = 0
    outcomes: Mapping[str, int] = field(default_factory=dict)
    served_models: tuple[str, ...] = ()
    preview: str = field(default="", repr=False)


class IncompleteError(SubrationalError):
    """A recording ended short of its design, but what it stored can be loaded and shown."""

    # What the run did before it ended. `record` sets it.
    report: Report
