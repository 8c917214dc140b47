"""A recording holds one model's answers, from one server, at known stakes."""

import json

import pytest

from subrational import SubrationalError, llm, solver
from subrational.cli import main
from subrational.envs import UltimatumEnv
from subrational.errors import SubrationalWarning
from subrational.llm.backends.interface import Local
from subrational.llm.store.format import Choices
from support.fake_server import FakeServer, completion

FOUR = {"personas": "age_2", "wordings": "classic", "samples": 1, "concurrency": 1}


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("SUBRATIONAL_CACHE", str(tmp_path))
    with FakeServer("eat") as fake:
        yield fake


def record(url, model="m", **options):
    return llm.record("marshmallow", model, base_url=url, **FOUR | options)


def serve(server, first, then):
    server.script.extend([completion("eat", model=first)] * 2)
    server.answer = completion("wait", model=then)


@pytest.mark.parametrize(
    "names",
    [
        ("gpt-4o", "gpt-4o-mini"),
        ("gpt-4o-2024-05-13", "gpt-4o-2024-08-06"),
        ("a:1b", "a:3b"),
        ("/base/model.gguf", "/tuned/model.gguf"),
    ],
)
def test_a_change_of_model_stops_and_nothing_is_paid_for_twice(server, names):
    serve(server, *names)
    with pytest.raises(SubrationalError, match=rf"then '{names[1]}'.*--name.*--same-model"):
        record(server.url)
    assert list(llm.load("marshmallow", "m")["action"]) == [0, 0]
    assert record(server.url, same_model=True).served_models == names
    assert len(server.requests) == 4
    with pytest.warns(SubrationalWarning, match="details=True"):
        assert list(llm.load("marshmallow", "m")["action"]) == [0, 0, 1, 1]


def test_another_model_s_reply_is_never_used_once_the_right_one_is_back(server):
    serve(server, "right", "wrong")
    with pytest.raises(SubrationalError):
        record(server.url)
    server.answer = completion("eat", model="right")
    assert record(server.url).requests == 2
    assert list(llm.load("marshmallow", "m")["action"]) == [0] * 4


@pytest.mark.parametrize(
    "names",
    [
        ("openai/gpt-4o-mini", "gpt-4o-mini-2024-07-18"),
        ("llama3.2", "llama3.2:latest"),
        ("HuggingFaceTB/SmolLM2@main", "HuggingFaceTB/SmolLM2"),
        ("/models/Gemma-3-1b.gguf", "gemma-3-1b.gguf"),
        ("", "gpt-4o"),
    ],
)
def test_one_model_under_two_spellings_meets_no_stop(server, names):
    serve(server, *names)
    assert record(server.url).missing == 0
    assert len(llm.load("marshmallow", "m")) == 4


def test_two_names_for_one_served_model_stop_unless_that_is_meant(server):
    server.answer = completion("eat", model="gemma-3-1b")
    record(server.url, "llama3.2")
    record(server.url, "llama3.2", name="cold", settings={"temperature": 0})
    with pytest.raises(SubrationalError, match=r"same model.*'llama3.2' and 'qwen3'"):
        record(server.url, "qwen3")
    assert "qwen3" not in llm.models("marshmallow")
    assert record(server.url, "qwen3", same_model=True).requests == 3
    assert record(server.url, "qwen3", samples=2).requests == 4


def test_a_model_never_plays_itself_under_its_opponent_s_name(server, game):
    server.answer = completion("J", model="loaded")
    with pytest.raises(SubrationalError, match="for both 'a' and 'b'"):
        llm.record(game, "a", opponent="b", samples=1, base_url=server.url)


def test_a_served_name_stands_beside_one_that_it_does_not_contain(server, capsys):
    record(server.url, "org/Honest")
    assert "label" not in llm.load("marshmallow", "org/Honest").attrs
    server.answer = completion("eat", model="gemma-3-1b")
    record(server.url, "llama3.2")
    assert llm.load("marshmallow", "llama3.2").attrs["label"] == "llama3.2 (served as gemma-3-1b)"
    assert main(["export", "marshmallow", "--model", "llama3.2"]) == 0
    assert capsys.readouterr().out.count("llama3.2,gemma-3-1b,") == 4


