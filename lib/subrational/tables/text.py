"""Turns a user's file into text."""

import os
import warnings

import chardet

from subrational.errors import SubrationalError, SubrationalWarning

# A few labels are too little to tell the older encodings apart, so only the commonest is guessed.
_UNICODE = [
    "utf-8",
    "utf-8-sig",
    *(f"utf-{n}{end}" for n in (16, 32) for end in ("", "-le", "-be")),
]
_WINDOWS = "cp1252"


def decode(content: bytes, encoding: str | None, path: str | os.PathLike[str]) -> str:
    """The text of `path`, with plain line endings. A guess that is not Unicode is reported."""
    chosen = (
        encoding
        or (
            chardet.detect(
                content,
                include_encodings=[*_UNICODE, _WINDOWS],
                max_bytes=len(content) + 1,
                compat_names=False,
            )["encoding"]
        )
    )
    try:
        text = content.decode(chosen) if chosen else "\0"
    except LookupError:
        raise SubrationalError(
            f"Unknown encoding {chosen!r}. Try a name such as utf-8, cp1252 or shift_jis."
        ) from None
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise SubrationalError(
            f"Line {line} is not {chosen} text. Save the file as UTF-8, or name its --encoding."
        ) from None
    if "\0" in text:
        raise SubrationalError("The file is not text, or it needs its --encoding named.")
    # DOS ends a file with Ctrl-Z.
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")
    if encoding is None and chosen == _WINDOWS and not text.isascii():
        line, sample = next((n, s) for n, s in enumerate(text.split("\n"), 1) if not s.isascii())
        warnings.warn(
            f"{path} is not Unicode, so it was read as {chosen}: line {line} is {sample[:60]!r}. "
            "If that looks wrong, name its --encoding, such as mac_roman, cp850 or cp1251.",
            SubrationalWarning,
            stacklevel=1,
        )
    return text
