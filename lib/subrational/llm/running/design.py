"""Chooses what to record, from an experiment's own parts and from the user's file."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import asdict, fields, is_dataclass
from pathlib import Path
from typing import Any

from pydantic import FiniteFloat, TypeAdapter, ValidationError

from subrational.errors import SubrationalError, check_choice
from subrational.llm.questions.declaration import Design, Experiment, Persona, as_personas
from subrational.llm.store.format import first_problem
from subrational.llm.store.spellings import Spellings, checked_spellings
from subrational.llm.store.table import Names, listed
from subrational.tables import naming
from subrational.tables.yaml_text import read_yaml, value_of

_TRAITS: TypeAdapter[Any] = TypeAdapter(dict[str, bool | int | FiniteFloat | str])
_SECTIONS = ("personas", "wordings", "spellings")
# These name the other rows of the sensitivity table.
_NOT_WORDINGS = ("state", "persona")


def make_design(
    experiment: Experiment,
    personas: Names | Mapping[str, str | Persona] = None,
    wordings: Names = None,
    conditions: Names = None,
    opponent: str | None = None,
    own: Design | None = None,
    parameters: Mapping[str, Any] | None = None,
) -> Design:
    """The named parts, or else the experiment's default ones together with the user's own."""
    own = own or Design({}, {})
    all_personas = {**experiment.personas, **own.personas}
    if isinstance(personas, Mapping):
        all_personas = _given_personas(personas, all_personas)
    for persona in all_personas.keys() - experiment.personas.keys():
        if taken := all_personas[persona].traits.keys() & experiment.parameters.keys():
            raise SubrationalError(f"{min(taken)!r} cannot name a trait: it is set with --set.")
    all_wordings = {**experiment.wordings, **own.wordings}
    usual_wordings = [*(experiment.default_wordings or experiment.wordings), *own.wordings]
    usual_conditions = experiment.default_conditions or experiment.conditions
    _pick("parameter", parameters, experiment.parameters, ())
    return Design(
        _pick("persona", personas, all_personas, all_personas),
        _pick("wording", wordings, all_wordings, usual_wordings),
        tuple(_pick("condition", conditions, experiment.conditions, usual_conditions)),
        opponent,
        {**experiment.parameters, **(parameters or {})},
    )


def _given_personas(given: Mapping[str, Any], known: Mapping[str, Persona]) -> dict[str, Persona]:
    personas = as_personas(given)
    for name, persona in personas.items():
        if known.get(name, persona).system != persona.system:
            raise SubrationalError(f"The persona {name!r} has another text here. Rename yours.")
        if name in known and not persona.traits:
            personas[name] = known[name]
    return personas


def _pick(
    what: str, names: Names, known: Mapping[str, Any], usual: Iterable[str]
) -> dict[str, Any]:
    if names and not known:
        raise SubrationalError(f"This experiment has no {what}s to choose among.")
    return {name: known[check_choice(what, name, known)] for name in listed(names) or usual}


def read_own(
    path: str | os.PathLike[str], experiment: Experiment, encoding: str | None = None
) -> tuple[Design, Spellings | None]:
    """The personas and wordings that a prompts file adds, and its spellings if it has any."""
    with naming(path):
        content = _section(read_yaml(Path(path), encoding, as_typed=True), "The file", _SECTIONS)
        personas = _section(content.get("personas") or {}, "personas")
        wordings = _section(content.get("wordings") or {}, "wordings")
        has_spellings = "spellings" in content
        if not (personas or wordings or has_spellings):
            raise SubrationalError("It defines no personas and no wordings, nor any spellings.")
        taken = personas.keys() & experiment.personas.keys()
        if taken := taken | wordings.keys() & {*experiment.wordings, *_NOT_WORDINGS}:
            raise SubrationalError(f"The name {min(taken)!r} is taken in {experiment.name}.")
        own = Design(
            {name: _persona(name, entry) for name, entry in personas.items()},
            {name: _wording(name, entry, experiment) for name, entry in wordings.items()},
        )
        return own, checked_spellings(content["spellings"] or {}) if has_spellings else None


def _section(value: Any, what: str, keys: Iterable[str] | None = None) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise SubrationalError(f"{what} must be a mapping of `name: value` lines.")
    for key in value if keys is not None else ():
        check_choice(f"key in {what.lower()}:", key, keys or ())
    return value


def _persona(name: str, entry: Any) -> Persona:
    what = f"The persona {name!r}"
    parts = {"system": entry} if isinstance(entry, str) else entry
    parts = _section(parts, what, ("system", "traits"))
    if not isinstance(parts.get("system"), str):
        raise SubrationalError(f"{what} needs a text under `system`.")
    try:
        traits = _section(parts.get("traits", {}), f"{what}: `traits`")
        values = {trait: value_of(given) for trait, given in traits.items()}
        return Persona(str(parts["system"]), _TRAITS.validate_python(values, strict=True))
    except ValidationError:
        raise SubrationalError(f"{what} needs traits that are numbers or text, by name.") from None


def _wording(name: str, entry: Any, experiment: Experiment) -> Any:
    what = f"The wording {name!r}"
    changes = dict(_section(entry, what))
    like = changes.pop("like", None)
    example = next(iter(experiment.wordings.values()))
    if like is not None:
        example = experiment.wordings[check_choice("wording", like, experiment.wordings)]
    try:
        merged = _merge(example, changes, what, inherit=like is not None)
        return TypeAdapter(type(example)).validate_python(merged)
    except ValidationError as error:
        raise SubrationalError(f"{what} is incomplete or wrong ({first_problem(error)}).") from None


def _merge(example: Any, changes: Any, what: str, inherit: bool) -> Any:
    """`changes` with its keys checked against the dataclass `example`, and laid over it."""
    if not is_dataclass(example) or isinstance(example, type):
        # An answer such as 1 is text, though YAML reads it as a number.
        return changes if isinstance(example, str | list | tuple | dict) else value_of(changes)
    _section(changes, what, [part.name for part in fields(example)])
    changed = {key: _merge(getattr(example, key), changes[key], what, inherit) for key in changes}
    return asdict(example) | changed if inherit else changed
