"""How an executed notebook is committed, and how it and its figures are published."""

import copy
import json
import os
import re
from html import escape
from pathlib import Path
from typing import Any

import nbformat
from myst_parser.mdit_to_docutils.base import default_slugify
from nbformat import NotebookNode

from book._ext.contents import headings
from subrational._files import NOTEBOOKS
from subrational.errors import SubrationalError
from subrational.page import VEGA_LITE, boxed, guard_links
from subrational.widgets import WIDGET

# Names the folder of freshly run chapters. Without it the book shows the committed outputs.
EXECUTED_VARIABLE = "SUBRATIONAL_EXECUTED"

_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3", "file_extension": ".py"},
}
_FOLDED_TAGS = {"hide-input", "remove-input", "hide-cell", "solution"}
_FOLDED_ON_THE_PAGE = ("solution", "parameters")
_VIEW_LINK = re.compile(r'<a href="#[a-z0-9-]+" data-view=')
_HOW_TO_RUN = '<a href="../book/running.html">Run this chapter</a> to try it.'
_HEADING_LINK = re.compile(r"\]\((?P<page>[^):#]+\.(?:md|ipynb))#(?P<anchor>[^)]+)\)")
_BARE_DOLLAR = re.compile(r"(?<!<span>)\\\$")


def read_chapter(name: str) -> NotebookNode:
    """Its fresh run, if there is one, or else the committed notebook."""
    folder = Path(os.environ.get(EXECUTED_VARIABLE) or NOTEBOOKS)
    return nbformat.read(folder / f"{name}.ipynb", as_version=4)


def store_outputs(executed: Path, committed: Path) -> None:
    """Save the run without its times, paths and widget state, so a diff shows only results."""
    notebook = nbformat.read(executed, as_version=4)
    notebook.metadata = nbformat.from_dict(_METADATA)
    for place, cell in enumerate(notebook.cells):
        tags = cell.metadata.get("tags", [])
        cell.id = f"cell-{place}"
        cell.metadata = nbformat.from_dict({"tags": tags} if tags else {})
        if _FOLDED_TAGS.intersection(tags):
            cell.metadata["jupyter"] = {"source_hidden": True}
        if cell.cell_type == "markdown":
            cell.source = for_jupyterlab(cell.source, committed.parent)
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(WIDGET, None)
    nbformat.write(notebook, committed)


def for_jupyterlab(prose: str, folder: Path) -> str:
    """A chapter's prose, spelt so that JupyterLab reads it as the book does.

    JupyterLab takes two escaped dollars in one element for a formula, and its anchor for a heading
    keeps the capitals and punctuation that the book's drops.
    """

    def relinked(link: re.Match[str]) -> str:
        page = folder / link["page"]
        for heading in headings(page) if page.is_file() else ():
            if default_slugify(heading) == link["anchor"]:
                return f"]({link['page']}#{heading.replace(' ', '-')})"
        return link[0]

    return _HEADING_LINK.sub(relinked, _BARE_DOLLAR.sub(r"<span>\\$</span>", prose))


def as_page(notebook: NotebookNode) -> NotebookNode:
    """Draw charts with the book's own scripts, number the figures, and drop dead widgets."""
    notebook.metadata = nbformat.from_dict(_METADATA)
    numbers: dict[str, int] = {}
    for cell in notebook.cells:
        if cell.cell_type != "code":
            continue
        tags = cell.metadata.get("tags", [])
        cell.outputs = [o for o in cell.outputs if "caption_of" not in o.get("metadata", {})]
        for output in cell.outputs:
            if figure := output.get("metadata", {}).get("figure"):
                if figure["name"] in numbers:
                    raise SubrationalError(f"Two figures are named {figure['name']!r}.")
                numbers[figure["name"]] = len(numbers) + 1
                html = figure_html(output.data[VEGA_LITE], **figure, number=len(numbers))
                output.data = {"text/html": html}
            elif "live" in output.get("metadata", {}):
                note = f"{escape(output.data['text/plain'])} {_HOW_TO_RUN}"
                output.data = {"text/html": boxed(note, "live")}
            elif "text/html" in output.get("data", {}):
                html = _VIEW_LINK.sub("<a href=", output.data["text/html"])
                if "solution" in tags:  # The page folds the whole cell, so once is enough.
                    html = html.replace("<details><summary>", "<details open><summary hidden>", 1)
                output.data["text/html"] = html
        subject = next((tag for tag in _FOLDED_ON_THE_PAGE if tag in tags), "code")
        if subject != "code":
            shown = [tag for tag in tags if not tag.startswith("hide-")]
            cell.metadata["tags"] = [*shown, "hide-cell"]
        prompts = {"code_prompt_show": f"Show {subject}", "code_prompt_hide": f"Hide {subject}"}
        cell.metadata["mystnb"] = prompts

    def numbered(link: re.Match[str]) -> str:
        name = link[1]
        return f'<a href="#{name}">Figure {numbers[name]}</a>' if name in numbers else link[0]

    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = re.sub(r"\[[^\]]*\]\(#([a-z0-9-]+)\)", numbered, cell.source)
            cell.source = _HEADING_LINK.sub(
                lambda link: f"]({link['page']}#{default_slugify(link['anchor'])})", cell.source
            )
    return notebook


def method_figure() -> tuple[dict[str, Any], str]:
    """The ultimatum chapter's own picture of the method at work, and what it shows in words."""
    outputs = (o for cell in read_chapter("ultimatum").cells for o in cell.get("outputs", []))
    figures = {o.metadata.figure.name: o for o in outputs if "figure" in o.get("metadata", {})}
    shown = figures["paper-figure-1"]
    return shown.data[VEGA_LITE], shown.metadata.figure.alt


def method_figure_html() -> str:
    spec, alt = method_figure()
    caption = (
        "An agent learns to split $10. Against another reward maximiser it keeps nearly all. "
        "Against imitations of a model that plays an ordinary or a fair person, it learns to share."
    )
    return figure_html(spec, "method-at-work", caption, alt)


def figure_html(
    spec: dict[str, Any], name: str, caption: str, alt: str, number: int | None = None
) -> str:
    spec = copy.deepcopy({**spec, "description": alt})
    guard_links(spec, published=True)
    script = json_script(spec)
    if number and "../replies/" in script:
        caption += " A point that rests on stored replies opens them."
    label = f"<b>Figure {number}.</b> " if number else ""
    return (
        f'<figure class="sr-figure tex2jax_ignore mathjax_ignore" id="{name}" tabindex="-1">'
        f'<div class="sr-chart"><noscript>{escape(alt)}</noscript></div>'
        f"{script}<figcaption>{label}{escape(caption)}</figcaption></figure>"
    )


def json_script(data: Any) -> str:
    """With no "<" left in the JSON, no text in the data can close the script element."""
    payload = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    return f'<script type="application/json">{payload}</script>'
