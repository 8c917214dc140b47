"""A chart as a notebook output, and the links from its points to the raw replies behind them.

It is live in JupyterLab and the book, and a picture on GitHub.
"""

import base64
import copy
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from typing import Any
from urllib.parse import quote, urlencode

import altair
import pandas as pd
from IPython.display import display

from subrational.charts import READER  # The import also turns the book's theme on.
from subrational.errors import SubrationalError
from subrational.page._text import emit, tabulated

# The newest type that JupyterLab draws without an extension.
VEGA_LITE = "application/vnd.vegalite.v5+json"
# JupyterLab would draw on a canvas, where text cannot take the dark theme's colour.
AS_SVG = {VEGA_LITE: {"embed_options": {"renderer": "svg"}}}
# Set by the book's build and by validation, which have no use for the slow pictures.
NO_PICTURES = "SUBRATIONAL_NO_PICTURES"
_REPLIES = "../replies/"


def show(
    chart: Any,
    name: str,
    caption: str,
    *,
    alt: str,
    numbers: Mapping[Any, Any] | pd.Series | pd.DataFrame | None = None,
    digits: int = 2,
) -> None:
    """Show an Altair chart as a figure.

    Args:
        chart: the chart, within Vega-Lite 5.
        name: its anchor, in lower case with hyphens. `[the figure](#name)` links to it.
        caption: what is plotted, and the kind of evidence.
        alt: what the chart shows, for a reader who cannot see it.
        numbers: its key numbers, by name. They go in the output's plain text, which nbval compares.
        digits: the decimal places of `numbers`. Give no more than survive another processor.
    """
    if not re.fullmatch(r"[a-z][a-z0-9-]*", name):
        raise SubrationalError(f"A figure's name takes a-z, digits and hyphens, not {name!r}.")
    spec = to_spec(chart)
    caption, alt = " ".join(caption.split()), " ".join(alt.split())
    spec["description"] = alt
    plain = f"Figure: {name}"
    if numbers is not None:
        if not isinstance(numbers, pd.DataFrame):
            numbers = pd.DataFrame(numbers.items(), columns=["name", "value"])
        plain += f"\n{tabulated(numbers, digits)[1]}"
    bundle: dict[str, Any] = {VEGA_LITE: spec, "text/plain": plain}
    if not os.environ.get(NO_PICTURES):
        bundle["image/png"] = base64.b64encode(picture(spec)).decode()
    # In a notebook the caption holds the anchor, so it stands first. The book moves it beneath.
    emit(
        f'<p id="{name}"><small>{escape(caption)}</small></p>', caption, "caption", caption_of=name
    )
    about = {"name": name, "caption": caption, "alt": alt}
    display(bundle, raw=True, metadata={**AS_SVG, "figure": about})


def to_spec(chart: Any) -> dict[str, Any]:
    """The chart as Vega-Lite, with its numbers cut to the digits that a screen can show."""
    # Validating against the schema is most of a redraw's time. Drawing the page checks instead.
    with altair.data_transformers.disable_max_rows():
        spec = chart.to_dict(validate=False)
    spec["$schema"] = "https://vega.github.io/schema/vega-lite/v5.json"
    for rows in spec.get("datasets", {}).values():
        for row in rows:
            row.update({k: float(f"{v:.6g}") for k, v in row.items() if isinstance(v, float)})
    guard_links(spec, published=False)
    _suit_jupyterlab(spec)
    return spec


def _suit_jupyterlab(spec: dict[str, Any]) -> None:
    # Its older Vega-Lite joins a line's points by `sort`, and alphabetically if there is none.
    for encoding in encodings(spec):
        for channel in (encoding.get("x", {}), encoding.get("y", {})):
            order = (channel.get("scale") or {}).get("domain")
            if channel.get("type") in ("ordinal", "nominal") and isinstance(order, list):
                channel["sort"] = order
    # Its dark theme would leave these black.
    config = spec.setdefault("config", {})
    for mark in ("text", "rule"):
        config[mark] = {"color": "currentColor", **config.get(mark, {})}
    config["legend"] = {"symbolBaseFillColor": "currentColor", **config.get("legend", {})}


def picture(spec: dict[str, Any], scale: float = 1) -> bytes:
    import vl_convert

    spec = copy.deepcopy(spec)
    # Nobody can answer a picture, so it shows the other players at once.
    for parameter in spec.get("params", []):
        if parameter["name"] == READER:
            parameter["value"] = "no answer"
    return vl_convert.vegalite_to_png(spec, scale=scale)


def reply_link(chapter: str, **filters: Any) -> str:
    """The address, from a chapter's published page, of the replies that match `filters`."""
    return f"{_REPLIES}{chapter}.html#{urlencode(filters, quote_via=quote)}"


def with_reply_links(
    frame: pd.DataFrame, chapter: str, columns: Sequence[str], **filters: Any
) -> pd.DataFrame:
    """`frame` with a column `link` for a chart's `href`, filtering on each row's `columns`."""
    rows = frame[list(columns)].to_dict("records")
    return frame.assign(link=[reply_link(chapter, **filters, **row) for row in rows])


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
