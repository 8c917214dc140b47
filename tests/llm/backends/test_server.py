import json
import socket
import time
from email.utils import formatdate

import pytest

from subrational import SubrationalError, llm
from subrational.errors import SubrationalWarning
from subrational.llm.backends.address import Address
from subrational.llm.backends.faults import retry_after
from support.fake_server import FakeServer, Response, completion, error, prompt_of

KEY = "made-up-key-for-a-test"


def record(server, cache, **options):
    design = {"personas": "age_2", "wordings": "classic", "samples": 1, "base_url": server.url}
    return llm.record("marshmallow", "fake", cache=cache, **design | options)


def stored(cache):
    return llm.load("marshmallow", "fake", cache=cache)


PASSING = {
    "429": error(429, headers={"Retry-After": "0"}),
    "500": error(500),
    "502 page": Response(b"<html>Bad gateway</html>", 502, {"Content-Type": "text/html"}),
    "408": error(408),
    "dropped": Response(drop="before"),
    "dropped midway": Response(completion("wait").body, drop="midway"),
    "not JSON": Response(b'{"choices": ['),
    "not text": Response(b"\xff\xfe\xfd"),
    "bad gzip": Response(b"plain", headers={"Content-Encoding": "gzip"}),
    "empty": Response(b""),
    "a list": Response([]),
    "no choices": Response({"choices": []}),
    "null message": Response({"choices": [{"message": None, "finish_reason": "stop"}]}),
    "blank message": Response({"choices": [{"message": {}}]}),
    "error with 200": error(200),
    "a number as content": completion(7),
    "failed midway": completion("wait", "error"),
    "aborted": completion("wait", "aborted"),
    "out of resources": completion("wait", "insufficient_system_resource"),
    "502 inside a 200": error(200, code=502),
}


@pytest.mark.parametrize("fault", PASSING)
def test_a_passing_fault_is_retried_and_never_stored(tmp_path, fault):
    with FakeServer("eat", [PASSING[fault], "eat", PASSING[fault]]) as server:
        assert record(server, tmp_path).requests == len(server.requests) == 6
    assert list(stored(tmp_path)["reply"]) == ["eat"] * 4


def test_a_time_out_is_retried(tmp_path):
    with FakeServer("eat", [Response(completion("wait").body, delay=600)]) as server:
        record(server, tmp_path, timeout=0.5)
    assert list(stored(tmp_path)["reply"]) == ["eat"] * 4


def test_no_request_is_sent_before_retry_after_has_passed(tmp_path):
    arrivals = []

    def answer(request):
        arrivals.append(time.monotonic())
        return error(429, headers={"Retry-After": "0.3"}) if len(arrivals) == 1 else "eat"

    with FakeServer(answer) as server:
        record(server, tmp_path)
    assert arrivals[1] - arrivals[0] >= 0.3


def test_retry_after_in_each_form(monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 1000)
    assert retry_after({"retry-after": "7"}) == 7
    assert retry_after({"retry-after-ms": "250", "retry-after": "1"}) == 0.25
    assert retry_after({"retry-after": formatdate(1020, usegmt=True)}) == 20
    assert {retry_after({"retry-after": text}) for text in ("soon", "-3", "nan", "")} == {0}


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (error(401, "Incorrect key."), "Incorrect key.*--api-key-env NAME"),
        (error(403), "--api-key-env NAME"),
        (error(404, code="model_not_found"), "Check the model's name"),
        (error(402), "quota is spent"),
        (error(429, "RequestsPerDay. Please retry in 2s."), "quota is spent"),
        (Response({"error": "Unexpected endpoint or method."}), "Unexpected endpoint.*/v1"),
        (error(429, headers={"Retry-After": "86400"}), "pause of 86,400 seconds"),
        (error(400, "Use 'max_completion_tokens'."), "Use --max-completion-tokens"),
        (error(400, "No such temperature."), "No such temperature.*settings sent"),
    ],
)
def test_a_lasting_fault_costs_one_request(tmp_path, response, message):
    with FakeServer(response) as server, pytest.raises(SubrationalError, match=message):
        record(server, tmp_path, samples=20, concurrency=16, settings={"max_tokens": 5})
    assert len(server.requests) == 1
    assert "fake" not in llm.models("marshmallow", cache=tmp_path)


def test_replies_on_their_way_are_kept_when_the_quota_ends(tmp_path, monkeypatch):
    monkeypatch.setattr("subrational.llm.running.episodes._GRACE_SECONDS", 0)
    slow = Response(completion("wait").body, delay=1.5)
    with FakeServer(error(402), ["eat", slow, slow]) as server, pytest.raises(SubrationalError):
        record(server, tmp_path)
    assert sorted(stored(tmp_path)["reply"]) == ["eat", "wait", "wait"]


