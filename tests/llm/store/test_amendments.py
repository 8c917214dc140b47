"""A game's file is edited after its answers were recorded."""

import re
import shutil
from pathlib import Path

import pytest

from subrational import SubrationalError, llm
from subrational.cli import main
from subrational.experiments import Experiment, Persona, Question, single_questions
from subrational.llm.store.table import roles, without_details
from support.fake_server import FakeServer

GAME = """\
name: give
prompt: You have {pot}. Keep or give?
states: {pot: [10, 20]}
answers: {keep: 0, give: 1}
wordings: {short: '{pot}?'}
"""
RECODED = GAME.replace("keep: 0, give: 1", "keep: 1, give: 0")
AMOUNT = GAME.replace("keep: 0, give: 1", "from: 0, to: 20")


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SUBRATIONAL_CACHE", str(tmp_path / "cache"))
    with FakeServer("give") as fake:
        yield fake


@pytest.fixture
def record(server):
    def run(game, **options):
        source = saved(game) if isinstance(game, str) else game
        return llm.record(source, "m", **{"base_url": server.url, "samples": 1} | options)

    return run


def saved(text, name="game.yaml"):
    Path(name).write_text(text)
    return name


def actions(source):
    table = llm.load(source, "m")
    assert table["played"].equals(table["action"])
    return list(table["action"].fillna(-1))


def test_a_new_coding_applies_to_old_answers_and_is_never_mixed_with_the_old(record):
    path = record(GAME).path
    before = path.read_bytes()
    assert actions(saved(RECODED)) == [0] * 4
    assert record(RECODED, dry_run=True).missing == 0 and path.read_bytes() == before
    assert record(RECODED, samples=2, wordings="main", max_requests=1).requests == 1
    assert actions("give") == [0] * 5 and path.read_bytes().startswith(before)
    for game, action in [(GAME, 1), (RECODED, 0), (GAME, 1)]:
        assert record(game).requests == 0
        assert actions("give") == [action] * 5
    settled = path.read_bytes()
    record(GAME)
    assert path.read_bytes() == settled


def test_an_answer_outside_a_narrowed_range_is_unreadable(record, server):
    server.answer = "20"
    record(AMOUNT)
    assert actions(saved(AMOUNT.replace("to: 20", "to: 10"))) == [-1] * 4
    assert sorted(actions(saved(AMOUNT.replace("to: 20", "to: pot")))) == [-1, -1, 20, 20]


def test_answers_that_were_held_to_a_schema_take_no_other_range(record, server):
    server.answer = '{"answer": "5"}'
    record(AMOUNT, structured=True)
    with pytest.raises(SubrationalError, match=r"other legal answers.*--name"):
        llm.load(saved(AMOUNT.replace("to: 20", "to: 10")), "m")


def test_a_deleted_wording_is_left_out_and_one_from_a_prompts_file_is_not(record):
    own = saved("wordings: {mine: {prompt: 'Well, {pot}?'}}", "own.yaml")
    record(GAME, prompts=own)
    fewer = saved(GAME.partition("wordings")[0])
    assert set(llm.load(fewer, "m")["wording"]) == {"main", "mine"}
    assert set(llm.load("give", "m")["wording"]) == {"main", "mine", "short"}
    record(RECODED)
    assert actions("give") == [0] * 4
    assert record(RECODED, prompts=own).requests == 0
    assert actions("give") == actions("game.yaml") == [0] * 6


def test_an_earlier_release_s_wording_from_a_prompts_file_is_not_taken_for_deleted(record):
    path = record(
        GAME, prompts=saved("wordings: {mine: {prompt: 'Well, {pot}?'}}", "own.yaml")
    ).path
    text, removed = re.subn(r'"own_wording":\w+,', "", path.read_text())
    path.write_text(text)
    assert len(llm.load("game.yaml", "m")) == removed == 6


def test_a_state_that_the_file_no_longer_lists_is_left_out(record):
    record(GAME)
    assert set(llm.load(saved(GAME.replace("10, 20", "10")), "m")["pot"]) == {10}
    with pytest.raises(SubrationalError, match="no longer has"):
        llm.load(saved(GAME.replace("10, 20", "30")), "m")


