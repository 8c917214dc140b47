import json
import re
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from subrational import card, experiments, people
from subrational.cli import main
from support import planted
from support.fake_server import FakeServer, completion, prompt_of
from support.project import ROOT

GAME = """\
name: public_goods
prompt: You have {endowment} tokens. How many do you put in?
states: {endowment: [10, 20]}
answers: {from: 0, to: 20}
people: class.csv
"""
CLASS = "respondent,endowment,action\n1,10,0\n1,20,0\n2,10,10\n2,20,20\n"
RISK = GAME.replace("public_goods", "risk")
UP_TO = GAME.replace("to: 20", "to: endowment")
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


def test_a_small_class_is_worth_at_most_its_number_and_is_told_its_own_baseline():
    answers = [(who, offer, 1 * (offer > who)) for who in (0, 2, 2.5, 4) for offer in (1, 3, 5)]
    table = pd.DataFrame(answers, columns=["respondent", "offer", "action"])
    people.save("ultimatum", "class", table)
    result = card.score(people="class")
    own, noisy = result.rows.iloc[0], result.rows.iloc[-1]
    assert own["worth"] == 4 < planted.PEOPLE[own["task"]].scale().worth(own["distance"])
    assert abs(own["nearest_baseline"] - noisy["distance"]) > 0.01
    assert f"the nearest baseline is at {own['nearest_baseline']:.2f}" in card.text(result)


def test_equal_distances_are_worth_as_many_people():
    Path("game.yaml").write_text(GAME.replace("[10, 20]", "[20]"))
    Path("class.csv").write_text("respondent,endowment,action\n1,20,0\n2,20,10\n")
    rows = card.score(experiment="game.yaml").rows[:2]
    assert rows["distance"].tolist() == pytest.approx([0.25, 0.25])
    assert rows["worth"].tolist() == [1, 1]


@pytest.mark.parametrize(("text", "way"), [("", "itself"), ("You are a miser.", "persona")])
def test_an_own_game_s_first_persona_is_the_model_itself_only_if_it_has_no_text(text, way):
    Path("game.yaml").write_text(GAME)
    Path("class.csv").write_text(CLASS)
    game = replace(experiments.get("game.yaml"), personas={"first": experiments.Persona(text)})
    with FakeServer("Answer: 10") as server:
        card.record("m", experiment=game, base_url=server.url, samples=1)
    assert card.score("m", experiment=game).rows["way"][0] == way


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
    assert (own["distance"], own["verdict"]) == (0.5, "unclear")
    assert [row["subject"] for row in baselines] == ["random", "constant", "noisy"]


def test_a_wording_can_be_scored_alone(printed):
    whole = printed("--model", "panel", "--stored", *RESPONSE)
    alone = printed("--model", "panel", "--stored", "--wording", "disguise", *RESPONSE)
    by_wording = pd.DataFrame(whole["wordings"]).query("wording == 'disguise'")["distance"]
    assert [row["distance"] for row in alone["rows"][:2]] == pytest.approx(by_wording.tolist())
    assert alone["rows"][1]["distance"] != whole["rows"][1]["distance"]


def test_a_model_that_was_never_asked_in_a_wording_is_left_out_or_named(server, printed, capsys):
    card.record("human", "dictator", base_url=server.url, wordings=["plain"], samples=1)
    scoring = ["--task", "dictator", "--wording", "disguise"]
    shown = {row["subject"] for row in printed(*scoring)["rows"]}
    assert "panel" in shown and "human" not in shown
    assert main(["card", "--model", "human", "--stored", *scoring]) == 2
    assert "No answers of 'human' are stored for these tasks and" in capsys.readouterr().err


