"""Every page at a desk, by keyboard and mouse. A page is opened once for all these tests."""

from collections import Counter
from functools import cache
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

import pandas as pd
import pytest

from subrational import llm
from subrational.experiments import ledger
from subrational.llm.store.files import files_by_model
from support.reader import CHAPTERS, PAGES, back, drawn, leave, reading, serious_faults, unfold

# What each figure's controls say, what its chart was told, and what it draws.
VIEWS = """() => Object.fromEntries([...document.querySelectorAll('.sr-figure')].map(figure => {
    const form = figure.querySelector(':scope > form');
    const controls = form ? Object.fromEntries(new FormData(form)) : {};
    const signals = Object.keys(controls).map(name => [name, `${figure.drawn.view.signal(name)}`]);
    const points = figure.points.map(point => JSON.stringify(point.values)).sort();
    return [figure.id, {controls, signals: Object.fromEntries(signals), points}];
}))"""
MOVE_EVERY_CONTROL = """() => document.querySelectorAll('article :is(select, input)')
    .forEach(control => {
    if (control.type === 'range') control.value = control.max;
    else if (control.type === 'radio') control.checked = true;
    else if (control.options) control.selectedIndex = control.options.length - 1;
    else return;
    for (const kind of ['input', 'change']) control.dispatchEvent(new Event(kind, {bubbles: true}));
})"""
CONTROLS = """() => [
    ...document.querySelectorAll('article :is(select, input[type=range], :checked)')
].map(control => control.value)"""
# Each control is moved alone, from the figure's first view, until the drawing changes.
IDLE_CONTROLS = """async () => {
    const idle = [];
    for (const figure of document.querySelectorAll('.sr-figure')) {
        const picture = async () => {
            while (!figure.dataset.drawn) await new Promise(done => setTimeout(done, 5));
            return figure.querySelector('.sr-chart svg').innerHTML;
        };
        for (const control of figure.querySelectorAll(':scope > form :is(select, [type=range])')) {
            const [start, before] = [control.value, await picture()];
            const move = value => {
                control.value = value;
                control.dispatchEvent(new Event('input', {bubbles: true}));
                return picture();
            };
            const values = control.options
                ? [...control.options].map(option => option.value) : [control.min, control.max];
            let changed = false;
            for (const value of values) changed ||= (await move(value)) !== before;
            if (!changed && values.length > 1) idle.push(`${figure.id}.${control.name}`);
            await move(start);
        }
    }
    return idle;
}"""

stored = cache(llm.load)


@pytest.fixture(scope="module", params=PAGES)
def page(request, browser, site_address):
    with reading(browser, site_address, request.param) as opened:
        opened.is_chapter = request.param in CHAPTERS
        yield opened


def same(value, text):
    try:
        return float(value) == float(text) or (pd.isna(value) and pd.isna(float(text)))
    except (TypeError, ValueError):
        return str(value) == text or (pd.isna(value) and text in ("", "None", "nan", "<NA>"))


def passing(rows, query):
    """The rows that pass every filter. A value of `_either` is itself a set of filters."""
    pairs = parse_qsl(query, keep_blank_values=True)
    for column in dict(pairs):
        texts = [text for name, text in pairs if name == column]
        if column == "_either":
            rows = pd.concat(passing(rows, text) for text in texts)
            continue
        values = rows.get(column, pd.Series(None, rows.index, dtype=object))
        allowed = [v for v in values.unique() if any(same(v, text) for text in texts)]
        rows = rows[values.isin(allowed)]
    return rows


def records_behind(link):
    address = urlsplit(link)
    chapter, pairs = Path(address.path).stem, parse_qsl(address.fragment, keep_blank_values=True)
    models = [text for name, text in pairs if name == "model"] or files_by_model(chapter, None)
    others = urlencode([pair for pair in pairs if pair[0] != "model"])
    return {each for model in models for each in passing(stored(chapter, model), others)["record"]}


def test_charts_and_maths_draw(page):
    page.wait_for_function(
        """() => [...document.querySelectorAll('article .math')]
            .every(formula => formula.querySelector('mjx-container'))"""
    )
    assert page.locator("mjx-merror, .jupyter-widgets, script[type*=widget]").count() == 0
    assert page.locator(".sr-figure:not(:has(svg .role-mark > *))").count() == 0


def test_no_id_is_used_twice(page):
    ids = Counter(page.eval_on_selector_all("article [id]", "all => all.map(node => node.id)"))
    assert [name for name, count in ids.items() if count > 1] == []


