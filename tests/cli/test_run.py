import json
import shutil

import nbformat
import pytest

from subrational._files import CACHE_VARIABLE, SHIPPED_DEMONSTRATIONS
from subrational.cli import chapters, main

PYTHON = {"kernelspec": {"name": "python3", "display_name": "Python", "language": "python"}}
EARLIER_RUN = '{"metadata": {"papermill": {}}}'


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(CACHE_VARIABLE, str(tmp_path / "unused"))
    monkeypatch.setenv("SUBRATIONAL_NO_PICTURES", "1")


def plain_outputs(path):
    cells = nbformat.read(path, as_version=4).cells
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    return "\n".join(o.get("text") or o.data["text/plain"] for o in outputs)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["ultimatun"], "Did you mean 'ultimatum'"),
        (["marshmallow", "-p", "discont", "0.5"], "Choose from: model, persona, discount, seeds"),
        (["marshmallow", "-p", "seeds", "1", "-p", "seeds", "2"], "given twice"),
        (["marshmallow", "-p", "discount", "1.5"], "discount must be a number from 0 to 1"),
        (["marshmallow", "-p", "persona", "age_9"], "Choose from: age_2, age_3, age_4, age_5"),
        (["gamble", "-p", "model", "nobody"], "subrational record gamble --model nobody"),
        (["marshmallow", "-p", "seeds", "100000"], "seeds must be a whole number from 1 to"),
        (["gamble", "--cache", "nowhere"], "no folder nowhere"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_the_output_alone(arguments, expected, tmp_path, capfd):
    kept = tmp_path / "kept.ipynb"
    kept.write_text(EARLIER_RUN)
    assert main(["run", *arguments, "--output", str(kept)]) == 2
    lines = capfd.readouterr().err.splitlines()
    assert len(lines) == 1 and expected in lines[0], lines
    assert kept.read_text() == EARLIER_RUN


def test_a_damaged_cache_line_is_named(tmp_path, capfd):
    folder = tmp_path / "mine/gamble"
    shutil.copytree(SHIPPED_DEMONSTRATIONS / "gamble", folder)
    lines = (folder / "panel.jsonl").read_text().splitlines()
    lines[6] = lines[6][:40]
    (folder / "panel.jsonl").write_text("\n".join(lines) + "\n")
    assert main(["run", "gamble", "--cache", "mine"]) == 2
    (line,) = capfd.readouterr().err.splitlines()
    assert "panel.jsonl" in line and "line 7" in line.lower()


def test_values_have_their_defaults_type_and_an_edited_run_is_kept(tmp_path, monkeypatch, capsys):
    cells = [
        nbformat.v4.new_code_cell("name = 'a'\nrate = 0.5\nflag = False\ndays = [1]"),
        nbformat.v4.new_code_cell("print(repr((name, rate, flag, days)))"),
    ]
    cells[0].metadata.tags = ["parameters"]
    notebook = nbformat.v4.new_notebook(cells=cells, metadata=PYTHON)
    nbformat.write(notebook, tmp_path / "echo.ipynb")
    monkeypatch.setattr(chapters, "NOTEBOOKS", tmp_path)
    texts = {"name": '3.50 "{x}"', "rate": "1e-3", "flag": "true", "days": "[4, 10]"}
    assert main(["run", "echo", *(word for pair in texts.items() for word in ("-p", *pair))]) == 0
    assert plain_outputs("echo.out.ipynb").strip() == repr(('3.50 "{x}"', 0.001, True, [4, 10]))
    assert main(["run", "echo"]) == 0
    edited = nbformat.read("echo.out.ipynb", as_version=4)
    edited.cells.append(nbformat.v4.new_markdown_cell("My own notes."))
    nbformat.write(edited, "echo.out.ipynb")
    assert main(["run", "echo"]) == 2
    assert "left alone" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["survey.csv", "mine.ipynb"])
def test_only_an_earlier_run_is_replaced(name, tmp_path, capsys):
    chapter = chapters.notebook_path("gamble").read_bytes()
    (tmp_path / name).write_bytes(content := chapter if "ipynb" in name else b"age\n4\n")
    assert main(["run", "gamble", "--output", name]) == 2
    assert "left alone" in capsys.readouterr().err
    assert (tmp_path / name).read_bytes() == content


def test_a_kernel_that_dies_gets_one_line(tmp_path, monkeypatch, capsys):
    cells = [nbformat.v4.new_code_cell("import os; os._exit(1)")]
    notebook = nbformat.v4.new_notebook(cells=cells, metadata=PYTHON)
    nbformat.write(notebook, tmp_path / "dies.ipynb")
    monkeypatch.setattr(chapters, "NOTEBOOKS", tmp_path)
    (tmp_path / "dies.out.ipynb").write_text(EARLIER_RUN)
    assert main(["run", "dies"]) == 1
    assert "Python died while running dies" in capsys.readouterr().err
    assert (tmp_path / "dies.out.ipynb").read_text() == EARLIER_RUN


@pytest.mark.parametrize("chapter", chapters.chapter_names())
def test_papermill_sees_every_parameter(chapter):
    """It skips a line with a second equals sign, even in a comment."""
    notebook, assigned = chapters.notebook_path(chapter), {}
    cells = nbformat.read(notebook, as_version=4).cells
    (cell,) = (cell for cell in cells if "parameters" in cell.metadata.get("tags", []))
    exec(cell.source, {}, assigned)
    assert chapters.default_parameters(notebook) == assigned


def test_parameters_change_the_result():
    assert main(["run", "marshmallow", "-p", "discount", "0.9", "-p", "seeds", "2"]) == 0
    assert "discount 0.9 | 1.18 | 2 of 2" in plain_outputs("marshmallow.out.ipynb")


def test_claims_as_json(capsys):
    assert main(["claims", "--json"]) == 0
    claims = {claim["id"]: claim for claim in json.loads(capsys.readouterr().out)}
    keys = {
        "id",
        "chapter",
        "claim",
        "source",
        "reported",
        "ours",
        "low",
        "high",
        "evidence",
        "verdict",
    }
    assert all(keys <= set(claim) for claim in claims.values())
    assert {claim["chapter"] for claim in claims.values()} == set(chapters.chapter_names()) - {
        "trader"
    }
    for name, reported, ours, verdict in [
        ("ultimatum.fair_offer", 5, 4, "differs"),
        ("ultimatum.people_offer", 20, 50, "differs"),
        ("marshmallow.age_5_delay_15", "above 0.5", 0, "differs"),
        ("gamble.winner_epsilon_0.1", 0.5, 0.7, "inconclusive"),
        ("gamble.loser_epsilon_0.1", 1, 0.15, "differs"),
        ("procrastination.high_gpa_early_10_days", "below 5.5", 1, "replicated"),
    ]:
        claim = claims[name]
        assert (claim["reported"], claim["ours"], claim["verdict"]) == (
            reported,
            pytest.approx(ours),
            verdict,
        )
