"""A key and an account's ids go to their own server alone. Every key here is made up."""

from contextlib import closing

import pytest

from subrational import SubrationalError
from subrational.llm.backends.address import Address
from subrational.llm.backends.interface import Pacer
from subrational.llm.backends.server import Server
from subrational.llm.questions import Question
from support.fake_server import FakeServer, error

QUESTION = Question("p", "w", {}, "", "Eat or wait?", {"eat": 0, "wait": 1})
ACCOUNT = {
    "OPENAI_API_KEY": "sk-madeup-key",
    "OPENAI_ORG_ID": "org-madeup",
    "OPENAI_PROJECT_ID": "proj_madeup",
    "OPENAI_ADMIN_KEY": "sk-admin-madeup",
    "OPENAI_CUSTOM_HEADERS": "X-Gateway-Key: madeup-1\nauthorization: Bearer madeup-2",
}


@pytest.fixture(autouse=True)
def account(monkeypatch, no_real_account):
    for name, value in ACCOUNT.items():
        monkeypatch.setenv(name, value)


def ask(url, **options):
    with closing(Server("fake", {}, Pacer(), url, 10, 0, **options)) as server:
        return server.ask(QUESTION, 0)


def test_another_server_hears_nothing_of_the_account(monkeypatch):
    with FakeServer() as usual, FakeServer() as other:
        ask(other.url)
        monkeypatch.setenv("OPENAI_BASE_URL", usual.url)
        ask(other.url)
    assert len(other.headers) == 2 and "madeup" not in "".join(map(str, other.headers))


@pytest.mark.parametrize("given", [None, "{}", "{}/"])
def test_the_usual_server_gets_the_account(monkeypatch, given):
    with FakeServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        ask(given and given.format(server.url))
    sent = [server.headers[0][name] for name in ("Authorization", "OpenAI-Organization")]
    assert sent == ["Bearer sk-madeup-key", "org-madeup"]


@pytest.mark.parametrize(
    ("url", "has_account"),
    [
        ("https://api.openai.com/v1/", True),
        ("https://eu.api.openai.com/v1", True),
        ("https://gateway.example/openai", True),
        ("https://gateway.example/groq", False),
        ("http://gateway.example/openai", False),
        ("http://api.openai.com/v1", False),
        ("https://api.openai.com.example/v1", False),
        ("https://api.openai.com@other.example/v1", False),
    ],
)
def test_which_addresses_have_the_account(monkeypatch, url, has_account):
    """No request is made."""
    monkeypatch.setenv("OPENAI_BASE_URL", "https://gateway.example/openai")
    assert (Address(url).key() == ACCOUNT["OPENAI_API_KEY"]) == has_account


def test_a_refusal_names_the_flag_and_the_flag_sends_that_key_alone(monkeypatch):
    monkeypatch.setenv("OTHER_KEY", "gsk_0123456789\n")
    with FakeServer("Eat. You sent gsk_0123456789.", [error(401)]) as server:
        with pytest.raises(SubrationalError, match="--api-key-env NAME"):
            ask(server.url)
        assert ask(server.url, api_key_env="OTHER_KEY").reply == "Eat. You sent [redacted]."
    assert server.headers[1]["Authorization"] == "Bearer gsk_0123456789"
    assert "madeup" not in str(server.headers[1])


@pytest.mark.parametrize("name", ["UNSET_KEY", "gsk_0123456789", ""])
def test_a_variable_that_is_not_set_is_refused_and_not_repeated(name):
    with FakeServer() as server, pytest.raises(SubrationalError, match="is not set") as raised:
        ask(server.url, api_key_env=name)
    assert not server.requests and "0123" not in str(raised.value)
