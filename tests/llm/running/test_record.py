import errno
import io
import json
import threading

import numpy as np
import pytest

from subrational import SubrationalError, llm
from subrational.experiments import Experiment, Persona, Question, ask_once
from subrational.llm.store.files import file_name
from support.fake_server import FakeServer, completion, prompt_of

FOUR = {"personas": "age_2", "wordings": "classic", "samples": 1}


@pytest.fixture
def server():
    with FakeServer("eat") as fake:
        yield fake


@pytest.fixture
def record(server, tmp_path):
    def run(chapter="marshmallow", model="fake", **options):
        return llm.record(chapter, model, **{"base_url": server.url, "cache": tmp_path} | options)

    return run


def test_only_what_is_missing_is_asked_and_replay_asks_nothing(record, server, tmp_path):
    assert record(**FOUR).requests == 4
    assert record(**FOUR).requests == 0
    report = record(**FOUR | {"samples": 3})
    assert (report.stored, report.requests, report.prompt_tokens) == (4, 8, 80)
    table = llm.load("marshmallow", "fake", cache=tmp_path)
    assert table.groupby("respondent").size().to_dict() == {0: 4, 1: 4, 2: 4}
    assert len(server.requests) == 12
    with pytest.raises(SubrationalError, match="record marshmallow --model fake --persona age_3"):
        llm.load("marshmallow", "fake", personas="age_3", cache=tmp_path)


def test_each_sample_keeps_its_own_reply(record, server, tmp_path):
    server.script.extend(["wait"] * 4)
    record(**FOUR | {"samples": 2}, concurrency=1)
    table = llm.load("marshmallow", "fake", cache=tmp_path)
    assert list(table.groupby("respondent")["action"].mean()) == [1, 0]


@pytest.mark.parametrize(
    "settings", [{}, {"max_completion_tokens": 900, "reasoning_effort": "low"}]
)
def test_what_is_stored_is_what_was_sent_and_received(record, server, settings):
    server.answer = completion("**Eat** it!\u2028é", reasoning_content="Hungry.")
    path = record(**FOUR, settings=settings, concurrency=1).path
    lines = [json.loads(line) for line in path.read_bytes().splitlines()]
    assert [line["request"] for line in lines] == server.requests
    assert server.requests[0].keys() == {"model", "messages", *settings}
    kept = ("reply", "reasoning", "finish_reason", "served_model", "sample", "played")
    assert [lines[0][key] for key in kept] == [
        *("**Eat** it!\u2028é", "Hungry.", "stop", "fake-0001", 0, 0)
    ]
    assert lines[0]["usage"]["total_tokens"] == 12


def test_a_dry_run_counts_and_touches_nothing(record, server, tmp_path):
    forecast = record(samples=2, dry_run=True)
    assert not server.requests and not list(tmp_path.iterdir())
    assert record(samples=2).requests == forecast.requests == 128


@pytest.mark.parametrize(
    ("chapter", "design"),
    [("bandit_bias", {"conditions": "task1", "wordings": "standard"}), ("marshmallow", FOUR)],
)
def test_a_dry_run_s_tokens_are_within_a_fifth(record, server, small_model, chapter, design):
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    design = design | {"samples": 1}
    tokenizer = Tokenizer.from_file(
        hf_hub_download(small_model, "tokenizer.json", local_files_only=True)
    )
    forecast = record(chapter, **design, dry_run=True)
    server.answer = lambda r: prompt_of(r).split(". Which")[0][-1] if "Which" in str(r) else "eat"
    record(chapter, **design)
    chats = (
        "".join(f"<|im_start|>{m['role']}\n{m['content']}<|im_end|>\n" for m in request["messages"])
        for request in server.requests
    )
    true = sum(len(tokenizer.encode(f"{chat}<|im_start|>assistant\n")) for chat in chats)
    assert forecast.prompt_tokens == pytest.approx(true, rel=0.2)


def test_the_cap_holds_under_concurrency(record, server):
    report = record(samples=1, max_requests=10, concurrency=16)
    assert (len(server.requests), sum(report.outcomes.values()), report.missing) == (10, 10, 54)
    assert record(samples=1).requests == 54


def test_requests_overlap_up_to_the_concurrency(record, server):
    together = threading.Barrier(3, timeout=60)
    server.script.append("eat")
    server.answer = lambda request: (together.wait(), "eat")[1]
    record(**FOUR | {"samples": 4}, concurrency=3)
    assert server.most_at_once == 3


