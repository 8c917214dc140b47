"""An experiment with no code: one prompt, the states to fill into it, and the legal answers."""

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from subrational.errors import SubrationalError, check_choice, check_number, check_whole
from subrational.llm.questions._declaration import (
    Design,
    Episode,
    Experiment,
    Persona,
    Question,
    ask_once,
)
from subrational.tables.yaml_text import read_yaml

MAX_STATES = 10_000
MAX_ANSWERS = 1001

_REQUIRED = ("name", "prompt", "answers")
_KEYS = (*_REQUIRED, "states", "wordings", "people", "maximiser")
_MAIN = "main"
_BRACES = re.compile(r"\{\{|\}\}|\{([^{}]*)\}|[{}]")


@dataclass(frozen=True)
class Wording:
    """`prompt` names each state in braces."""

    prompt: str


def read_experiment(path: Path, encoding: str | None) -> Experiment:
    form = read_yaml(path, encoding)
    if not isinstance(form, dict):
        raise SubrationalError(f"The file must be `key: value` lines with {', '.join(_REQUIRED)}.")
    for key in form:
        check_choice("key", key, _KEYS)
    for key in _REQUIRED:
        if form.get(key) is None:
            raise SubrationalError(f"{key}: it is missing.")
    with _at("states"):
        states = _states(form.get("states") or {})
    with _at("answers"):
        options, bounds = _answers(form["answers"])
    with _at("prompt"):
        wordings = {_MAIN: _wording(form["prompt"], states[0])}
    with _at("wordings"):
        for name, prompt in _mapping(form.get("wordings") or {}, "{name: prompt}").items():
            if name == _MAIN:
                raise SubrationalError(f"{_MAIN!r} is the name of the prompt itself.")
            with _at(name):
                wordings[name] = _wording(prompt, states[0])
    if not isinstance(people := form.get("people"), str | None):
        raise SubrationalError(f"people: it must be the name of a file, not {people!r}.")
    if (best := form.get("maximiser")) is not None:
        with _at("maximiser"):
            word = _word(best)
            best = options[check_choice("answer", word, options)]

    def episodes(design: Design, sample: int) -> Iterator[Episode]:
        for (who, persona), (how, wording), state in product(
            design.personas.items(), design.wordings.items(), states
        ):
            prompt = _fill(wording.prompt, state)
            shown = (persona.system, prompt, options, bounds, "Answer:")
            yield ask_once(Question(who, how, state, *shown, traits=persona.traits))

    personas = {"none": Persona("")}
    return Experiment(form["name"], personas, wordings, episodes, people=people, maximiser=best)


@contextmanager
def _at(key: str) -> Iterator[None]:
    try:
        yield
    except SubrationalError as error:
        raise SubrationalError(f"{key}: {error}") from None


def _mapping(value: Any, form: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise SubrationalError(f"it must have the form {form}.")
    return value


def _word(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _states(given: Any) -> list[dict[str, Any]]:
    lists = {}
    for name, values in _mapping(given, "{name: [value, value]}").items():
        lists[name] = values = values if isinstance(values, list) else [values]
        with _at(name):
            if not values:
                raise SubrationalError("it needs at least one value.")
            for value in values:
                if not isinstance(value, str | bool):
                    check_number("a value that is not text", value)
            if len(set(values)) < len(values):
                raise SubrationalError("a value appears twice.")
    if (count := math.prod(map(len, lists.values()))) > MAX_STATES:
        raise SubrationalError(f"{count:,} combinations are over the limit of {MAX_STATES:,}.")
    return [dict(zip(lists, values, strict=True)) for values in product(*lists.values())]


def _answers(given: Any) -> tuple[dict[str, float], tuple[float, float] | None]:
    answers = _mapping(given, "{from: 0, to: 20} or {word: action, word: action}")
    if "from" in answers or ("to" in answers and len(answers) == 1):
        for key in answers:
            check_choice("key", key, ("from", "to"))
        low = check_whole("from", answers.get("from"), -math.inf)
        high = check_whole("to", answers.get("to"), low + 1)
        if high - low >= MAX_ANSWERS:
            raise SubrationalError(f"the range is over the limit of {MAX_ANSWERS:,} whole numbers.")
        return {str(amount): amount for amount in range(low, high + 1)}, (low, high)
    if len(answers) > MAX_ANSWERS:
        raise SubrationalError(f"there are more than the limit of {MAX_ANSWERS:,}.")
    options = {word: check_number(f"the action of {word!r}", n) for word, n in answers.items()}
    spellings = {word.strip().casefold() for word in options} - {""}
    if len(spellings) < len(options):
        raise SubrationalError("each word must differ from the others, whatever its case.")
    if len(set(options.values())) < 2:
        raise SubrationalError("at least two different actions are needed.")
    return options, None


def _wording(prompt: Any, state: Mapping[str, Any]) -> Wording:
    if not (isinstance(prompt, str) and prompt.strip()):
        raise SubrationalError("it must be text. Put it in quotes if it starts with a brace.")
    _fill(prompt, state)
    used = {found[1].strip() for found in _BRACES.finditer(prompt) if found[1]}
    if unused := [name for name in state if name not in used]:
        raise SubrationalError(f"it never uses {{{unused[0]}}}, so those states would read alike.")
    return Wording(prompt)


def _fill(prompt: str, state: Mapping[str, Any]) -> str:
    """Not `str.format`, which would also follow attributes and pad to any width."""

    def value(found: re.Match[str]) -> str:
        if found[0] in ("{{", "}}"):
            return found[0][0]
        if found[1] is None or found[1].strip() not in state:
            known = ", ".join(f"{{{name}}}" for name in state) or "none"
            raise SubrationalError(
                f"{found[0]} is not one of the states ({known}). Write a literal brace twice."
            )
        return _word(state[found[1].strip()])

    return _BRACES.sub(value, prompt.strip())
