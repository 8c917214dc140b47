"""The steps of "Your own model" that record the ultimatum, in the page's order."""

import re
import shlex

from subrational._files import ROOT
from subrational.cli import main
from support.fake_server import FakeServer, prompt_of

PAGE = (ROOT / "book/your-model.md").read_text("utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)\n```", PAGE, re.S)


def test_each_block_is_one_command_with_no_comment():
    assert [block for block in blocks("bash") if re.search(r"[\n#]", block)] == []


def test_the_python_example_runs_after_the_commands_before_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SUBRATIONAL_CACHE", str(tmp_path))
    (tmp_path / "own.yaml").write_text(blocks("yaml")[0])
    (tmp_path / "town.csv").write_text(blocks("text")[0])
    commands = [block for block in blocks("bash") if "record ultimatum" in block]
    assert len(commands) > 3
    with FakeServer(lambda r: "accept" if "accept" in prompt_of(r) else "yes") as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        for command in commands:
            assert main([*shlex.split(command)[1:], "--max-requests", "3"]) == 0, command
        names = {}
        exec(blocks("python")[0].replace("samples=5", "samples=1"), names)
    assert list(names["responder"].probabilities({"offer": 3})) == [0, 1]
