"""The book's pages: their order, titles and addresses."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

import nbformat

from subrational._files import ROOT
from subrational.tables.yaml_text import read_yaml


class Page(NamedTuple):
    address: str
    title: str


def repository_address() -> str:
    return read_yaml(ROOT / "_config.yml")["repository"]["url"].rstrip("/")


def titles_in_contents() -> dict[str, str]:
    """Each page in order, with the title that the contents give it in place of its own, or ""."""
    parts = read_yaml(ROOT / "_toc.yml")["parts"]
    return {entry["file"]: entry.get("title", "") for part in parts for entry in part["chapters"]}


@cache
def page_of(name: str) -> Page:
    """The chapter or page `name`. Without one, the address is the opening page's."""
    for file in (ROOT / "notebooks" / f"{name}.ipynb", ROOT / "book" / f"{name}.md"):
        if file.exists():
            return Page(f"../{file.parent.name}/{name}.html", next(iter(headings(file)), name))
    return Page("../book/intro.html", name.replace("_", " "))


def headings(page: Path) -> list[str]:
    """The headings of a notebook or a Markdown file, its title first."""
    text = page.read_text(encoding="utf-8")
    if page.suffix == ".ipynb":
        cells = nbformat.reads(text, nbformat.NO_CONVERT).cells
        text = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    return re.findall(r"^#+ (.+)", text, re.MULTILINE)
