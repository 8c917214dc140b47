"""Reads a column's heading: the state that it asks about, its stakes, and what a yes means.

One rule holds throughout. A number or a yes is read only from a phrase in plain words, since any
other word could turn it round: "Do you accept $1?" is read, and "They keep $9" is not.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from string import ascii_lowercase
from typing import Any

from subrational.people._form import ITEM, NUMBER, QUANTITY, Item
from subrational.people._values import TRUTH, CellReader, spelled, stems

_PLAIN = re.compile(
    "action|an|and|answer|are|at|be|being|choice|choose|decide|decision|do|for|get|getting|have|if"
    "|is|it|just|my|now|of|on|only|or|out|please|question|receive|receiving|response|round|scenario"
    "|take|that|the|these|this|to|was|were|what|which|will|willing|with|would|you|your"
    "|from|money|pot|total|(second|minute|hour|day|week)s?"
)
_CURRENCY = "[$€£¥₹]"
_AMOUNT = rf"{_CURRENCY} ?{NUMBER}|{NUMBER} ?(?:[%€]|(?:dollar|euro)s?\b)"
_SUM = re.compile(
    rf"(?:\b(?:out|pot|stake|split|endowment)s?(?: is| of)?|{_CURRENCY}[\d.,]+ (?:of|from)) "
    rf"({NUMBER})(?![-/:\d%])"
    rf"|({_AMOUNT}|{NUMBER}(?= (?:token|point|pound|coin)))"
)
_OUT_OF = re.compile(rf"(?:out of|(?<=[\d€]) (?:of|from)) (?:the |a )?(?:{_AMOUNT}|{NUMBER})")
_BETWEEN_PHRASES = re.compile(r"[?!;()\[\]]|[.,](?!\d)| - | and ")
# A grid's row: Google Forms puts it in brackets, and Qualtrics after a dash.
_ROW = re.compile(r"\[([^\[\]]+)\]$| - ((?:(?! - ).)+)$")
_OTHER_SHARE = re.compile(
    r"\b(keep|kept|retain|demand|want|claim|gets|takes|receives|s share|this much)|sel(f|ves)\b"
)
# In "I get $9" or "A is to get $9", the subject may be the other player.
_OTHER_SUBJECT = re.compile(r"\b[a-z] (?:(?:will|would|is to) )?(?:get|take|have|receive)")
_FEWEST_QUOTED_WORDS = 4
_LONGEST = 2000
_ENDINGS = ("", "s", "d", "ed")


def state_named(heading: str, reader: CellReader, wanted: Sequence[str]) -> dict[str, Any]:
    """What `heading` says of the `wanted` states. A bare Q3 says nothing."""
    form, text = reader.form, spelled(heading[-_LONGEST:])
    words, row = _spaced(text), found[1] or found[2] if (found := _ROW.search(text)) else text
    if form.task and (label := reader.value(ITEM, row)):
        return {ITEM: label}
    items = []
    if words.count(" ") > _FEWEST_QUOTED_WORDS and re.search(NUMBER, words):
        quoted = (i for i in form.items if any(words in _spaced(p) for p in i.prompts))
        items = [item for item in quoted if reader.fixed.items() <= item.state.items()]
    if not items and len(quantities := QUANTITY.findall(text)) == 1:
        items = reader.phrases.get(quantities[0], [])
        # A chance may be that of winning or of losing, so its words must be the question's own.
        own = _words(" ".join(f"{i.prompts} {i.state}" for i in items).casefold())
        items = items if "%" not in text or _is_plain(text, {*own, *_own_words(reader)}) else []
    values = {name: {item.state.get(name) for item in items} for name in wanted}
    state = {name: its.pop() for name, its in values.items() if len(its) == 1 and None not in its}
    numeric = [name for name in wanted if not isinstance(form.values[name][0], str | bool)]
    for name in set(numeric) - state.keys():
        numbers = _numbers_for(name, text.replace("_", " "), reader, alone=len(numeric) == 1)
        state |= {name: numbers[0]} if len(numbers) == 1 else {}
    for name in set(wanted) - {*numeric, ITEM}:
        said = [value for value in form.values[name] if _spaced(str(value)) in words]
        if (value := reader.value(name, row)) is not None or (state and len(said) == 1):
            state[name] = said[0] if value is None else value
    return state


def foreign_sums(heading: str, item: Item, reader: CellReader) -> list[str]:
    """The sums in `heading` that are neither in the item's question nor its stakes."""
    own = {*item.numbers, *item.state.values(), *reader.form.parameters.values()}
    sums = map("".join, _SUM.findall(spelled(heading[-_LONGEST:])) if item.prompts else [])
    found = {text: reader.numbers(text.rstrip(f" {ascii_lowercase}")) for text in sums}
    return [text for text, numbers in found.items() if numbers and not numbers & own]


