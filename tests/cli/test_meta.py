import json

import pytest

from subrational.cli import main

ROWS = "Estimate;SE;Study;Fitting method\n1,0;1;a;x\n3,0;1;a;y\n6,0;1;b;x\n8,0;1;b;y\n"


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "estimates.csv"
    path.write_text(ROWS)
    return path


def test_a_study_column_makes_three_levels(file, capsys):
    assert main(["meta", str(file), "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    # The design is balanced, so REML gives the analysis of variance's components.
    figures = [found[name] for name in ("estimate", "se", "tau2_between", "tau2_within")]
    assert figures == pytest.approx([4.5, 2.5, 11.5, 1], abs=1e-4)
    assert (found["low"], found["high"]) == pytest.approx((-0.39991, 9.39991), abs=1e-4)


def test_the_report_has_the_moderator_and_the_plot_is_written(file, tmp_path, capsys):
    picture = tmp_path / "forest.svg"
    assert main(["meta", str(file), "--moderator", "Fitting method", "--forest", str(picture)]) == 0
    assert capsys.readouterr().out.split("fitting_method=y")[1].split()[0] == "2"
    assert ">Pooled</text>" in picture.read_text()


def test_other_column_names_and_ids_that_are_one_number(file, capsys):
    file.write_text("d,se,Paper\n1,1,1.1\n3,1,1.1\n6,1,1.10\n8,1,1.10\n")
    flags = ["meta", str(file), "--json", "--column", "estimate=d", "--column"]
    assert main([*flags, "study=Paper"]) == 0
    assert json.loads(capsys.readouterr().out)["tau2_between"] == pytest.approx(11.5, abs=1e-4)
    assert main([*flags, "studie=Paper"]) == 2
    assert "Did you mean 'study'" in capsys.readouterr().err


@pytest.mark.parametrize(("old", "name"), [("b;", "study"), ("y\n", "fitting_method")])
def test_na_among_labels_gets_a_note(file, capsys, old, name):
    file.write_text(ROWS.replace(old, f"NA{old[1]}"))
    assert main(["meta", str(file), "--moderator", "fitting_method"]) == 0
    assert f"has 'NA' for '{name}'" in capsys.readouterr().err


def test_a_moderator_s_levels_have_a_limit(file, capsys):
    file.write_text("estimate,se,lab\n" + "".join(f"{n},1,l{n // 2}\n" for n in range(30_000)))
    assert main(["meta", str(file), "--moderator", "lab"]) == 2
    assert "15,000 levels" in capsys.readouterr().err


def test_a_bad_value_is_named_by_its_line(file, capsys):
    file.write_text(ROWS.replace("6,0;1", "6,0;-1"))
    assert main(["meta", str(file)]) == 2
    assert "Line 4: 'se' must be a number that is above 0" in capsys.readouterr().err


def test_the_plot_cannot_replace_a_table(file, capsys):
    assert main(["meta", str(file), "--forest", str(file)]) == 2
    assert ".svg, .png, .pdf" in capsys.readouterr().err
    assert file.read_text() == ROWS


@pytest.mark.parametrize("kind", ["svg", "png", "pdf"])
def test_a_plot_replaces_only_an_earlier_plot(file, tmp_path, kind):
    picture = tmp_path / f"paper.{kind}"
    command = ["meta", str(file), "--forest", str(picture)]
    assert (main(command), main(command)) == (0, 0)
    picture.write_bytes(other := picture.read_bytes()[:-20])
    assert (main(command), picture.read_bytes()) == (2, other)


THREE = "study,estimate,se\nMeans 2001,0.35,0.10\nAllen (1999),0.4,0.15\nTotal recall,0.3,0.2\n"


@pytest.mark.parametrize(
    "row",
    [
        *(f"{label},0.36,0.11" for label in ("Total (95% CI)", "Subtotal (95% CI)", "RE Model")),
        *(f"{label},0.36,0.11" for label in ("overall", "Random effects model", "Pooled estimate")),
        *(f"{label},0.36,0.11" for label in ("Pooled OR", "D+L Overall", "Meta-analysis")),
        "Gesamt,0.356,0.077",
    ],
)
def test_a_pooled_row_is_a_stop(file, capsys, row):
    file.write_text(f"{THREE}{row}\n")
    assert main(["meta", str(file)]) == 2
    assert "Line 5" in capsys.readouterr().err
    file.write_text(THREE)
    assert main(["meta", str(file), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["se"] == pytest.approx(0.077, abs=1e-3)


@pytest.mark.parametrize("name", ["Study ID", "studyid", "Paper", "First author", "id"])
def test_a_column_of_studies_under_another_name_is_a_stop_with_two_remedies(file, capsys, name):
    file.write_text(ROWS.replace("Study", name))
    assert main(["meta", str(file)]) == 2
    hint = capsys.readouterr().err.split("--column '")[1].split("'")[0]
    for flags, studies in [(["--column", hint], 2), (["--independent"], 4)]:
        assert main(["meta", str(file), "--json", *flags]) == 0
        assert json.loads(capsys.readouterr().out)["studies"] == studies


def test_columns_that_group_nothing_are_no_stop(file):
    file.write_text(
        "id,author,year,sample size,estimate,se\n1,a,1,9,1,1\n2,a,2,9,3,1\n3,b,1,9,6,1\n"
    )
    assert main(["meta", str(file)]) == 0
