import json
import re
from pathlib import Path

import pandas as pd
import pytest

from subrational import card, people
from subrational.cli import main
from support import planted
from support.fake_server import FakeServer, prompt_of
from support.project import ROOT

GAME = """\
name: public_goods
prompt: You have {endowment} tokens. How many do you put in?
states: {endowment: [10, 20]}
answers: {from: 0, to: 20}
people: class.csv
"""
CLASS = "respondent,endowment,action\n1,10,0\n1,20,0\n2,10,10\n2,20,20\n"
RESPONSE = ["--task", "ultimatum_response"]


@pytest.fixture
def server():
    players = {
        "human": planted.player(planted.like_people),
        "greedy": planted.player(planted.maximiser),
    }
    with FakeServer(lambda request: players[request["model"]](request)) as server:
        yield server


@pytest.fixture
def printed(capsys):
    def run(*words):
        assert main(["card", "--json", *words]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def test_the_cost_comes_first_and_is_within_the_budget(server, printed):
    asking = ["--model", "human", "--base-url", server.url, "--dry-run"]
    full = printed(*asking, "--prompt-price", "2", "--completion-price", "8", "--max-tokens", "50")
    assert 2000 < full["requests"] <= 2500
    assert full["prompt_tokens"] < 1_000_000
    assert full["money"] == pytest.approx(
        (2 * full["prompt_tokens"] + 400 * full["requests"]) / 1e6
    )
    assert 400 < printed(*asking, "--quick")["requests"] <= 500
    assert printed(*asking, "--model", "greedy")["requests"] == 2 * full["requests"]
    assert not server.requests
    assert not list(Path().iterdir())


def test_two_models_are_told_apart_and_nothing_is_asked_twice(server, printed):
    asking = ["--model", "human", "--model", "greedy", "--base-url", server.url, *RESPONSE]
    capped = printed(*asking, "--max-requests", "70", "--quick")
    assert len(server.requests) == 70
    assert [row["answers_per_item"] for row in capped["rows"][:2]] == [6, 1]
    forecast = printed(*asking, "--dry-run")["requests"]
    result = printed(*asking)
    assert len(server.requests) == 70 + forecast == 600
    assert printed(*asking) == printed(*asking, "--stored") == result
    assert len(server.requests) == 600

    human, greedy, *baselines = result["rows"]
    assert [row["subject"] for row in baselines] == ["random", "maximiser", "constant", "noisy"]
    assert (human["verdict"], greedy["verdict"]) == ("like_people", "no_better")
    assert greedy["distance"] == baselines[1]["distance"]
    (gap,) = result["differences"]
    assert (gap["first"], gap["second"]) == ("human", "greedy")
    assert gap["difference"] == pytest.approx(human["distance"] - greedy["distance"])
    assert gap["low"] < gap["difference"] < gap["high"] < 0


def test_the_page_stands_alone_and_keeps_text_as_text(browser, capsys):
    name, hostile = "<b id=x>bold</b>", "</pre><script>document.title='taken'</script>"

    def reply(request):
        return (
            hostile if "offers you 5 cents" in prompt_of(request) else planted.first_option(request)
        )

    with FakeServer(reply) as server:
        asking = ["--base-url", server.url, "--temperature", "0.5", "--samples", "1", *RESPONSE]
        assert main(["card", "--model", name, *asking, "--output", "mine.html"]) == 0
    assert re.search(r"bold</b> +recorded +0\.\d\d \[.*withheld", capsys.readouterr().out)
    page, requests = browser.new_page(viewport={"width": 390, "height": 800}), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(Path("mine.html").resolve().as_uri())
    page.get_by_text("with unreadable ones").click()
    shown = page.inner_text("body")
    assert all(text in shown for text in (name, hostile, "temperature 0.5", "protocol version 1"))
    assert page.title() != "taken"
    assert (len(requests), page.locator("#x").count()) == (1, 0)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_with_no_model_it_shows_the_shipped_subjects(printed):
    rows = pd.DataFrame(printed("--task", "trust_sent")["rows"])
    assert {"gpt-4o", "HuggingFaceTB/SmolLM3-3B", "random"} <= set(rows["subject"])
    assert "gpt-5" not in set(rows["subject"])
    (gap,) = printed("--model", "gpt-5", "--model", "o3", "--stored")["differences"]
    assert gap["low"] < 0 < gap["high"]


def test_a_population_is_a_subject_of_its_own_at_no_extra_cost(printed):
    Path("town.csv").write_text("age\n" + "\n".join(map(str, range(20, 220))))
    plain, played = (planted.player(each) for each in (planted.maximiser, planted.like_people))
    with FakeServer(lambda r: (played if len(r["messages"]) > 1 else plain)(r)) as server:
        asking = ["--model", "m", "--base-url", server.url, *RESPONSE]
        printed(*asking)
        result = printed(*asking, "--population", "town.csv", "--template", "You are {age}.")
    assert len(server.requests) == 600
    (gap,) = result["differences"]
    assert (gap["first"], gap["second"], gap["low"] > 0) == ("m", "m as town", True)


def test_a_class_is_scored_on_the_items_that_it_met_and_never_as_a_model(printed):
    answers = [(who, offer, float(offer > who)) for who in range(1, 5) for offer in range(11)]
    people.save(
        "ultimatum", "class", pd.DataFrame(answers, columns=["respondent", "offer", "action"])
    )
    own = printed("--people", "class")["rows"][0]
    assert (own["subject"], own["evidence"]) == (people.label("class"), "your people")
    theirs = planted.PEOPLE["ultimatum_response"].shares[1::2, 1]
    assert own["distance"] == pytest.approx(abs(theirs - [0, 0.25, 0.5, 0.75, 1]).mean())
    assert "5 of 10 items" in own["note"]


def test_an_own_game_is_scored_against_its_own_people(printed):
    Path("game.yaml").write_text(GAME + "maximiser: 0\n")
    Path("class.csv").write_text(CLASS)
    with FakeServer("Answer: 10") as server:
        result = printed("--experiment", "game.yaml", "--model", "m", "--base-url", server.url)
    found = {row["subject"]: row["distance"] for row in result["rows"]}
    assert {row["task"] for row in result["rows"]} == {"public_goods"}
    # Half of the people move 10 of the 20 in one state, and all of them in the other.
    assert (found["m"], found["maximiser"]) == pytest.approx((0.375, 0.375))
    assert "Public goods" in Path("card.html").read_text()


def test_an_own_game_s_states_may_have_any_name_and_its_answers_may_be_words(printed):
    Path("game.yaml").write_text(
        "name: shop\nprompt: Buy {item}, served {order}?\nanswers: {no: 0, yes: 1}\n"
        "states: {item: [tea, jam], order: [0, 1]}\npeople: class.csv\n"
    )
    rows = [
        f"{who},{item},{order},yes" for who in "ab" for item in ("tea", "jam") for order in "01"
    ]
    Path("class.csv").write_text("\n".join(["respondent,item,order,action", *rows]))
    with FakeServer(lambda request: "no" if "served 1" in prompt_of(request) else "yes") as server:
        asking = ["--model", "random", "--base-url", server.url, "--samples", "2"]
        own, *baselines = printed("--experiment", "game.yaml", *asking)["rows"]
    assert (own["distance"], own["verdict"]) == (0.5, "no_better")
    assert [row["subject"] for row in baselines] == ["random", "constant", "noisy"]


@pytest.mark.parametrize(
    ("words", "files", "message"),
    [
        (["--task", "risks"], {}, "Did you mean 'risk'"),
        (["--stored"], {}, "No answers of 'human' are stored"),
        (["--people", "nobody"], {}, "No people named 'nobody'"),
        (["--samples", "0"], {}, "samples must be"),
        (["--samples", "1000000000"], {}, "samples must be"),
        (["--output", "no/such.html"], {}, "--output must name"),
        (["--output", "class.csv"], {"class.csv": CLASS}, "would replace"),
        (["--model", "panel"], {}, "shipped panel"),
        (["--model", "greedy", "--name", "both"], {}, "one --model"),
        (["--prompts", "p.yaml"], {"p.yaml": "wordings: {a: {b: c}}"}, "wordings are fixed"),
        (["--experiment", "g.yaml"], {"g.yaml": GAME}, "class.csv: No such file"),
        (["--experiment", "g.yaml"], {"g.yaml": GAME.rpartition("people")[0]}, "names no people"),
        (["--experiment", "g.yaml"], {"g.yaml": GAME, "class.csv": CLASS + "3,15,5\n"}, "15"),
        (["--experiment", "g.yaml"], {"g.yaml": GAME, "class.csv": CLASS + "3,10,25\n"}, "25"),
        (["--experiment", "repeated_games"], {}, "names no people"),
    ],
)
def test_bad_input_is_named_before_any_request(server, capsys, words, files, message):
    for name, content in files.items():
        Path(name).write_text(content)
    assert main(["card", "--model", "human", "--base-url", server.url, *words]) == 2
    assert message in capsys.readouterr().err
    assert not server.requests


def test_the_manual_s_example_runs(capsys):
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "book/card.md").read_text(), re.S)
    exec(code, {})
    assert "trust_sent" in capsys.readouterr().out
    assert set(
        card.score(tasks="risk").shares().groupby(["subject", "item"])["share"].sum().round(9)
    ) == {1}
