"""What the experiments that ask single questions have in common."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from string import Formatter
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
        for persona_name, persona in design.personas.items():
            for wording_name, wording in design.wordings.items():
                for state, prompt, options in prompts(persona, wording):
                    yield ask_once(
                        Question(
                            persona=persona_name,
                            wording=wording_name,
                            state=state,
                            system=persona.system,
                            prompt=prompt,
                            options=options,
                            stub=stub,
                            traits=persona.traits,
                        )
                    )

    return episodes


def compose(situation: str, question: str, **values: object) -> str:
    """The prompt: the situation, then the question on its own line, with `values` filled in."""
    template = f"{situation}\n{question}"
    choices = ", ".join(f"{{{name}}}" for name in values)
    try:
        used = {name for _, name, _, _ in Formatter().parse(template) if name is not None}
        if used and used <= values.keys():
            return template.format(**values)
    except (ValueError, LookupError):
        pass
    raise SubrationalError(
        f"The wording {template!r} must use at least one of {choices} and no other placeholder. "
        "Write a literal brace twice."
    )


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


def two_answers(no: str, yes: str) -> dict[str, float]:
    """The options of a question whose answers mean the actions 0 and 1."""
    if no.strip().lower() == yes.strip().lower() or not (no.strip() and yes.strip()):
        raise SubrationalError(f"A wording needs two different answers, not {no!r} and {yes!r}.")
    return {no: 0, yes: 1}


def swap_order(situation: str, first: str, second: str) -> str:
    """`situation` with its two answers named the other way round."""
    return situation.replace(f"{first} or {second}.", f"{second} or {first}.")
