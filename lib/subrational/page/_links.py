"""Links to a figure in a given view, and from a point to the raw replies behind it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import quote, urlencode

import pandas as pd

_REPLIES = "../replies/"


def view_link(figure: str, view: Mapping[str, Any]) -> str:
    """What follows a page's address to open `figure` with its controls set as in `view`."""
    pairs = {
        f"{figure}.{control}": str(value).lower() if pd.api.types.is_bool(value) else value
        for control, value in view.items()
    }
    return f"?{urlencode(pairs, quote_via=quote)}#{figure}"


def reply_link(chapter: str, **filters: Any) -> str:
    """The address, from a chapter's published page, of the replies that match `filters`."""
    return f"{_REPLIES}{chapter}.html#{urlencode(filters, quote_via=quote)}"


def with_reply_links(
    frame: pd.DataFrame, chapter: str, columns: Sequence[str], **filters: Any
) -> pd.DataFrame:
    """`frame` with a column `link` for a chart's `href`, filtering on each row's `columns`."""
    rows = frame[list(columns)].to_dict("records")
    return frame.assign(link=[reply_link(chapter, **filters, **row) for row in rows])


def drop_reply_links(spec: dict[str, Any]) -> None:
    """Take the replies' addresses out of a chart's data."""
    for rows in spec.get("datasets", {}).values():
        for row in rows:
            row.update({k: None for k, v in row.items() if str(v).startswith(_REPLIES)})


def guard_links(spec: dict[str, Any], *, published: bool) -> None:
    """Make a mark a link only if its address leads somewhere. Vega would open a page named null.

    The replies' pages exist only in the published book.
    """
    for encoding in encodings(spec):
        link = encoding.get("href", {})
        if field := link.get("condition", link).get("field"):
            address = f"datum[{field!r}]"
            test = f"isString({address}) && {address} !== ''"
            if not published:
                test += f" && indexof({address}, {_REPLIES!r}) !== 0"
            condition = {"test": test, "field": field, "type": "nominal"}
            encoding["href"] = {"condition": condition, "value": None}


def encodings(chart: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The encoding of `chart`, and of every chart within it."""
    yield chart.get("encoding", {})
    for key in ("layer", "concat", "hconcat", "vconcat"):
        for part in chart.get(key, ()):
            yield from encodings(part)
    if "spec" in chart:
        yield from encodings(chart["spec"])
