import json
import re

import numpy as np
import pandas as pd
import pytest

from subrational import imitation
from subrational.cli import main
from support.exports import as_csv, google_forms, otree, qualtrics_rows
from support.project import ROOT

CHILDREN = "age,action\n" + "3,take\n" * 3 + "3,wait\n" + "5,wait\n" * 4
SCALE = [0, 1, 2, 2, 2, 2, 3, 4, 4, 4, 4, 5, 6, 7]


@pytest.fixture
def imitate(tmp_path, capsys):
    def imitate(content, *flags, status=0):
        (tmp_path / "mine.csv").write_text(content, encoding="utf-8")
        assert main(["imitate", str(tmp_path / "mine.csv"), *flags]) == status
        return capsys.readouterr()

    return imitate


def chances(result):
    return [row["probability"] for row in json.loads(result.out)]


def test_text_actions_come_back_at_their_frequencies(imitate):
    result = imitate(CHILDREN, "--json")
    assert json.loads(result.out) == [
        {"age": age, "action": action, "probability": pytest.approx(chance, abs=0.005)}
        for age, action, chance in [
            (3, "take", 0.75),
            (3, "wait", 0.25),
            (5, "take", 0),
            (5, "wait", 1),
        ]
    ]
    assert not result.err


def test_an_untidy_file_gives_the_same_output(imitate):
    untidy = "Pilot;\n\n" + CHILDREN.replace(",", " ; ").replace("take", "Take", 1)
    assert imitate(untidy.replace("age", "Age") + "5;\n").out == imitate(CHILDREN).out


def test_no_state(imitate):
    result = imitate("action\nTRUE\nFALSE\nFALSE\nFALSE\n", "--json")
    assert [row["action"] for row in json.loads(result.out)] == [False, True]
    assert chances(result) == pytest.approx([0.75, 0.25], abs=0.005)


def test_one_demonstration(imitate):
    assert imitate("action\nwait\n").out == "action,probability\nwait,1.0\n"


def test_a_state_may_be_text_or_be_called_weight(imitate):
    result = imitate("who,weight,action\n=cmd,90,a\n=cmd,90,b\nAda,0,b\n")
    rows = [line.split(",") for line in result.out.splitlines()]
    assert [row[:3] for row in rows[:2]] == [["who", "weight", "action"], ["'=cmd", "90", "a"]]
    assert [float(row[3]) for row in rows[1:]] == pytest.approx([0.5, 0.5, 0, 1], abs=0.005)


def test_only_ordered_actions_are_smoothed(imitate):
    numbers = "action\n" + "\n".join(map(str, SCALE))
    words = "action\n" + "\n".join("hgfedcba"[step] for step in SCALE)
    plain = np.bincount(SCALE) / len(SCALE)
    smoothed = chances(imitate(numbers, "--json"))
    assert smoothed[3] > plain[3] + 0.03
    assert chances(imitate(numbers, "--json", "--unordered")) == pytest.approx(plain, abs=0.005)
    assert chances(imitate(words, "--json")) == pytest.approx(plain[::-1], abs=0.005)
    in_order = chances(imitate(words, "--json", "--order", *"hgfedcba"))
    assert in_order == pytest.approx(smoothed, abs=0.005)


def test_many_states_recover_the_rule_behind_them(imitate):
    table = pd.DataFrame([(x, y) for x in range(20) for y in "abcdefgh"], columns=["x", "y"])
    table["action"] = np.where(table["x"] > 2 * table["y"].map("abcdefgh".index), "go", "stop")
    fitted = pd.DataFrame(json.loads(imitate(table.to_csv(index=False), "--json").out))
    assert fitted.groupby(["x", "y"])["probability"].sum().tolist() == pytest.approx([1] * 160)
    assert fitted.merge(table)["probability"].min() > 0.95


def test_what_is_left_out_or_read_as_labels_is_reported(imitate):
    notes = imitate(CHILDREN + "6+,wait\n4,\n").err
    assert "Left out 1 of 10 rows for having no action, first line 11" in notes
    assert "Line 10 has the age '6+' among numbers" in notes


@pytest.mark.parametrize("blank", ["NA", "n/a", "#N/A", "NaN", "null", ".", "-", "#VALUE!"])
def test_a_word_for_no_value_is_no_action(imitate, blank):
    result = imitate(f"action\ntake\n{blank}\nwait\n", "--json")
    assert chances(result) == pytest.approx([0.5, 0.5])
    assert re.search("Left out 1 of 3 rows for having no action.*--order.*first line 3", result.err)


def test_it_is_an_action_if_named_and_a_state_with_a_note(imitate):
    result = imitate("region,action\nEU,NA\nNA,EU\n", "--order", "EU", "NA")
    assert "\nEU,NA," in result.out
    assert "Line 3 has 'NA' for 'region'" in result.err


def test_a_qualtrics_export(imitate):
    flags = ["--column", "action=Q1_2", "--no-state", "--json"]
    assert chances(imitate(as_csv(qualtrics_rows()), *flags)) == pytest.approx([0.75, 0.25])
    trimmed = 'action\nYour choice\n"{""ImportId"":""QID1""}"\nAccept\nAccept\nAccept\nReject\n'
    assert chances(imitate(trimmed, "--json")) == pytest.approx([0.75, 0.25])