def test_the_reader_answers_before_seeing_code_or_the_others(page):
    if not page.is_chapter:
        assert page.locator(".tag_parameters").count() == 0
        return
    figure = page.locator("figure#your-turn")
    assert page.locator("article section h2").first.inner_text().startswith("Your turn")
    assert page.locator(".tag_parameters pre").is_hidden()
    assert figure.locator("svg .mark-symbol.role-mark > *, .sr-replies a").count() == 0
    result = page.locator(".sr-reveal p")
    assert not any(each.is_visible() for each in result.all())
    figure.locator("input[type=radio]").first.check()
    assert all(each.is_visible() for each in result.all())
    assert "your-turn" not in page.url
    assert drawn(page).locator("figure#your-turn svg .mark-symbol.role-mark > *").count() > 1


def test_every_control_changes_its_chart(page):
    assert page.locator(".vega-bind:not(fieldset)").count() > 0 or not page.is_chapter
    assert page.evaluate(IDLE_CONTROLS) == []


def test_every_link_in_a_charts_data_has_replies_behind_it(page):
    links = page.evaluate(
        """() => [...document.querySelectorAll('.sr-figure > script')]
            .flatMap(script => script.textContent.match(/\\.\\.\\/replies\\/[^"]+/g) ?? [])"""
    )
    assert links or not page.is_chapter
    assert [link for link in set(links) if not records_behind(link)] == []


def test_no_mark_is_a_link_to_nowhere(page):
    hrefs = page.evaluate(
        """() => [...document.querySelectorAll('.sr-figure')].flatMap(figure =>
            [...subrationalCharts.items(figure.drawn.view.scenegraph().root)]
                .map(({item}) => item.href).filter(Boolean))"""
    )
    assert [href for href in hrefs if ".html" not in href] == []


def test_each_figures_values_open_by_keyboard(page):
    for figure in page.locator(".sr-figure").all():
        figure.locator(".sr-values summary").press("Enter")
        figure.locator(".sr-values :is(td, p)").first.wait_for()
        text = figure.locator(".sr-values").inner_text()
        assert "Nothing is shown" not in text, figure.get_attribute("id")
        assert "undefined" not in text and "../" not in text, figure.get_attribute("id")
        figure.locator(".sr-values summary").press("Enter")


def test_each_figures_link_opens_exactly_the_replies_of_its_points(page):
    figures = page.evaluate(
        """() => [...document.querySelectorAll('.sr-figure')].map(figure => [
            [...figure.querySelectorAll('.sr-replies a')].map(link => link.href),
            [...new Set(figure.points.map(p => p.href).filter(h => h.includes('replies/')))],
        ])"""
    )
    viewer = page.context.new_page()
    for links, points in figures:
        shown = 0
        for link in links:
            viewer.goto(link)
            shown += int(viewer.inner_text("#status:not(:empty)").split()[0].replace(",", ""))
        assert shown == len(set().union(*map(records_behind, points))), links
    viewer.close()


def test_each_findings_link_sets_its_view(page):
    views = page.evaluate(
        """async () => {
            const links = new Map([...document.querySelectorAll('.sr-finding > p > a[href^="?"]')]
                .map(link => [link.href, link]));
            const views = [];
            for (const link of links.values()) {
                const asked = [...new URLSearchParams(link.search)];
                const figure = document.getElementById(link.hash.slice(1));
                link.click();
                while (!figure.dataset.drawn) await new Promise(done => setTimeout(done, 5));
                const told = key => figure.drawn.view.signal(key.slice(figure.id.length + 1));
                views.push(...asked.map(([key, value]) => [key, told(key), value]));
            }
            return [links.size, views];
        }"""
    )
    assert views[0] > 0 or Path(urlsplit(page.url).path).stem not in ledger.checked_chapters()
    assert [key for key, told, asked in views[1] if not same(told, asked)] == []


def test_axe_finds_no_serious_fault(page):
    unfold(page, each_kind=2)
    assert serious_faults(page) == []


def test_back_and_the_way_back_open_the_view_that_was_left(page, site_address):
    first = page.evaluate(CONTROLS)
    page.evaluate(MOVE_EVERY_CONTROL)
    views, controls = drawn(page).evaluate(VIEWS), page.evaluate(CONTROLS)
    assert controls != first or not page.is_chapter
    if not controls:
        return

    def check():
        assert page.evaluate(CONTROLS) == controls
        assert page.evaluate(VIEWS) == views
        assert all(view["controls"] == view["signals"] for view in views.values())

    check()
    link = page.locator(".sr-replies a").last
    leave(page)
    if not link.count():
        page.goto(f"{site_address}genindex.html")
        back(page)
        return check()
    name = link.evaluate("link => link.closest('figure').id")
    link.press("Enter")
    page.wait_for_selector("#replies article")
    back(page)
    check()
    # This is also a shared link: a new visit, by the address alone.
    page.go_forward()
    page.get_by_role("link", name="Back to the figure").press("Enter")
    page.wait_for_url(f"**#{name}")
    drawn(page)
    check()
    page.wait_for_function(
        "name => Math.abs(document.getElementById(name).getBoundingClientRect().top) < 500",
        arg=name,
    )
