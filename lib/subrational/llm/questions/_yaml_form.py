"""An experiment with no code: one prompt, the states to fill into it, and the legal answers."""

import math
from collections.abc import Iterator
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from subrational.errors import SubrationalError, check_choice, check_number, check_whole
from subrational.llm.questions import NO_PERSONA, Design, Episode, Experiment, Persona, Question
from subrational.llm.questions.declaration import ask_once
from subrational.llm.questions.wording import Template, checked_options, fill, placeholders
from subrational.tables import naming
from subrational.tables.yaml_text import read_yaml, value_of

MAX_STATES = 10_000
MAX_ANSWERS = 1001

_MAIN = "main"
_ENDS = ("from", "to")
# What each key must hold, for the message when it holds something else.
_FORMS = {
    "states": "have the form {name: [value, value]}",
    "answers": "have the form {from: 0, to: 20} or {word: action, word: action}",
    "wordings": "have the form {name: prompt}",
}

_Answers = tuple[dict[str, float], tuple[int, int] | None]


class _Form(BaseModel):
    """The file's keys. A state's values are the text that was typed, so 2.50 is sent as 2.50."""

    name: str
    states: dict[str, Any] = {}
    answers: dict[str, Any]
    prompt: str
    wordings: dict[str, str] = {}
    people: str | None = None
    maximiser: str | None = None


def read_experiment(path: Path, encoding: str | None) -> Experiment:
    form = _validated(read_yaml(path, encoding, as_typed=True))
    with naming("states"):
        typed = _combinations(form.states)
    states = [{name: value_of(text) for name, text in each.items()} for each in typed]
    if _MAIN in form.wordings:
        raise SubrationalError(f"wordings: {_MAIN!r} is the name of the prompt itself.")
    prompts = {_MAIN: form.prompt, **form.wordings}
    for name, prompt in prompts.items():
        with naming("prompt" if name == _MAIN else f"wordings: {name}"):
            _check_prompt(prompt, typed[0])
    with naming("answers"):
        answers = _answers_in_each(form.answers, states)
    with naming("maximiser"):
        best = None if form.maximiser is None else _maximiser(form.maximiser, answers)

    def episodes(design: Design, sample: int) -> Iterator[Episode]:
        for (who, persona), (how, wording) in product(
            design.personas.items(), design.wordings.items()
        ):
            for texts, state, legal in zip(typed, states, answers, strict=True):
                shown = (persona.system, fill(wording.prompt.strip(), texts), *legal, "Answer:")
                yield ask_once(Question(who, how, state, *shown, traits=persona.traits))

    wordings = {name: Template(text) for name, text in prompts.items()}
    personas = {NO_PERSONA: Persona("")}
    return Experiment(form.name, personas, wordings, episodes, people=form.people, maximiser=best)


def _validated(content: Any) -> _Form:
    if not isinstance(content, dict):
        raise SubrationalError("The file must be `key: value` lines with name, prompt, answers.")
    for key in content:
        check_choice("key", key, _Form.model_fields)
    try:
        return _Form(**{key: value for key, value in content.items() if value is not None})
    except ValidationError as error:
        problem = error.errors()[0]
        where = ": ".join(map(str, problem["loc"]))
        form = _FORMS.get(where, "be text. Put it in quotes if it starts with a brace")
        cause = "it is missing." if problem["type"] == "missing" else f"it must {form}."
        raise SubrationalError(f"{where}: {cause}") from None


def _combinations(states: dict[str, Any]) -> list[dict[str, str]]:
    lists = {name: each if isinstance(each, list) else [each] for name, each in states.items()}
    for name, typed in lists.items():
        if not (values := [*map(value_of, typed)]):
            raise SubrationalError(f"{name}: it needs at least one value.")
        for value in values:
            if not isinstance(value, str | bool):
                check_number(f"{name}: a value that is not text", value)
        if len(set(values)) < len(values):
            raise SubrationalError(f"{name}: a value appears twice.")
    if (count := math.prod(map(len, lists.values()))) > MAX_STATES:
        raise SubrationalError(f"{count:,} combinations are over the limit of {MAX_STATES:,}.")
    return [dict(zip(lists, each, strict=True)) for each in product(*lists.values())]


def _check_prompt(prompt: str, state: dict[str, str]) -> None:
    fill(prompt, state)
    if not prompt.strip():
        raise SubrationalError("it is empty.")
    if unused := [name for name in state if name not in placeholders(prompt)]:
        raise SubrationalError(f"it never uses {{{unused[0]}}}, so those states would read alike.")


def _answers_in_each(given: dict[str, Any], states: list[dict[str, Any]]) -> list[_Answers]:
    """The options and bounds in each state. An end of a range may name a state."""
    if "from" not in given and [*given] != ["to"]:
        return [(_words(given), None)] * len(states)
    for key in given:
        check_choice("key", key, _ENDS)

    def end(key: str, state: dict[str, Any], least: float) -> int:
        value = value_of(given.get(key))
        if isinstance(value, str):
            name = check_choice(f"state for `{key}`:", value, state)
            return check_whole(f"{name}, as the range's `{key}`,", state[name], least)
        return check_whole(key, value, least)

    lows = [end("from", state, -math.inf) for state in states]
    ends = [(low, end("to", state, low + 1)) for low, state in zip(lows, states, strict=True)]
    return [*map(cache(_range), ends)]


def _range(ends: tuple[int, int]) -> _Answers:
    low, high = ends
    if high - low >= MAX_ANSWERS:
        raise SubrationalError(f"the range is over the limit of {MAX_ANSWERS:,} whole numbers.")
    return {str(amount): amount for amount in range(low, high + 1)}, ends


def _words(given: dict[str, Any]) -> dict[str, float]:
    if len(given) > MAX_ANSWERS:
        raise SubrationalError(f"there are more than the limit of {MAX_ANSWERS:,}.")
    return checked_options(
        [(word, check_number(f"the action of {word!r}", value_of(n))) for word, n in given.items()]
    )


def _maximiser(word: str, answers: list[_Answers]) -> float:
    for options in {bounds: options for options, bounds in answers}.values():
        spelt = next((each for each in options if each.casefold() == word.casefold()), word)
        best = options[check_choice("answer", spelt, options)]
    return best
