"""The built book in a real browser: the scorecard, search, copying, and links between pages."""

import re
from functools import cache
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

import pytest
import yaml
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from subrational._files import ROOT
from subrational.experiments import ledger
from support.reader import CHAPTERS, PAGES, back, drawn, leave, serious_faults

CENTRE_OF_A_LINK = """figure => {
    const {box: [x1, x2, y1, y2], href} = figure.points.findLast(point => point.href);
    figure.querySelector('.sr-chart').scrollIntoView({block: 'center', behavior: 'instant'});
    const toScreen = figure.querySelector('.sr-chart svg > g').getScreenCTM();
    const {x, y} = new DOMPoint((x1 + x2) / 2, (y1 + y2) / 2).matrixTransform(toScreen);
    return [x, y];
}"""


@pytest.mark.parametrize("by_finger", [False, True])
def test_a_point_opens_the_replies_behind_it(visit, by_finger):
    page = visit("notebooks/ultimatum", has_touch=by_finger)
    place = page.locator("figure#acceptance").evaluate(CENTRE_OF_A_LINK)
    if by_finger:
        page.touchscreen.tap(*place)
        page.locator(".sr-readout a").tap()
    else:
        page.mouse.click(*place)
    page.wait_for_selector("#replies article")
    offer = page.input_value("[name=offer]")
    assert all(f"${offer}" in text for text in page.locator("dd.prompt").all_inner_texts())
    assert serious_faults(page, "body") == []


def test_a_reader_may_skip_the_question_and_no_link_answers_it(visit):
    page = visit("notebooks/prospect_theory", ending=".html?your-turn.you=1")
    result, dots = page.locator(".sr-reveal p").first, "#your-turn .mark-symbol.role-mark > *"
    assert result.is_hidden() and page.locator(dots).count() == 0
    page.locator(".sr-reveal summary").click()
    expect(page.locator(dots).first).to_be_visible()
    assert result.is_visible() and page.locator("#your-turn input:checked").count() == 0


def test_tabbing_to_a_slider_brings_its_chart_into_view(visit):
    page = visit("notebooks/prospect_theory")
    figure = page.locator(".sr-figure:has([type=range])").first
    controls = figure.locator("form :is(input, select)")
    controls.first.evaluate("node => { node.focus(); node.scrollIntoView({block: 'end'}); }")
    page.keyboard.press("Tab")
    expect(figure.locator(".sr-chart")).to_be_in_viewport(ratio=0.8)
    expect(controls.nth(1)).to_be_in_viewport()


def test_an_address_that_names_no_such_choice_gives_the_first_view(visit):
    page = visit("notebooks/ultimatum")
    read = "all => all.map(control => control.value)"
    controls = page.locator(".sr-figure > form :is(select, [type=range])")
    first = controls.evaluate_all(read)
    names = controls.evaluate_all("all => all.map(c => `${c.closest('figure').id}.${c.name}`)")
    page.goto(page.url + "?" + "&".join(f"{name}=<b>no" for name in [*names, "your-turn.you"]))
    assert drawn(page).locator("input[type=radio]:checked").count() == 0
    assert first and controls.evaluate_all(read) == first


def shown(page, kind):
    nodes = page.locator(f"[data-{kind}]:visible")
    return set(nodes.evaluate_all(f"nodes => nodes.map(node => node.dataset.{kind})"))


def test_the_scorecard_counts_findings_and_leads_with_disagreements(visit):
    page, found = visit("book/scorecard"), ledger.findings()
    assert shown(page, "finding") == {finding.id for finding in found}
    assert shown(page, "claim") == set()
    folded = page.eval_on_selector_all("[data-claim]", "all => all.map(n => n.dataset.claim)")
    assert set(folded) == {claim.id for claim in ledger.claims()}
    assert page.inner_text("#score > p").startswith(f"{len(found)} findings. ")
    leading = page.inner_text("#score > h2:first-of-type + div")
    for finding in found:
        disagrees = finding.conclusion == "does_not_hold" or finding.numbers == "differ"
        assert (finding.finding in leading) == disagrees
    assert page.locator("#score").bounding_box()["height"] < 2.5 * 900

    page.select_option("[name=verdict]", "holds")
    page.select_option("[name=chapter]", "trust_games")
    expected = {f.id for f in found if (f.chapter, f.verdict) == ("trust_games", "holds")}
    assert expected and shown(page, "finding") == expected
    page.locator("[data-finding]:visible > summary").first.click()
    leave(page)
    page.get_by_role("link", name="See the figure").first.click()
    page.wait_for_url("**/trust_games.html*")
    assert shown(back(page), "finding") == expected
    assert page.input_value("[name=verdict]") == "holds"
    expect(page.get_by_role("link", name="See the figure").first).to_be_in_viewport()