@pytest.mark.parametrize("working", [0, 3])
def test_a_dead_server_ends_the_run(tmp_path, working):
    with (
        FakeServer(error(503), ["eat"] * working) as server,
        pytest.raises(SubrationalError, match=r"Gave up.*3 attempts.*503"),
    ):
        record(server, tmp_path, personas=None, wordings=None, samples=5, retries=2, concurrency=1)
    # One question gets its retries, and eleven more get one attempt each.
    assert len(server.requests) == working + 3 + 11


def test_one_question_that_always_fails_does_not_block_the_rest(tmp_path):
    with FakeServer(lambda r: error(500) if " 5 min" in prompt_of(r) else "eat") as server:
        with pytest.raises(SubrationalError, match="Still missing: 1"):
            record(server, tmp_path, concurrency=1)
        server.answer = "wait"
        assert record(server, tmp_path).requests == 1


def test_retries_count_against_the_cap(tmp_path):
    with FakeServer(error(500)) as server:
        assert record(server, tmp_path, max_requests=3).missing == 4
    assert len(server.requests) == 3


def test_replies_of_reasoning_models_and_refusals_have_their_own_outcomes(tmp_path):
    script = [
        completion(None, "length", reasoning="Still thinking"),
        completion(None, refusal="Not that."),
        completion([{"type": "thinking"}, {"type": "text", "text": "wait"}]),
        completion("\ud83d"),
    ]
    with FakeServer(script=script) as server:
        record(server, tmp_path, concurrency=1)
    assert list(stored(tmp_path)["outcome"]) == ["cut_off", "refused", "answered", "unreadable"]


def test_a_limit_that_the_server_ignores_is_reported(tmp_path):
    with FakeServer("eat") as server, pytest.warns(UserWarning, match="not keep to max_tokens"):
        record(server, tmp_path, settings={"max_tokens": 1})


def test_the_usual_variables_are_used_and_the_key_is_never_kept(tmp_path, monkeypatch, capsys):
    script = [error(500, f"Oops {KEY}"), f"Eat. You sent {KEY}.", error(401, f"Bad key {KEY}")]
    with FakeServer(script=script) as server, pytest.raises(SubrationalError) as raised:
        monkeypatch.setenv("OPENAI_API_KEY", KEY + "\n")
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        assert Address(None).url == server.url
        record(server, tmp_path, base_url=None, concurrency=1)
    assert server.headers[0]["Authorization"] == f"Bearer {KEY}"
    (path,) = tmp_path.rglob("*.jsonl")
    assert KEY not in path.read_text() + str(raised.value) + str(capsys.readouterr())


def test_credentials_in_the_address_are_sent_and_never_kept(tmp_path):
    with FakeServer("eat") as server:
        url = server.url.replace("//", "//someone:hunter2@") + "/hidden?token=swordfish"
        text = record(server, tmp_path, base_url=url).path.read_text()
    assert server.paths[0] == "/v1/hidden/chat/completions?token=swordfish"
    assert not any(secret in text for secret in ("someone", "hunter2", "hidden", "swordfish"))


def test_a_stand_in_key_is_not_blanked_out_of_a_reply(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "anything")
    with FakeServer("Eat. I would do anything for it.") as server:
        record(server, tmp_path)
    assert set(stored(tmp_path)["reply"]) == {server.answer}


def test_a_missing_or_mangled_key_is_named(monkeypatch):
    with pytest.raises(SubrationalError, match="OPENAI_API_KEY is not set"):
        Address(None).key()
    monkeypatch.setenv("OPENAI_API_KEY", "“quoted”")
    with pytest.raises(SubrationalError, match="character that no key has"):
        Address(None).key()


TURNED_AWAY = [
    error(400, "The prompt triggered our content management policy.", "content_filter"),
    error(400, "This model's maximum context length is 8192 tokens."),
    error(400, "The request exceeds the available context size, try increasing it."),
    error(403, "Your input was flagged by moderation."),
    error(413),
]


@pytest.mark.parametrize("response", TURNED_AWAY)
@pytest.mark.parametrize(("cue", "minutes"), [("1 minute", 1), ("2 hours", 120)])
def test_a_prompt_that_is_turned_away_is_refused_and_named(tmp_path, response, cue, minutes):
    with FakeServer(lambda r: response if cue in prompt_of(r) else "eat") as server:
        with pytest.warns(SubrationalWarning, match=f"refused.*'delay_minutes': {minutes}}}"):
            assert record(server, tmp_path).outcomes == {"answered": 3, "refused": 1}
        assert record(server, tmp_path).requests == 0


