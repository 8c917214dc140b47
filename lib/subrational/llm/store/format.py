"""The stored format: one JSON object a line, in four kinds. book/demonstrations.md defines it.

A record carries its own legal answers, so it is read without its experiment's module.
"""

import hashlib
import json
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, model_validator
from typing_extensions import TypedDict

from subrational.errors import SubrationalError
from subrational.llm._reading import FILTERED, TOO_LONG
from subrational.llm.questions import RESERVED, Question

FORMAT = 1
PANEL, CROWD = "panel", "crowd"
# The shipped answers of the kind "panel", which cannot be asked again.
PANELS = (PANEL, CROWD)
# The trait that names the population which a persona was drawn from.
POPULATION = "population"

_Probability = Annotated[float, Field(ge=0, le=1)]


def digest(*parts: Any) -> str:
    """A fingerprint of JSON values that does not depend on the order of their keys."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=_plain).encode()).hexdigest()


def _plain(value: Any) -> Any:
    """A NumPy number or array as the Python value that equals it."""
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise SubrationalError(f"{value!r} cannot be stored. Use numbers, text and lists of them.")


def check_storable(question: Question) -> None:
    """Refuse, before it is paid for, a question whose answer could not be written."""
    values = [question.persona, question.wording, dict(question.state), dict(question.traits)]
    try:
        _line([*values, question.system, question.prompt])
    except UnicodeEncodeError as error:
        raise SubrationalError(
            f"The question for the persona {question.persona!a} holds half a character, "
            f"{error.object[error.start]!a}, which cannot be stored."
        ) from None


def printable(text: str) -> str:
    """`text` on one line, with its control codes written out so that none reaches a terminal."""
    return "".join(sign if sign.isprintable() else ascii(sign)[1:-1] for sign in text)


def slot_of(asked: "Question | Recorded", *more: object) -> str:
    """Which question of an experiment it is, whoever is asked."""
    return digest(asked.wording, dict(asked.state), asked.seat, *more)


def place_of(asked: "Question | Recorded", sample: int) -> str:
    """Where an answer belongs. A recording fills each place once."""
    return slot_of(asked, asked.persona, sample)


def population_of(record: "Recorded") -> str | None:
    """The population that the record's persona is a member of, if any."""
    name = record.persona.rpartition("/")[0]
    return name if record.traits.get(POPULATION) == name else None


def own_name(column: str) -> str:
    """What a user's column is called in the loaded table, if another one has its name."""
    return f"own_{column}"


def check_column_names(state: Mapping[str, Any], traits: Mapping[str, Any]) -> None:
    """Refuse a state key or a trait that would overwrite another column of the loaded table."""
    if taken := (state.keys() | traits.keys()) & RESERVED | state.keys() & traits.keys():
        raise SubrationalError(
            f"{min(taken)!r} cannot name a trait or a state key: another column has that name."
        )


class _Answer(BaseModel):
    """What a backend returns. These two fields are a local model's; no precision means float32."""

    revision: str | None = None
    precision: str | None = None


class Written(_Answer):
    """Text that a model wrote. `server` is None if the model ran in this process."""

    reply: str
    finish_reason: str
    refusal: str | None = None
    reasoning: str | None = None
    usage: dict[str, Any] | None = None
    server: str | None = None
    served_model: str | None = None

    @property
    def is_turned_away(self) -> bool:
        """Whether the server refused the prompt itself, with no call to the model."""
        return self.finish_reason in (FILTERED, TOO_LONG) and bool(self.refusal) and not self.usage


class Choices(_Answer):
    """Each legal answer's probability from the logits, and the mass that fell on none of them."""

    probabilities: dict[str, _Probability]
    leftover: _Probability