def answers_named(heading: str, item: Item, reader: CellReader) -> set[float] | None:
    """The actions that `heading` asks about, as in "Do you reject $1?". None if it is not plain."""
    text = re.sub(r"^(\w+\.)+(?=\w+$)", "", spelled(heading[-_LONGEST:]))  # oTree's "player."
    question = " ".join(re.findall(r"(?:[^.?!]|\.\d)*\?", text)) or text
    options = {spelled(word): action for word, action in item.options.items()}
    forms = {word + end: a for word, a in options.items() for end in _ENDINGS}
    named = {forms[word] for word in _words(question) if word in forms and word not in TRUTH}
    return named if _is_plain(question, {*forms, *_own_words(reader)}) else None


def _numbers_for(name: str, text: str, reader: CellReader, alone: bool) -> list[str]:
    """The numbers in `text` that could be the state `name`, which may be `alone` in being one."""
    text, stem = _OUT_OF.sub("", text), "|".join(stems(name)) or re.escape(name.lower())
    before = rf"\b(?:{stem})(?:s|ed)?(?: you| of| is)?[ :=(\[]*"
    after = r"(?![\d.,]*\d| ?(?:%|(?:second|hour|day|week|month|year)s?\b))"
    # Only a plural is a unit: "10 tokens", but not "Question 2 offer 5".
    found = re.findall(rf"({NUMBER}) ?(?:{stem})s?\b", text) if name.endswith("s") else []
    known = _own_words(reader) | reader.form.prompt_words
    for match in () if found else re.finditer(rf"{before}({_AMOUNT}|{NUMBER}{after})", text):
        rest = _BETWEEN_PHRASES.split(text[match.end() :])[0]  # As in "offers $9 to himself".
        found += [match[1]] if not alone or _is_plain(rest, known) else []
    is_plain = True
    for phrase in _BETWEEN_PHRASES.split(text) if alone else ():
        if _words(phrase):
            is_plain = _is_plain(phrase, known)
            found += re.findall(_AMOUNT, phrase) if is_plain else []
        elif (is_plain or re.search(stem, text)) and not _OTHER_SHARE.search(text):
            # A grid's row holds the number alone, so the question gives its meaning.
            found += re.findall(rf"{_AMOUNT}|^ ?{NUMBER}$", phrase)
    # In "Offer 1: $3", the 1 only counts the questions.
    found = list(dict.fromkeys([text for text in found if re.fullmatch(_AMOUNT, text)] or found))
    stakes = set(reader.form.parameters.values())
    others = [text.strip() for text in found if not reader.numbers(text) & stakes]
    return others or [text for text in found if reader.value(name, text) is not None]


def _own_words(reader: CellReader) -> set[str]:
    item = reader.form.items[0]
    names = [stem + end for name in reader.form.values for stem in stems(name) for end in _ENDINGS]
    return {*names, *item.units, *map(spelled, item.named.values())}


def _is_plain(phrase: str, known: set[str]) -> bool:
    are_plain = (word in known or _PLAIN.fullmatch(word) for word in _words(phrase))
    return all(are_plain) and not _OTHER_SUBJECT.search(phrase)


def _words(text: str) -> list[str]:
    """The words of two letters or more, or in a script that needs only one."""
    return re.findall(r"[^\W\d_]{2,}|[^\W\d_a-z]", text)


@lru_cache(maxsize=20_000)
def _spaced(text: str) -> str:
    return " ".join(["", *re.findall(r"[^\W_]+", text.casefold()), ""])
