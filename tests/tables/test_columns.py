import numpy as np
import pandas as pd
import pytest

from subrational.errors import SubrationalError
from subrational.tables import csv_text, label_column, number_column, read_table, require_columns


def column(*values):
    return pd.DataFrame({"x": values})


def test_missing_doubled_and_empty_columns_are_named():
    with pytest.raises(SubrationalError, match=r"no column 'estimate'\. Should 'estimat' be"):
        require_columns(pd.DataFrame({"estimat": [1], "se": [1]}), ["estimate", "se"])
    with pytest.raises(SubrationalError, match="more than one column 'x'"):
        require_columns(pd.DataFrame([[1, 2]], columns=["x", "x"]), ["x"])
    with pytest.raises(SubrationalError, match="no rows"):
        require_columns(column(), ["x"])


def test_numbers_within_bounds():
    assert number_column(column(0, "0.5", 1), "x", 0, 1).tolist() == [0, 0.5, 1]
    assert number_column(column(True, False), "x").tolist() == [1, 0]
    np.testing.assert_equal(number_column(column(1, None), "x", optional=True).values, [1, np.nan])


@pytest.mark.parametrize(
    ("value", "options", "message"),
    [
        (1.5, dict(low=0, high=1), "a number that is at least 0 and at most 1, not 1.5"),
        (0, dict(low=0, strict=True), "a number that is above 0, not 0"),
        (np.inf, {}, "a number, not inf"),
        ("ten", {}, "a number, not 'ten'"),
        (None, {}, "no value for 'x'"),
    ],
)
def test_a_bad_number_is_named_with_its_row(value, options, message):
    with pytest.raises(SubrationalError, match=f"Row 1.*{message}"):
        number_column(column(1, value), "x", **options)


def test_the_slip_is_blamed_and_not_the_decimal_comma_above_it(tmp_path):
    (tmp_path / "mine.csv").write_text("a;x\nu;0,5\nv;o,7\n")
    with pytest.raises(SubrationalError, match="Line 3: 'x' must be a number, not 'o,7'"):
        number_column(read_table(tmp_path / "mine.csv"), "x")


def test_labels_take_their_most_common_spelling_or_that_of_the_choices():
    table = column("WAIT", "wait", "wait", "Wait.", "ｗａｉｔ", "take  it", "Take it")
    assert label_column(table, "x").tolist() == ["wait"] * 5 + ["take it"] * 2
    assert set(label_column(table, "x", ["Wait", "Take It"])) == {"Wait", "Take It"}
    with pytest.raises(
        SubrationalError, match="Row 5: 'x' must be one of wait, go, not 'take  it'"
    ):
        label_column(table, "x", ["wait", "go"])


def test_case_tells_codes_apart_but_not_typed_ids():
    table = pd.DataFrame({"participant": ["R_aB", "R_Ab", "Ada", "ADA", "B@x.org", "b@X.org"]})
    assert pd.factorize(label_column(table, "participant"))[0].tolist() == [0, 1, 2, 2, 3, 3]


def test_text_stays_text_in_a_spreadsheet_and_a_terminal():
    text = csv_text(column("=1+1", "-5", "\x1b[2Jhi\x9b"))
    assert text.splitlines() == ["x", "'=1+1", "-5", r"\x1b[2Jhi\x9b"]


def test_a_refusal_counts_the_rows_at_fault():
    with pytest.raises(SubrationalError, match=r"^Row 1: .* not -1\. 2 rows have this fault\.$"):
        number_column(column(1, -1, -2), "x", 0)
