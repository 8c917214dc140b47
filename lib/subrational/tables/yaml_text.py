"""Reads a small YAML or JSON file, and keeps its text as it was typed."""

from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError, events
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.nodes import ScalarNode
from ruamel.yaml.reader import ReaderError

from subrational.errors import SubrationalError

MAX_BYTES = 1_000_000
MAX_DEPTH = 20
MAX_VALUES = 100_000

_NOT_TEXT = "Save the file as UTF-8, or name its --encoding, such as cp1252 or cp1251."


class _NotUnicodeError(SubrationalError):
    pass


class Literal(str):
    """A number or flag as it was typed, such as 2.50, with the `value` that YAML gives it."""

    value: bool | int | float


def value_of(given: Any) -> Any:
    return given.value if isinstance(given, Literal) else given


class _Constructor(SafeConstructor):
    """Keys and dates stay the text that was typed, and no key repeats."""

    def construct_mapping(self, node: Any, deep: bool = False) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, item in node.value:
            if not isinstance(key, ScalarNode):
                raise SubrationalError(f"Put the text on line {key.start_mark.line + 1} in quotes.")
            if (name := self.construct_text(key)) in found:
                raise SubrationalError(f"The name {name!r} appears twice.")
            found[name] = self.construct_object(item, True)
        return found

    def construct_text(self, node: ScalarNode) -> str:
        """JSON and Python escape an emoji as two halves, which YAML leaves apart."""
        try:
            return node.value.encode("utf-16", "surrogatepass").decode("utf-16")
        except UnicodeError:
            raise SubrationalError(
                f"Line {node.start_mark.line + 1} has an escape for half a character."
            ) from None


for _kind in ("str", "timestamp"):
    _Constructor.add_constructor(f"tag:yaml.org,2002:{_kind}", _Constructor.construct_text)


class _AsTyped(_Constructor):
    def construct_literal(self, node: ScalarNode) -> Literal:
        literal = Literal(node.value)
        literal.value = SafeConstructor.yaml_constructors[node.tag](self, node)
        return literal


for _kind in ("bool", "int", "float"):
    _AsTyped.add_constructor(f"tag:yaml.org,2002:{_kind}", _AsTyped.construct_literal)


def read_yaml(path: Path, encoding: str | None = None, *, as_typed: bool = False) -> Any:
    """The file must be Unicode or come with `encoding`. `as_typed` gives numbers as `Literal`."""
    try:
        with path.expanduser().open("rb") as file:
            raw = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise SubrationalError(f"{error.strerror}.") from None
    if len(raw) > MAX_BYTES:
        raise SubrationalError(f"The file is over the limit of {MAX_BYTES:,} bytes.")
    try:
        return parse_yaml(raw, as_typed=as_typed)
    except _NotUnicodeError:
        # One --encoding serves all of a command's files, so it must not garble a Unicode one.
        if encoding is None:
            raise
    try:
        return parse_yaml(raw.decode(encoding), as_typed=as_typed)
    except (LookupError, UnicodeError):
        raise SubrationalError(f"It cannot be read as {encoding!r}. {_NOT_TEXT}") from None


def parse_yaml(source: str | bytes, *, as_typed: bool = False) -> Any:
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor = _AsTyped if as_typed else _Constructor
    try:
        _check_size(source)
        return yaml.load(source)
    except SubrationalError:
        raise
    except ReaderError:
        raise _NotUnicodeError(f"It is not plain Unicode text. {_NOT_TEXT}") from None
    except (YAMLError, ValueError, KeyError, TypeError) as error:
        raise SubrationalError(_mistake(error)) from None


def _check_size(source: str | bytes) -> None:
    """Measure the document as its aliases would expand it, without building it."""
    values = 0
    opened: list[tuple[str | None, int]] = []
    anchored: dict[str | None, int] = {}
    for event in YAML(typ="safe", pure=True).parse(source):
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


def _mistake(error: Exception) -> str:
    mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None)
    if mark is None or problem is None:
        return f"It is not valid YAML: {' '.join(str(error).split())}"
    line = (mark.get_snippet(indent=0, max_length=120) or "").partition("\n")[0].strip()
    return (
        f"line {mark.line + 1} ({line!r}) is not valid YAML: {problem}. Indent with spaces, and "
        "put text that holds a colon or starts with a brace in quotes."
    )
