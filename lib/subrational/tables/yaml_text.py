"""Reads a small YAML or JSON file as an editor on any system saves it."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError, events
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.nodes import ScalarNode

from subrational.errors import SubrationalError
from subrational.tables.text import decode

MAX_BYTES = 1_000_000
MAX_DEPTH = 20
MAX_VALUES = 100_000


class _Constructor(SafeConstructor):
    """Keys and dates stay the text that was typed, and no key repeats."""

    def construct_mapping(self, node: Any, deep: bool = False) -> dict[str, Any]:
        if not all(isinstance(key, ScalarNode) for key, _ in node.value):
            raise SubrationalError(f"Put the text on line {node.start_mark.line + 1} in quotes.")
        return _unique(
            [(_text(key), self.construct_object(item, True)) for key, item in node.value]
        )


def _text(node: ScalarNode) -> str:
    """JSON and Python escape an emoji as two halves, which YAML leaves apart."""
    try:
        return node.value.encode("utf-16", "surrogatepass").decode("utf-16")
    except UnicodeError:
        raise SubrationalError(
            f"Line {node.start_mark.line + 1} has an escape for half a character."
        ) from None


_Constructor.add_constructor("tag:yaml.org,2002:str", lambda _, node: _text(node))
_Constructor.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)


def read_yaml(path: Path, encoding: str | None = None) -> Any:
    try:
        with path.expanduser().open("rb") as file:
            raw = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise SubrationalError(f"{error.strerror}.") from None
    if len(raw) > MAX_BYTES:
        raise SubrationalError(f"The file is over the limit of {MAX_BYTES:,} bytes.")
    return parse_yaml(decode(raw, encoding, path))


def parse_yaml(text: str) -> Any:
    # YAML refuses the tabs that may indent JSON.
    with suppress(json.JSONDecodeError, RecursionError):
        text = json.dumps(json.loads(text, object_pairs_hook=_unique), ensure_ascii=False)
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor = _Constructor
    try:
        _check_size(text)
        return yaml.load(text)
    except SubrationalError:
        raise
    except (YAMLError, ValueError, KeyError, TypeError) as error:
        raise SubrationalError(_mistake(error, text)) from None


def _check_size(text: str) -> None:
    """Measure the document as its aliases would expand it, without building it."""
    values = 0
    opened: list[tuple[str | None, int]] = []
    anchored: dict[str | None, int] = {}
    for event in YAML(typ="safe", pure=True).parse(text):
        if isinstance(event, events.CollectionEndEvent):
            anchor, before = opened.pop()
            anchored[anchor] = values - before
        elif isinstance(event, events.AliasEvent):
            # An alias inside its own anchor would never end.
            endless = any(anchor == event.anchor for anchor, _ in opened)
            values += MAX_VALUES if endless else anchored.get(event.anchor, 1)
        elif isinstance(event, events.NodeEvent):
            if isinstance(event, events.CollectionStartEvent):
                opened.append((event.anchor, values))
            values += 1
        if len(opened) > MAX_DEPTH:
            raise SubrationalError(f"It is nested beyond the limit of {MAX_DEPTH} levels.")
        if values > MAX_VALUES:
            raise SubrationalError(
                f"With its aliases written out, it is over the limit of {MAX_VALUES:,} values."
            )


def _mistake(error: Exception, text: str) -> str:
    mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None)
    if mark is None or problem is None:
        return f"It is not valid YAML: {' '.join(str(error).split())}"
    line = "".join(text.split("\n")[mark.line : mark.line + 1]).strip()[:60]
    return (
        f"line {mark.line + 1} ({line!r}) is not valid YAML: {problem}. Indent with spaces, and "
        "put text that holds a colon or starts with a brace in quotes."
    )


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise SubrationalError(f"The name {key!r} appears twice.")
        found[key] = value
    return found
