from datetime import datetime
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from openpyxl import Workbook
from openpyxl.styles import Font

from subrational.errors import SubrationalError
from subrational.tables import _workbook, read_table

DATA = [["Age", "Action"], [3, 1.234], [5, 2]]
EXPECTED = {"age": [3, 5], "action": [1.234, 2]}


def save(tmp_path, edit=None, **sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if edit:
        edit(book)
    book.save(tmp_path / "mine.xlsx")
    return tmp_path / "mine.xlsx"


def test_a_table_away_from_the_corner_with_a_title_and_a_stray_style(tmp_path):
    def style(book):
        book["Data"]["XFD500"].font = Font(bold=True)

    rows = [["My study"], [], *([None, *row] for row in DATA)]
    table = read_table(save(tmp_path, style, Empty=[], Data=rows))
    assert table.to_dict("list") == EXPECTED
    assert (table.index.name, table.index.tolist()) == ("Row", [4, 5])


def test_cell_types(tmp_path):
    rows = [["a", "b", "c", "d"], ["0,5", True, datetime(2024, 2, 1), 1], [1.234, False, "x"]]
    assert read_table(save(tmp_path, Data=rows)).fillna(-1).to_dict("list") == {
        "a": [0.5, 1.234],
        "b": [True, False],
        "c": ["2024-02-01", "x"],
        "d": [1, -1],
    }


def test_the_sheet_is_the_one_with_the_expected_columns_or_the_one_named(tmp_path):
    file = save(tmp_path, Pilot=[["Age"], ["young"]], Data=DATA)
    assert read_table(file, expect=["action"]).to_dict("list") == EXPECTED
    assert read_table(file, sheet="Data").to_dict("list") == EXPECTED
    with pytest.raises(SubrationalError, match=r"Pilot, Data\. Name one with --sheet"):
        read_table(file)
    with pytest.raises(SubrationalError, match="Choose from: Pilot, Data"):
        read_table(file, sheet="Other")


@pytest.mark.parametrize(
    "notes",
    [{"Read me": [["action", "what they chose"]]}, {"Sheet2": [["Collected in week 3."]] * 2}],
)
@pytest.mark.parametrize("expect", [(), ["action"]])
def test_a_sheet_of_notes_is_passed_over(tmp_path, notes, expect):
    file = save(tmp_path, **notes, Data=DATA)
    assert read_table(file, expect=expect).to_dict("list") == EXPECTED


def test_a_formula_needs_a_saved_result(tmp_path):
    file = save(tmp_path, Data=[*DATA, [7, "=B3*2"]])
    with pytest.raises(SubrationalError, match="Cell B4 of sheet 'Data' holds a formula"):
        read_table(file)
    with ZipFile(file) as before, ZipFile(tmp_path / "calculated.xlsx", "w") as after:
        for name in before.namelist():
            content = before.read(name).replace(b"<v />", b"<v></v>").replace(b"<v/>", b"<v></v>")
            after.writestr(name, content.replace(b"<v></v>", b"<v>4</v>"))
    assert read_table(tmp_path / "calculated.xlsx")["action"].tolist() == [1.234, 2, 4]


def test_a_small_workbook_that_unpacks_to_too_much_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(_workbook, "MAX_UNPACKED_MEGABYTES", 1)
    file = save(tmp_path, Data=DATA)
    with ZipFile(file, "a", ZIP_DEFLATED) as book:
        book.writestr("xl/more.xml", " " * 2_000_000)
    with pytest.raises(SubrationalError, match="unpacks to 2 MB, over the limit of 1 MB"):
        read_table(file)


def test_text_for_a_model_is_what_the_sheet_shows(tmp_path):
    def style(book):
        formats = ["00000", '"$"#,##0_);[Red]\\("$"#,##0\\)', "0%", "0.00", "General", "# ?/?"]
        for cell, number_format in zip(book["Data"][2], formats, strict=True):
            cell.number_format = number_format

    file = save(tmp_path, style, Data=[list("abcdef"), [2134, 45000, 0.25, -2.5, 30, 0.5]])
    table = read_table(file, as_typed=True, only=list("abcde"))
    assert table.to_numpy().tolist() == [["02134", "$45,000", "25%", "-2.50", "30"]]
    with pytest.raises(SubrationalError, match=r"Row 2: .* column 'f' .*save as CSV"):
        read_table(file, as_typed=True)
