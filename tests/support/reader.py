"""A reader of the built book, in a real browser that can reach nothing else."""

from contextlib import contextmanager

from axe_playwright_python.sync_playwright import Axe

from subrational._files import ROOT
from subrational.cli.chapters import chapter_names

CHAPTERS = [f"notebooks/{chapter}" for chapter in chapter_names()]
PAGES = CHAPTERS + sorted(f"book/{path.stem}" for path in (ROOT / "book").glob("*.md"))
_ALL_DRAWN = """() => document.readyState === 'complete'
    && [...document.querySelectorAll('.sr-figure')]
        .every(figure => figure.dataset.drawn === document.documentElement.dataset.theme)"""

# Merely excluded, their thousands of elements would still take most of axe-core's time.
_SET_ASIDE = """() => {
    const parents = [...document.querySelectorAll('.sr-chart svg, .highlight pre, mjx-container')];
    const children = parents.map(parent => [...parent.childNodes]);
    parents.forEach(parent => parent.replaceChildren());
    return () => parents.forEach((parent, place) => parent.append(...children[place]));
}"""


@contextmanager
def reading(browser, site_address, name, width=1280, theme="light", ending=".html", **options):
    """An open page. Any console error, outside request or missing file fails the test."""
    problems = []
    viewport = {"width": width, "height": 900}
    context = browser.new_context(
        viewport=viewport, color_scheme=theme, reduced_motion="reduce", **options
    )
    page = context.new_page()
    page.set_default_timeout(90_000)
    page.on("request", lambda ask: ask.url.startswith(site_address) or problems.append(ask.url))
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("response", lambda reply: reply.status >= 400 and problems.append(reply.url))
    try:
        page.goto(f"{site_address}{name}{ending}")
        yield drawn(page)
    finally:
        context.close()
    assert problems == [], problems


def drawn(page):
    page.wait_for_function(_ALL_DRAWN, polling=30)
    return page


def back(page):
    """Press Back, onto a page that the browser must build again."""
    page.go_back()
    assert page.evaluate("window.neverUnloaded") is None, "the back/forward cache is on"
    return drawn(page)


def leave(page):
    page.evaluate("window.neverUnloaded = true")


def unfold(page, each_kind):
    """Open the first folds of each class."""
    page.evaluate(
        """most => Map.groupBy(document.querySelectorAll('article details'), fold => fold.className)
            .forEach(folds => folds.slice(0, most).forEach(fold => (fold.open = true)))""",
        each_kind,
    )


def serious_faults(page, within="article.bd-article"):
    """What axe-core finds in our own markup. Vega's, MathJax's and Pygments' is set aside."""
    put_back = page.evaluate_handle(_SET_ASIDE)
    found = (
        Axe()
        .run(page, within, {"resultTypes": ["violations"], "preload": False})
        .response["violations"]
    )
    put_back.evaluate("putBack => putBack()")
    return [
        (fault["id"], fault["nodes"][0]["html"][:120], fault["nodes"][0]["failureSummary"])
        for fault in found
        if fault["impact"] in ("serious", "critical")
    ]
