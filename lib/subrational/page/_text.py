"""Sentences, tables and quotations."""

import re
from collections.abc import Iterable
from html import escape
from typing import Any

import pandas as pd
from IPython.display import display

# The minus of a number that was rounded to zero, as in "-0.00" or "-0%".
_SIGN_OF_ZERO = re.compile(r"(?<![\w)%-])[-−](?=\$?0(\.0+)?(?!\w|[.,]\d))")


def emit(html: str, plain: str, style: str, **metadata: Any) -> None:
    display({"text/html": boxed(html, style), "text/plain": plain}, raw=True, metadata=metadata)


def boxed(html: str, style: str) -> str:
    # The two `ignore` classes stop MathJax from reading dollar amounts as mathematics.
    return f'<div class="sr-{style} tex2jax_ignore mathjax_ignore">{html}</div>'


def say(*paragraphs: str) -> None:
    """Show prose whose numbers were computed.

    Args:
        paragraphs: plain text, in which only `**bold**` and backticks are marked up.
    """
    emit(*prose(paragraphs), "prose")


def reveal(*paragraphs: str) -> None:
    """Show a chapter's opening result, folded until the reader has chosen or skipped.

    Args:
        paragraphs: as for `say`.
    """
    html, plain = prose(paragraphs)
    emit(_folded("What we found (choose first, or skip ahead)", html), plain, "reveal")


def solution(*parts: str | pd.DataFrame, digits: int = 2) -> None:
    """Show an exercise's result, folded. It stays folded when the cell is run.

    Args:
        parts: paragraphs as for `say`, and tables as for `table`.
        digits: decimal places in the tables.
    """
    shown = [prose([part]) if isinstance(part, str) else tabulated(part, digits) for part in parts]
    html = _folded("Show the result", "".join(html for html, _ in shown))
    emit(html, "\n\n".join(plain for _, plain in shown), "solution")


def table(frame: pd.DataFrame, digits: int = 2) -> None:
    """Show a small table, rounded.

    Args:
        frame: the table. A named index becomes its first columns.
        digits: decimal places.
    """
    emit(*tabulated(frame, digits), "table")


def prompt(system: str, text: str) -> None:
    """Show a prompt exactly as a model saw it.

    Args:
        system: the system message, or "" for none.
        text: the user's message.
    """
    parts = {label: words for label, words in {"System": system, "User": text}.items() if words}
    html = "".join(
        f'<p style="white-space: pre-wrap"><b>{label}</b><br>{escape(words)}</p>'
        for label, words in parts.items()
    )
    emit(html, "\n".join(f"{label}: {words}" for label, words in parts.items()), "prompt")


def reasons(quotes: Iterable[tuple[str, str]]) -> None:
    """Quote models' own words.

    Args:
        quotes: pairs of who is speaking and what they said.
    """
    pairs = list(quotes)
    html = "".join(
        f'<p><q style="white-space: pre-wrap">{escape(words)}</q>'
        f"<br><small>{escape(who)}</small></p>"
        for who, words in pairs
    )
    emit(html, "\n".join(f"{who}: {words}" for who, words in pairs), "reasons")


def prose(paragraphs: Iterable[str]) -> tuple[str, str]:
    """Paragraphs as HTML and as plain text."""
    texts = [_SIGN_OF_ZERO.sub("", " ".join(paragraph.split())) for paragraph in paragraphs]
    return "".join(f"<p>{_marked_up(text)}</p>" for text in texts), "\n\n".join(texts)


def tabulated(frame: pd.DataFrame, digits: int) -> tuple[str, str]:
    """A rounded table as HTML and as plain text."""
    if any(name is not None for name in frame.index.names):
        frame = frame.reset_index()
    header = [
        " ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name)
        for name in frame.columns
    ]
    rows = [[_cell(entry, digits) for entry in row] for row in frame.itertuples(index=False)]
    numeric = [pd.api.types.is_numeric_dtype(kind) for kind in frame.dtypes]
    html = html_table(header, ([escape(cell) for cell in row] for row in rows), numeric)
    return html, "\n".join(" | ".join(row) for row in [header, *rows])


def html_table(header: list[str], rows: Iterable[list[str]], numeric: list[bool]) -> str:
    """A table of cells that are already safe HTML."""
    sides = [f'style="text-align: {"right" if flag else "left"}"' for flag in numeric]

    def line(tag: str, cells: Iterable[str]) -> str:
        pairs = zip(sides, cells, strict=True)
        return "<tr>" + "".join(f"<{tag} {side}>{cell}</{tag}>" for side, cell in pairs) + "</tr>"

    body = "".join(line("td", row) for row in rows)
    return f"<table><thead>{line('th', map(escape, header))}</thead><tbody>{body}</tbody></table>"


def _folded(summary: str, html: str) -> str:
    return f"<details><summary>{summary}</summary>{html}</details>"


def _marked_up(text: str) -> str:
    text = re.sub(r"\*\*(.+?)\*\*", r"<strong>\1</strong>", escape(text))
    return re.sub(r"`(.+?)`", r"<code>\1</code>", text)


def _cell(entry: Any, digits: int) -> str:
    if pd.api.types.is_scalar(entry) and pd.isna(entry):
        return "–"
    return f"{entry:z.{digits}f}" if pd.api.types.is_float(entry) else str(entry)
