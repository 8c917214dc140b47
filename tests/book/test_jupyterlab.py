"""The chapters in a real JupyterLab, which has its own Markdown, MathJax and Vega-Lite."""

import re
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import altair as alt
import nbformat
import pandas as pd
import pytest
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from playwright.sync_api import expect

from book._ext.notebooks import for_jupyterlab
from subrational._files import NOTEBOOKS
from subrational.cli.chapters import chapter_names, notebook_path
from subrational.page import AS_SVG, VEGA_LITE
from subrational.page._figure import encodings
from support.fake_server import FakeServer
from support.lab import running_lab

SLOW = 240_000
KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
# What an author means as mathematics: no space just inside the dollars, and no digit just outside.
MARKDOWN = MarkdownIt().enable("table")
MARKDOWN.use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True)
SETTLED = """async charts => {
    const {node, content} = jupyterapp.shell.currentWidget;
    const count = selector => node.querySelectorAll(selector).length;
    const prose = content.widgets.filter(cell => cell.model.type === 'markdown').length;
    const deadline = Date.now() + 120_000;
    while (count('.vega-embed svg.marks > g, .jp-RenderedVegaCommon5 > pre') < charts
        || count('.jp-RenderedMarkdown:not(:empty)') < prose) {
        if (Date.now() > deadline) throw new Error('The notebook was never wholly drawn.');
        await new Promise(done => setTimeout(done, 50));
    }
    // MathJax works through a queue, so this returns after every cell's formulas.
    await content.rendermime.latexTypesetter.typeset(document.createElement('div'));
}"""
READ_CELLS = """() => jupyterapp.shell.currentWidget.content.widgets.map(({node}) => {
    const all = (selector, within = node) => [...within.querySelectorAll(selector)];
    const found = name => document
        .querySelector(`[data-jupyter-id="${CSS.escape(name)}"], #${CSS.escape(name)}`)
        ?.closest('.jp-Notebook');
    return {
        formulas: all('mjx-container').length,
        links: all('.jp-RenderedHTMLCommon a[href]:not(.jp-InternalAnchorLink)')
            .filter(link => link.origin === location.origin)
            .map(link => link.getAttribute('href'))
            .filter(href => !(href.startsWith('#') && found(href.slice(1)))),
        charts: all('.jp-RenderedVegaCommon5').map(chart => ({
            error: chart.querySelector(':scope > pre')?.textContent,
            lines: all('.role-mark:is(.mark-line, .mark-area) > path', chart).map(path =>
                path.__data__.mark.items.filter(item => item.defined !== false)
                    .map(({x, y}) => [x, y])),
            black: all('svg.marks text', chart).filter(text => text.textContent
                && getComputedStyle(text).fill === 'rgb(0, 0, 0)'
                && !text.__data__.fill?.match(/^#000000$/)).length,
        })),
    };
})"""


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    with running_lab(browser, tmp_path_factory.mktemp("lab")) as opened:
        yield opened


def charts_of(cell):
    return [output for output in cell.get("outputs", []) if VEGA_LITE in output.get("data", {})]


def formulas_in(cell):
    blocks = MARKDOWN.parse(cell.source) if cell.cell_type == "markdown" else []
    tokens = [token for block in blocks for token in block.children or [block]]
    return sum(token.type.startswith("math") for token in tokens)


def opens(root, href):
    """Whether a link leads to a file that is served, and to a heading or a figure in it."""
    address = urlsplit(href)
    file = root / unquote(address.path).removeprefix("/files/")
    if not address.path.startswith("/files/") or not file.is_file():
        return False
    text, anchors = file.read_text(encoding="utf-8"), {""}
    if file.suffix == ".ipynb":
        cells = nbformat.reads(text, as_version=4).cells
        anchors |= {chart.metadata.figure.name for cell in cells for chart in charts_of(cell)}
        text = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    anchors |= {heading.replace(" ", "-") for heading in re.findall(r"^#+ (.+)", text, re.M)}
    return unquote(address.fragment) in anchors


def in_order(line, spec):
    """Whether a line never turns back: along x, or along y if the chart has rows."""

    def one_way(places):
        return len({after > before for before, after in pairwise(places) if after != before}) < 2

    rows = any(each.get("y", {}).get("type") in ("ordinal", "nominal") for each in encodings(spec))
    return one_way([x for x, _ in line]) or (rows and one_way([y for _, y in line]))


