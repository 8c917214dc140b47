import pytest

from subrational.errors import SubrationalError
from subrational.tables import read_table
from support.exports import EXPECTED, as_csv, qualtrics_rows


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (tmp_path / "mine.csv").write_text(content, encoding="utf-8", newline="")
        return read_table(tmp_path / "mine.csv", **options)

    return read


def test_columns_take_our_names_however_theirs_are_typed(read):
    table = read(
        "Pilot,2\nYour  Age?,a,b\n3,x,y\n", columns={"Age": "your age?", "a": "B", "b": "a"}
    )
    assert table.to_dict("records") == [{"age": 3, "a": "y", "b": "x"}]


def test_a_column_gives_way_to_the_one_that_was_named(read):
    table = read("action,choice\nx,y\n", columns={"action": "choice"})
    assert table.to_dict("records") == [{"action": "y"}]


def test_a_column_that_is_not_wanted_may_hold_anything(read):
    assert read("a;b\n1;50%\n2;30\n", only=["a"]).to_dict("list") == {"a": [1, 2]}


def test_stacking_keeps_each_answer_s_line(read):
    table = read("id,Take $1,Take $2\n7,no,yes\n8,,no\n", columns={"action": "take {offer}"})
    assert table.reset_index().to_numpy().tolist() == [
        [2, 7, 1, "no"],
        [2, 7, 2, "yes"],
        [3, 8, 2, "no"],
    ]


@pytest.mark.parametrize("import_ids", [True, False])
@pytest.mark.parametrize("copies", [1, 2])
def test_qualtrics_s_headers_and_previews_are_not_answers(read, import_ids, copies):
    export = as_csv(qualtrics_rows((0, 1), import_ids) * copies)
    with pytest.warns(match=f"Left out {copies} of {5 * copies} responses for being a preview"):
        table = read(export, columns={"action": "{} - {offer}"}, only=["offer", "action"])
    assert table.to_numpy().tolist() == [row[1:] for row in EXPECTED] * copies


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"action": "Q3"}, "line 1 has no column 'Q3'.* 'Q1', 'Q2'"),
        ({"action": "R{offer}"}, "line 1 has no column like 'R{offer}'"),
        ({"action": "Q{a}{b}"}, "text between them"),
        ({"action": "Q{n}", "other": "{n}1"}, "names 'q1' twice"),
        ({"action": "Q1", "offer:2": "Q2"}, "both one column and several"),
        ({"offer:": "Q1"}, "STATE:VALUE"),
        ({"action": ""}, "has no column ''"),
    ],
)
def test_a_mapping_that_does_not_fit_is_refused(read, columns, message):
    with pytest.raises(SubrationalError, match=message):
        read("Q1,Q2\na,b\n", columns=columns)


def test_stacking_has_a_limit(read):
    header = [f"{kind}{n}" for kind in "qx" for n in range(500)]
    with pytest.raises(SubrationalError, match="limit of 10,000,000 cells"):
        read(as_csv([header, *[["a"] * 1000] * 50]), columns={"action": "q{n}"})