@pytest.mark.parametrize("states", [("10, 20", "30"), ("pot", "sum")])
def test_a_prompt_that_is_edited_together_with_its_states_is_refused(record, states):
    record(GAME)
    edited = GAME.replace("You have", "You owe").replace(*states)
    with pytest.raises(SubrationalError, match=r"another text.*You have 10.*You owe.*--name"):
        record(edited)
    assert record(edited, name="again").missing == 0


@pytest.mark.filterwarnings("ignore:These questions reach")
def test_personas_whose_traits_shape_the_prompt_are_recoded_and_checked(record):
    def game(options, verb="have"):
        def prompts(persona, wording):
            yield {}, f"{persona.system} You {verb} {persona.traits['cash']}.", options

        personas = {"rich": Persona("Be rich.", {"cash": 9})}
        return Experiment("own", personas, {"a": ""}, single_questions(prompts))

    first = game({"keep": 0, "give": 1})
    record(first, personas={"poor": Persona("Be poor.", {"cash": 1})})
    town = saved("age,cash\n30,2\n40,3", "town.csv")
    record(first, population=town, template="Be {age}.", samples=2)
    assert actions(game({"keep": 1, "give": 0})) == [0] * 3
    with pytest.raises(SubrationalError, match="another text"):
        llm.load(game({"keep": 0, "give": 1}, "owe"), "m")


@pytest.mark.parametrize("personas", [None, {"nurse": "You are a nurse."}])
def test_an_edited_prompt_is_refused_whether_or_not_anything_is_asked(record, personas):
    record(GAME, personas=personas)
    edited = GAME.replace("You have", "You owe")
    refusal = r"another text.*You have 10.*You owe 10.*--name"
    with pytest.raises(SubrationalError, match=refusal):
        record(edited, personas=personas)
    with pytest.raises(SubrationalError, match=refusal):
        llm.load("game.yaml", "m")
    assert len(llm.load("give", "m")) == record(edited, name="again").requests == 4


def test_a_prompt_that_depends_on_persona_sample_and_parameter_is_no_edit(record):
    def episodes(design, sample):
        def prompts(persona, wording):
            text = f"{persona.system} {design.parameters['fee']} {sample}"
            yield {}, text, {"keep": sample % 2, "give": 1 - sample % 2}

        return single_questions(prompts)(design, sample)

    game = Experiment("own", {"none": Persona("")}, {"a": ""}, episodes, parameters={"fee": 1})
    for personas in (None, {"nurse": "You are a nurse."}):
        record(game, samples=2, personas=personas, parameters={"fee": 3})
    table = llm.load(game, "m")
    assert sorted(table["action"]) == [0, 0, 1, 1] and table.attrs["settings"] == {"fee": 3}


def test_a_game_of_rounds_cannot_be_recoded(record):
    def game(options):
        def match():
            for step in (1, 2):
                yield Question("none", "a", {"step": step}, "", f"Step {step}", options)

        return Experiment("own", {"none": Persona("")}, {"a": ""}, lambda *_: [match()])

    record(game({"keep": 0, "give": 1}))
    assert actions(game({"keep": 0, "give": 1})) == [1, 1]
    with pytest.raises(SubrationalError, match="other legal answers"):
        record(game({"keep": 1, "give": 0}))


def test_a_persona_s_corrected_trait_reaches_its_old_answers(record):
    for age in (17, 71):
        record(GAME, personas={"old": Persona("You are old.", {"age": age})})
    assert list(llm.load("give", "m")["age"]) == [71] * 4


@pytest.mark.parametrize("name", ["source", "date", "settings", "population", "round", "trial"])
def test_a_state_s_name_has_no_special_meaning(record, server, name):
    game = GAME.replace("pot", name)
    path = record(game).path
    server.answer = "keep"
    shutil.copy(record(game, cache="other").path, path.with_name("more.jsonl"))
    table = without_details(llm.load("game.yaml", "m", details=True))
    assert table.groupby(name)["action"].mean().to_dict() == {10: 0.5, 20: 0.5}
    assert set(roles(table)) == {"none"}


@pytest.mark.parametrize("command", [["export"], ["unreadable"], ["unreadable", "--csv"]])
def test_a_control_code_never_reaches_the_terminal(record, server, capsys, command):
    server.answer = "\x1b[2J\x9b\x07Hm"
    record(GAME.replace("short:", '"\\e[31m":'))
    assert main([*command, "game.yaml", "--model", "m"]) == 0
    shown = capsys.readouterr().out
    assert "Hm" in shown and shown.replace("\n", "").isprintable()
