"""Each page's words, by which the search page ranks what Sphinx finds."""

import json
import re
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx

from book._ext.contents import titles_in_contents

PAGE_TEXTS = "search-texts.js"
_MARKUP = re.compile(r"<script.*?</script>|<[^>]*>", re.DOTALL)


def write_page_texts(app: Sphinx) -> None:
    texts, listed = {}, titles_in_contents()
    for name in sorted(app.env.found_docs):
        tree = app.env.get_doctree(name)
        headings = [node.astext() for node in tree.findall(nodes.title)]
        headings[0] += f" {listed.get(name, '')}"
        prose = [node.astext() for node in tree.findall(nodes.paragraph)]
        prose += [_MARKUP.sub(" ", output.astext()) for output in tree.findall(nodes.raw)]
        texts[name] = {"headings": headings, "prose": " ".join(" ".join(prose).split())}
    script = f"window.subrationalPageTexts = {json.dumps(texts)};\n"
    (Path(app.outdir) / "_static" / PAGE_TEXTS).write_text(script, encoding="utf-8")
