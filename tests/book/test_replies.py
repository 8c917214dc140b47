import random
import re
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from book._ext.replies import write_replies
from subrational import _files, llm
from subrational.llm.store.files import files_by_model
from subrational.llm.store.format import Distribution, Reply, encode
from subrational.page import reply_link

MARKUP = '</script><script>window.ran = 1</script><img src=x onerror="window.ran = 1"> $x & y'
MARKUP_MODEL = "<b>a+b & c</b>"
SHIPPED = sorted({file.parent.name for file in _files.SHIPPED_DEMONSTRATIONS.glob("*/*.jsonl")})


def record(kind, model, **fields):
    common = dict(persona="ordinary", wording="classic", system="", prompt="Well?", sample=0)
    common |= dict(options={"reject": 0, "accept": 1}, date="2024-01-01", state={"offer": 3})
    if kind is Reply:
        common |= dict(request={}, finish_reason="stop")
    return kind(experiment="ultimatum", model=model, **{**common, **fields})


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The pages for the shipped answers and some made-up models."""
    folder = tmp_path_factory.mktemp("my site")
    noise = random.Random(0)
    texts = dict(system=MARKUP, prompt=MARKUP, reply=MARKUP, state={"note": MARKUP})
    chances = dict(source="made up", probabilities={"reject": 0.2, "accept": 0.6}, leftover=0.2)
    amounts = dict(options={str(n): n for n in range(150)}, source="made up", leftover=0.0)
    amounts["probabilities"] = {str(n): {7: 0.6, 90: 0.4}.get(n, 0.0) for n in range(150)}
    letters = dict(prompt="Pick.\nA: $5 now\nB: $9 later", options={"A": 1, "B": 0}, reply="B")
    models = {
        "amounts": [record(Distribution, "maker/amounts", **amounts, played=90.0)],
        "letters": [record(Reply, "letters", **letters)],
        "markup": [record(Reply, MARKUP_MODEL, **texts)],
        "logits": [record(Distribution, "logits", **chances)],
        "wordy": [
            record(Reply, "wordy", sample=n, reply=f"{noise.randbytes(1500).hex()} number {n}")
            for n in range(1000)
        ],
    }
    (folder / "cache" / "ultimatum").mkdir(parents=True)
    for name, records in models.items():
        (folder / "cache" / "ultimatum" / f"{name}.jsonl").write_bytes(
            b"".join(map(encode, records))
        )
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SUBRATIONAL_CACHE", str(folder / "cache"))
        write_replies(folder / "replies")
    return folder


@pytest.fixture
def visit(browser, site):
    page, errors = browser.new_page(viewport={"width": 320, "height": 700}), []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))

    def visit(chapter="ultimatum", query="", more="", **filters):
        page.goto("about:blank")
        link = reply_link(chapter, **filters).replace("#", f"{query}#")
        page.goto(f"{site.as_uri()}/notebooks/{link}{more}")
        page.wait_for_selector("#status:not(:empty)")
        return page

    yield visit
    page.close()
    assert errors == []


def test_a_link_shows_exactly_its_replies(visit):
    rows = llm.load("ultimatum").query("persona == 'fair' and wording == 'classic' and offer == 3")
    page = visit(model="panel", persona="fair", wording="classic", offer=3.0)
    assert len(rows) > 1
    for column in ("system", "prompt", "reply", "reason"):
        assert page.locator(f"dd.{column}").all_text_contents() == rows[column].tolist()
    assert page.locator("h2").first.inner_text() == "LLM panel model-labelled"
    assert "We read this as “reject”." in page.inner_text("article")
    assert page.input_value("[name=offer]") == "3"


@pytest.mark.parametrize(
    ("origin", "back"),
    [
        ("", "../notebooks/ultimatum.html"),
        ("book/card.html?card.task=risk#card", "../book/card.html?card.task=risk#card"),
        ("javascript:alert(1)", "../notebooks/ultimatum.html"),
        ("notebooks/../../elsewhere.html", "../notebooks/ultimatum.html"),
    ],
)
def test_the_way_back_is_the_figure_that_linked_here(visit, origin, back):
    assert visit(query=f"?from={quote(origin)}").get_attribute("nav a", "href") == back


def test_a_figures_link_shows_its_points_and_no_mixture_of_them(visit):
    points = ["persona=fair&offer=3&offer=4", "persona=ordinary&offer=5"]
    either = "".join(f"&_either={quote(point, safe='')}" for point in points)
    page = visit(model="panel", wording="classic", more=either)
    rows = llm.load("ultimatum", wordings="classic").query(
        "(persona == 'fair' and offer in (3, 4)) or (persona == 'ordinary' and offer == 5)"
    )
    assert page.inner_text("#status").startswith(f"{len(rows)} of ")


def test_an_answer_is_given_in_the_options_words(visit):
    assert "We read this as “B: $9 later”." in visit(model="letters").inner_text("article")


def test_of_many_options_the_likeliest_come_first(visit):
    page = visit(model="maker/amounts")
    assert page.inner_text(".bars").split()[:4] == ["7", "60.0%", "90", "40.0%"]
    assert "An answer drawn by these chances was “90”." in page.inner_text("article")
    assert page.locator("[name=model] option:checked").text_content() == "amounts"
    page.get_by_text("All 150 answers").click()
    expect(page.locator("details .bar")).to_have_count(150)


@pytest.mark.parametrize("chapter", SHIPPED)
def test_a_card_shows_no_internal_code(visit, chapter):
    page = visit(chapter, model=llm.models(chapter)[-1])
    words = " ".join(page.locator("article .quiet, #filters").all_text_contents())
    assert not re.search(r"-99|action|index|\b(nan|epsilon|bdi|p:)|run: |None|_", words)


@pytest.mark.parametrize("chapter", SHIPPED)
def test_each_shipped_model_has_answers_that_any_column_finds(visit, chapter):
    for model in files_by_model(chapter, None):
        row = llm.load(chapter, model).head(50).to_dict("records")[-1]
        assert visit(chapter, **row).locator("dd.prompt").all_text_contents() == [row["prompt"]]


def test_the_controls_filter_and_the_back_button_undoes_them(visit):
    page = visit(model="panel", persona="fair", offer=3)
    page.click("#choose summary")
    page.select_option("[name=offer]", "4")
    page.select_option("[name=offer]", "5")
    expect(page.locator("dd.prompt").first).to_contain_text("offers you $5")
    assert page.url.endswith("offer=5")
    page.go_back()
    expect(page.locator("dd.prompt").first).to_contain_text("offers you $3")
    page.click("#clear")
    expect(page.locator("article")).to_have_count(20)
    expect(page.locator("#status")).to_be_focused()
    page.click("#more")
    expect(page.locator("article")).to_have_count(40)
    expect(page.locator("article").nth(20)).to_be_focused()


def test_a_panels_answer_leads_to_the_rest_of_its_questionnaire(visit):
    page = visit(model="crowd", offer=3)
    assert page.locator("h2").first.inner_text() == "LLM crowd model-labelled"
    assert "one of a whole questionnaire" in page.inner_text("article")
    page.get_by_role("link", name="Its other answers here").first.click()
    expect(page.locator("#status")).to_contain_text(re.compile("^11 of"))
    assert len(set(page.locator("dd.system").all_text_contents())) == 1


def test_an_answer_keeps_the_models_for_which_it_is_the_likeliest(visit):
    assert visit(model="logits", answer="accept").locator("article").count() == 1
    assert visit(model="logits", answer="reject").locator("article").count() == 0


def test_a_long_prompt_says_that_its_start_is_folded(visit):
    page = visit("bandit_bias", trial=20, context=99)
    assert "99" not in " ".join(page.locator("#filters option:checked").all_text_contents())
    prompt = page.locator("dd.prompt").first
    folded = prompt.bounding_box()["height"]
    page.get_by_role("button", name="Only its end is shown").first.click()
    assert prompt.bounding_box()["height"] > 2 * folded


def test_markup_in_a_reply_or_in_the_address_shows_as_text(visit):
    page = visit(model=MARKUP_MODEL)
    assert page.locator("dd").all_text_contents() == [MARKUP] * 3
    assert page.locator("h2").inner_text() == f"{MARKUP_MODEL} recorded model unreadable"
    assert page.evaluate("window.ran") is None
    assert page.locator("img, #replies b, #filters b").count() == 0
    page = visit(**{MARKUP: 1})
    assert f"no column “{MARKUP}”" in page.inner_text("#status")
    assert page.locator("article, img").count() == 0


def test_probabilities_are_named_by_their_answers(visit):
    page = visit(model="logits")
    assert page.inner_text("dd.chances").split() == ["reject", "25.0%", "accept", "75.0%"]
    assert "20.0% of the probability went to no legal answer" in page.inner_text("article")


def test_a_value_that_is_not_stored_matches_nothing(visit):
    page = visit(model="absent")
    assert page.inner_text("#status").startswith("0 of ")
    assert page.input_value("[name=model]") == "absent"


def test_a_large_recording_loads_in_parts_and_fits_a_phone(visit, site):
    page = visit(model="wordy", respondent=777)
    assert page.inner_text("dd.reply").endswith(" number 777")
    assert page.locator("script[src^='ultimatum/']").count() == 1
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    parts = sorted(file.stat().st_size for file in site.glob("replies/ultimatum/*"))
    pages = [file.stat().st_size for file in site.glob("replies/*.html")]
    assert max(pages) + sum(parts[-20:]) < 1_500_000 < sum(parts)


@pytest.mark.parametrize(
    ("mode", "system", "dark"),
    [("dark", "light", True), ("light", "dark", False), ("auto", "dark", True)],
)
def test_the_theme_follows_the_book(visit, mode, system, dark):
    page = visit()
    page.evaluate("mode => localStorage.setItem('mode', mode)", mode)
    page.emulate_media(color_scheme=system)
    page.reload()
    background = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert (background != "rgb(255, 255, 255)") == dark
