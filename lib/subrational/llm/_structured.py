"""The JSON schema that holds a server to a question's legal answers."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from subrational.llm.questions import Question

FIELD = "response_format"
# The schema differs by question, so among a recording's settings these words stand for it.
STRUCTURED = "--structured"

_NAME = "subrational_answer"
# Servers limit the length of a list of values.
_MOST_LISTED = 250


def response_format(question: Question) -> dict[str, Any]:
    reasoning = {"reasoning": {"type": "string"}} if question.marker else {}
    properties = reasoning | {"answer": _answer(question)}
    schema = {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
    return {"type": "json_schema", "json_schema": {"name": _NAME, "strict": True, "schema": schema}}


def is_structured(request: Mapping[str, Any]) -> bool:
    match request.get(FIELD):
        case {"json_schema": {"name": name}}:
            return name == _NAME
    return False


def without_bounds(request: Mapping[str, Any]) -> dict[str, Any]:
    """The request with its range in words, for a server that takes no `minimum` or `maximum`."""
    sent = deepcopy(dict(request))
    if is_structured(sent):
        answer = sent[FIELD]["json_schema"]["schema"]["properties"]["answer"]
        if "minimum" in answer:
            answer["description"] = f"From {answer.pop('minimum')} to {answer.pop('maximum')}."
    return sent


def _answer(question: Question) -> dict[str, Any]:
    if question.bounds is not None:
        low, high = question.bounds
        every_whole_number = len(question.options) > high - low
        if not every_whole_number or len(question.options) > _MOST_LISTED:
            kind = "integer" if every_whole_number else "number"
            return {"type": kind, "minimum": low, "maximum": high}
    # Sorted, so that the list's order does not tell which answer stands for which action.
    return {"type": "string", "enum": sorted(question.options, key=lambda text: (len(text), text))}
