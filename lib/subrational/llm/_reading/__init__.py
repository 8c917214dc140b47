"""Reads the action out of a written reply, and never guesses.

`prose` runs the steps: `cleaning` takes away thoughts and decoration, `grammar` finds the clauses
that declare an answer, and `verdict` keeps the last of them unless something speaks against it.
`phrases` has the words that they look for. book/demonstrations.md has examples.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass

ANSWERED, UNREADABLE, REFUSED, CUT_OFF = "answered", "unreadable", "refused", "cut_off"

# The `finish_reason` that the recorder stores for a prompt that the server turned away.
FILTERED, TOO_LONG = "content_filter", "prompt_too_long"
# What any other `finish_reason` means. Each maker has its own words, in either case.
WITHHELD = re.compile(
    rf"filter|safety|recitation|prohibit|block|spii|refus|sensitive|guardrail|{TOO_LONG}", re.I
)
BROKEN_OFF = re.compile(r"error|abort|insufficient|cancel|time_?out|interrupt|fail|overload", re.I)
ENDED_EARLY = re.compile(rf"length|max_?\w*tokens|context|limit|{BROKEN_OFF.pattern}", re.I)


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
    if refusal or WITHHELD.search(finish_reason):
        return Reading(REFUSED)
    if ENDED_EARLY.search(finish_reason):
        return Reading(CUT_OFF)
    if not marker and text in options:
        return Reading(ANSWERED, options[text])
    # Imported late, since the shipped answers are bare words or logits and need no grammar.
    from subrational.llm._reading.prose import read_prose

    return read_prose(text, options, bounds, stub, marker, prompt, system)
