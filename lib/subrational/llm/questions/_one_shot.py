"""What the experiments that ask single questions have in common."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

from subrational.errors import SubrationalError
from subrational.llm.questions._declaration import Design, Episode, Persona, Question, ask_once

# For one persona and wording: each state, with its prompt and its legal answers.
Prompts = Iterable[tuple[Mapping[str, Any], str, Mapping[str, float]]]

_BRACES = re.compile(r"\{\{|\}\}|\{([^{}]*)\}|[{}]")


@dataclass(frozen=True)
class Template:
    """A wording of a YAML game. `prompt` names each state in braces."""

    prompt: str


def single_questions(
    prompts: Callable[[Persona, Any], Prompts], stub: str = "Answer:"
) -> Callable[[Design, int], Iterator[Episode]]:
    """Episodes that ask every prompt of every persona and wording, each in a fresh call.

    `prompts(persona, wording)` gives each state with its prompt and its legal answers.
    """

    def episodes(design: Design, sample: int) -> Iterator[Episode]:
        for (who, persona), (how, wording) in product(
            design.personas.items(), design.wordings.items()
        ):
            for state, prompt, options in prompts(persona, wording):
                shown = (persona.system, prompt, options)
                yield ask_once(Question(who, how, state, *shown, stub=stub, traits=persona.traits))

    return episodes


def compose(situation: str, question: str, **values: object) -> str:
    """The prompt: the situation, then the question on its own line, with `values` filled in."""
    template = f"{situation}\n{question}"
    prompt = fill(template, {name: str(value) for name, value in values.items()})
    if not placeholders(template):
        choices = ", ".join(f"{{{name}}}" for name in values)
        raise SubrationalError(f"The wording {template!r} must use at least one of {choices}.")
    return prompt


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


def as_personas(given: Any) -> dict[str, Persona]:
    """A user's dict of names, each with a text or a `Persona`."""
    pairs = given.items() if isinstance(given, Mapping) else ()
    personas = {name: Persona(each) if isinstance(each, str) else each for name, each in pairs}
    texts = [*personas, *(getattr(each, "system", None) for each in personas.values())]
    if not (texts and all(isinstance(text, str) for text in texts)):
        raise SubrationalError("personas must give names and texts, as {'calm': 'You are calm.'}.")
    return personas


def swap_order(situation: str, first: str, second: str) -> str:
    """`situation` with its two answers named the other way round."""
    return situation.replace(f"{first} or {second}.", f"{second} or {first}.")