def test_if_every_prompt_is_turned_away_nothing_is_stored(tmp_path):
    with FakeServer(TURNED_AWAY[1]) as server, pytest.raises(SubrationalError, match="context"):
        record(server, tmp_path, samples=20)
    assert "fake" not in llm.models("marshmallow", cache=tmp_path)


@pytest.mark.parametrize("response", [error(500), error(400, "Odd."), Response(drop="before")])
@pytest.mark.parametrize("concurrency", [1, 8])
def test_failing_questions_that_come_first_do_not_block_the_rest(tmp_path, response, concurrency):
    design = {"personas": None, "samples": 3, "retries": 1, "concurrency": concurrency}
    with FakeServer(lambda r: response if "2-year" in str(r) else "eat") as server:
        for _ in range(2):
            with pytest.raises(llm.IncompleteError, match=r"'age_2'.*missing: 12") as raised:
                record(server, tmp_path, **design)
    assert (len(stored(tmp_path)), raised.value.report.missing) == (36, 12)


def test_a_limit_per_minute_is_a_pause(tmp_path):
    details = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "0.3s"}]
    limit = [{"error": {"message": "You exceeded your current quota.", "details": details}}]
    arrivals = []

    def answer(request):
        arrivals.append(time.monotonic())
        return Response(limit, 429) if len(arrivals) == 1 else "eat"

    with FakeServer(answer) as server:
        assert record(server, tmp_path).missing == 0
    assert arrivals[1] - arrivals[0] >= 0.3


def test_a_pause_in_a_server_s_own_words():
    said = ("Please retry in 2.5s.", "Try again in 1m30s", "try again in 250ms", "Try again later")
    assert [retry_after({}, text) for text in said] == [2.5, 90, 0.25, 0]


def test_a_missing_version_in_the_address_is_named(tmp_path):
    page = Response(b"<html>Welcome</html>")
    with FakeServer(page) as server, pytest.raises(SubrationalError, match=r"Welcome.*/v1"):
        record(server, tmp_path, base_url=server.url.removesuffix("/v1"))
    assert len(server.requests) == 1


def test_a_fault_of_the_connection_is_named(tmp_path):
    with FakeServer() as server, pytest.raises(SubrationalError, match=r"TLS.*http://"):
        record(server, tmp_path, base_url=server.url.replace("http", "https"), timeout=20)
    with socket.socket() as closed, pytest.raises(SubrationalError, match="connection was refused"):
        closed.bind(("127.0.0.1", 0))
        record(server, tmp_path, base_url=f"http://127.0.0.1:{closed.getsockname()[1]}/v1")


def test_blank_lines_do_not_put_off_the_time_out(tmp_path, capsys):
    with FakeServer("eat", [Response(completion("wait").body, trickle=60)]) as server:
        record(server, tmp_path, timeout=1)
    assert list(stored(tmp_path)["reply"]) == ["eat"] * 4
    assert "no reply in 1 seconds" in capsys.readouterr().err


@pytest.mark.parametrize(
    "secret", [{"api_key": KEY}, {"extra_headers": {"Authorization": f"Bearer {KEY}"}}]
)
def test_a_key_among_the_settings_is_sent_and_never_kept(tmp_path, secret):
    script = [f"Eat. You sent {KEY}.", error(400, f"Bad parameter {KEY}")]
    with FakeServer("eat", script) as server:
        with pytest.raises(SubrationalError) as raised:
            record(server, tmp_path, settings=secret, concurrency=1)
        path = record(server, tmp_path, settings=secret).path
        assert server.requests[0].items() >= secret.items()
        assert KEY not in path.read_text() + str(raised.value)

        # The first release stored such a setting, and its recordings must still resume.
        lines = [json.loads(line) for line in path.read_text().splitlines()]
        path.write_text(
            "".join(json.dumps(x | {"request": x["request"] | secret}) + "\n" for x in lines)
        )
        assert record(server, tmp_path, settings=secret).requests == 0


def test_a_block_of_failing_questions_does_not_pass_for_a_dead_server(tmp_path):
    design = {"personas": None, "wordings": None, "retries": 0, "concurrency": 16}
    server = FakeServer(lambda r: error(500) if "3-year" in str(r) else "eat")
    with server, pytest.raises(llm.IncompleteError):
        record(server, tmp_path, **design)
    assert "age_5" in set(stored(tmp_path)["persona"])