def test_a_served_name_carries_no_control_code_into_a_label(server):
    server.answer = completion("eat", model="odd\x1b[2J")
    record(server.url)
    assert llm.load("marshmallow", "m").attrs["label"] == r"m (served as odd\x1b[2J)"


def test_weights_overwritten_in_their_folder_need_a_new_name(server, tmp_path, monkeypatch):
    from subrational.llm.backends.huggingface import Checkpoint

    def ask(self, question, seed):
        even = dict.fromkeys(question.options, 0.5)
        return Choices(probabilities=even, leftover=0, revision=Checkpoint(self.source).revision())

    monkeypatch.setattr(Local, "ask", ask)
    weights = tmp_path / "model.safetensors"
    weights.write_bytes(b"one")
    assert [record(None, str(tmp_path), local=True).stored for _ in range(2)] == [0, 4]
    weights.write_bytes(b"two")
    with pytest.raises(SubrationalError, match=r"weights in the folder.*--name"):
        record(None, str(tmp_path), local=True)
    assert record(None, str(tmp_path), local=True, name="tuned").outcomes == {"answered": 4}


def test_a_second_server_needs_a_name_or_a_word_that_it_is_the_same_model(server):
    record(server.url)
    assert record(server.url.replace("127.0.0.1", "localhost") + "/").requests == 0
    with FakeServer("wait") as second:
        for url in (second.url, server.url.replace("/v1", "/tuned/v1")):
            with pytest.raises(SubrationalError, match=r"came from.*--name.*--same-model"):
                record(url)
        assert record(second.url, name="tuned").requests == 4
        words = ["--persona", "age_2", "--wording", "classic", "--base-url", second.url]
        resume = ["record", "marshmallow", "--model", "m", "--samples", "2", *words]
        assert main([*resume, "--same-model"]) == main(resume) == 0
        assert len(second.requests) == 8


def test_an_earlier_release_s_mixed_recording_opens_and_resumes(server):
    serve(server, "old", "new")
    path = record(server.url, same_model=True).path
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    assert all(line.pop("route") for line in lines)
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    assert record(server.url, samples=2).requests == 4
    with pytest.warns(SubrationalWarning, match="'old' and then 'new'"):
        assert len(llm.load("marshmallow", "m")) == 8


def test_a_server_s_own_key_is_named_by_its_variable(server, monkeypatch):
    monkeypatch.setenv("OTHER_KEY", "made-up-0123456789")
    words = ["--base-url", server.url, "--api-key-env", "OTHER_KEY", "--max-requests", "1"]
    assert main(["record", "marshmallow", "--model", "m", *words]) == 0
    assert server.headers[0]["Authorization"] == "Bearer made-up-0123456789"


def test_two_pots_are_never_pooled(server):
    design = FOUR | {"personas": "fair", "base_url": server.url}
    for pot, server.answer in ((100, "reject"), (10, "accept")):
        llm.record("ultimatum", "m", parameters={"pot": pot}, **design)
        table = llm.load("ultimatum", "m")
        assert table.attrs["settings"] == {"pot": 100 if pot == 100 else None}
    with pytest.raises(SubrationalError, match="several values of pot"):
        llm.as_player(table, ["offer"])
    with pytest.raises(SubrationalError, match="several values of pot"):
        llm.as_player(table.assign(share_of_pot=table["offer"] / table["pot"]), "share_of_pot")
    assert llm.as_player(table[table["pot"] == 10], ["offer"]).probabilities({"offer": 10})[1] == 1
    assert llm.as_player(table, ["offer", "pot"]).probabilities({"offer": 10, "pot": 100})[1] == 0
    assert llm.load("gamble").attrs["settings"] == {"stake": 5}


def test_stored_answers_take_no_seat_in_a_game_for_other_stakes():
    fair = llm.as_player(llm.load("ultimatum", personas="fair", wordings="classic"), ["offer"])
    assert solver.solve(UltimatumEnv(partner=fair)).value > 0
    with pytest.raises(SubrationalError, match="pot of 10"):
        UltimatumEnv(pot=5, partner=fair)
