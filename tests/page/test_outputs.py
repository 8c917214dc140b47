import json
import re

import altair as alt
import nbformat
import numpy as np
import pandas as pd
import pytest
import vl_convert
from bs4 import BeautifulSoup
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

from book._ext.notebooks import as_page, figure_html
from subrational import SubrationalError, charts, page, widgets
from subrational.claims import Finding, Judge, Target
from subrational.page import NO_PICTURES, VEGA_LITE, to_spec
from subrational.stats import Estimate

HOSTILE = "</script><script>alert(1)</script><img src=x> & $5 or $6"


GAP = Target("The gap", 1, "Table 2")


def control(words):
    return GAP.tried(words, "recorded", Estimate(1, 0.9, 1.1), words)


def shown(show):
    InteractiveShell.instance()
    try:
        with capture_output() as captured:
            show()
    finally:
        InteractiveShell.clear_instance()
    return captured.outputs[-1].data


@pytest.mark.parametrize(
    "show",
    [
        lambda: page.say(HOSTILE),
        lambda: page.reveal(HOSTILE),
        lambda: page.solution(HOSTILE, pd.DataFrame({HOSTILE: [HOSTILE]})),
        lambda: page.prompt(HOSTILE, HOSTILE),
        lambda: page.reasons([(HOSTILE, HOSTILE)]),
        lambda: page.table(pd.DataFrame({HOSTILE: [HOSTILE]})),
        lambda: page.findings(
            [Finding("c.y", "", "", "", ("c.x",))],
            [Judge("c", HOSTILE, "panel").untestable("x", HOSTILE, HOSTILE, note=HOSTILE)],
        ),
        lambda: page.findings(
            [Finding("c.x", *[HOSTILE] * 3, (), trials=(control(HOSTILE),), figure="f")], []
        ),
    ],
)
def test_text_stays_text(show):
    html = BeautifulSoup(shown(show)["text/html"], "html.parser")
    assert not html.select("script, img")
    assert HOSTILE in html.get_text()


def test_text_in_a_charts_data_cannot_close_its_script():
    chart = alt.Chart(pd.DataFrame({"who": [HOSTILE]})).mark_text().encode(text="who")
    html = BeautifulSoup(figure_html(to_spec(chart), "x", HOSTILE, HOSTILE), "html.parser")
    assert [script["type"] for script in html.select("script")] == ["application/json"]
    assert not html.select("img")


def test_a_table_is_rounded_with_no_negative_zero():
    table = pd.DataFrame({"n": [3, 4, 5], "x": [1 / 3, -1e-9, np.nan]})
    assert shown(lambda: page.table(table))["text/plain"] == "n | x\n3 | 0.33\n4 | 0.00\n5 | –"


def test_a_link_escapes_its_filters():
    link = page.reply_link("gamble", model="a/b &c", epsilon=0.1)
    assert link == "../replies/gamble.html#model=a%2Fb%20%26c&epsilon=0.1"


def test_players_of_one_kind_get_different_shades():
    shades = charts.colour({"a": "rl", "b": "rl", "c": "rl"}).to_dict()["scale"]["range"]
    assert shades[0] == charts.KINDS["rl"] and len(set(shades)) == 3


def test_an_explorer_redraws_and_shows_a_refusal():
    def draw(size):
        if size == 0:
            raise SubrationalError("<b> is too small")
        return alt.Chart(pd.DataFrame({"size": [size]})).mark_point()

    slider = widgets.slider("Size", 0, 5, 1, 2)
    explorer = widgets.Explorer(draw, size=slider)
    slider.value = 4
    assert list(explorer._chart.outputs[0]["data"][VEGA_LITE]["datasets"].values()) == [
        [{"size": 4}]
    ]
    slider.value = 0
    assert BeautifulSoup(explorer._status.value, "html.parser").text == "<b> is too small"


def test_a_sentence_has_no_negative_zero():
    kept = "-0.05, -0.001, -05, 1-0, 10%-0%, --0 and -10.0"
    said = shown(lambda: page.say(f"-0.00, [−0.0, -0%], -$0 or -0. But {kept}"))["text/plain"]
    assert said == f"0.00, [0.0, 0%], $0 or 0. But {kept}"


