"""What the recorder needs from a way of reaching a model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from subrational.llm._structured import FIELD, STRUCTURED, response_format
from subrational.llm.questions import Question


@dataclass(frozen=True)
class Choices:
    """Each legal answer's probability, and the mass that fell on none of them."""

    probabilities: dict[str, float]
    leftover: float
    revision: str | None
    precision: str | None = None


@dataclass(frozen=True)
class Written:
    """A reply as it came. The fields are those of a stored `Reply`."""

    reply: str
    finish_reason: str
    usage: dict[str, Any] | None
    refusal: str | None = None
    reasoning: str | None = None
    server: str | None = None
    served_model: str | None = None
    revision: str | None = None
    precision: str | None = None


class Backend(Protocol):
    source: str
    local: bool
    # The scheme, host and port of a server.
    server: str | None
    # Of a local model; None is float32.
    precision: str | None
    sampling: Mapping[str, Any]

    def expect(self, questions: Sequence[Question]) -> None:
        """Hear which questions will be asked, in case answering them together is cheaper."""

    def ask(self, question: Question, seed: int) -> Choices | Written:
        """Put one question to the model."""


def messages(question: Question) -> list[dict[str, str]]:
    system = [{"role": "system", "content": question.system}] if question.system else []
    return [*system, {"role": "user", "content": question.prompt}]


def request_for(backend: Backend, question: Question) -> dict[str, Any] | None:
    """The full request for a written reply, or None if the answer is read from the logits."""
    if backend.local and not question.marker:
        return None
    return written_request(backend, question)


def written_request(backend: Backend, question: Question) -> dict[str, Any]:
    request = {"model": backend.source, "messages": messages(question), **backend.sampling}
    if request.get(FIELD) == STRUCTURED:
        request[FIELD] = response_format(question)
    return request
