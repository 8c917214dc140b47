"""Helpers for writing a question: its text, with names in braces, and its legal answers."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from subrational.errors import SubrationalError
from subrational.llm.questions.declaration import SOMEONE

_BRACES = re.compile(r"\{\{|\}\}|\{([^{}]*)\}|[{}]")


@dataclass(frozen=True)
class Template:
    """A wording of a YAML game. `prompt` names each state in braces."""

    prompt: str

    def could_give(self, text: str) -> bool:
        gaps = dict.fromkeys(placeholders(self.prompt), SOMEONE)
        return fits(fill(self.prompt.strip(), gaps), text)


def placeholders(template: str) -> list[str]:
    """The names in braces."""
    return [found[1].strip() for found in _BRACES.finditer(template) if found[1]]


def fill(template: str, texts: Mapping[str, str]) -> str:
    """Not `str.format`, which would also follow attributes and pad to any width."""

    def text(found: re.Match[str]) -> str:
        if found[0] in ("{{", "}}"):
            return found[0][0]
        if found[1] is None or found[1].strip() not in texts:
            known = ", ".join(f"{{{name}}}" for name in texts) or "none"
            raise SubrationalError(
                f"{found[0]} is not one of the placeholders ({known}). Write a literal brace twice."
            )
        return texts[found[1].strip()]

    return _BRACES.sub(text, template)


def fits(template: str, text: str) -> bool:
    """Whether `text` could be `template` with other words in place of each `SOMEONE`."""
    parts = template.split(SOMEONE)
    if len(parts) == 1:
        return text == template
    return text.startswith(parts[0]) and text.endswith(parts[-1]) and all(p in text for p in parts)


def checked_options(pairs: Collection[tuple[str, float]]) -> dict[str, float]:
    """Each word that the model may say and its action, unless they could not be told apart."""
    if len({word.strip().casefold() for word, _ in pairs} - {""}) < len(pairs):
        words = ", ".join(repr(word) for word, _ in pairs)
        raise SubrationalError(f"each word must differ from the rest, whatever its case: {words}.")
    if len({action for _, action in pairs}) < 2:
        raise SubrationalError("the answers need words for at least two different actions.")
    return dict(pairs)


def two_answers(no: str, yes: str) -> dict[str, float]:
    """The options of a question whose answers mean the actions 0 and 1."""
    return checked_options([(no, 0), (yes, 1)])
