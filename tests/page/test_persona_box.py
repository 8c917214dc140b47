"""The box for a typed persona, against a scripted server on loopback."""

import altair as alt
import pytest
from bs4 import BeautifulSoup

from subrational import llm, widgets
from subrational.page import VEGA_LITE
from support.fake_server import FakeServer, error, prompt_of


class Box:
    def __init__(self, shown):
        self.persona, self.model, self.server, self._status, *rest = shown.children
        self.button, self.bar, self.chart = rest

    @property
    def says(self):
        return BeautifulSoup(self._status.value, "html.parser").text

    def fill(self, server, persona):
        self.server.value, self.model.value, self.persona.value = server.url, "mine", persona

    def drawn(self):
        (rows,) = self.chart.outputs[0]["data"][VEGA_LITE]["datasets"].values()
        return {row["persona"]: row["action"] for row in rows}


def draw(answers):
    return alt.Chart(answers.groupby("persona", as_index=False)["action"].mean()).mark_bar()


@pytest.fixture
def open_box(monkeypatch, tmp_path):
    shown = []
    monkeypatch.setattr(widgets, "show_live", lambda widget, about: shown.append(widget))
    monkeypatch.setattr(widgets, "_QUEUED_CLICK_SECONDS", 0)
    monkeypatch.delenv("SUBRATIONAL_MODEL", raising=False)

    def opened(experiment="marshmallow", **options):
        widgets.persona_box(experiment, draw, cache=tmp_path, **options)
        return Box(shown[-1])

    return opened


def test_it_forecasts_asks_on_a_click_stores_and_draws(open_box, tmp_path):
    def judges_wait(request):
        return "wait" if request["messages"][0]["content"] == "You are a retired judge." else "eat"

    box = open_box()
    with FakeServer(judges_wait) as server:
        box.fill(server, " a retired  judge")
        assert "will make: 12," in box.says and not server.requests
        box.button.click()
        assert len(server.requests) == 12 and box.bar.description == "12 of 12"
        assert box.drawn() == {"a retired judge": 1}
        box.persona.value = "You are <b>hungry</b>."
        assert "“You are <b>hungry</b>.”" in box.says
        box.button.click()
        assert box.drawn() == {"a retired judge": 1, "You are <b>hungry</b>.": 0}

        later = open_box()
        later.fill(server, "a retired judge")
        assert "will make: 0," in later.says
        later.button.click()
        assert later.drawn() == {"a retired judge": 1} and len(server.requests) == 24
    assert len(llm.load("marshmallow", "mine-typed", cache=tmp_path)) == 24


@pytest.mark.parametrize(
    ("experiment", "options"),
    [
        ("ultimatum", {"parameters": {"pot": 100}}),
        ("gamble", {}),
        ("procrastination", {}),
        ("trust_games", {"conditions": "trust"}),
    ],
)
def test_the_forecast_is_the_number_of_requests_made(open_box, experiment, options):
    def legal(request):
        return "accept" if "accept" in prompt_of(request) else "Finally, I will give 2"

    box = open_box(experiment, samples=1, **options)
    with FakeServer(legal) as server:
        box.fill(server, "a retired judge")
        forecast = box.says
        box.button.click()
    assert server.requests and f"will make: {len(server.requests)}," in forecast


def test_with_no_model_it_says_how_to_set_one(open_box):
    box = open_box()
    with FakeServer() as server:
        box.server.value, box.persona.value = server.url, "a retired judge"
        box.button.click()
    assert "No model is set up" in box.says and "OPENAI_API_KEY" in box.says
    assert not server.requests and not box.chart.outputs


@pytest.mark.parametrize(
    ("answer", "words"), [("Who can say?", "0 of 4"), (error(401, "A wrong key."), "A wrong key.")]
)
def test_no_answer_is_made_up(open_box, answer, words):
    box = open_box(samples=1)
    with FakeServer(answer) as server:
        box.fill(server, "a retired judge")
        box.button.click()
    assert words in box.says and not box.chart.outputs and not box.button.disabled
