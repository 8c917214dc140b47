"""The book's pages: their order, titles and addresses."""

import re

import nbformat

from subrational._files import ROOT
from subrational.tables.yaml_text import read_yaml


def chapters_in_order() -> list[str]:
    contents = read_yaml(ROOT / "_toc.yml")
    files = [entry["file"] for part in contents["parts"] for entry in part["chapters"]]
    return [file.removeprefix("notebooks/") for file in files if file.startswith("notebooks/")]


def page_of(name: str) -> tuple[str, str]:
    """The address and title of the chapter or page `name`. Without one, the opening page's."""
    if (notebook := ROOT / "notebooks" / f"{name}.ipynb").exists():
        cells = nbformat.reads(notebook.read_text(encoding="utf-8"), nbformat.NO_CONVERT).cells
        text = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
        return f"../notebooks/{name}.html", _heading(text, name)
    if (prose := ROOT / "book" / f"{name}.md").exists():
        return f"../book/{name}.html", _heading(prose.read_text(encoding="utf-8"), name)
    return "../book/intro.html", name.replace("_", " ")


def _heading(text: str, otherwise: str) -> str:
    found = re.search(r"^# (.+)", text, re.MULTILINE)
    return found[1] if found else otherwise
