"""The Sphinx extension that makes the pages work with no kernel and no network."""

import json
import re
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import nbformat
import vl_convert
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from book._ext import contents, notebooks, overview, papers, readers_card
from book._ext.replies import write_replies
from subrational import archives, card
from subrational._files import ROOT

_STATIC = ROOT / "book" / "_static"
# A study may add files that are made from its records, and so exist only in the built site.
STUDIES_FILES = [import_module(each.site_files) for each in archives.studies() if each.site_files]
_VEGA, _PAGE_TEXTS = "vega-bundle.js", "search-texts.js"
_MARKUP = re.compile(r"<script.*?</script>|<[^>]*>", re.DOTALL)
_DIRECTIVES = {
    "main-results": papers.main_results_html,
    "method-figure": notebooks.method_figure_html,
    "overview": overview.overview_html,
    "paper-figures": papers.figures_html,
    "readers-card": readers_card.readers_card_html,
    "report-card": lambda: card.section(overview.shipped_card()),
    "scorecard": papers.scorecard_html,
    "studies": papers.studies_html,
}


def setup(app: Sphinx) -> dict[str, bool]:
    for style in sorted(_STATIC.glob("*.css")):
        app.add_css_file(style.name)
    for script in sorted(_STATIC.glob("*.js")):
        app.add_js_file(script.name, loading_method="defer")
    for name in (name for module in STUDIES_FILES for name in module.SCRIPTS):
        app.add_js_file(name, priority=400, loading_method="defer")
    for name, html in _DIRECTIVES.items():
        app.add_directive(name, _generated(html))
    app.connect("source-read", _read_page)
    app.connect("autodoc-process-docstring", _list_the_rules)
    # Before the table of contents takes its links.
    app.connect("doctree-read", _keep_ids_for_figures, priority=400)
    app.connect("html-page-context", _finish_page, priority=900)
    app.connect("build-finished", _write_generated_files)
    return {"parallel_read_safe": True}


def _generated(html: Callable[[], str]) -> type[SphinxDirective]:
    """A directive that puts computed HTML on a prose page."""

    class Generated(SphinxDirective):
        def run(self) -> list[nodes.Node]:
            self.env.note_reread()
            return [nodes.raw("", html(), format="html")]

    return Generated


def _read_page(app: Sphinx, docname: str, source: list[str]) -> None:
    path = Path(app.env.doc2path(docname))
    if path.suffix == ".ipynb":
        app.env.note_reread()  # Sphinx watches the committed file, not the fresh run.
        source[0] = nbformat.writes(notebooks.as_page(notebooks.read_chapter(path.stem)))
    else:
        source[0] = source[0].replace("REPOSITORY_ADDRESS", contents.repository_address())


def _list_the_rules(
    app: Sphinx, kind: str, name: str, member: Any, options: Any, lines: list[str]
) -> None:
    """Set a game's rules out as a list in the API reference, and not as one paragraph."""
    lines[:] = [re.sub(r"^(Actions|State|Observation|Reward|Ending): ", r":\1: ", x) for x in lines]


def _keep_ids_for_figures(app: Sphinx, doctree: nodes.document) -> None:
    """A heading gives up its id to a figure of the same name."""
    html = "".join(node.astext() for node in doctree.findall(nodes.raw))
    figures = set(re.findall(r'<figure [^>]*id="([^"]+)"', html))
    for section in doctree.findall(nodes.section):
        section["ids"] = [f"{name}-section" if name in figures else name for name in section["ids"]]


def _finish_page(app: Sphinx, page: str, template: str, context: Any, doctree: Any) -> None:
    # Thebe is off, yet Jupyter Book adds its settings twice, which is a script error.
    scripts = context.get("script_files", [])
    scripts[:] = [s for s in scripts if "thebe" not in f"{s.filename} {s.attributes}".lower()]
    if page == "search":
        app.add_js_file(_PAGE_TEXTS)
    if "sr-chart" in context.get("body", ""):
        app.add_js_file(_VEGA, priority=400, loading_method="defer")
    # Docutils gives a reference a retired role, which screen readers do not take for a list's item.
    if "body" in context:
        context["body"] = context["body"].replace('role="doc-biblioentry"', 'role="listitem"')


def _write_generated_files(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.format != "html":
        return
    static = Path(app.outdir) / "_static"
    # Bare, the bundle's top-level names collide with those of Sphinx's scripts.
    bundle = vl_convert.javascript_bundle()  # type: ignore[call-arg]  # The stub lacks the default.
    (static / _VEGA).write_text(f"(function () {{\n{bundle}\n}})();\n", encoding="utf-8")
    texts = f"window.subrationalPageTexts = {json.dumps(dict(_page_texts(app)))};\n"
    (static / _PAGE_TEXTS).write_text(texts, encoding="utf-8")
    for module in STUDIES_FILES:
        module.write_site_files(static)
    write_replies(Path(app.outdir) / "replies")


def _page_texts(app: Sphinx) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each page's words, by which the search page ranks what Sphinx finds."""
    listed = contents.titles_in_contents()
    for name in sorted(app.env.found_docs):
        tree = app.env.get_doctree(name)
        headings = [node.astext() for node in tree.findall(nodes.title)]
        headings[0] += f" {listed.get(name, '')}"
        prose = [node.astext() for node in tree.findall(nodes.paragraph)]
        prose += [_MARKUP.sub(" ", output.astext()) for output in tree.findall(nodes.raw)]
        yield name, {"headings": headings, "prose": " ".join(" ".join(prose).split())}
