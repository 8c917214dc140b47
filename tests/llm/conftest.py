import pytest

from subrational.llm import questions
from support import small_game


@pytest.fixture(autouse=True)
def no_real_account(monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "SUBRATIONAL_CACHE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("subrational.llm.backends.server.FIRST_BACKOFF", 0.001)


@pytest.fixture
def game(monkeypatch):
    """The name of a small game of several rounds, made known to the recorder."""
    get = questions.get
    known = {small_game.EXPERIMENT.name: small_game.EXPERIMENT}
    monkeypatch.setattr(
        questions, "get", lambda name, **more: get(known.get(str(name), name), **more)
    )
    return small_game.EXPERIMENT.name
