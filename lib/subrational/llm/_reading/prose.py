"""Reads a reply that says more than a bare legal answer."""

import json
import re
from collections.abc import Mapping
from functools import lru_cache

from subrational.llm._reading import ANSWERED, REFUSED, UNREADABLE, Reading, phrases
from subrational.llm._reading.cleaning import LABEL, names_in, with_own_name, without_thoughts
from subrational.llm._reading.grammar import Grammar, Kind
from subrational.llm._reading.verdict import verdict

# The question itself is sought in this many characters at the end of a prompt.
_QUESTION_LENGTH = 400
_LONG_REASONING = 100


def read_prose(
    text: str,
    options: Mapping[str, float],
    bounds: tuple[float, float] | None,
    stub: str,
    marker: str,
    prompt: str,
    system: str,
) -> Reading:
    keeping = bool(phrases.ASKS_WHAT_IS_KEPT.search(prompt[-_QUESTION_LENGTH:]))
    grammar = _grammar(tuple(options.items()), bounds, stub, keeping)
    # A name that is part of an answer or its label must stay as it is.
    names = names_in(system)
    reserved = re.findall(r"\w+", " ".join([stub, marker, *options]).lower()) if names else []
    if any(name.lower() in reserved for name in (*names, phrases.OWN_NAME)):
        names = ()
    return _read(text, grammar, marker, names)


_grammar = lru_cache(maxsize=256)(Grammar)


@lru_cache(maxsize=4096)
def _read(text: str, grammar: Grammar, marker: str, names: tuple[str, ...]) -> Reading:
    visible = without_thoughts(text)
    spoken = with_own_name(visible, names)
    if fields := _json_answer(visible):
        answer, reason = fields
        sentences = grammar.sentences(LABEL + with_own_name(answer, names))
    elif not marker and (action := _by_its_last_line(spoken, grammar)) is not None:
        return Reading(ANSWERED, action, visible)
    else:
        sentences = grammar.sentences(spoken, marker)
        bare = not marker and len(sentences) == 1 and sentences[0].is_one_clause
        reason = "" if bare or len(visible.split()) <= 2 else visible
    action = verdict(sentences, grammar)
    if action is None:
        return Reading(REFUSED if phrases.REFUSAL.search(visible) else UNREADABLE)
    return Reading(ANSWERED, action, reason)


def _by_its_last_line(text: str, grammar: Grammar) -> float | None:
    """Saves parsing long reasoning that ends in a line such as "Answer: accept"."""
    reasoning, _, last = text.rpartition("\n")
    if len(reasoning) < _LONG_REASONING:
        return None
    before = reasoning.rstrip().rpartition("\n")[2].rpartition(". ")[2]
    sentences = grammar.sentences(last)
    if len(sentences) != 1 or not sentences[0].is_labelled or not sentences[0].is_one_clause:
        return None
    if sentences[0].clauses[0].kind is not Kind.LABELLED:
        return None
    # A label just before it may contradict it, so then the whole reply is read.
    return None if grammar.has_label(before) else verdict(sentences, grammar)


def _json_answer(text: str) -> tuple[str, str] | None:
    """The answer and the other texts, if the reply is one JSON object with one such field."""
    try:
        fields = json.loads(text.strip("`").removeprefix("json"), parse_float=_plain_float)
    except (ValueError, RecursionError):
        return None
    if not isinstance(fields, dict):
        return None
    names = [name for name in fields if phrases.ANSWER_FIELD.fullmatch(name)]
    if len(names) != 1 or not isinstance(answer := fields.pop(names[0]), str | int):
        return None
    return str(answer), " ".join(value for value in fields.values() if isinstance(value, str))


def _plain_float(text: str) -> str:
    # Written as 2.125000000, it cannot be mistaken for the German way to write 2,125.
    return f"{float(text):.9f}"
