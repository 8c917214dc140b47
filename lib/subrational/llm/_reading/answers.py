"""A question's legal answers, as a reply may spell them."""

import re
from collections.abc import Iterable, Iterator, Mapping

from subrational.llm._reading import phrases
from subrational.llm._reading.cleaning import normal, plain

_DIGITS = r"(?:[1-9]\d{0,2}(?:,\d{3}){1,5}|\d{1,18})(?:\.\d{1,18})?|\.\d{1,18}"
_NUMBER = rf"[-+]?(?:{_DIGITS})"
_THOUSANDS_OR_DECIMAL = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
_SPELT_NUMBERS = {"nothing": 0} | {word: n for n, word in enumerate(phrases.CARDINALS)}
_ORDINALS = {
    spelling: n
    for n, word in enumerate(phrases.ORDINALS, 1)
    for spelling in (word, f"{n}{word[-2:]}")
}
_PAST = {"eat": ("ate", "eaten"), "take": ("took",), "keep": ("kept",), "pay": ("paid",)}
# From Thai onward, scripts may run words together, and emoji need no space.
_FIRST_UNSPACED = "\u0e00"
# Starts a made-up word, since no real word does.
STAND_IN_PREFIX = "zq"
_NEVER = "(?!)"


class LegalAnswers:
    """Patterns for the answers that are words, letters or numbers.

    Any other answer, such as "$5 now" or an emoji, is replaced in a reply by a made-up word.
    """

    def __init__(self, options: Mapping[str, float], bounds: tuple[float, float] | None) -> None:
        self._bounds = bounds
        self._numbers: dict[float, float] = {}
        self._stand_ins: dict[str, str] = {}
        self.words: dict[str, float] = {}
        self.letters: dict[str, float] = {}
        for option, action in options.items():
            self._add(normal(option).strip(), action)
        self._forms = {
            form: action for word, action in self.words.items() for form in _inflections(word)
        } | self.words
        self.has_numbers = bool(self._numbers or bounds)
        self.largest = bounds[1] if bounds else max(self._numbers, default=None)
        # Whole numbers that divide a sum, as opposed to a price on a continuous scale.
        self.are_shares = bounds is None or len(self._numbers) > bounds[1] - bounds[0]
        self._unusual = re.compile(either(map(_whole, _longest_first(self._stand_ins))), re.I)
        self.word = either(_longest_first(self._forms))
        self.letter = either(self.letters)
        self.number = either([rf"(?:- )?{_NUMBER}", *_SPELT_NUMBERS] * self.has_numbers)
        self.ordinal = either([*_ORDINALS] * self.has_numbers)
        # The letters A and I count as answers only where they are not the article or the pronoun.
        capitals = either(letter.upper() for letter in self.letters)
        self._mention = re.compile(
            rf"(?<![\w'])(?:(?i:{self.word})|(?!A (?!is|has|gives|or|and|wins)[a-z\d]|I[ '][a-z])"
            rf"(?:{capitals})|{_NUMBER if self.has_numbers else _NEVER})(?![\w%])"
        )

    def _add(self, option: str, action: float) -> None:
        bare = re.sub(r"[$€£]", "", option)
        if re.fullmatch(_NUMBER, bare) and float(bare.replace(",", "")) not in self._numbers:
            self._numbers[float(bare.replace(",", ""))] = action
        elif re.fullmatch(r"[A-Za-z]+", option):
            (self.words if len(option) > 1 else self.letters)[option.lower()] = action
        elif option:
            stand_in = f"{STAND_IN_PREFIX}{len(self.words)}q"
            self.words[stand_in] = action
            self._stand_ins[option.lower()] = stand_in
            if len(shorter := plain(option).rstrip(".!)").lower()) > 1 and not shorter.isdigit():
                self._stand_ins.setdefault(shorter, stand_in)

    def swapped_in(self, text: str) -> str:
        def stand_in(found: re.Match[str]) -> str:
            word = self._stand_ins.get(found[0].lower())
            return f" {word} {'.' * (found[0][-1] in '.!')}" if word else found[0]

        return self._unusual.sub(stand_in, text)

    def mentions(self, text: str) -> Iterator[tuple[float | None, re.Match[str]]]:
        return ((self.action(found[0]), found) for found in self._mention.finditer(text))

    def action(self, answer: str) -> float | None:
        """None for a number that is not legal, or that has two legal readings."""
        answer = answer.lower()
        for known in (self._forms, self.letters):
            if answer in known:
                return known[answer]
        if (spelt := (_SPELT_NUMBERS | _ORDINALS).get(answer)) is not None:
            return self._legal(spelt)
        try:
            number = float(answer.replace(",", "").replace(" ", ""))
        except ValueError:
            return None
        readings = [number]
        if answer.startswith("- "):
            readings.append(-number)
        if _THOUSANDS_OR_DECIMAL.fullmatch(answer) and number not in self._numbers:
            readings.append(number * 1000)
            if self._legal(number) is None:
                return None
        legal = {self._legal(each) for each in readings} - {None}
        return legal.pop() if len(legal) == 1 else None

    def _legal(self, number: float) -> float | None:
        if number in self._numbers:
            return self._numbers[number]
        return number if self._bounds and self._bounds[0] <= number <= self._bounds[1] else None


def _inflections(word: str) -> list[str]:
    if len(word) < 3 or word == "yes":
        return []
    stems = (word.removesuffix("e"), word + word[-1])
    return [
        f"{word}s",
        *_PAST.get(word, ()),
        *(stem + ending for stem in stems for ending in ("ed", "ing")),
    ]


def _whole(text: str) -> str:
    before, after = (end.isalnum() and end < _FIRST_UNSPACED for end in (text[0], text[-1]))
    return r"(?<![^\W_])" * before + re.escape(text) + r"(?![^\W_])" * after


def _longest_first(texts: Mapping[str, object]) -> list[str]:
    return sorted(texts, key=len, reverse=True)


def either(patterns: Iterable[str]) -> str:
    """A pattern for any of `patterns`. With none, it never matches."""
    return "|".join(filter(None, patterns)) or _NEVER
