import json
import shlex
from pathlib import Path

import pytest

from subrational import SubrationalError, card, experiments, llm
from subrational.cli import main
from support.fake_server import FakeServer, prompt_of

GAME = """\
name: public_goods
prompt: You have {endowment} tokens, in {{brackets}}. Café rules. How many do you put in?
states: {endowment: [10, 20]}
answers: {from: 0, to: 20}
"""
MODULE = """\
from subrational.experiments import Experiment, Persona, single_questions

def prompts(persona, wording):
    yield {"stake": 1}, wording, {"no": 0, "yes": 1}

EXPERIMENT = Experiment("dare", {"me": Persona("")}, {"bold": "Do you?"}, single_questions(prompts))
"""


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SUBRATIONAL_CACHE", str(tmp_path / "cache"))


def asked(source):
    experiment = experiments.get(source)
    design = experiments.Design(experiment.personas, experiment.wordings)
    return [next(episode) for episode in experiment.episodes(design, 0)]


def test_a_yaml_game_records_loads_by_name_and_names_a_next_command_that_works(capsys):
    Path("my game.yaml").write_text(GAME)
    with FakeServer(lambda request: "7" if "10 tokens" in prompt_of(request) else "12") as server:
        words = ["--model", "m", "--base-url", server.url, "--samples", "2"]
        assert main(["record", "my game.yaml", *words]) == 0
    table = llm.load("public_goods", "m")
    assert table.groupby("endowment")["action"].agg(list).to_dict() == {10: [7, 7], 20: [12, 12]}
    assert table.equals(llm.load(Path("my game.yaml"), "m"))
    following = capsys.readouterr().out.rpartition("Next: ")[2]
    assert main(shlex.split(following)[1:]) == 0
    assert "in {brackets}" in capsys.readouterr().out


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_an_editor_saves_it(encoding):
    Path("clean.yaml").write_text(GAME, encoding="utf-8")
    Path("saved.YML").write_bytes(GAME.replace("\n", "\r\n").encode(encoding))
    assert asked("saved.YML") == asked("clean.yaml")


@pytest.mark.parametrize(("encoding", "word"), [("cp1252", "Café"), ("cp1251", "Кафе")])
def test_an_older_encoding_must_be_named_and_then_spares_a_unicode_file(encoding, word):
    Path("clean.yaml").write_text(GAME.replace("Café", word), encoding="utf-8")
    Path("old.yaml").write_text(GAME.replace("Café", word), encoding=encoding)
    with pytest.raises(SubrationalError, match="--encoding"):
        experiments.get("old.yaml")
    for name in ("old.yaml", "clean.yaml"):
        assert asked(experiments.get(name, encoding=encoding)) == asked("clean.yaml")


def test_states_are_sent_as_typed_and_stored_as_numbers():
    states = "states: {x: [2.50, 007, 1e3, 0x10, True, '08', 2_000]}"
    answers = "answers: {True: 1, False: 0}\nmaximiser: True"
    Path("a.yaml").write_text(f"name: a\nprompt: '{{x}}'\n{states}\n{answers}")
    questions = asked("a.yaml")
    assert " ".join(each.prompt for each in questions) == "2.50 007 1e3 0x10 True 08 2_000"
    assert [each.state["x"] for each in questions] == [2.5, 7, 1000.0, 16, True, "08", 2000]
    assert experiments.get("a.yaml").maximiser == 1


def test_a_range_can_end_at_a_state():
    Path("a.yaml").write_text(GAME.replace("to: 20", "to: endowment"), encoding="utf-8")
    with FakeServer("Answer: 20") as server:
        llm.record("a.yaml", "m", base_url=server.url, samples=1)
    outcomes = llm.load("a.yaml", "m").set_index("endowment")["outcome"]
    assert outcomes.to_dict() == {10: "unreadable", 20: "answered"}


def test_a_dry_run_shows_what_yaml_made_of_the_prompt_and_the_states(capsys):
    prompt = 'prompt: Pay {fee} in round #2?\nwordings: {red: "\\e[31m{fee}"}'
    states = "states: {fee: [$1,000, $2,500]}"
    Path("a.yaml").write_text(f"name: a\n{prompt}\n{states}\nanswers: {{no: 0, yes: 1}}")
    assert main(["record", "a.yaml", "--model", "m", "--local", "--dry-run"]) == 0
    shown = capsys.readouterr().out
    assert "  Pay $1 in round\n" in shown and "fee (4): $1 | 0 | $2 | 500" in shown
    assert "\\x1b[31m$1" in shown


