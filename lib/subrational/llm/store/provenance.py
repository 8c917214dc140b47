"""How answers were obtained, so that those of two backends or settings never share one name."""

import json
import re
from collections.abc import Callable, Mapping
from typing import Any

from subrational.errors import SubrationalError, check_number, check_whole
from subrational.llm.store.format import PanelAnswer, Record, Reply

# A request's field for a JSON schema, and the name of the schemas that `--structured` sends.
SCHEMA_FIELD, SCHEMA_NAME = "response_format", "subrational_answer"
# The schema differs by question, so among a recording's settings these words stand for it.
STRUCTURED = "--structured"
TOKEN_LIMITS = ("max_tokens", "max_completion_tokens")
# The columns that `details_of` fills.
DETAILS = (
    *("date", "backend", "source", "settings", "structured"),
    *("precision", "revision", "served_model"),
)

_SAMPLING = "sampling settings"
# The recorder sets these itself, or keeps no more than one whole reply from each request.
_NOT_SETTINGS = ("model", "messages", "n", "stream", "logprobs", "top_logprobs")
_CREDENTIAL = re.compile(
    r"secret|passw|authoriz|credential|^(?:key|token|auth|bearer)$"
    r"|(?:api|access|auth|hf|bearer|session|subscription|private)[_-]?(?:key|token)",
    re.I,
)


def checked_sampling(settings: Mapping[str, Any], structured: bool) -> dict[str, Any]:
    """The user's settings as they will be read back, so that a resumed run finds them equal."""
    sampling: dict[str, Any] = {}
    for key, value in settings.items():
        if key in _NOT_SETTINGS or (structured and key == SCHEMA_FIELD):
            raise SubrationalError(f"{key!r} cannot be a setting: the recorder decides it.")
        if key in TOKEN_LIMITS:
            check_whole(key, value, 1)
        value = check_number(key, value, 0) if key == "temperature" else value
        try:
            text = json.dumps({key: value}, allow_nan=False, ensure_ascii=False)
            sampling |= json.loads(text.encode())
        except (TypeError, ValueError, RecursionError):
            raise SubrationalError(f"The settings must be JSON values. {key!r} is not.") from None
    return sampling | ({SCHEMA_FIELD: STRUCTURED} if structured else {})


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


def describe(source: str, backend: str, request: Any, **known: str | None) -> dict[str, Any]:
    """What must be the same across a model's answers. Only written ones have a `request`."""
    settings: dict[str, Any] = {"model": source, "backend": backend}
    settings |= {name: value for name, value in known.items() if value}
    if request is not None:
        sampling = {key: request[key] for key in request if key not in ("model", "messages")}
        structured = {SCHEMA_FIELD: STRUCTURED} if is_structured(request) else {}
        settings[_SAMPLING] = split_secrets(sampling)[0] | structured
    return settings


def settings_of(record: Record) -> dict[str, Any]:
    if isinstance(record, PanelAnswer):
        return {"backend": "panel"}
    if isinstance(record, Reply) and record.server:
        return describe(record.source, "server", record.request)
    request = record.request if isinstance(record, Reply) else None
    precision = record.precision or "float32"
    return describe(record.source, "local", request, precision=precision, revision=record.revision)


def details_of(record: Record) -> tuple[Any, ...]:
    obtained = settings_of(record)
    sampling = obtained.get(_SAMPLING, {})
    if structured := sampling.get(SCHEMA_FIELD) == STRUCTURED:
        del sampling[SCHEMA_FIELD]
    return (
        *(record.date, obtained["backend"], obtained.get("model")),
        *(json.dumps(sampling, sort_keys=True), structured),
        *(obtained.get("precision"), obtained.get("revision")),
        record.served_model if isinstance(record, Reply) else None,
    )


def clash(known: dict[str, Any], settings: Mapping[str, Any]) -> str | None:
    """Add `settings` to `known`, and describe the first one that disagrees with it."""
    for name, value in settings.items():
        if known.setdefault(name, value) != value:
            return f"{name} {known[name]!r} against {value!r}"
    return None
