"""The build and the validation must be able to fail."""

import json
import os
import shutil
import subprocess
import sys

import nbformat
import pytest

from book._ext.__main__ import check_address
from book._ext.contents import repository_address
from subrational._files import ROOT
from subrational.errors import SubrationalError
from subrational.page import VEGA_LITE


@pytest.fixture
def project(tmp_path):
    """A copy of the project with no chapter, whose library reads the copy's files."""
    for name in ("lib", "cache", "book/_ext"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "notebooks").mkdir()
    shutil.copy(ROOT / "notebooks/conftest.py", tmp_path / "notebooks")
    return tmp_path


def python(project, *arguments):
    environment = {**os.environ, "PYTHONPATH": str(project / "lib")}
    return subprocess.run(
        [sys.executable, "-m", *arguments],
        cwd=project,
        env=environment,
        capture_output=True,
        text=True,
    )


def test_a_crashing_cell_fails_the_build(project):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("1 / 0")])
    notebook.metadata["language_info"] = {"name": "python"}
    nbformat.write(notebook, project / "notebooks/listed_nowhere.ipynb")
    result = python(project, "book._ext", "build")
    assert result.returncode == 1
    assert "listed_nowhere failed in cell 1: ZeroDivisionError" in result.stderr
    assert (project / "_build/executed/listed_nowhere.failed.ipynb").exists()
    assert not (project / "_build/html").exists()


def test_one_changed_demonstration_fails_validation(project):
    shutil.copy(ROOT / "notebooks/marshmallow.ipynb", project / "notebooks")
    panel = project / "cache/demonstrations/marshmallow/panel.jsonl"
    records = [json.loads(line) for line in panel.read_text(encoding="utf-8").splitlines()]
    next(record for record in reversed(records) if record["answer"] == "eat")["answer"] = "wait"
    panel.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    result = python(project, "pytest", "--nbval", "--nbval-current-env", "-x", "notebooks")
    assert result.returncode == 1
    assert "Cell outputs differ" in result.stdout
    assert "1 failed" in result.stdout and " passed" in result.stdout


def test_a_figures_changed_number_fails_validation_and_a_far_digit_does_not(project):
    source = """import altair as alt
from subrational import page
page.show(alt.Chart().mark_point(), "f", "Words", alt="Words", numbers={"RL": %s})"""
    shown = nbformat.v4.new_output
    stored = [
        shown("display_data", {"text/plain": "Words", "text/html": ""}),
        shown("display_data", {"text/plain": "Figure: f\nname | value\nRL | 0.63", VEGA_LITE: {}}),
    ]
    cells = [
        nbformat.v4.new_code_cell(source % number, outputs=stored, execution_count=1)
        for number in (0.6312, 0.64)
    ]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), project / "notebooks/one.ipynb")
    result = python(project, "pytest", "--nbval", "--nbval-current-env", "notebooks")
    assert "1 failed, 1 passed" in result.stdout and "RL | 0.64" in result.stdout


def test_publishing_stops_unless_the_buttons_lead_to_this_repository(monkeypatch):
    monkeypatch.setenv("GITHUB_REPOSITORY", "someone/else")
    with pytest.raises(SubrationalError, match=r"set repository.url to \S+/someone/else"):
        check_address()
    own = repository_address().removeprefix("https://github.com/")
    monkeypatch.setenv("GITHUB_REPOSITORY", own.upper())
    check_address()