def test_the_terminal_leads_with_the_whole_card(capsys):
    assert main(["card"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) < 35
    assert "30 real people lie 0.055" in lines[3]
    assert "fitted with hindsight" in lines[5]
    assert "another study are worth about 7 on a task: from 0 to 8" in lines[15]
    assert re.search(r"panel as personas +panel +0.20 \[.*no better than", "\n".join(lines[:12]))


def test_another_served_name_stands_beside_the_asked_one(printed):
    with FakeServer(completion("50", model="gemma-3-1b")) as server:
        asking = ["--model", "llama3.2", "--base-url", server.url, "--samples", "1"]
        result = printed(*asking, "--task", "dictator")
    names = {result[table][0]["subject"] for table in ("rows", "wordings", "effects", "models")}
    assert names == {"llama3.2 (served as gemma-3-1b)"}


def test_a_cap_that_reaches_only_one_model_gives_its_partial_card(server, printed):
    asking = ["--model", "human", "--model", "greedy", "--base-url", server.url, *RESPONSE]
    rows = printed(*asking, "--max-requests", "10")["rows"]
    assert [row["subject"] for row in rows if row["kind"] == "model"] == ["human"]


def test_a_population_is_all_reached_and_the_line_that_adds_the_bare_model_works(capsys):
    Path("game.yaml").write_text(GAME.replace("[10, 20]", "[20]"))
    Path("class.csv").write_text("respondent,endowment,action\n1,20,0\n2,20,20\n")
    Path("none.csv").write_text("order\n" + "\n".join(map(str, range(200))))
    with FakeServer("Answer: 10") as server:
        asking = ["card", "--experiment", "game.yaml", "--model", "m", "--base-url", server.url]
        asking += ["--population", "none.csv", "--template", "You are number {order}."]
        assert main(asking) == 0
        assert len({request["messages"][0]["content"] for request in server.requests}) == 200
        assert "add --persona none" in capsys.readouterr().err
        assert main([*asking, "--persona", "none", "--samples", "2", "--json"]) == 0
    rows = json.loads(capsys.readouterr().out)["rows"][:2]
    assert {row["subject"]: row["way"] for row in rows} == {
        "m": "itself",
        "m as none (population)": "persona",
    }


def test_a_population_s_columns_may_be_named_like_the_card_s_own(server, printed):
    Path("town.csv").write_text("task,item\ncook,pan\nnurse,bed\n")
    asking = ["--model", "greedy", "--base-url", server.url, "--samples", "1", *RESPONSE]
    own = printed(*asking, "--population", "town.csv", "--template", "A {task}, a {item}.")["rows"]
    assert (own[0]["subject"], own[0]["distance"]) == ("greedy as town", own[2]["distance"])


def test_an_own_game_is_scored_as_its_file_now_is(printed):
    game = "name: give\nprompt: Keep or give {date}?\nstates: {date: [1]}\npeople: class.csv\n"
    Path("game.yaml").write_text(game + "answers: {keep: 0, give: 1}\n")
    Path("class.csv").write_text("respondent,date,action\n1,1,give\n2,1,give\n3,1,give\n4,1,keep\n")
    scoring = ["--experiment", "game.yaml", "--model", "m"]
    with FakeServer("give") as server:
        assert printed(*scoring, "--base-url", server.url)["rows"][0]["distance"] == 0.25
    Path("game.yaml").write_text(game + "answers: {keep: 1, give: 0}\n")
    assert printed(*scoring, "--stored")["rows"][0]["distance"] == 0.25
    Path("game.yaml").write_text(game.replace("Keep", "Hold") + "answers: {keep: 1, give: 0}\n")
    assert main(["card", *scoring, "--stored"]) == 2


def test_a_deleted_wording_is_left_out_and_an_answer_beyond_a_new_range_is_unreadable(printed):
    Path("game.yaml").write_text(GAME + "wordings: {short: 'How many of {endowment}?'}\n")
    Path("class.csv").write_text(CLASS.replace("20,20", "20,10"))
    with FakeServer("Answer: 20") as server:
        card.record("m", experiment="game.yaml", base_url=server.url, samples=1)
    scoring = ["--experiment", "game.yaml", "--model", "m", "--stored"]
    Path("game.yaml").write_text(GAME)
    assert [row["wording"] for row in printed(*scoring)["wordings"]] == ["main"]
    Path("game.yaml").write_text(GAME.replace("to: 20", "to: 10"))
    assert printed(*scoring)["rows"][0]["lost"] == 1


def test_baselines_keep_to_a_range_that_ends_at_a_state():
    Path("game.yaml").write_text(UP_TO)
    Path("class.csv").write_text(CLASS)
    shares = card.score(experiment="game.yaml").shares().query("item == 'endowment 10'")
    assert shares.query("action > 10")["share"].sum() == 0
    assert shares.query("subject == 'random'")["share"].max() == pytest.approx(1 / 11)


def test_a_repeated_answer_of_one_person_is_settled_by_the_flag_that_is_named(printed, capsys):
    Path("game.yaml").write_text(GAME)
    Path("class.csv").write_text(CLASS + "2,20,0\n")
    assert main(["card", "--experiment", "game.yaml"]) == 2
    assert "--assume" in capsys.readouterr().err
    assert printed("--experiment", "game.yaml", "--assume", "repeats")["people"][0]["people"] == 2


def test_a_game_named_as_a_task_stores_no_people_but_its_old_answers_open(monkeypatch, capsys):
    Path("game.yaml").write_text(RISK)
    Path("class.csv").write_text(CLASS)
    assert main(["people", "game.yaml", "class.csv"]) == 2
    assert "task of the card" in capsys.readouterr().err
    with FakeServer("Answer: 10") as server:
        with monkeypatch.context() as released:
            released.setattr("subrational.llm.questions._task.BOOK_TASKS", ())
            card.record("m", experiment="game.yaml", base_url=server.url, samples=1)
        card.record("m", experiment="game.yaml", base_url=server.url, samples=2)
    assert card.score("m", experiment="game.yaml").rows["answers_per_item"][0] == 2


@pytest.mark.parametrize(
    ("words", "files", "message"),
    [
        (["--task", "risks"], {}, "Did you mean 'risk'"),
        (["--stored"], {}, "No answers of 'human' are stored"),
        (["--people", "nobody"], {}, "No people named 'nobody'"),
        (["--stored", "--population", "missing.csv"], {}, "Drop --population"),
        (["--stored", "--temperature", "0"], {}, "Drop the sampling settings"),
        (["--stored", "--wording", "disguised"], {}, "Did you mean 'disguise'"),
        (["--output", "index.html"], {"index.html": "<p>Mine</p>"}, "is no report card"),
        (["--experiment", "g.yaml"], {"g.yaml": RISK, "class.csv": CLASS}, "task of the card"),
        (["--experiment", "g.yaml"], {"g.yaml": UP_TO, "class.csv": CLASS + "3,10,15\n"}, "15"),
        (["--samples", "0"], {}, "samples must be"),
        (["--samples", "1000000000"], {}, "samples must be"),
        (["--output", "no/such.html"], {}, "--output must name"),
        (["--output", "class.csv"], {"class.csv": CLASS}, "is no report card"),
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
