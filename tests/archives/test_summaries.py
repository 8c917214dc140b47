from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from subrational.archives import _study, _summaries, summaries
from subrational.cli import main
from subrational.errors import SubrationalError
from support import archive_server


@pytest.fixture
def study(tmp_path, monkeypatch, capsys):
    """A made-up chapter whose summaries have just been stored."""
    means = pd.DataFrame(
        {
            "condition": pd.Categorical(["None", "NA", "a, b"]),
            "mean": [1 / 3, np.nan, -0.0],
            "whole": [1.0, 2.0, 3.0],
            "n": [10, 20, 30_000_000],
            "passed": [True, False, True],
        }
    )
    study = SimpleNamespace(tables={"means": means}, means=means, folder=tmp_path / "games")
    study.summarise = lambda: study.tables
    monkeypatch.setattr(_summaries, "SUMMARIES", tmp_path)
    archive_server.write_source(tmp_path, "nowhere", main_for="chess")
    monkeypatch.setattr(_study, "FOLDER", tmp_path)
    monkeypatch.setattr(_summaries, "reader", lambda chapter: study)
    assert main(["reproduce", "--write"]) == 0
    capsys.readouterr()
    _summaries._recomputed.cache_clear()
    return study


def test_stored_and_fresh_tables_are_the_same_to_the_type(study):
    stored = summaries("games")["means"]
    pd.testing.assert_frame_equal(stored, summaries("games", True)["means"], check_exact=True)
    assert stored["condition"].tolist() == ["None", "NA", "a, b"]
    assert [stored[name].dtype.kind for name in ["whole", "n", "passed"]] == ["f", "i", "b"]
    assert "None,0.3333333333,1.0,10,True" in (study.folder / "means.csv").read_text()


def test_tables_are_recomputed_once_and_each_caller_gets_its_own(study):
    first = summaries("games", True)["means"]
    first["n"] = 0
    study.summarise = None
    assert summaries("chess", True)["means"]["n"].tolist() == [10, 20, 30_000_000]


def test_a_named_index_is_kept(study):
    study.tables = {"means": study.means.set_index("condition")}
    assert main(["reproduce"]) == 0


def test_noise_in_the_last_digits_is_no_difference(study):
    study.means["mean"] = study.means["mean"] * (1 + 1e-8) + 1e-16
    assert main(["reproduce", "games"]) == 0


@pytest.mark.parametrize(
    ("column", "values", "line"),
    [
        ("mean", [0.33334, np.nan, 0], 2),
        ("mean", [1 / 3, 0, 0], 3),
        ("mean", [np.nan, np.nan, 0], 2),
        ("n", [10, 20, 30_000_001], 4),
        ("condition", ["None", "na", "a, b"], 3),
        ("passed", [True, True, True], 3),
    ],
)
def test_a_changed_cell_fails_and_is_named(study, capsys, column, values, line):
    study.means[column] = values
    assert main(["reproduce"]) == 1
    assert f"column {column!r} on 1 of 3 rows: line {line} " in capsys.readouterr().out


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda means: {}, "means.csv is stored but not computed"),
        (lambda means: {"means": means, "more": means}, "more.csv is computed but not stored"),
        (lambda means: {"means": means[:2]}, "has 3 rows, but the archive gives 2"),
        (lambda means: {"means": means.drop(columns="n")}, "has the columns"),
    ],
)
def test_a_changed_shape_fails_until_it_is_written(study, capsys, change, message):
    study.tables = change(study.means)
    assert main(["reproduce"]) == 1
    assert message in capsys.readouterr().out
    assert main(["reproduce", "--write"]) == 0
    assert main(["reproduce"]) == 0


def test_a_tolerance_covers_its_own_column_only(study):
    study.TOLERANCES = {"means": {"mean": 0.01}}
    study.means["mean"] += 0.005
    assert main(["reproduce"]) == 0
    study.means["whole"] += 0.005
    assert main(["reproduce"]) == 1


def test_a_study_may_serve_several_chapters_and_share_one(study, tmp_path, capsys):
    (tmp_path / "other").mkdir()
    source = (study.folder / "source.json").read_text().replace('"main_for": "chess"', '"x": 0')
    (tmp_path / "other" / "source.json").write_text(source.replace('"chess"', '"chess", "go"'))
    assert main(["reproduce", "go", "--write"]) == 0
    assert capsys.readouterr().out == "other: stored means.\n"
    assert main(["reproduce", "chess"]) == 0
    assert [line[:5] for line in capsys.readouterr().out.splitlines()] == ["games", "other"]
    assert summaries("chess")["means"].equals(summaries("games")["means"])


def test_a_table_of_records_is_computed_but_never_written(study):
    study.tables, study.UNSTORED = {"means": study.means, "raw": study.means}, ("raw",)
    assert main(["reproduce", "--write"]) == main(["reproduce"]) == 0
    assert (list(summaries("games")), list(summaries("games", True))) == (
        ["means"],
        ["means", "raw"],
    )


def test_bad_requests(study):
    with pytest.raises(SubrationalError, match="Choose from: chess, games"):
        summaries("gamble")
    with pytest.raises(SubrationalError, match="True or False"):
        summaries("games", "no")
    (study.folder / "means.csv").write_text("")
    with pytest.raises(SubrationalError, match=r"means\.csv is damaged"):
        summaries("games")
    (study.folder / "means.csv").unlink()
    with pytest.raises(SubrationalError, match="reproduce games --write"):
        summaries("games")
