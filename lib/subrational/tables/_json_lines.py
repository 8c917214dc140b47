"""Reads flat JSON objects, one to a line or in an array."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from subrational.errors import SubrationalError
from subrational.tables._layout import Cells, check_distinct, check_width, column_name
from subrational.tables._numbers import CellValue, native_cell

_BETWEEN_OBJECTS = re.compile(r"(?:[\s,\[\]]+|(?://|#).*)*+")
_FIRST_OBJECT = re.compile(_BETWEEN_OBJECTS.pattern + r"""\{\s*["'}]""")


def is_json(text: str) -> bool:
    return _FIRST_OBJECT.match(text) is not None


def read_json_lines(text: str, expect: Sequence[str], as_typed: bool) -> Cells:
    name_of = cache(lambda key: column_name(key, expect))
    records: list[dict[str, CellValue]] = []
    lines = []
    for line, pairs in _objects(text, as_typed):
        names = [name_of(key) for key, _ in pairs]
        check_distinct(names, f"Line {line}")
        for key, value in pairs:
            if isinstance(value, list | tuple):
                raise SubrationalError(
                    f"Line {line} has a list or an object under {key!r}. Give each value a key of "
                    "its own."
                )
        record = {name: native_cell(value) for name, (_, value) in zip(names, pairs, strict=True)}
        if any(cell != "" for cell in record.values()):
            records.append(record)
            lines.append(line)
    if not records:
        raise SubrationalError("The file is empty.")
    columns = dict.fromkeys(name for record in records for name in record)
    check_width(len(columns))
    return Cells({name: [record.get(name, "") for record in records] for name in columns}, lines)


def _objects(text: str, as_typed: bool) -> Iterator[tuple[int, tuple[tuple[str, Any], ...]]]:
    """Each object's line and its pairs. A dict would hide a key that is given twice."""
    decoder = json.JSONDecoder(object_pairs_hook=tuple, parse_float=str if as_typed else float)
    line, start, end = 1, 0, 0
    while (gap := _BETWEEN_OBJECTS.match(text, end)) and gap.end() < len(text):
        line += text.count("\n", start, gap.end())
        start = gap.end()
        try:
            pairs, end = decoder.raw_decode(text, start)
            cause = ""
        except (ValueError, RecursionError) as error:
            pairs, cause = None, f" ({getattr(error, 'msg', 'too long or too deep')})"
        if not isinstance(pairs, tuple):
            shown = text[start : start + 60].partition("\n")[0]
            raise SubrationalError(f"Line {line} is not a JSON object{cause}: {shown}")
        yield line, pairs
