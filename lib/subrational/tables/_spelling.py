"""When two pieces of text count as the same, and which text stands for no value."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

INVISIBLE = re.compile("[\ufeff\u200b\u200e\u200f\u2060\x1a]")

# These mean "no value" among numbers only. Among words, NA may be North America.
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", ".", "<na>"}
_PLACEHOLDER = re.compile(r"[-–—?`]+|#[A-Z/0]+[!?]|n\.a\.?|missing", re.IGNORECASE)


def clean(text: str) -> str:
    """The text with composed accents and single plain spaces."""
    return " ".join(unicodedata.normalize("NFC", INVISIBLE.sub("", text)).split())


def narrow(text: str) -> str:
    """Plain forms for full-width characters and odd spaces. NFKC alone would make 10² into 102."""
    return re.sub(r"[\s！-～]", lambda found: unicodedata.normalize("NFKC", found[0]), text)


def folded(label: Any) -> Any:
    """One spelling for labels that differ only in case, spaces or a full stop."""
    if not isinstance(label, str):
        return label
    return re.sub(r"(?<=\w)\.$", "", narrow(clean(label)).casefold())


def identity(cell: Any) -> str:
    """One spelling for a person's id: Ada is ADA, but the codes R_aB and R_Ab are two people."""
    text = clean(str(cell))
    is_typed = "@" in text or ("_" not in text and text in (text.upper(), text.title()))
    return text.lower() if is_typed else text


def squash(name: Any) -> str:
    """What is left of a column's name when case and the marks between its words are ignored."""
    return re.sub(r"[-_. ]", "", clean(str(name)).lower())


def column_name(cell: Any, expect: Sequence[str] = ()) -> str:
    """The cell in lower case with underscores, or the expected name that it is a spelling of."""
    name, squashed = clean(str(cell)).lower().replace(" ", "_"), squash(cell)
    return next((known for known in expect if squash(known) == squashed), name)


def short(text: str) -> str:
    """A heading for a message, in quotes. Its end is what tells it from its neighbours."""
    return repr(text if len(text) <= 70 else f"{text[:30]}…{text[-39:]}")


def is_missing(cell: Any) -> bool:
    return isinstance(cell, str) and cell.lower() in _MISSING


def means_no_value(label: Any) -> bool:
    """Whether this is what programs and people write in place of an empty cell."""
    return isinstance(label, str) and (is_missing(label) or bool(_PLACEHOLDER.fullmatch(label)))