class _Asked(BaseModel):
    """What every kind of record holds: who was asked what, and how to read the answer."""

    model_config = ConfigDict(strict=True, frozen=True, allow_inf_nan=False)

    format: int = FORMAT
    kind: str
    experiment: str
    model: str
    persona: str
    wording: str
    state: dict[str, Any]
    traits: dict[str, Any] = {}
    system: str
    prompt: str
    options: dict[str, float]
    bounds: Annotated[tuple[float, float] | None, Field(strict=False)] = None
    stub: str = ""
    marker: str = ""
    date: str

    @model_validator(mode="after")
    def _columns_are_distinct(self) -> Self:
        check_column_names(self.state, self.traits)
        return self


class PanelAnswer(_Asked):
    kind: Literal["panel"] = "panel"
    respondent: int
    position: int
    answer: str
    reason: str | None = None


class _Recorded(_Asked):
    sample: int
    seat: int = 0
    # Those that were not at their default.
    parameters: dict[str, Any] = {}
    # Whether the wording came from a user's prompts file. Earlier releases did not note it.
    own_wording: bool | None = None
    # The opponent, in a game between two models. `model` names the recording.
    answered_by: str | None = None
    played: float | None = None


class Reply(Written, _Recorded):
    kind: Literal["reply"] = "reply"
    request: dict[str, Any]
    route: str | None = None

    @property
    def source(self) -> str:
        """The model that was asked for."""
        return self.request.get("model", "")


class Distribution(Choices, _Recorded):
    kind: Literal["distribution"] = "distribution"
    source: str

    @model_validator(mode="after")
    def _mass_adds_up(self) -> Self:
        if self.probabilities.keys() != self.options.keys():
            raise ValueError("the probabilities are not those of the options")
        if abs(sum(self.probabilities.values()) + self.leftover - 1) > 1e-3:
            raise ValueError("the probabilities and the leftover do not sum to 1")
        return self


class Change(TypedDict, total=False):
    """What now holds for every answer to one question. A `gone` one is left out."""

    options: dict[str, float]
    bounds: tuple[float, float] | None
    traits: dict[str, Any]
    question_gone: bool
    member_gone: bool


class Amendment(BaseModel):
    """Follows an edit to a user's game, personas or population. A later one overrides it."""

    kind: Literal["amendment"] = "amendment"
    experiment: str
    model: str
    changes: dict[str, Change]


Recorded = Reply | Distribution
Record = PanelAnswer | Reply | Distribution

_ANY_KIND: TypeAdapter[Any] = TypeAdapter(
    Annotated[Record | Amendment, Field(discriminator="kind")]
)


def encode(record: Record | Amendment) -> bytes:
    """The record's line. Fields at their default are left out."""
    return _line({"format": FORMAT, "kind": record.kind} | record.model_dump(exclude_defaults=True))


def _line(value: Any) -> bytes:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=_plain)
    return text.encode() + b"\n"


def decode(line: bytes, where: str) -> Record | Amendment:
    """The record on `line`. `where` names the file and the line in a message."""
    try:
        version = (fields := json.loads(line))["format"]
    except (ValueError, RecursionError, TypeError, KeyError):
        version = None
    if type(version) is not int or version < 1:
        raise _damaged(where, "it is not a JSON object in UTF-8 with a format number")
    if version > FORMAT:
        raise SubrationalError(
            f"{where} is in format {version}, and this version of subrational reads up to format "
            f"{FORMAT}. Upgrade subrational to read it."
        )
    try:
        return _ANY_KIND.validate_python(fields)
    except ValidationError as error:
        raise _damaged(where, first_problem(error, skip=1)) from None


def first_problem(error: ValidationError, skip: int = 0) -> str:
    """One line for a failed validation, less the first `skip` parts of the field's path."""
    problem = error.errors()[0]
    field = ".".join(map(str, problem["loc"][skip:]))
    message = problem["msg"].removeprefix("Value error, ").rstrip(".")
    return f"{field}: {message}" if field else message


def _damaged(where: str, cause: str) -> SubrationalError:
    return SubrationalError(f"{where} is damaged ({cause}). Restore that line or delete it.")
