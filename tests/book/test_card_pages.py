"""The card's own pages: its table of models, the opening chart and the reader's card."""

import json
import re

import pytest

from book._ext.overview import shipped_card
from book._ext.readers_card import readers_card_html
from subrational import llm


@pytest.fixture
def page(browser):
    page, errors = browser.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.close()
    assert not errors


def listed(page):
    return page.locator(".rc-subjects tr:visible").evaluate_all("r => r.map(e => e.dataset.name)")


def test_the_table_sorts_filters_and_keeps_its_view_in_the_address(page, site_address):
    page.goto(f"{site_address}book/card.html")
    subjects = shipped_card().rows.query("kind != 'baseline'")
    assert set(listed(page)) == set(subjects["subject"])
    assert page.locator(".rc-subjects [data-sort]").count() == len(subjects)
    assert page.locator(".rc-grid .rc-subjects tr").count() == 7
    assert "0.20 [" in page.locator(".rc-whole tr", has_text="panel as personas").inner_text()
    assert "another study are worth about 7" in page.inner_text(".rc-whole + p")
    page.fill(".rc-filters [name=name]", "gpt4")
    assert {"GPT-4", "gpt-4o"} <= set(listed(page))
    page.fill(".rc-filters [name=name]", "")

    page.select_option("[name=show]", "archived model")
    page.get_by_role("button", name="Accepting a split").click()
    assert listed(page)[:2] == ["gpt-5", "o3"]
    page.fill(".rc-filters [name=name]", "GPT 5")
    view = listed(page)
    assert "o3" not in view and view[0] == "gpt-5"
    page.reload()
    assert listed(page) == view

    assert page.locator(".rc-cell:visible").count() == 0
    page.locator(".rc-subjects tr:visible a").first.click()
    shown = page.locator(".rc-cell:visible").inner_text()
    assert all(
        words in shown
        for words in ("gpt-5 on “Accepting a split”", "worth 4 people", "own study's protocol")
    )
    page.get_by_role("link", name="Read the chapter.").first.click()
    assert "notebooks/ultimatum.html" in page.url
    page.go_back()
    assert listed(page) == view
    assert page.input_value("[name=show]") == "archived model"


def test_all_ten_tasks_fit_a_laptop_s_screen(page, site_address):
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto(f"{site_address}book/card.html")
    assert page.locator(".rc-scroll").first.evaluate("e => e.scrollWidth <= e.clientWidth")


def test_on_a_phone_the_sorted_column_and_the_headings_stay_in_view(page, site_address):
    page.set_viewport_size({"width": 390, "height": 500})
    page.goto(f"{site_address}book/card.html?card.sort=dilemma")
    scroller = page.locator(".rc-scroll")
    scroller.evaluate("e => e.scrollTop = 1000")
    box = page.locator(".rc-grid [aria-sort]").bounding_box()
    assert 100 < box["x"] < 390 - box["width"]
    assert box["y"] == pytest.approx(scroller.bounding_box()["y"], abs=2)


def test_every_mark_of_the_opening_chart_is_named(page, site_address):
    page.goto(f"{site_address}book/intro.html")
    page.locator("#overview").scroll_into_view_if_needed()
    for name in ("30 real people", "LLM panel as personas", "SmolLM3-3B (withheld)"):
        page.locator("#overview svg text", has_text=name).wait_for()


def test_the_reader_s_card_places_them_among_people_and_sends_nothing(page, site_address):
    address = f"{site_address}book/your-turn.html"
    page.goto(address, wait_until="networkidle")
    assert page.locator("#readers-card fieldset").count() == 12
    assert "last line" not in page.inner_text("#readers-card form")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.locator("fieldset", has_text="offers you 10 cents").get_by_label("accept").check()
    page.locator("fieldset", has_text="Whatever you send").locator("input").fill("0")
    page.get_by_role("button", name="Show where I stand").click()
    shown = page.inner_text(".sr-own-result")
    assert "40% chose as you did" in shown
    assert "0% named less, 13% the same and 87% more" in shown
    assert "you most resemble LLM panel" in shown

    page.get_by_label("$20 in 3 weeks").check()
    assert "$20 in 3 weeks\t30% chose as you did" in page.inner_text(".sr-own-result")
    page.locator("fieldset", has_text="$20 in 3 weeks").get_by_text("Clear").click()
    page.locator("fieldset", has_text="offers you 10 cents").get_by_text("Clear").click()
    (box := page.locator("fieldset", has_text="you give").locator("input")).fill("101")
    box.press("Enter")
    assert "from 0 to 100" in page.locator(".sr-own-problem", has_text="left out").inner_text()
    assert "Over 1 of 12" in page.inner_text(".sr-own-result")

    # GPT-4o's usual answers.
    for words, amount in {
        "offer the": 50,
        "you give": 50,
        "you send?": 50,
        "send back?": 75,
    }.items():
        page.locator("fieldset", has_text=words).locator("input").fill(str(amount))
    shown = page.inner_text(".sr-own-result")
    agreements = page.locator(".sr-own-result > table").last.locator("td + td").all_inner_texts()
    assert "gpt-4o" in shown and f"agree with it {max(agreements)}" in shown
    assert (requests, page.url) == ([], address)
    page.reload()
    assert page.inner_text(".sr-own-result") == shown


def test_on_patience_people_and_models_are_both_counted_at_the_reader_s_wait():
    question = json.loads(re.search(r"<script[^>]*>(.*)</script>", readers_card_html())[1])[10]
    assert question["options"] == ["$10 today", "$20 in 3 weeks"]
    assert question["people"][1] == pytest.approx(95 / 313)
    rows = llm.load("card", "panel").query("persona != 'none' and item == '×2, from today'")
    same = rows.loc[rows["prompt"].str.contains("3 weeks"), "action"].mean()
    assert question["models"]["LLM panel as personas"][1] == pytest.approx(same, abs=1e-4)
    assert abs(same - rows["action"].mean()) > 0.1
