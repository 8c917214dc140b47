"""What a chapter puts on its page: figures, tables, computed sentences, prompts and findings.

Every output has a plain-text form, rounded, which is what nbval compares. All text is escaped.
"""

from subrational.page._figure import (
    AS_SVG,
    NO_PICTURES,
    REPLY_LINKS,
    VEGA_LITE,
    picture,
    show,
    to_spec,
)
from subrational.page._findings import (
    badge,
    figure_link,
    finding_details,
    findings,
    verdict_badges,
)
from subrational.page._links import guard_links, reply_link, view_link, with_reply_links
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
