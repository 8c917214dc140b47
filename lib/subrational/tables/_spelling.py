"""One spelling for text that looks the same."""

import re
import unicodedata

INVISIBLE = re.compile("[\ufeff\u200b\u200e\u200f\u2060\x1a]")


def clean(text: str) -> str:
    """One spelling for text that looks the same: composed accents and single plain spaces."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", INVISIBLE.sub("", text))
    return " ".join(text.split())


def squash(name: str) -> str:
    """What is left of a column's name when case and the marks between its words are ignored."""
    return re.sub(r"[-_. ]", "", clean(name).lower())


def narrow(text: str) -> str:
    """Plain forms for full-width characters and odd spaces. NFKC alone would make 10² into 102."""
    return re.sub(r"[\s！-～]", lambda found: unicodedata.normalize("NFKC", found[0]), text)
