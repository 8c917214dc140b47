import csv
import json
from random import Random

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from subrational.errors import SubrationalError
from subrational.tables import read_table

CLEAN = "study,effect_size,n\nMüller,-0.25,1200\nCafé,0.5,30\nLee,1.5,7\n"
EXPECTED = {
    "study": ["Müller", "Café", "Lee"],
    "effect_size": [-0.25, 0.5, 1.5],
    "n": [1200, 30, 7],
}
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
RECORDS = pd.DataFrame(EXPECTED).to_dict("records")

SAVED_AS = {
    "clean": CLEAN,
    "semicolons and decimal commas": GERMAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "Ctrl-Z": CLEAN + "\x1a",
    "spaces": CLEAN.replace(",", " , ").replace("Lee", '"Lee"'),
    "header's case": CLEAN.replace("study,effect_size", " Study,EFFECT\xa0Size"),
    "empty rows": "\n,,\n" + CLEAN.replace("\n", "\n\n,,\n"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "sep line": "sep=;\n" + GERMAN,
    "title": "Results, wave 2\nExported:,2024\n\n" + CLEAN,
    "padded title": "Results;;\n;;\n" + GERMAN,
    "comment": "# one, two, three\n" + CLEAN,
    "repeated header": CLEAN.replace("Lee", "study,effect_size,n\nLee"),
    "row numbers": pd.DataFrame(EXPECTED).to_csv(),
    "thousands": CLEAN.replace("1200", '"1,200"'),
    "German thousands": GERMAN.replace("1200", "1.200"),
    "French thousands": GERMAN.replace("1200", "1\u202f200"),
    "percent": CLEAN.replace("-0.25", "-25%").replace("0.5", "50 %").replace("1.5", "150%"),
    "Unicode minus": CLEAN.replace("-", "−"),
    "decomposed accent": CLEAN.replace("é", "e\u0301"),
    "JSON Lines": "\n\n".join(map(json.dumps, RECORDS)),
    "JSON array": json.dumps(RECORDS, indent=2),
    "JSON strings": "\n".join(json.dumps({k.upper(): str(r[k]) for k in r}) for r in RECORDS),
    **{
        encoding: CLEAN.encode(encoding)
        for encoding in [
            "utf-8-sig",
            "utf-16",
            "utf-16-le",
            "utf-16-be",
            "utf-32",
        ]
    },
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    file = tmp_path_factory.mktemp("tables") / "mine.csv"

    def read(content, **options):
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(file, **options)

    return read


@pytest.mark.parametrize("expect", [(), ("study", "n")])
@pytest.mark.parametrize("form", SAVED_AS)
def test_every_form_gives_the_clean_table(read, form, expect):
    table = read(SAVED_AS[form], expect=expect).reset_index(drop=True)
    pd.testing.assert_frame_equal(table, pd.DataFrame(EXPECTED), check_exact=True)


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("1’234.5", 1234.5),
        ("0,125", 0.125),
        ("1234,567", 1234.567),
        ("1,234E-02", 0.01234),
        ("1.234e3", 1234),
        ("5E3", 5000),
        (".5", 0.5),
        ("+5", 5),
        ("-$5", -5),
        ("($5.50)", -5.5),
        ("5,50 €", 5.5),
        ("5-", -5),
        ("- 5", -5),
        ("7%", 0.07),
        ("１２", 12),
        ("'5", 5),
        ('="5"', 5),
        *((text, text) for text in ["10²", "1-2", "1.2.3", "1 2", "--5", "1_000", "1e999", "-"]),
    ],
)
def test_a_cell_is_its_number_or_stays_text(read, cell, value):
    assert read(f"a;b\nx;{cell}\n")["b"].tolist() == [value]


@pytest.mark.parametrize(
    ("content", "options", "values"),
    [
        ("a,b\nx,1.234\n", {}, [1.234]),
        ("a;b\n0,5;1,234\n", {}, [1.234]),
        ("a;b\n0.5;1,234\n", {}, [1234]),
        ("a;b\nx;1,234\n", {"decimal": "comma"}, [1.234]),
        ("a;b\nx;1,234\n", {"decimal": "point"}, [1234]),
        ("b\n1,5\n2\n", {}, [1.5, 2]),
        ("My data\nb\nyes\nno\n", {"expect": ["b"]}, ["yes", "no"]),
        ("b\nNA\nNone\n", {}, ["NA", "None"]),
        ("b\nTRUE\nfalse\n", {}, [True, False]),
        ("b\n01\n1\n", {}, ["01", "1"]),
        ("b\n01\n02\n", {}, [1, 2]),
        ("b\n9007199254740993\n1\n", {}, ["9007199254740993", "1"]),
        ("b\n$5\n€5\n", {}, ["$5", "€5"]),
        ("b\nждать\n".encode("cp1251"), {"encoding": "cp1251"}, ["ждать"]),
    ],
)
def test_the_file_or_an_option_settles_a_doubt(read, content, options, values):
    assert read(content, **options)["b"].tolist() == values


