"""Reads a small YAML or JSON file, and keeps its text as it was typed."""

from itertools import count
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.reader import ReaderError

from subrational._files import read_within
from subrational.errors import SubrationalError

MAX_MEGABYTES = 1
MAX_DEPTH = 20
MAX_VALUES = 100_000

_KINDS = ("map", "seq", "str", "timestamp", "null", "bool", "int", "float")
_TOO_LARGE = (
    f"With its aliases written out, it is over the limit of {MAX_DEPTH} levels or "
    f"{MAX_VALUES:,} values."
)


class Literal(str):
    """A number or flag as it was typed, such as 2.50, with the `value` that YAML gives it."""

    value: bool | int | float


def value_of(given: Any) -> Any:
    return given.value if isinstance(given, Literal) else given


def read_yaml(path: Path, encoding: str | None = None, *, as_typed: bool = False) -> Any:
    """The file must be Unicode or come with `encoding`. `as_typed` gives numbers as `Literal`."""
    content = read_within(path, MAX_MEGABYTES)
    try:
        try:
            return parse_yaml(content, as_typed=as_typed)
        except ReaderError:
            # Unicode comes first, since one --encoding serves all of a command's files.
            return parse_yaml(content.decode(encoding or "utf-8"), as_typed=as_typed)
    except (ReaderError, LookupError, UnicodeError):
        raise SubrationalError(
            f"It cannot be read as {repr(encoding) if encoding else 'plain Unicode text'}. Save "
            "the file as UTF-8, or name its --encoding, such as cp1252 or cp1251."
        ) from None


def parse_yaml(source: str | bytes, *, as_typed: bool = False) -> Any:
    """Keys and dates stay the text that was typed, and no key may repeat."""
    yaml, built = YAML(typ="safe", pure=True), count()

    def build(node: Node, depth: int) -> Any:
        if next(built) > MAX_VALUES or depth > MAX_DEPTH:
            raise SubrationalError(_TOO_LARGE)
        if (kind := str(node.tag).removeprefix("tag:yaml.org,2002:")) not in _KINDS:
            raise _needs_quotes(node)
        if isinstance(node, SequenceNode):
            return [build(each, depth + 1) for each in node.value]
        if isinstance(node, MappingNode):
            found: dict[str, Any] = {}
            for key, each in node.value:
                if (name := _text(key)) in found:
                    raise SubrationalError(f"The name {name!r} appears twice.")
                found[name] = build(each, depth + 1)
            return found
        if kind in ("str", "timestamp"):
            return _text(node)
        literal = Literal(node.value)
        literal.value = yaml.constructor.construct_object(node)
        return literal if as_typed and kind != "null" else literal.value

    try:
        return (root := yaml.compose(source)) and build(root, 0)
    except (SubrationalError, ReaderError):
        raise
    except RecursionError:
        raise SubrationalError(_TOO_LARGE) from None
    except (YAMLError, ValueError, KeyError) as error:
        raise SubrationalError(_mistake(error)) from None


def _text(node: Node) -> str:
    if not isinstance(node, ScalarNode):
        raise _needs_quotes(node)
    try:
        # JSON and Python escape an emoji as two halves, which YAML leaves apart.
        return node.value.encode("utf-16", "surrogatepass").decode("utf-16")
    except UnicodeError:
        line = node.start_mark.line + 1
        raise SubrationalError(f"Line {line} has an escape for half a character.") from None


def _needs_quotes(node: Node) -> SubrationalError:
    return SubrationalError(f"Put the text on line {node.start_mark.line + 1} in quotes.")


def _mistake(error: Exception) -> str:
    mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None)
    if mark is None or problem is None:
        return f"It is not valid YAML: {' '.join(str(error).split())}"
    line = (mark.get_snippet(indent=0, max_length=120) or "").partition("\n")[0].strip()
    return (
        f"line {mark.line + 1} ({line!r}) is not valid YAML: {problem}. Indent with spaces, and "
        "put text that holds a colon or starts with a brace in quotes."
    )
