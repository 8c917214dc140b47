"""What a chapter puts on its page: figures, tables, computed sentences, prompts and findings.

Every output has a plain-text form, rounded, which is what nbval compares. All text is escaped.
"""

from subrational.page._figure import (
    AS_SVG,
    NO_PICTURES,
    VEGA_LITE,
    guard_links,
    picture,
    reply_link,
    show,
    to_spec,
    with_reply_links,
)
from subrational.page._findings import figure_link, finding_details, findings, verdict_badges
from subrational.page._text import boxed, emit, prompt, prose, reasons, reveal, say, solution, table

__all__ = [
    "findings",
    "prompt",
    "reasons",
    "reveal",
    "say",
    "show",
    "solution",
    "table",
]