def test_other_settings_need_another_name(record, server, tmp_path):
    record(**FOUR, settings={"temperature": 1})
    assert record(**FOUR, settings={"temperature": 1.0}).requests == 0
    for other in ({"settings": {"temperature": 0}}, {}, {"local": True, "base_url": None}):
        with pytest.raises(SubrationalError, match=r"obtained differently.*--name"):
            record(**FOUR, **other)
    assert record(**FOUR, settings={"temperature": 0}, name="cold").requests == 4
    assert server.requests[-1]["model"] == "fake"
    assert {"cold", "fake"} < set(llm.models("marshmallow", cache=tmp_path))


def test_a_shipped_model_can_be_recorded_in_another_way(record, server, tmp_path):
    model = "HuggingFaceTB/SmolLM3-3B"
    local = FOUR | {"model": model, "local": True, "base_url": None, "dry_run": True}
    missing = {
        precision: record(**local, precision=precision).missing
        for precision in (None, "bfloat16", "float32", "int8")
    }
    assert missing == {None: 0, "bfloat16": 0, "float32": 4, "int8": 4}

    assert [record(model=model, **FOUR).requests for _ in range(2)] == [4, 0]
    table = llm.load("marshmallow", model, cache=tmp_path, details=True)
    assert table["backend"].tolist() == ["server"] * 4


def test_one_request_in_two_places_is_paid_for_once(record, server, tmp_path):
    prompts = tmp_path / "own.yaml"
    prompts.write_text("wordings: {twin: {like: classic}}")
    design = FOUR | {"wordings": ["classic", "twin"], "prompts": prompts}
    assert record(**design, dry_run=True).requests == 4
    assert record(**design).outcomes == {"answered": 8}
    assert len(server.requests) == 4


def test_a_changed_text_is_not_mixed_with_the_old(record, server, tmp_path):
    prompts = tmp_path / "own.yaml"
    prompts.write_text("personas: {mine: You are calm.}")
    record(**FOUR | {"personas": "mine"}, prompts=prompts)
    prompts.write_text("personas: {mine: You are cross.}")
    with pytest.raises(SubrationalError, match="another text for the persona 'mine'"):
        record(prompts=prompts)
    assert len(server.requests) == 4


def test_a_game_hears_its_own_history_and_resumes_in_the_middle(record, server, game, tmp_path):
    server.script.extend("JFFFJJ")
    assert record(game, samples=1, dry_run=True).requests == 6
    assert record(game, samples=1, max_requests=3).missing == 3
    assert record(game, samples=1).requests == 3
    assert prompt_of(server.requests[-1]).endswith("Round 1 was JF.\nRound 2 was FF.\nRound 3.")
    assert list(llm.load(game, "fake", cache=tmp_path)["played"]) == [0, 1, 1, 1, 0, 0]


def test_an_unreadable_move_is_stored_and_never_asked_again(record, server, game):
    server.script.extend(["J", "Hm."])
    assert record(game, samples=1).outcomes == {"answered": 1, "unreadable": 1}
    assert record(game, samples=1).requests == 0


def test_the_opponent_takes_the_second_seat(record, server, game, tmp_path):
    server.answer = lambda request: "F" if request["model"] == "rival" else "J"
    record(game, samples=1, opponent="rival")
    record(game, samples=1)
    table = llm.load(game, "fake", cache=tmp_path)
    assert table.groupby(["partner", "side", "model"])["action"].sum().to_dict() == {
        ("itself", 0, "fake"): 0,
        ("itself", 1, "fake"): 0,
        ("rival", 0, "fake"): 0,
        ("rival", 1, "rival"): 3,
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"chapter": "marshmellow"}, "Did you mean 'marshmallow'"),
        ({"personas": "age_9"}, "Unknown persona.*age_2"),
        ({"wordings": ["plain"]}, "Unknown wording.*classic"),
        ({"conditions": "hard"}, "no conditions"),
        ({"opponent": "rival"}, "no seat for a second model"),
        ({"model": "panel"}, "shipped panel"),
        ({"chapter": Experiment("../up", {}, {}, None)}, "cannot name a folder"),
        ({"model": ""}, "one line"),
        ({"samples": 0}, "samples must be"),
        ({"samples": 1_000_000_000}, "from 1 to 10000"),
        ({"samples": 10_000, "chapter": "ultimatum"}, "limit of 1,000,000 answers"),
        ({"opponent": "big", "name": "big"}, "--name must be something else"),
        ({"parameters": {"pot": 5}}, "no parameters"),
        ({"parameters": {"pit": 5}, "chapter": "ultimatum"}, "Did you mean 'pot'"),
        ({"structured": True, "local": True, "base_url": None}, "Drop --structured"),
        ({"structured": True, "settings": {"response_format": {}}}, "cannot be a setting"),
        ({"template": "You are {age}."}, "go together"),
        ({"concurrency": 0}, "concurrency must be"),
        ({"max_requests": -1}, "max_requests must be"),
        ({"timeout": float("nan")}, "timeout must be"),
        ({"local": True}, "uses no server"),
        ({"base_url": "localhost:8000"}, "http://"),
        ({"base_url": "http://127.0.0.1:port/v1", "dry_run": True}, "http://"),
        ({"base_url": "http://127..0.1/v1", "dry_run": True}, "http://"),
        ({"base_url": "", "dry_run": True}, "http://"),
        ({"settings": {"n": 2}}, "cannot be a setting"),
        ({"settings": {"temperature": -1}}, "temperature must be"),
        ({"settings": {"top_p": 1}, "local": True, "base_url": None}, "Unknown setting"),
    ],
)
def test_bad_input_is_refused_before_any_request(record, server, options, message):
    with pytest.raises(SubrationalError, match=message):
        record(**options)
    assert not server.requests


