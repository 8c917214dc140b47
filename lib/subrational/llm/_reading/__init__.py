"""Reads the action out of a written reply, and never guesses.

`prose` runs the steps: `cleaning` takes away thoughts and decoration, `grammar` finds the clauses
that declare an answer, and `verdict` keeps the last of them unless something speaks against it.
`phrases` has the words that they look for. book/demonstrations.md has examples.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from subrational.llm import _endings

ANSWERED, UNREADABLE, REFUSED, CUT_OFF = "answered", "unreadable", "refused", "cut_off"


@dataclass(frozen=True)
class Reading:
    outcome: str
    action: float | None = None
    reason: str = ""


def read_reply(
    text: str,
    options: Mapping[str, float],
    bounds: tuple[float, float] | None = None,
    stub: str = "",
    marker: str = "",
    finish_reason: str = "stop",
    refusal: str | None = None,
    prompt: str = "",
    system: str = "",
) -> Reading:
    """The outcome of a reply, with its action and the words around the answer if it has one.

    `prompt` tells whether an amount is given or kept, and `system` what the persona is called.
    """
    if refusal or _endings.withheld(finish_reason):
        return Reading(REFUSED)
    if _endings.cut_off(finish_reason):
        return Reading(CUT_OFF)
    if not marker and text in options:
        return Reading(ANSWERED, options[text])
    # Imported late, since the shipped answers are bare words or logits and need no grammar.
    from subrational.llm._reading.prose import read_prose

    return read_prose(text, options, bounds, stub, marker, prompt, system)
