"""Turns what a person answered into an action."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from subrational.errors import SubrationalError
from subrational.people._form import Item
from subrational.people._states import readings, shown
from subrational.tables import folded, means_no_value

SKIP = "skip"
_TRUTH = {"false": "0", "true": "1"}


class AnswerReader:
    """Reads an item's words and numbers, and other words by the user's `meanings`."""

    def __init__(self, meanings: Mapping[Any, Any], decimal: str | None) -> None:
        self._meanings = {folded(str(word)): str(answer) for word, answer in meanings.items()}
        self._decimal = decimal
        self._units = cache(_units)
        self._vocabularies: dict[int, tuple[dict[str, float], dict[float, float]]] = {}
        # Numbers that stood for a word, which the user should be told of: 1 may have meant "first".
        self.codes: dict[str, str] = {}

    def _vocabulary(self, item: Item) -> tuple[dict[str, float], dict[float, float]]:
        """The item's words, and its numerals if any of them is not its own action."""
        if id(item.options) not in self._vocabularies:
            words = {folded(word): action for word, action in item.options.items()}
            numerals = {n: a for word, a in words.items() for n in readings(word, "point")}
            are_codes = any(number != action for number, action in numerals.items())
            self._vocabularies[id(item.options)] = words, numerals if are_codes else {}
        return self._vocabularies[id(item.options)]

    def is_blank(self, item: Item, cell: Any) -> bool:
        text = folded(str(cell))
        meant = self._meanings.get(text)
        if folded(meant or text) in self._vocabulary(item)[0]:
            return False
        return means_no_value(cell) if meant is None else meant.lower() == SKIP

    def find(self, item: Item, cell: Any) -> float | None:
        words, numerals = self._vocabulary(item)
        text = folded(str(cell))
        text = folded(self._meanings.get(text, text))
        if text in words:
            return words[text]
        if item.actions == {0, 1}:
            text = _TRUTH.get(text, text)
        bare = " ".join(word for word in text.split() if word not in self._units(item))
        numbers = readings(bare, self._decimal)
        if numerals:
            found = {numerals[number] for number in numbers if number in numerals}
        else:
            found = set(filter(item.allows, numbers))
        return found.pop() if len(found) == 1 else None

    def action(self, item: Item, cell: Any) -> float:
        text = folded(str(cell))
        if (action := self.find(item, cell)) is None:
            raise SubrationalError(self._refusal(item, cell))
        is_own = text in self._meanings or text in self._vocabulary(item)[0]
        if not is_own and (word := item.named.get(action)):
            self.codes[text] = word
        return float(action)

    def _refusal(self, item: Item, cell: Any) -> str:
        legal = shown(item.named.values() or sorted(item.actions))
        if item.bounds:
            legal = f"{item.bounds[0]:g} to {item.bounds[1]:g}"
        if meant := self._meanings.get(folded(str(cell))):
            return f"--answer reads {cell!r} as {meant!r}, which is not an answer ({legal})."
        if sum(map(item.allows, readings(cell, self._decimal))) > 1:
            return f"{cell!r} could be two numbers. Pass --decimal point or --decimal comma."
        return (
            f"{cell!r} is not one of the answers ({legal}). Say which it means with "
            f"--answer {f'{cell}=ANSWER'!r}, or leave it out with --answer {f'{cell}={SKIP}'!r}."
        )


def _units(item: Item) -> set[str]:
    """Words that may stand beside a number, as in "Day 3" or "5 tokens"."""
    plurals = re.findall(r"\d ([a-z]{3,}s)\b", " ".join(item.prompts))
    return {"dollar", "dollars", *item.stub.lower().split(), *plurals, *(w[:-1] for w in plurals)}