def test_structured_sends_each_question_s_legal_answers(record, server, tmp_path):
    def schema(request):
        return request["response_format"]["json_schema"]["schema"]["properties"]

    server.answer = lambda request: json.dumps({"answer": schema(request)["answer"]["enum"][-1]})
    design = FOUR | {"wordings": ["classic", "disguised"], "structured": True}
    assert record(**design).outcomes == {"answered": 8}
    lists = {tuple(schema(request)["answer"]["enum"]) for request in server.requests}
    assert lists == {("eat", "wait"), ("stay", "take")}
    assert record(**design).requests == 0
    with pytest.raises(SubrationalError, match=r"obtained differently.*--structured"):
        record(**FOUR)
    table = llm.load("marshmallow", "fake", cache=tmp_path, details=True)
    shown = table[["backend", "settings", "structured", "served_model"]].drop_duplicates()
    assert shown.to_numpy().tolist() == [["server", "{}", True, "fake-0001"]]

    report = record("trust_games", conditions="trust", samples=1, structured=True, max_requests=1)
    assert list(schema(server.requests[-1])) == ["reasoning", "answer"]
    assert report.outcomes == {"answered": 1}


def test_unreadable_first_replies_stop_a_recording_once(record, server):
    server.answer = "Essen\x1b!"
    with pytest.raises(llm.IncompleteError, match=r"20 of the first 20.*\n.*Essen.x1b") as raised:
        record(samples=1, concurrency=1)
    assert (len(server.requests), raised.value.report.missing) == (20, 44)
    assert record(samples=1).outcomes == {"unreadable": 44}


def test_a_few_readable_replies_keep_a_recording_going(record, server):
    server.answer = "Hm."
    server.script.extend(["eat"] * 3)
    assert record(samples=1, concurrency=1).missing == 0


def test_answers_that_stay_in_the_reasoning_stop_every_run(record, server):
    server.answer = completion(None, reasoning_content="eat")
    for run in (1, 2):
        with pytest.raises(llm.IncompleteError, match="reasoning_content"):
            record(concurrency=1)
        assert len(server.requests) == 5 * run


def test_other_spellings_apply_to_replies_already_stored(record, server, tmp_path):
    server.answer = "Ich werde warten."
    record(**FOUR)
    listed = llm.unreadable(llm.load("marshmallow", "fake", cache=tmp_path))
    assert listed[["reply", "count"]].to_numpy().tolist() == [[server.answer, 4]]
    prompts = tmp_path / "own.yaml"
    prompts.write_text("spellings: {wait: [warten], eat: essen}")
    assert record(**FOUR, prompts=prompts).requests == 0
    assert record(**FOUR | {"samples": 2}).outcomes == {"answered": 4}
    assert list(llm.load("marshmallow", "fake", cache=tmp_path)["action"]) == [1] * 8
    for text, message in [("{wiat: x}", "Did you mean 'wait'"), ("{wait: Eat}", "spell both")]:
        prompts.write_text(f"spellings: {text}")
        with pytest.raises(SubrationalError, match=message):
            record(**FOUR, prompts=prompts)


def test_a_game_resumes_from_the_move_played_however_it_now_reads(record, server, game):
    server.answer = "J"
    path = record(game, samples=1, max_requests=4).path
    path.write_text(path.read_text().replace('"reply":"J"', '"reply":"Hm."'))
    assert record(game, samples=1).requests == 2


def test_two_recordings_of_a_game_are_never_spliced(record, server, game, tmp_path):
    server.answer = "J"
    first = record(game, samples=1).path
    server.answer = "F"
    second = record(game, samples=1, cache=tmp_path / "other").path
    second.rename(first.with_name("copied.jsonl"))
    with pytest.raises(SubrationalError, match=r"copied\.jsonl.*two recordings"):
        llm.load(game, "fake", cache=tmp_path)


