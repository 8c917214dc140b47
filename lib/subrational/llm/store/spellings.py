"""A user's other spellings of legal answers. They lie beside a recording and apply to all of it."""

import json
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from subrational import _files
from subrational.errors import SubrationalError, check_choice, note

# For a legal answer, the other texts that mean it.
Spellings = Mapping[str, Sequence[str]]

MAX_SPELLINGS = 1000
_SUFFIX = ".spellings.json"


def checked_spellings(given: Any) -> Spellings:
    form = "spellings must have the form {answer: [spelling, spelling]}."
    if not isinstance(given, dict):
        raise SubrationalError(form)
    spellings = {}
    for answer, texts in given.items():
        texts = texts if isinstance(texts, list) else [texts]
        if not all(isinstance(text, str) and text.strip() for text in texts):
            raise SubrationalError(form)
        spellings[answer] = [text.strip() for text in texts]
    if sum(map(len, spellings.values())) > MAX_SPELLINGS:
        raise SubrationalError(f"The spellings are over the limit of {MAX_SPELLINGS:,}.")
    return spellings


def check_fit(spellings: Spellings, option_sets: Collection[tuple[str, ...]]) -> None:
    """Refuse spellings that fit no answer, and one that could mean two answers to a question."""
    answers = sorted(set[str]().union(*option_sets))
    unused = [answer for answer in spellings if answer not in answers]
    if unused and len(unused) == len(spellings):
        check_choice("answer under spellings:", unused[0], answers)
    if unused:
        # They may belong to a wording that this run leaves out.
        note(f"The spellings of {unused[0]!r} fit no answer to these questions.")
    for options in option_sets:
        meanings = {option.casefold(): option for option in options}
        for answer in options:
            for text in spellings.get(answer, ()):
                if (other := meanings.setdefault(text.casefold(), answer)) != answer:
                    raise SubrationalError(f"{text!r} cannot spell both {other!r} and {answer!r}.")


def spelt(options: Mapping[str, float], spellings: Spellings) -> Mapping[str, float]:
    more = {text: options[key] for key in spellings if key in options for text in spellings[key]}
    return {**more, **options} if more else options


def read_spellings(recording: Path) -> Spellings:
    path = recording.with_suffix(_SUFFIX)
    try:
        return checked_spellings(json.loads(path.read_bytes())) if path.exists() else {}
    except (ValueError, RecursionError) as error:
        raise SubrationalError(f"{path}: {error}") from None


def write_spellings(spellings: Spellings, recording: Path) -> None:
    text = json.dumps(spellings, ensure_ascii=False, indent=1)
    _files.write_whole(recording.with_suffix(_SUFFIX), text + "\n")
