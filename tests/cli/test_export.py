import csv
from io import StringIO

import pandas as pd

from subrational.archives import mei2024 as ultimatum
from subrational.cli import main


def test_text_stays_text_and_numbers_stay_numbers(monkeypatch, capsys):
    formulas = ["=1+1", "+SUM(A1)", "-2+3", "@cell", " =1", "\tx", "\r=1"]
    plain = ["gpt-4_res", "Ünal, A.", "-3.5", "a\r=1", "a\n=1"]
    texts = formulas + plain
    table = pd.DataFrame({"=name": texts, "kind": pd.Categorical(texts), "points": -2})
    monkeypatch.setattr(ultimatum, "tidy", lambda: table)
    assert main(["export", "ultimatum"]) == 0
    header, *rows = csv.reader(StringIO(capsys.readouterr().out, newline=""))
    assert header == ["'=name", "kind", "points"]
    assert rows == [[text, text, "-2"] for text in [f"'{text}" for text in formulas] + plain]


def test_a_chapter_without_an_archive_is_refused(capsys):
    assert main(["export", "marshmallow"]) == 2
    out, err = capsys.readouterr()
    assert not out
    assert "chapter with an archive 'marshmallow'" in err
    assert "ultimatum" in err