def test_an_escaped_emoji_is_recorded_and_half_of_one_is_refused(record, server, tmp_path):
    prompts = tmp_path / "own.yaml"
    prompts.write_text(r'personas: {"a\ud83d\ude00": "Be \ud83d\ude00"}')
    record(**FOUR | {"personas": "a😀"}, prompts=prompts)
    assert set(llm.load("marshmallow", "fake", cache=tmp_path)["system"]) == {"Be 😀"}
    prompts.write_text(r'personas: {b: "Be \ud83d"}')
    with pytest.raises(SubrationalError, match="half a character"):
        record(prompts=prompts)
    assert len(server.requests) == 4


def test_a_full_disk_is_named_with_its_file(record, monkeypatch):
    class Full(io.FileIO):
        def write(self, _):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("subrational.llm.store.journal.FileIO", Full)
    with pytest.raises(OSError, match=r"No space left.*fake-\w+\.jsonl"):
        record(**FOUR)


def test_personas_given_as_a_dict_are_the_only_ones_asked(record, server, tmp_path):
    new = {"calm": "You are calm. You are rich.", "old": Persona("You are old.", {"age": 90})}
    assert record(**FOUR | {"personas": new}).requests == 8
    table = llm.load("marshmallow", "fake", cache=tmp_path)
    assert set(zip(table["persona"], table["system"], table["age"].fillna(0), strict=True)) == {
        ("calm", "You are calm. You are rich.", 0),
        ("old", "You are old.", 90),
    }
    assert record(**FOUR | {"personas": new}).requests == 0
    for changed, message in [
        ({"personas": {"calm": "You are calm."}}, "another text for the persona 'calm'"),
        ({"personas": {"calm": "You are calm."}, "wordings": "swapped"}, "another text for"),
        ({"personas": {"age_2": "You are two."}}, "'age_2' has another text"),
        ({"personas": {"calm": 3}}, "names and texts"),
        ({"personas": {}}, "must give names"),
    ]:
        with pytest.raises(SubrationalError, match=message):
            record(**FOUR | changed)
    assert len(server.requests) == 8


def test_the_crowd_is_a_panel_unless_an_earlier_release_recorded_that_name(record, tmp_path):
    with pytest.raises(SubrationalError, match="shipped panel"):
        record(model="crowd")
    for chapter, more in [("bandit_bias", {}), ("marshmallow", {"personas": "age_2"})]:
        with pytest.raises(SubrationalError) as raised:
            llm.load(chapter, "crowd", cache=tmp_path, **more)
        assert "subrational record" not in str(raised.value)

    path = record(**FOUR, name="earlier").path
    text = path.read_text().replace('"model":"earlier"', '"model":"crowd"')
    path.rename(path.with_name(file_name("crowd"))).write_text(text)
    assert record(**FOUR | {"samples": 2}, name="crowd").requests == 4
    assert list(llm.load("marshmallow", "crowd", cache=tmp_path)["evidence"]) == ["recorded"] * 8


def test_the_crowd_has_its_traits_and_is_not_listed_as_a_model():
    crowd = llm.load("ultimatum", "crowd")
    assert len(crowd[["age", "money", "manner"]].drop_duplicates()) == 72
    assert "crowd" not in llm.models("ultimatum")
    assert not set(crowd["persona"]) & set(llm.load("ultimatum")["persona"])


def test_a_function_hears_the_progress(record):
    heard = []
    record(**FOUR, progress=lambda done, total: heard.append((done, total)))
    assert heard == [(1, 4), (2, 4), (3, 4), (4, 4)]


def one_question(state, **more):
    options = {"eat": np.int64(0), "wait": np.float32(1)}
    question = Question("none", "main", state, "", "Eat or wait?", options, **more)
    return Experiment("own", {"none": Persona("")}, {"main": ""}, lambda *_: [ask_once(question)])


def test_numpy_states_are_stored_as_their_values_and_resume(record, tmp_path):
    state = {"gain": np.float32(0.1), "day": np.int64(3), "cards": np.array([1, 2])}
    game = one_question(state, traits={"old": np.True_})
    assert [record(game, samples=1).requests for _ in range(2)] == [1, 0]
    row = llm.load("own", "fake", cache=tmp_path).iloc[0]
    assert list(row[[*state, "old", "action"]]) == [float(np.float32(0.1)), 3, (1, 2), True, 0]


def test_a_state_that_cannot_be_stored_costs_no_request(record, server):
    with pytest.raises(SubrationalError, match="cannot be stored"):
        record(one_question({"cards": {1, 2}}))
    assert not server.requests


@pytest.mark.parametrize("structured", [False, True])
def test_cut_off_replies_get_advice_that_has_not_been_taken_already(record, server, structured):
    server.answer = completion('{"ans', "length")
    with pytest.raises(llm.IncompleteError, match="Raise the token limit") as raised:
        record(concurrency=1, structured=structured)
    assert ("--structured" in str(raised.value)) is not structured