@pytest.mark.parametrize(
    ("word", "encoding"),
    [
        ("café", "cp1252"),
        ("Zoë", "mac_roman"),
        ("Zoë", "cp850"),
        ("ждать", "cp1251"),
        ("待つ", "shift_jis"),
        ("Łodz", "cp1250"),
    ],
)
def test_an_older_encoding_is_excel_s_or_is_named(read, word, encoding):
    content = f"a\n{word}\n".encode(encoding)
    if encoding == "cp1252":
        assert read(content)["a"].tolist() == [word]
    with pytest.raises(SubrationalError, match="--encoding"):
        read(content, as_typed=True)
    for as_typed in (False, True):
        assert read(content, encoding=encoding, as_typed=as_typed)["a"].tolist() == [word]
    assert read(f"a\n{word}\n", encoding=encoding)["a"].tolist() == [word]
    for wrong in ("klingon", "ascii"):
        with pytest.raises(SubrationalError, match=f"can be read as {wrong}"):
            read(content, encoding=wrong)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_text_for_a_model_stays_as_typed(read, encoding):
    content = 'zip,income,tax,who,note\n02134,"$45,000",25%,Zoë,\n'.encode(encoding)
    assert read(content, as_typed=True).to_numpy().tolist() == [
        ["02134", "$45,000", "25%", "Zoë", ""]
    ]
    assert read('{"a": 2.50}', as_typed=True)["a"].tolist() == ["2.50"]


@pytest.mark.parametrize("error", ["#REF!", "#DIV/0!", "#NAME?", "#N/A", "####"])
def test_a_spreadsheet_s_error_is_never_sent(read, error):
    content = f"age,job\n30,#1 fan\n40,{error}\n"
    with pytest.raises(SubrationalError, match=r"Line 3: .* in column 'job' is a spreadsheet's"):
        read(content, as_typed=True)
    assert read(content, as_typed=True, only=["age"])["age"].tolist() == ["30", "40"]


def test_missing_numbers(read):
    assert read("a,b\nx,NA\ny,\nz,2\n")["b"].fillna(-1).tolist() == [-1, -1, 2]


def test_an_expected_name_is_found_under_other_punctuation(read):
    table = read("Outcome1,outcome-2\n1,2\n", expect=["outcome_1", "outcome_2"])
    assert list(table) == ["outcome_1", "outcome_2"]


