"""What the user says about an export that does not explain itself."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Hints:
    """The flags of `subrational people`.

    Attributes:
        columns, decimal, encoding, sheet: as for `tables.read_table`.
        fixed: states that all the answers share, and that the file does not give.
        answers: for each other word in the file, the answer that it means, or "skip".
        picked: the columns that hold the states.
        ticked: the answer that a ticked box stands for.
        lowest: the answer that people give from the state in their cell upwards.
        assume: the doubts to pass over, by the names that their messages give.
    """

    columns: Mapping[str, str] = field(default_factory=dict)
    fixed: Mapping[str, Any] = field(default_factory=dict)
    answers: Mapping[str, Any] = field(default_factory=dict)
    picked: Sequence[str] = ()
    ticked: str | None = None
    lowest: str | None = None
    assume: Collection[str] = ()
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | None = None