def test_words_stay_words_and_every_combination_is_asked():
    form = {"name": "a", "prompt": "{x} {y}?", "states": {"x": [1, 2], "y": ["p", "q"]}}
    Path("a.yaml").write_text(json.dumps(form)[:-1] + ", answers: {no: 0, yes: 1}}")
    questions = asked("a.yaml")
    assert [each.prompt for each in questions] == ["1 p?", "1 q?", "2 p?", "2 q?"]
    assert questions[0].options == {"no": 0, "yes": 1}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("prompt:", "promt:", "Unknown key 'promt'. Did you mean 'prompt'"),
        ("name: public_goods\n", "", "name: it is missing"),
        ("public_goods", "../up", "name: '../up' must be"),
        ("public_goods", "Ultimatum", "name: 'Ultimatum' belongs to the book"),
        ("{endowment} tokens", "{endowmnet} tokens", "prompt: {endowmnet} is not one of"),
        ("{endowment} tokens", "{endowment:>999999999} tokens", "prompt: .* is not one of"),
        ("{endowment} tokens", "ten tokens", "prompt: it never uses {endowment}"),
        ("Café rules.", "Rules: none.", "line 2 .*prompt.* in quotes"),
        ("[10, 20]", "[]", "states: endowment: it needs at least one"),
        ("[10, 20]", "[10, 10]", "states: endowment: a value appears twice"),
        ("[10, 20]", "[[10]]", "states: endowment: .* must be a number"),
        ("[10, 20]", f"{[*range(101)]}, b: {[*range(101)]}", "states: 10,201 combinations"),
        ("to: 20", "to: -1", "answers: to must be a whole number of at least 1"),
        ("to: 20", "to: 1000000000", "answers: the range is over the limit"),
        ("to: 20", "to: endowmnet", "answers: Unknown state.*Did you mean 'endowment'"),
        ("to: 20}", "to: endowment}\nmaximiser: 20", "maximiser: Unknown answer"),
        ("states:", "wordings: {b: '{x}'}\nstates:", "wordings: b: {x} is not one of"),
        ("states:", "people: [a]\nstates:", "people: it must be text"),
        ("to: 20", "until: 20", "answers: Unknown key 'until'"),
        ("{from: 0, to: 20}", "[keep, give]", "answers: it must have the form"),
        ("{from: 0, to: 20}", "{keep: 0, give: all}", "answers: the action of 'give'"),
        ("{from: 0, to: 20}", "{keep: 0, Keep: 1}", "answers: each word must differ"),
        ("to: 20}", "to: 20}\nmaximiser: 21", "maximiser: Unknown answer"),
    ],
)
def test_a_mistake_gets_the_file_the_key_and_the_cause(old, new, message):
    Path("game.yaml").write_text(GAME.replace(old, new), encoding="utf-8")
    with pytest.raises(SubrationalError, match=f"^game.yaml: {message}"):
        experiments.get("game.yaml")


def test_a_python_file_with_only_the_released_fields():
    Path("dare.py").write_text(MODULE)
    assert experiments.get("dare.py").main_wording == "bold"
    assert [each.prompt for each in asked("dare.py")] == ["Do you?"]
    Path("dare.py").write_text(MODULE + "1 / 0\n")
    with pytest.raises(SubrationalError, match=r"dare\.py: line 7: ZeroDivisionError"):
        experiments.get("dare.py")
    Path("dare.py").write_text("")
    with pytest.raises(SubrationalError, match="must define EXPERIMENT"):
        experiments.get("dare.py")


def test_an_installed_package_offers_one_and_a_broken_one_harms_no_other(tmp_path, monkeypatch):
    Path("dare_game.py").write_text(MODULE)
    info = tmp_path / "dare-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: dare\nVersion: 1\n")
    points = "[subrational.experiments]\ndare = dare_game:EXPERIMENT\nbroken = no_such_module\n"
    (info / "entry_points.txt").write_text(points)
    monkeypatch.syspath_prepend(tmp_path)
    assert {"dare", "broken", "ultimatum"} <= set(experiments.names())
    assert llm.record("dare", "m", local=True, dry_run=True).missing == 1
    with pytest.raises(SubrationalError, match="broken = no_such_module failed"):
        experiments.get("broken")
    with pytest.warns(match="broken"):
        assert len(card.built_in.__wrapped__()) == 10