def faults(lab, notebook):
    """What a reader would find wrong in the notebook that is open."""
    lab.page.evaluate(SETTLED, sum(len(charts_of(cell)) for cell in notebook.cells))
    found = []
    for cell, seen in zip(notebook.cells, lab.page.evaluate(READ_CELLS), strict=True):
        if seen["formulas"] != formulas_in(cell):
            found.append(f"prose set as mathematics, or the reverse: {cell.source[:60]}")
        found += [f"no target: {href}" for href in seen["links"] if not opens(lab.root, href)]
        for output, chart in zip(charts_of(cell), seen["charts"], strict=True):
            name = output.metadata.figure.name
            if chart["error"]:
                found.append(f"not drawn: {name}: {chart['error']}")
            if not all(in_order(line, output.data[VEGA_LITE]) for line in chart["lines"]):
                found.append(f"a line out of order: {name}")
            if chart["black"]:
                found.append(f"black text in the dark theme: {name}")
    return list(dict.fromkeys(found))


def stored(chapter):
    return nbformat.read(notebook_path(chapter), as_version=4)


@pytest.mark.parametrize("chapter", chapter_names())
def test_a_chapter_reads_rightly(lab, chapter):
    notebook = stored(chapter)
    lab.open(chapter, notebook)
    found = faults(lab, notebook)
    assert not found, "\n".join(found)


def bare_figure(chart):
    """A cell whose chart has had none of `page.show`'s help."""
    output = new_output("display_data", {VEGA_LITE: chart.to_dict()})
    output.metadata = nbformat.from_dict({**AS_SVG, "figure": {"name": "planted"}})
    return new_code_cell(outputs=[output])


WAITS = ["1 min", "5 min", "15 min", "1 wk"]
ZIGZAG = alt.Chart(pd.DataFrame({"wait": WAITS, "share": [4, 1, 2, 3]})).encode(
    alt.X("wait:O", scale=alt.Scale(domain=WAITS)), y="share:Q"
)


def test_each_planted_fault_is_found(lab):
    planted = [
        (new_markdown_cell(r"Take \$5, or a 46% chance of \$10."), "prose set as mathematics"),
        (new_markdown_cell("Take $5, or a 46% chance of $10."), "prose set as mathematics"),
        (new_markdown_cell("[a figure](#nowhere)"), "no target: #nowhere"),
        (new_markdown_cell("[a page](../book/nowhere.md)"), "no target: .*nowhere.md"),
        (new_markdown_cell("[lower case](../book/running.md#in-binder)"), "no target: .*in-binder"),
        (bare_figure(ZIGZAG.mark_line()), "a line out of order"),
        (bare_figure(ZIGZAG.mark_text().encode(text="wait")), "black text"),
    ]
    notebook = new_notebook(cells=[cell for cell, _ in planted])
    lab.open("planted", notebook)
    found = faults(lab, notebook)
    assert len(found) == len(planted), found
    assert all(re.match(words, fault) for (_, words), fault in zip(planted, found, strict=True))


PROSE = for_jupyterlab(
    r"""Take \$5, or a 46% chance of <span>\$</span>10, if $2\gamma > 1$.
See [the figure](#waiting) and [the manual](../book/running.md#as-a-package).

$$x = 1$$""",
    NOTEBOOKS,
)
CODE = f"""
import time
import altair as alt
import pandas as pd
from subrational import page, widgets

def draw(scale):
    table = pd.DataFrame({{"wait": {WAITS}, "share": [4, 1, 2, 3 * scale]}})
    base = alt.Chart(table).encode(alt.X("wait:O", scale={{"domain": {WAITS}}}), y="share:Q")
    return base.mark_line() + base.mark_text().encode(text="wait")

page.say(*["From $5 to $10."] * 60)
page.show(draw(1), "waiting", "From $5 to $10.", alt="A line.")
page.reveal("The opening result.")
page.solution("The answer.")
"""
LIVE = """
runs = []

def retrain(scale):
    runs.append(scale)
    time.sleep(0.3)
    return f"Run {len(runs)} earns $5, not $10."

widgets.Explorer(draw, retrain=retrain, scale=widgets.slider("Scale", 0, 5, 1, 1))
"""


