import socket
from types import SimpleNamespace
from urllib.parse import quote

import pytest

from subrational.archives import Study, _study
from subrational.errors import SubrationalError
from support import archive_server
from support.archive_server import FILES, ROOT

FIRST = next(iter(FILES))


@pytest.fixture
def waits(monkeypatch):
    waited = []
    monkeypatch.setattr(_study, "time", SimpleNamespace(sleep=waited.append))
    return waited


@pytest.fixture
def server(tmp_path, monkeypatch, waits):
    monkeypatch.setattr(_study, "FOLDER", tmp_path)
    monkeypatch.setattr(_study, "user_cache_path", lambda name: tmp_path / "cache")
    monkeypatch.delenv("SUBRATIONAL_ARCHIVES", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with archive_server.serve() as server:
        archive_server.write_source(tmp_path, server.url)
        yield server


@pytest.fixture
def mirrored(server, tmp_path, monkeypatch):
    file = tmp_path / "my mirror" / ROOT / FIRST
    file.parent.mkdir(parents=True)
    file.write_bytes(FILES[FIRST])
    monkeypatch.setenv("SUBRATIONAL_ARCHIVES", str(tmp_path / "my mirror"))
    return file


def downloads(tmp_path):
    return [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


def test_awkward_paths_are_downloaded_once_into_a_folder_laid_out_as_a_mirror(server, tmp_path):
    archive = Study("games")
    for path in archive.paths * 2:
        assert archive.fetch(path) == tmp_path / "cache" / "archives" / ROOT / path
        assert archive.fetch(path).read_bytes() == FILES[path]
    assert server.requests == list(FILES)


def test_a_damaged_download_is_fetched_again(server):
    Study("games").fetch(FIRST).write_bytes(b"edited")
    assert Study("games").fetch(FIRST).read_bytes() == FILES[FIRST]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("missing", "answered 404"), ("altered", "not the published file"), ("cut", "broke off")],
)
def test_a_failed_download_names_the_cause_and_leaves_nothing(server, tmp_path, fault, cause):
    server.fault = fault
    with pytest.raises(SubrationalError, match=f"{cause}.*SUBRATIONAL_ARCHIVES"):
        Study("games").fetch(FIRST)
    assert downloads(tmp_path) == []
    server.fault = None
    assert Study("games").fetch(FIRST).read_bytes() == FILES[FIRST]


def test_a_busy_server_is_waited_out(server, waits):
    server.passing = ["cut", (429, "90"), (503, "soon"), (429, "0")]
    assert Study("games").fetch(FIRST).read_bytes() == FILES[FIRST]
    assert waits == [1, 90, 5, 15]


@pytest.mark.parametrize(
    ("fault", "tries", "cause"),
    [
        ((429, ""), 7, "answered 429"),
        ((429, "86400"), 1, "a wait of 86400 seconds"),
        ("missing", 1, "answered 404"),
        ("altered", 1, "not the published file"),
    ],
)
def test_it_gives_up_when_waiting_cannot_help(server, fault, tries, cause):
    server.fault = fault
    with pytest.raises(SubrationalError, match=cause):
        Study("games").fetch(FIRST)
    assert len(server.requests) == tries


@pytest.mark.parametrize("listening", [False, True], ids=["refused", "silent"])
def test_no_network(server, tmp_path, monkeypatch, listening):
    monkeypatch.setattr(_study, "_TIMEOUT_SECONDS", 0.2)
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        if listening:
            dead.listen()
        archive_server.write_source(tmp_path, f"http://127.0.0.1:{dead.getsockname()[1]}")
        with pytest.raises(SubrationalError, match="network may be down"):
            Study("games").fetch(FIRST)
    assert downloads(tmp_path) == []


def test_a_mirror_is_verified_and_never_falls_back_on_the_network(server, mirrored):
    assert Study("games").fetch(FIRST) == mirrored
    mirrored.write_bytes(b"edited")
    with pytest.raises(SubrationalError, match="not the published file"):
        Study("games").fetch(FIRST)
    mirrored.unlink()
    with pytest.raises(SubrationalError, match=r"mirror that lacks .*risk 46%"):
        Study("games").fetch(FIRST)
    assert server.requests == []


def test_unknown_names(server):
    with pytest.raises(SubrationalError, match="Choose from: games"):
        Study("chess")
    with pytest.raises(SubrationalError, match="lists no file 'other'"):
        Study("games").fetch("other")


def test_a_file_may_have_any_address_of_its_own(server, tmp_path):
    second = list(FILES)[1]
    own = {second: f"{server.url}/{ROOT}/{quote(second)}?download=1"}
    archive_server.write_source(tmp_path, "nowhere", urls=own)
    assert Study("games").fetch(second).read_bytes() == FILES[second]


@pytest.mark.parametrize("study", _study.studies(), ids=lambda study: study.name)
def test_each_study_is_credited_and_matches_the_mirror(archives, study):
    assert study.citation and study.licence and study.paths
    assert all(study.fetch(path).is_relative_to(archives) for path in study.paths)