def test_the_index_is_the_line_in_the_file(read):
    assert read('sep=,\nTitle\nline,b\n\n"two\nlines",1\nx,2\n').index.tolist() == [5, 7]
    assert read('{"a": 1}\n\n{"b": 2}\n').index.tolist() == [1, 3]
    assert read("line,b\n1,2\n1,3\n").groupby("line")["b"].sum().tolist() == [5]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a;b\nx;7\ny;1,234\n", "Line 3: '1,234' in column 'b' could be 1234 or 1.234"),
        ("a\tb\nx\t2.500\n", "Line 2: '2.500'.*--decimal"),
        ("a;b;c\n0.5;0,5;1,234\n", "Line 2: '1,234'"),
        ("p\n50%\n30\n", "Line 3: '30'.*percentage"),
        ("a,b,A \n1,2,3\n", "Line 1 names the column 'a' more than once"),
        ("a,b\n1,2\n1,2,3\n3,4\n", r"Line 3 has 3 cells \(1 \| 2 \| 3\)"),
        ("a,b\n1,2\n3\n5,6\n", "Line 3 has 1 cell "),
        ("a,b\n1,5,2,5\n3,5,4,5\n", "Line 2 has 4 cells"),
        ("a,,c\n1,2,3\n", "Line 2 has '2' in column 2, which has no name"),
        ('a,b\n"x,1\ny,2\n', "Line 2 .*stray quote"),
        ('a,b\nw,0\n"x,1\ny,2\n"z,3\n', "Line 3 .*stray quote"),
        ("a,b\nyears,$\n1,2\n3,4\n", "Line 2 .*row of units"),
        ("a,b\n,kg\nx,2\ny,4\n", "Line 2 .*row of units"),
        ("a,b\nx,1\ny,2\nTotal,3\n", "Line 4 starts with 'Total'"),
        ("1,2\n3,4\n", "Line 1 holds numbers, not column names"),
        ("a,b\n", "no rows under the header"),
        (" \n,,\n", "is empty"),
        ("", "is empty"),
        ('{"a": 1}\n{"a": \n', "Line 2 is not a JSON object"),
        ('{"a": 1}\n5\n', "Line 2 is not a JSON object"),
        ('{"a": 1, "A": 2}', "Line 1 names the column 'a' more than once"),
        ('{"a": {"b": 1}}', "Line 1 has a list or an object under 'a'"),
        (b"\xd0\xcf\x11\xe0\0\0", "CSV UTF-8 or plain xlsx"),
        (b"PK\x03\x04cut short", "not a whole xlsx workbook"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not text"),
        (",".join(f"c{n}" for n in range(1001)), "limit of 1000 columns"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_doubt_or_a_fault_is_named(read, content, message):
    with pytest.raises(SubrationalError, match=rf"mine\.csv: .*{message}"):
        read(content)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"decimal": "comma"}, "'-0.25' in column 'effect_size' is not a number with --decimal"),
        ({"decimal": ","}, "Choose from: point, comma"),
        ({"sheet": "Data"}, "Only a workbook"),
    ],
)
def test_an_option_that_does_not_fit_is_refused(read, options, message):
    with pytest.raises(SubrationalError, match=message):
        read(CLEAN, **options)


def test_a_missing_or_huge_file(tmp_path):
    with pytest.raises(SubrationalError, match="No such file"):
        read_table(tmp_path / "big.csv")
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(50 * 10**6 + 1)
    with pytest.raises(SubrationalError, match="limit of 50 MB"):
        read_table(tmp_path / "big.csv")


@given(
    st.lists(st.floats(-1e12, 1e12), min_size=1, max_size=8),
    st.sampled_from(",;\t"),
    st.sampled_from(".,"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_numbers_survive_any_dialect(read, numbers, separator, mark, quoting):
    table = pd.DataFrame({"label": 'a;"b",c', "x": [0.5, *numbers]})
    cells = table.assign(x=[repr(x).replace(".", mark) for x in table["x"]])
    saved = cells.to_csv(sep=separator, quoting=quoting, index=False)
    assert read(saved).to_dict("list") == table.to_dict("list")


@pytest.mark.parametrize("seed", range(4))
def test_a_damaged_file_gives_a_table_or_a_message_and_never_a_crash(read, seed):
    random, outcomes = Random(seed), set()
    for form in list(SAVED_AS.values()) * 5:
        content = bytearray(form.encode() if isinstance(form, str) else form)
        for _ in range(random.randint(1, 4)):
            at = random.randrange(len(content) + 1)
            content[at : at + random.randint(0, 9)] = random.sample(list(b',;"\n0.e%{[\xe9\0 '), 1)
        try:
            outcomes.add(len(read(bytes(content))) > 0)
        except SubrationalError:
            outcomes.add("message")
    assert outcomes == {True, "message"}


@pytest.mark.parametrize("name", ["study", "id", "Person ID", "respondent"])
@pytest.mark.parametrize("ids", [["1.1", "1.10"], ["1e3", "1000"], ["2", "2.0"], ["1,5", "1,50"]])
def test_identifiers_that_are_one_number_stay_apart(read, name, ids):
    table = read(f"{name};x\n" + "".join(f"{each};{each}\n" for each in ids))
    assert table.iloc[:, 0].tolist() == ids
    assert table["x"].nunique() == 1


def test_a_column_of_too_many_values_is_refused_only_if_used(read, monkeypatch):
    monkeypatch.setattr("subrational.tables._types.MAX_DIFFERENT_VALUES", 2)
    with pytest.raises(SubrationalError, match="'a' is over the limit of 2 different values"):
        read("a,b\n1,0\n2,0\n3,0\n")
    assert read("a,b\n1,0\n2,0\n3,0\n", only=["b"])["b"].tolist() == [0, 0, 0]
