import warnings

import pytest

from subrational import llm
from subrational._files import CACHE_VARIABLE
from support.fake_server import FakeServer


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv(CACHE_VARIABLE, str(tmp_path / "cache"))
    monkeypatch.setenv("SUBRATIONAL_NO_PICTURES", "1")


@pytest.fixture
def record():
    def record(chapter, reply, model="mine", samples=2, **options):
        with FakeServer(reply) as server, warnings.catch_warnings():
            warnings.filterwarnings("ignore", "These questions reach")
            # Each call has a server of its own, on another port.
            options |= {"same_model": True}
            llm.record(chapter, model, base_url=server.url, samples=samples, **options)

    return record


@pytest.fixture
def town(tmp_path):
    """How to record 200 people, of 40 ages and 8 jobs, in the classic wording."""
    rows = [f"{20 + n % 40},job {min(n // 20, 7)}" for n in range(200)]
    (tmp_path / "town.csv").write_text("\n".join(["age,job", *rows]))
    asked = {"template": "Be {age}.", "traits": "job", "wordings": "classic"}
    return {"population": tmp_path / "town.csv", **asked}
