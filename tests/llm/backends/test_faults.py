"""Limits, schemas and addresses, in the words that real services use for them."""

import sys
import time
from contextlib import closing

import pytest

from subrational import SubrationalError
from subrational.llm.backends import server as server_module
from subrational.llm.backends.faults import until_reset
from subrational.llm.backends.interface import GaveUpError, Pacer
from subrational.llm.backends.server import Server
from subrational.llm.questions import Question
from subrational.llm.store.provenance import SCHEMA_FIELD, STRUCTURED
from support.fake_server import FakeServer, Response, completion, error

QUESTION = Question("p", "w", {}, "", "How much?", {}, bounds=(0, 100))
SCHEMA = {SCHEMA_FIELD: STRUCTURED}
TOO_LARGE = "Request too large for m on tokens per minute (TPM): Limit 6000, Requested 8000."


class Clock(Pacer):
    """Adds up the waits in place of keeping them."""

    now = paused = 0

    def take_turn(self, delay=0):
        self.now, self.paused = self.now + max(delay, self.paused), 0

    def pause(self, seconds):
        self.paused = seconds


def ask(url, settings=None, pacer=None, times=1):
    with closing(Server("m", settings or {}, pacer or Pacer(), url, 10, 6)) as server:
        return [server.ask(QUESTION, 0).reply for _ in range(times)]


def relayed(raw):
    fault = {"message": "Provider returned error", "code": 400, "metadata": {"raw": raw}}
    return Response({"error": fault}, 400)


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (relayed('{"error": "Developer instruction is not enabled"}'), "Developer instruction"),
        (Response(relayed("No such region").body), "No such region"),
        (error(429, "Limit on requests per day (RPD). Try again in 7m12s."), "day's.* 432 seconds"),
        (error(429, "free-models-per-day", headers={"X-RateLimit-Reset": "2h"}), "7,200 seconds"),
        (error(429, "Daily limit reached."), r"day's quota is spent\.$"),
        (error(413, "Request too large on tokens per day (TPD)"), "day's quota"),
        (error(429, TOO_LARGE), "lower --max-tokens"),
        (error(400, "You have reached your specified API usage limits."), "quota is spent"),
        (error(403, "Monthly spending limit reached."), "quota is spent"),
    ],
)
def test_a_lasting_fault_ends_the_run_at_once(response, message):
    with FakeServer(response) as server, pytest.raises(SubrationalError, match=message) as raised:
        ask(server.url)
    assert len(server.requests) == 1 and not isinstance(raised.value, GaveUpError)


@pytest.mark.parametrize("response", [error(413, TOO_LARGE), error(429, code="insufficient_quota")])
def test_a_limit_that_passes_is_asked_again(response):
    with FakeServer("7", [response, "5", response]) as server:
        assert ask(server.url, times=2) == ["5", "7"]


@pytest.mark.parametrize(
    "response", [error(429, code="insufficient_quota"), error(429, "Exceeded your current quota")]
)
def test_a_spent_quota_gets_one_more_try(response):
    with FakeServer(response) as server, pytest.raises(SubrationalError, match="quota is spent"):
        ask(server.url)
    assert len(server.requests) == 2


def test_a_bare_429_is_waited_out_for_a_minute(monkeypatch):
    monkeypatch.setattr(server_module, "FIRST_BACKOFF", 0.5)
    monkeypatch.setattr("random.uniform", min)
    clock = Clock()
    with FakeServer(lambda _: Response(b"", 429) if clock.now < 60 else "5") as server:
        assert ask(server.url, pacer=clock) == ["5"]


def test_the_limit_that_is_used_up_sets_the_pause():
    headers = {"X-RateLimit-Remaining-Requests": 9, "X-RateLimit-Reset-Requests": "2s"}
    headers |= {"X-RateLimit-Remaining-Tokens": 0, "X-RateLimit-Reset-Tokens": "1m5s"}
    clock = Clock()
    with FakeServer("5", [error(429, headers=headers)]) as server:
        ask(server.url, pacer=clock)
    assert clock.now == 65


@pytest.mark.parametrize(
    "reset", ["45", "45.0s", "45000ms", "1800000045", "1800000045000", "2027-01-15T08:00:45Z"]
)
def test_a_reset_in_each_form(monkeypatch, reset):
    monkeypatch.setattr(time, "time", lambda: 1_800_000_000)
    assert until_reset({"x-ratelimit-reset": reset}) == 45


def test_a_server_that_takes_no_bounds_gets_them_in_words():
    def answer(request):
        refusal = error(400, "For 'number' type, properties maximum, minimum are not supported")
        return refusal if "minimum" in str(request) else '{"answer": 5}'

    with FakeServer(answer) as server:
        assert ask(server.url, SCHEMA, times=2) == ['{"answer": 5}'] * 2
    assert len(server.requests) == 3
    sent = server.requests[-1][SCHEMA_FIELD]["json_schema"]["schema"]["properties"]["answer"]
    assert sent == {"type": "number", "description": "From 0 to 100."}


def test_prose_in_place_of_a_schema_is_a_stop_and_dropping_the_flag_works():
    with FakeServer("I send 5.") as server:
        with pytest.raises(SubrationalError, match=r"ignored the JSON schema.*Drop --structured"):
            ask(server.url, SCHEMA)
        assert ask(server.url) == ["I send 5."]


@pytest.mark.parametrize(
    "response", [completion('{"ans', "length"), completion("No.", "content_filter")]
)
def test_a_reply_that_was_ended_early_is_not_taken_for_prose(response):
    with FakeServer(response) as server:
        assert ask(server.url, SCHEMA) == [response.body["choices"][0]["message"]["content"]]


@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_a_redirect_names_the_new_address_and_is_not_followed(status):
    with FakeServer("5") as new:
        moved = Response(b"", status, {"Location": f"{new.url}/chat/completions?token=t"})
        with FakeServer(moved) as old, pytest.raises(SubrationalError) as raised:
            ask(old.url)
        assert f"redirects to {new.url}. " in str(raised.value) and not new.requests


@pytest.mark.parametrize("scheme", ["socks5", "socks"])
def test_a_proxy_that_cannot_be_used_says_what_to_install(monkeypatch, scheme):
    monkeypatch.setitem(sys.modules, "socksio", None)
    with FakeServer() as server, pytest.raises(SubrationalError, match="install socksio") as raised:
        monkeypatch.setenv("all_proxy", server.url.replace("http://", f"{scheme}://me:hunter2@"))
        ask(server.url)
    assert "hunter2" not in str(raised.value)
