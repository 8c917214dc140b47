"""Every page on a phone, by finger. A page is opened once at each width."""

import pytest

from support.reader import PAGES, drawn, reading, serious_faults, unfold

# Text that is shortened, outside its drawing, or printed over its neighbour on an axis.
CUT_TEXT = """() => [...document.querySelectorAll('.sr-chart svg')].flatMap(svg => {
    const frame = svg.getBoundingClientRect();
    const shown = [...svg.querySelectorAll('text')]
        .filter(text => text.textContent && text.getAttribute('opacity') !== '0');
    return shown.filter(text => {
        const box = text.getBoundingClientRect();
        const next = text.nextElementSibling;
        const level = text.closest('.role-axis-label')
            && !/rotate/.test(text.getAttribute('transform'));
        const other = level && shown.includes(next) && next.getBoundingClientRect();
        const shared = (low, high) =>
            Math.min(box[high], other[high]) - Math.max(box[low], other[low]);
        return text.textContent.endsWith('…')
            || box.left < frame.left - 3 || box.right > frame.right + 3
            || (other && shared('left', 'right') > 3 && shared('top', 'bottom') > 4);
    }).map(text => `${svg.closest('figure').id}: ${text.textContent}`);
})"""
UNMARKED_OVERFLOW = """() => [...document.querySelectorAll('article *:not(svg *, mjx-container *)')]
    .filter(box => box.clientWidth > 1 && box.scrollWidth > box.clientWidth + 1)
    .filter(box => box.checkVisibility())
    .filter(box => getComputedStyle(box).overflowX !== 'visible' && !box.matches('select, input'))
    .filter(box => !(box.closest('.highlight, div.math') ?? box)
        .previousElementSibling?.matches('[class$=cue]:not([hidden])'))
    .map(box => box.outerHTML.slice(0, 100))"""
# A place on the screen twelve pixels from the edge of the figure's topmost point.
BESIDE_A_POINT = """figure => {
    const [x1, x2, y1] = figure.points.map(point => point.box).sort((a, b) => a[2] - b[2])[0];
    const drawing = figure.querySelector('.sr-chart svg > g');
    const place = () => new DOMPoint((x1 + x2) / 2, y1).matrixTransform(drawing.getScreenCTM());
    scrollBy({top: place().y - 450, behavior: 'instant'});
    figure.querySelector('.sr-chart').scrollLeft += place().x - 160;
    const top = figure.querySelector('.sr-chart svg').getBoundingClientRect().top;
    return [place().x, Math.max(place().y - 12, top + 1)];
}"""


@pytest.fixture(scope="module", params=PAGES)
def page(request, browser, site_address):
    with reading(browser, site_address, request.param, 390, "dark", has_touch=True) as opened:
        for first_answer in opened.locator("figure#your-turn input[type=radio]").all()[:1]:
            first_answer.tap()
        yield drawn(opened)


def check_nothing_is_cut(page, width):
    unfold(page, each_kind=50)
    assert page.evaluate(CUT_TEXT) == []
    page.wait_for_timeout(200)  # The cues follow a change of size.
    page.evaluate(
        "() => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
    )
    assert page.evaluate(UNMARKED_OVERFLOW) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_tap_near_a_point_shows_its_values(page):
    for figure in page.locator(".sr-figure").all():
        if figure.evaluate(
            "figure => figure.points.some(point => /^(?!$|...replies)/.test(point.href))"
        ):
            continue  # Its points are links to other pages, which a tap opens.
        page.touchscreen.tap(*figure.evaluate(BESIDE_A_POINT))
        figure.locator(".sr-readout b").first.wait_for(timeout=10_000)
        box = figure.locator(".sr-readout").bounding_box()
        assert box["x"] >= 0 and box["x"] + box["width"] <= 390
        page.keyboard.press("Escape")


def test_axe_finds_no_serious_fault_in_the_dark_theme(page):
    unfold(page, each_kind=2)
    assert serious_faults(page) == []


def test_nothing_is_cut_at_390_pixels_in_the_dark_theme(page):
    assert page.evaluate("document.documentElement.dataset.theme") == "dark"
    check_nothing_is_cut(page, 390)
    scrolling = """all => all.filter(chart => chart.scrollWidth > chart.clientWidth + 1)
        .map(chart => chart.closest('figure').id)"""
    assert page.eval_on_selector_all(".sr-chart", scrolling) == []


def test_a_table_of_six_columns_needs_no_scrolling_at_390_pixels(page):
    for table in page.locator(".text_html > .sr-table:has(th:nth-child(6):last-child)").all():
        assert table.evaluate("box => box.scrollWidth <= box.clientWidth + 1")


def test_nothing_is_cut_at_320_pixels_in_the_light_theme(page):
    page.set_viewport_size({"width": 320, "height": 900})
    page.evaluate("document.documentElement.dataset.theme = 'light'")
    check_nothing_is_cut(drawn(page), 320)
