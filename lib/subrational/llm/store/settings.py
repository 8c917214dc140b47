"""Keeps answers that were obtained in different ways from sharing one model name."""

import json
import re
from collections.abc import Callable, Mapping
from typing import Any

from subrational.llm.store.format import PanelAnswer, Record, Reply

SAMPLING = "sampling settings"
# A request's field for a JSON schema, and the name of the schemas that `--structured` sends.
SCHEMA_FIELD, SCHEMA_NAME = "response_format", "subrational_answer"
# The schema differs by question, so among a recording's settings these words stand for it.
STRUCTURED = "--structured"

_CREDENTIAL = re.compile(
    r"secret|passw|authoriz|credential|^(?:key|token|auth|bearer)$"
    r"|(?:api|access|auth|hf|bearer|session|subscription|private)[_-]?(?:key|token)",
    re.I,
)


def split_secrets(
    fields: Mapping[str, Any], is_secret: Callable[[str], bool] | None = None
) -> tuple[dict[str, Any], dict[str, Any]]:
    """A request's fields that may be stored and shown, and those that hold a credential."""
    secret = {
        name: value
        for name, value in fields.items()
        if (name != SCHEMA_FIELD and _names_credential({name: value}))
        or (is_secret and is_secret(json.dumps(value)))
    }
    return {name: value for name, value in fields.items() if name not in secret}, secret


def _names_credential(value: Any) -> bool:
    return isinstance(value, dict) and any(
        _CREDENTIAL.search(name) or _names_credential(part) for name, part in value.items()
    )


def is_structured(request: Mapping[str, Any]) -> bool:
    match request.get(SCHEMA_FIELD):
        case {"json_schema": {"name": name}}:
            return name == SCHEMA_NAME
    return False


def describe(
    source: str, local: bool, request: Mapping[str, Any] | None, precision: str | None
) -> dict[str, Any]:
    """What must be the same across a model's answers. Only written ones have a `request`."""
    settings: dict[str, Any] = {"model": source, "backend": "local" if local else "server"}
    if local:
        settings["precision"] = precision or "float32"
    if request is not None:
        sampling = {key: request[key] for key in request if key not in ("model", "messages")}
        structured = {SCHEMA_FIELD: STRUCTURED} if is_structured(request) else {}
        settings[SAMPLING] = split_secrets(sampling)[0] | structured
    return settings


def settings_of(record: Record) -> dict[str, Any]:
    if isinstance(record, PanelAnswer):
        return {"backend": "panel"}
    request = record.request if isinstance(record, Reply) else None
    local = not (isinstance(record, Reply) and record.server)
    settings = describe(record.source, local, request, record.precision)
    return settings | ({"revision": record.revision} if record.revision else {})


def clash(known: dict[str, Any], settings: Mapping[str, Any]) -> str | None:
    """Add `settings` to `known`, and describe the first one that disagrees with it."""
    for name, value in settings.items():
        if known.setdefault(name, value) != value:
            return f"{name} {known[name]!r} against {value!r}"
    return None
