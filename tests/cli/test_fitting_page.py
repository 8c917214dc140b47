"""The reference page's examples give what the page shows."""

import re
from pathlib import Path

import pytest

from subrational.cli import main

PAGE = (Path(__file__).parents[2] / "book" / "fitting.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


@pytest.fixture(autouse=True)
def example_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in zip(("answers", "choices", "estimates"), blocks("text"), strict=True):
        Path(f"{name}.csv").write_text(text)


@pytest.mark.parametrize("session", blocks("console")[1:3], ids=["fit", "meta"])
def test_a_command_prints_what_the_page_shows(session, capsys):
    command, _, shown = session.partition("\n")
    assert main(command.split()[2:]) == 0
    assert capsys.readouterr().out == shown


def test_the_python_examples_run(capsys):
    names = {}
    for code in blocks("python"):
        exec(code, names)
    assert names["fit"]["lambda"].status == "estimated"
    assert list(names["result"].coefficients["term"]) == ["intercept", "task=list"]
    command, shown = blocks("console")[0].splitlines()
    assert main(command.partition(">")[0].split()[2:]) == 0
    assert capsys.readouterr().err.strip() == shown