def saved(lab):
    text = lab.page.evaluate("() => jupyterapp.shell.currentWidget.context.model.toString()")
    return nbformat.reads(text, as_version=4)


def changes(chart, move):
    def picture():
        return chart.evaluate("node => node.toDataURL?.() ?? node.outerHTML")

    before = picture()
    move()
    for _ in range(300):
        if picture() != before:
            return True
        chart.page.wait_for_timeout(100)
    return False


def test_a_chapter_that_keeps_the_conventions_works(lab):
    cells = [new_markdown_cell(PROSE), new_code_cell(CODE), new_code_cell(LIVE)]
    panel = lab.open("sound", new_notebook(cells=cells, metadata=KERNEL), run=True)
    box = panel.locator(".widget-vbox")
    chart, readout = (
        box.locator(".vega-embed :is(canvas, svg)").first,
        box.locator(".widget-readout"),
    )
    assert changes(chart, lambda: (readout.fill("3"), readout.press("Enter")))
    box.get_by_role("button").evaluate("button => { button.click(); button.click(); }")
    expect(box).to_contain_text("Run 1 earns $5, not $10.", timeout=SLOW)
    lab.page.wait_for_timeout(1000)
    expect(box).to_contain_text("Run 1 earns")
    box.get_by_role("button").click()
    expect(box).to_contain_text("Run 2 earns", timeout=SLOW)
    outputs = panel.locator(".jp-OutputArea")
    expect(outputs.get_by_text("The opening result.")).to_be_hidden()
    expect(outputs.get_by_text("The answer.")).to_be_hidden()

    notebook = saved(lab)
    notebook.cells.pop()
    panel = lab.open("sound_stored", notebook)
    assert faults(lab, notebook) == []
    expect(panel.get_by_text("Take $5, or a 46% chance of $10, if")).to_be_visible()
    figure = panel.locator(".vega-embed")
    expect(figure).not_to_be_in_viewport()
    panel.get_by_role("link", name="the figure").click()
    expect(figure).to_be_in_viewport()
    panel.get_by_role("link", name="the manual").click()
    heading = lab.page.locator(".jp-MarkdownViewer h2", has_text="As a package")
    expect(heading).to_be_in_viewport(timeout=30_000)


TYPED = """
import altair as alt
from subrational import widgets

def draw(typed):
    return alt.Chart(typed[["persona", "action"]]).mark_bar().encode(x="mean(action)", y="persona")

widgets.persona_box("marshmallow", draw, cache="typed")
"""


def test_a_typed_persona_is_asked_on_a_click_and_drawn(lab):
    notebook = new_notebook(cells=[new_code_cell(TYPED)], metadata=KERNEL)
    box = lab.open("typed", notebook, run=True).locator(".widget-vbox")
    expect(box).to_contain_text("No model is set up", timeout=SLOW)
    with FakeServer("wait") as server:
        for label, text in {"Server": server.url, "Model": "mine", "Persona": "a judge"}.items():
            box.get_by_label(label).fill(text)
        expect(box).to_contain_text("a click will make: 12,", timeout=SLOW)
        assert not server.requests
        box.get_by_role("button", name="Ask my model").dblclick()
        expect(box).to_contain_text("gave an answer: 12 of 12", timeout=SLOW)
        expect(box.locator(".vega-embed :is(canvas, svg)").first).to_be_visible(timeout=SLOW)
    assert len(server.requests) == 12


def test_a_real_chapters_controls_redraw_and_its_button_retrains(lab):
    panel = lab.open("marshmallow", stored("marshmallow"), run=True)
    train = lab.page.get_by_role("button", name="Retrain the RL agent")
    box = panel.locator(".widget-vbox", has=train).first
    chart, menu = box.locator(".vega-embed :is(canvas, svg)").first, box.locator("select").first
    other = int(menu.evaluate("menu => menu.selectedIndex") == 0)
    assert changes(chart, lambda: menu.select_option(index=other))
    box.locator(train).click()
    expect(box.locator(".sr-status p")).to_contain_text("agent", timeout=SLOW)
    assert panel.locator("[data-mime-type='application/vnd.jupyter.stderr']").count() == 0