def test_the_scorecards_word_box(visit):
    page = visit("book/scorecard")
    page.fill("[name=words]", "Ultimatum")
    assert shown(page, "finding") >= {finding.id for finding in ledger.findings("ultimatum")}
    page.fill("[name=words]", "gpt-4 dictator")
    rows = shown(page, "finding")
    assert any(name.startswith("trust_games.") for name in rows)
    assert not any(name.startswith("marshmallow.") for name in rows)
    page.reload()
    assert shown(page, "finding") == rows
    page.fill("[name=words]", "zebra")
    expect(page.locator("#score [role=status]")).to_contain_text("Showing 0 of")


@pytest.mark.parametrize(
    ("words", "first"),
    [
        ("loss aversion", "notebooks/prospect_theory"),
        ("own model", "book/your-model"),
        ("marshmallow", "notebooks/marshmallow"),
        ("report card", "book/card"),
        ("GPT-5", "book/card"),
        ("present bias", "notebooks/procrastination"),
    ],
)
def test_search_puts_the_page_on_the_subject_first(visit, words, first):
    page = visit("search", ending=f".html?q={words}")
    assert page.locator("ul.search a").first.get_attribute("href").startswith(f"{first}.html")


@pytest.mark.parametrize(
    ("words", "name", "argument"),
    [("imitation.fit", "imitation.fit", "actions"), ("train", "baselines.train", "seeds")],
)
def test_search_finds_a_function_and_its_arguments_by_name(visit, words, name, argument):
    page = visit("search", ending=f".html?q={words}")
    page.locator("ul.search a").first.click()
    page.wait_for_url(f"**/book/reference.html#subrational.{name}")
    expect(page.locator("dt:target + dd")).to_contain_text(argument)
    expect(page.locator("dt:target + dd")).to_contain_text(">>>")


def test_the_search_button_stays_in_sight_on_the_last_page(visit):
    page = visit("book/developing")
    page.set_viewport_size({"width": 1280, "height": 600})
    page.locator(".bd-sidebar-primary").evaluate("bar => bar.scrollTo(0, bar.scrollHeight)")
    expect(page.locator(".bd-sidebar-primary .search-button-field")).to_be_in_viewport(ratio=1)


def test_the_librarys_map_is_whole(visit):
    block = visit("book/library").locator(".highlight-text pre").first
    assert block.evaluate("map => map.scrollWidth <= map.clientWidth")


def test_back_from_a_figure_returns_to_the_finding_though_a_control_was_moved(visit):
    page = visit("notebooks/ultimatum")
    page.locator(".sr-figure select").first.select_option(index=1)
    link = drawn(page).get_by_role("link", name="See the figure").last
    link.click()
    expect(link).not_to_be_in_viewport()
    page.go_back()
    expect(link).to_be_in_viewport()
    expect(link).to_be_focused()


def test_the_copy_button_takes_commands_without_prompts_or_output(visit, site):
    examples = [
        name for name in PAGES if "highlight-console" in (site / f"{name}.html").read_text()
    ]
    assert examples
    for name in examples:
        page = visit(name, permissions=["clipboard-read", "clipboard-write"])
        for block in page.locator(".highlight-console").all():
            commands = re.findall(r"^\$ ((?:.*\\\n)*.*)", block.locator("pre").text_content(), re.M)
            block.locator(".copybtn").press("Enter")
            copied = page.evaluate("navigator.clipboard.readText()")
            assert commands and copied.split() == "\n".join(commands).split()


def test_no_link_within_the_book_is_broken_and_no_page_is_heavy(browser, site):
    @cache
    def parsed(path):
        return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")

    broken = []
    for name in PAGES:
        path = site / f"{name}.html"
        assert path.stat().st_size < 1_500_000, name
        for link in parsed(path).select("a[href]"):
            address, anchor = urldefrag(urljoin(path.as_uri(), link["href"]))
            if not address.startswith("file://"):
                continue
            target = site / unquote(urlsplit(address).path)
            is_anchor = anchor and target.parent.name != "replies"
            if not target.exists() or (is_anchor and not parsed(target).find(id=anchor)):
                broken.append((name, link["href"]))
    assert broken == []


def test_no_two_pages_share_a_title(browser, site):
    titles = [re.search("<title>(.*?)</title>", (site / f"{n}.html").read_text())[1] for n in PAGES]
    assert len(set(titles)) == len(titles)


def test_launch_buttons_follow_the_one_repository_setting(browser, site):
    address = yaml.safe_load((ROOT / "_config.yml").read_text())["repository"]["url"]
    repository = address.removeprefix("https://github.com/")
    manual = BeautifulSoup((site / "book/running.html").read_text(encoding="utf-8"), "html.parser")
    assert f"git clone {address} " in manual.text and "REPOSITORY_ADDRESS" not in manual.text
    for name in CHAPTERS:
        launch = f"https://mybinder.org/v2/gh/{repository}/main?urlpath=lab/tree/{name}.ipynb"
        assert launch in (site / f"{name}.html").read_text(encoding="utf-8")