def test_a_column_for_each_offer_is_as_good_as_a_row_for_each_answer(imitate):
    wide = ["--column", "action=Do you accept an offer of {offer}?", "--state", "offer"]
    long = ["--column", "action=player.accepted", "--column", "offer=group.amount_offered"]
    expected = imitate(otree(), *long, "--state", "Offer").out
    assert expected.startswith("offer,action,probability\n1,0,")
    assert imitate(google_forms(words=(0, 1)), *wide).out == expected


def test_columns_that_identify_a_row_get_a_warning(imitate):
    rows = "".join(f"k{n}x,{n % 2},3,{n % 2}\n" for n in range(6))
    export = f"participant.code,player.payoff,offer,action\n{rows}"
    assert "'participant.code', 'player.payoff' may say who" in imitate(export).err
    assert not imitate(export, "--state", "offer").err


@pytest.mark.parametrize(
    ("name", "cell"),
    [("Email", "{}"), ("contact", "p{}@example.org"), ("Student ID", "70{}"), ("Name", "Ada {}")],
)
def test_ids_are_not_saved(imitate, tmp_path, name, cell):
    rows = "".join(f"{cell.format(n)},{offer},a\n" for n in range(3) for offer in (1, 2))
    export, save = f"{name},offer,action\n{rows}", ["--save", str(file := tmp_path / "p.jsonl")]
    assert "--state NAME" in imitate(export, *save, status=2).err
    assert not file.exists()
    imitate(export, *save, "--state", "offer")
    assert imitation.load(file).probabilities({"offer": 1}) == pytest.approx([1])


def test_names_under_any_heading_are_not_saved(imitate, tmp_path):
    rows = "".join(f"{who},{offer},a\n" for who in ("Ada", "Bo", "Cy", "Di") for offer in (1, 2))
    save = ["--save", str(file := tmp_path / "p.jsonl")]
    assert "'wer' may say who" in imitate(f"wer,offer,action\n{rows}", *save, status=2).err
    assert not file.exists()
    # Labels under which a question was answered again are kinds of people, and not ids.
    imitate(f"persona,offer,action\n{rows}{rows}", *save)
    assert imitation.load(file).probabilities({"persona": "Bo", "offer": 1}) == pytest.approx([1])


@pytest.mark.parametrize(
    ("name", "flags"), [("weight", ["--state", "age"]), ("N", ["--state", "age"]), ("count", [])]
)
def test_a_column_of_counts_is_used_or_ruled_out(imitate, name, flags):
    content = f"age,action,{name}\n3,take,95\n3,wait,5\n"
    assert f"--weight {name.lower()}" in imitate(content, *flags, status=2).err
    weighted = imitate(content, *flags, "--weight", name, "--json")
    assert chances(weighted) == pytest.approx([0.95, 0.05], abs=0.005)
    plain = imitate(content, "--state", "age", "--no-weight", "--json")
    assert chances(plain) == pytest.approx([0.5, 0.5])


def test_a_saved_policy_has_the_user_s_names(imitate, tmp_path):
    content = "Body Mass,weight,action\n" + "1,5,a\n" * 9 + "1,5,b\n" * 3 + "2,6,b\n" * 12
    printed = chances(imitate(content, "--json", "--save", str(tmp_path / "policy.jsonl")))
    policy = imitation.load(tmp_path / "policy.jsonl")
    assert policy.probabilities({"body_mass": 1, "weight": 5}) == pytest.approx(
        printed[:2], abs=1e-5
    )
    assert "left alone" in imitate(content, "--save", str(tmp_path / "mine.csv"), status=2).err


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        ("age,choice\n3,take\n", [], "no column 'action'"),
        ("age,action\n3,\n", [], "'action' is empty"),
        ("age,action\n3,take\n,wait\n", [], "Line 3 has no value for 'age'"),
        ("age,action\n3,take\n", ["--state", "aeg"], "line 1 has no column 'aeg'"),
        ("age,action\n3,take\n", ["--state", "Action"], "cannot be a state"),
        ("action\nDo you wait?\nyes\nno\n", [], "Line 2 has the action 'Do you wait?'"),
        ("age,action\n3,take\n#DIV/0!,wait\n", [], "Line 3 has '#DIV/0!' for 'age'"),
        ("action\n10\n2o\n", [], "Line 3 has the action '2o' among numbers"),
        ("probability,action\n0.5,take\n", [], "column 'probability', so rename"),
        (CHILDREN, ["--order", "take", "go"], "Line 5: 'action' must be one of take, go"),
        ("action\n1\n2\n", ["--order", "2", "1"], "Leave out --order"),
        ("action\n" + "\n".join(map(str, range(2002))), [], "2,001 actions, not 2,002"),
        ("id,action\n" + "".join(f"{n},a\n" for n in range(25_001)), [], "states, not 25,001"),
    ],
    ids=lambda value: str(value)[:25],
)
def test_bad_input(imitate, content, flags, message):
    result = imitate(content, *flags, status=2)
    assert message in result.err
    assert not result.out


def test_the_example_in_the_book(imitate, tmp_path, monkeypatch, capsys):
    page = (ROOT / "book" / "your-data.md").read_text(encoding="utf-8")
    content, printed, code = (
        page.split(start)[1].split("```")[0]
        for start in (":caption: children.csv\n\n", "--save children.jsonl\n", "```python\n")
    )
    monkeypatch.chdir(tmp_path)
    assert imitate(content, "--save", "children.jsonl").out == printed
    exec(code, {})
    assert capsys.readouterr().out.startswith("('take', 'wait') [")
