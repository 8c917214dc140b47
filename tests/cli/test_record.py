import os
import socket
import subprocess
import sys
import time

import nbformat
import pytest

from subrational import llm
from subrational.cli import main
from support.fake_server import FakeServer, error

# The smallest model only retells the book's own wordings, but answers this one.
TERSE = """
wordings:
  terse:
    like: classic
    situation: You are offered ${offer}.
    question: Say "I accept" or "I reject", and nothing else.
"""


@pytest.fixture(autouse=True)
def no_real_account(monkeypatch, tmp_path):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    # Set so that it is put back after `run --cache` has changed it.
    monkeypatch.setenv("SUBRATIONAL_CACHE", str(tmp_path))


def record(url, cache, *more, model="fake"):
    place = ["--base-url", url, "--cache", str(cache)]
    return main(["record", "ultimatum", "--model", model, "--samples", "1", *place, *more])


def test_dry_run_cap_and_resume(tmp_path, capsys):
    with FakeServer(script=["Hm."]) as server:
        for more, expected in [
            (["--dry-run"], "Dry run: 176 requests"),
            (["--max-requests", "6"], "5 answered, 1 unreadable"),
            ([], "added: 170; already stored: 6"),
            ([], f"Next: subrational run ultimatum -p model fake --cache {tmp_path}"),
        ]:
            assert record(server.url, tmp_path, *more) == 0
            assert expected in capsys.readouterr().out
    assert len(server.requests) == 176


def test_settings_reach_the_server_as_typed(tmp_path):
    flags = "--temperature 0 --max-completion-tokens 50 --setting top_p 0.9 --setting verbosity low"
    with FakeServer() as server:
        record(server.url, tmp_path, "--max-requests", "1", *flags.split())
    sent = {key: value for key, value in server.requests[0].items() if key != "messages"}
    expected = {"temperature": 0, "max_completion_tokens": 50, "top_p": 0.9, "verbosity": "low"}
    assert sent == {"model": "fake", **expected}


def test_a_refusal_is_one_line_and_status_2(tmp_path, capsys):
    with FakeServer(error(401, "Bad\nkey.\x1b[2J")) as server:
        assert record(server.url, tmp_path) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "--api-key-env" in line and line.isprintable()


def test_a_folder_that_holds_no_model_is_named(tmp_path, capsys):
    assert main(["record", "gamble", "--local", "--model", str(tmp_path)]) == 2
    assert "Cannot load the local model" in capsys.readouterr().err


@pytest.fixture
def real_server(small_model, tmp_path):
    """`transformers serve` on loopback."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", small_model]
    command += ["--host", "127.0.0.1", "--port", str(port), "--device", "cpu", "--dtype", "float32"]
    command += ["--default-seed", "0"]
    log = tmp_path / "server.log"
    with log.open("w") as output:
        offline = os.environ | {"HF_HUB_OFFLINE": "1"}
        process = subprocess.Popen(command, stdout=output, stderr=output, env=offline)
    try:
        deadline = time.monotonic() + 300
        while True:
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        process.kill()
        process.wait()


def test_from_a_real_server_to_one_s_own_chapter(real_server, small_model, tmp_path, capsys):
    assert record(real_server, tmp_path, model="no-such-model") == 2
    prompts = tmp_path / "own.yaml"
    prompts.write_text(TERSE)
    design = ["--prompts", str(prompts), "--wording", "terse", "--wording", "classic"]
    design += ["--persona", "ordinary", "--max-tokens", "128", "--temperature", "0"]
    for requests in (22, 0):
        assert record(real_server, tmp_path, *design, "--concurrency", "1", model=small_model) == 0
        assert f"requests: {requests}." in capsys.readouterr().out
    table = llm.load("ultimatum", small_model, cache=tmp_path)
    assert len(table) == 22 and (table["outcome"] == "cut_off").mean() < 0.2
    terse = table[table["wording"] == "terse"]
    assert list(terse["action"]) == [float("accept" in reply) for reply in terse["reply"]]

    output = tmp_path / "mine.ipynb"
    chapter = ["ultimatum", "-p", "model", small_model, "--cache", str(tmp_path)]
    assert main(["run", *chapter, "--output", str(output)]) == 0
    shown = [cell.get("outputs") for cell in nbformat.read(output, as_version=4).cells]
    assert "SmolLM2-135M-Instruct" in str(shown)


def test_unreadable_replies_are_listed(tmp_path, capsys):
    with FakeServer(script=["Hm.\x1b[2J", "Hm.\x1b[2J", "=1+1"]) as server:
        record(server.url, tmp_path, "--max-requests", "5")
    listing = f"unreadable ultimatum --model fake --cache {tmp_path}"
    assert f"subrational {listing}" in capsys.readouterr().out
    assert main(listing.split()) == 0
    heading, commonest, _ = capsys.readouterr().out.splitlines()
    assert heading == "3 of 5 replies gave no answer."
    assert commonest.split() == ["2", "unreadable", "classic", r"'Hm.\x1b[2J'"]
    assert main([*listing.split(), "--csv"]) == 0
    assert ",=1+1" not in capsys.readouterr().out


def test_a_population_and_a_pot_from_the_command_line(tmp_path):
    (tmp_path / "town.csv").write_text("Years;Job\n31;nurse\n64;baker\n")
    flags = ["--population", str(tmp_path / "town.csv"), "--template", "You are {age}."]
    flags += [
        "--column",
        "age=Years",
        "--trait",
        "job",
        "--set",
        "pot",
        "100",
        "--wording",
        "classic",
    ]
    with FakeServer() as server:
        assert record(server.url, tmp_path, *flags) == 0
    table = llm.load("ultimatum", "fake", cache=tmp_path)
    assert set(zip(table["system"], table["job"], table["pot"], strict=True)) == {
        ("You are 31.", "nurse", 100),
        ("You are 64.", "baker", 100),
    }