@pytest.mark.parametrize(
    ("numbers", "lines"),
    [
        ({"RL": 0.634, "imitation": -0.01}, ["name | value", "RL | 0.6", "imitation | 0.0"]),
        (pd.Series({("RL", 3): 0.66}), ["name | value", "('RL', 3) | 0.7"]),
        (pd.DataFrame({"who": ["RL"], "pay": [0.66]}).set_index("who"), ["who | pay", "RL | 0.7"]),
    ],
)
def test_a_figures_key_numbers_are_in_its_plain_text(numbers, lines, monkeypatch):
    monkeypatch.setenv(NO_PICTURES, "1")
    chart = alt.Chart().mark_point()
    data = shown(lambda: page.show(chart, "f", "Words", alt="Words", numbers=numbers, digits=1))
    assert data["text/plain"].splitlines() == ["Figure: f", *lines]


def test_live_controls_show_words_and_the_exact_value():
    menu = widgets.menu("Who", ["age_3", "panel"], "panel")
    assert menu.options == (("age 3", "age_3"), ("LLM panel", "panel")) and menu.value == "panel"
    assert widgets.menu("Who", {"GPA 3": "gpa_3"}).label == "GPA 3"
    steps_and_values = [(1, 10), (0.1, 0.44), (0.005, 0.5)]
    formats = [widgets.slider("x", 0, 20, *each).readout_format for each in steps_and_values]
    assert formats == [".0f", ".2f", ".3f"]


def test_a_finding_shows_its_answers_its_trials_its_view_and_folded_checks():
    judge = Judge("c", "Someone", "archive", figure="bars")
    checks = [judge.printed(name, name, "1.0", 2.0) for name in ["placed"]]
    panel = GAP.tried("panel", "panel", Estimate(0.1, 0.0, 0.2))
    about = dict(trials=(panel, control("tiny")), figure="bars", view={"who": "a&b", "on": True})
    finding = Finding(
        "c.x", "Someone", "It does.", "So.", ("c.placed",), "differ", "holds", **about
    )
    data = shown(lambda: page.findings([finding], checks))
    cell = nbformat.v4.new_code_cell(outputs=[nbformat.v4.new_output("display_data", data)])
    published = as_page(nbformat.v4.new_notebook(cells=[cell])).cells[0].outputs[0].data
    html = BeautifulSoup(published["text/html"], "html.parser")

    assert html.p.text == "1 finding. On the authors' records: 1 holds."
    assert "the numbers differ; the conclusion holds" in html.text
    assert "The gap. Table 2: 1. The interval must lie above 0.5." in html.text
    assert [item.text for item in html.select("li")] == [
        "LLM panel: 0.1 [0, 0.2] does not generalise",
        "tiny: 1 [0.9, 1.1] generalises Not counted: tiny.",
    ]
    assert html.a["href"] == "?bars.who=a%26b&bars.on=true#bars"
    folds = html.select("details:not([open])")
    assert [fold.select_one("[data-claim]").text for fold in folds] == ["placed"]
    with pytest.raises(SubrationalError, match=r"no known check: c\.placed"):
        page.findings([finding], [])


def test_only_an_address_that_leads_somewhere_is_a_link(monkeypatch):
    links = [page.reply_link("ultimatum", offer=1), None, np.nan, "", "https://example.org/"]
    points = alt.Chart(pd.DataFrame({"x": range(5), "link": links})).mark_point()
    chart = alt.layer(points.encode(x="x:Q", href="link:N")).facet("x:O")

    def hrefs(spec):
        found = re.findall(r'href="([^"]*)"', vl_convert.vegalite_to_svg(spec))
        return [link.rpartition("vega-datasets/")[2] for link in found]  # Its base for a path.

    def notebook():
        return shown(lambda: page.show(chart, "f", "A caption", alt="Words"))[VEGA_LITE]

    monkeypatch.setenv(NO_PICTURES, "1")
    assert hrefs(notebook()) == links[-1:]
    published = BeautifulSoup(figure_html(notebook(), "f", "", ""), "html.parser").script.string
    assert hrefs(json.loads(published)) == [links[0], links[-1]]
