import json
import re
import shlex

import pytest

from subrational import card, people
from subrational._files import ROOT
from subrational.cli import main
from support.exports import EXPECTED, google_forms

GAME = """
name: sharing
prompt: You have {tokens} tokens. Do you keep or give them?
states: {tokens: [10, 20]}
answers: {keep: 0, give: 1}
"""
SHARERS = "Name,With 10 tokens,With 20 tokens\nAda,give,keep\nBo,give,give\nCy,give,keep\n"


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SUBRATIONAL_CACHE", str(tmp_path / "cache"))

    def command(target, content, *flags, status=0):
        (tmp_path / "class.csv").write_text(content, encoding="utf-8", newline="")
        assert main(["people", target, "class.csv", *flags]) == status
        return capsys.readouterr()

    return command


def test_one_command_puts_a_class_on_the_chart_and_the_card(command, tmp_path, monkeypatch):
    out = command("ultimatum", google_forms(), "--name", "GPT-4").out
    assert people.load("ultimatum", "GPT-4").to_numpy().tolist() == EXPECTED
    assert re.search(r"ultimatum_response: .*\n.*\n  Your people \(GPT-4\)", out)
    notebook = json.loads((tmp_path / "cache/people/ultimatum/GPT-4.ipynb").read_text("utf-8"))
    charts = [
        json.dumps(data)
        for cell in notebook["cells"]
        for output in cell.get("outputs", ())
        for kind, data in output.get("data", {}).items()
        if "vega" in kind
    ]
    assert any("Your people (GPT-4)" in chart for chart in charts)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cache", "class.csv"]
    for path in filter(lambda path: path.is_file(), (tmp_path / "cache").rglob("*")):
        assert not re.search(r"Ada Quill|example\.org", path.read_text("utf-8"))
    monkeypatch.setattr("subrational.cli.chapters.execute", lambda *_, **__: None)
    command("ultimatum", google_forms(), "--name", "GPT-4")
    notebook["cells"][0]["source"] = "The teacher's own words."
    (tmp_path / "cache/people/ultimatum/GPT-4.ipynb").write_text(json.dumps(notebook))
    assert "left alone" in command("ultimatum", google_forms(), "--name", "GPT-4", status=2).err
    command("ultimatum", google_forms(), "--name", "GPT-4", "--no-chapter")


def test_the_card_holds_their_own_shares(command):
    command("ultimatum_response", "Name,Offer 10%,Offer 50%\nAda,no,yes\nBo,yes,yes\n")
    shares = card.score(people="class").shares().query("subject == 'Your people (class)'")
    assert shares.query("action == 1")[["item", "share"]].to_numpy().tolist() == [
        ["10%", 0.5],
        ["50%", 1],
    ]


def test_another_pot(command):
    export = "Name,$20 of $100,$50 of $100\nAda,reject,accept\n"
    assert "has no offer '$20'" in command("ultimatum", export, status=2).err
    command("ultimatum", export, "--state", "pot=100", "--no-chapter")
    assert set(card.score(people="class").shares()["item"][:4]) == {"20%", "50%"}
    long = "offer,pot,action\n10,100,accept\n"
    assert "--state pot=100" in command("ultimatum", long, status=2).err
    command("ultimatum", long, "--state", "pot=100", "--name", "long", "--no-chapter")


def test_a_faulty_file_leaves_the_stored_group_alone(command):
    command("ultimatum", google_forms(), "--no-chapter")
    assert "'Ja'" in command("ultimatum", google_forms(words=("reject", "Ja")), status=2).err
    assert people.load("ultimatum", "class").to_numpy().tolist() == EXPECTED
    again = command("ultimatum", "offer,action\n9,accept\n", "--name", "class", "--no-chapter")
    assert "in place of those of that name" in again.out
    assert "None of these questions is on the card" in again.out


def test_a_file_s_name_replaces_a_group_only_to_add_to_it(command, tmp_path):
    first = "offer,action\n9,accept\n"
    command("ultimatum", first, "--no-chapter")
    (notebook := tmp_path / "cache/people/ultimatum/class.ipynb").write_text("edited")
    assert "--name class" in command("ultimatum", "offer,action\n9,reject\n", status=2).err
    command("ultimatum", first + "8,reject\n", "--no-chapter")
    assert people.load("ultimatum", "class")["offer"].tolist() == [9, 8]
    assert notebook.read_text() == "edited"


def test_files_in_its_folder_that_it_did_not_write_are_kept(command, tmp_path):
    (folder := tmp_path / "cache/people/ultimatum").mkdir(parents=True)
    theirs = {
        folder / "class.csv": "offer,action\n9,accept\n",
        folder / "data.json": '[{"offer": 9, "action": 1}]',
        folder / "notes.ipynb": "{}",
        folder.parent / ".gitignore": "*.log\n",
    }
    for file, content in theirs.items():
        file.write_text(content)
    assert main(["people", "ultimatum", str(folder / "class.csv"), "--no-chapter"]) == 0
    assert main(["people", "ultimatum", str(folder / "data.json"), "--no-chapter"]) == 2
    assert "left alone" in command("ultimatum", google_forms(), "--name", "notes", status=2).err
    assert {file: file.read_text() for file in theirs} == theirs


def test_the_yardstick_that_it_advises_is_text_and_outlives_another_run(command, tmp_path):
    game = GAME.replace("[10, 20]", '["=1+1", "two"]')
    (tmp_path / "game.yaml").write_text(game)
    answers = "respondent,tokens,action\n1,=1+1,give\n1,two,keep\n2,=1+1,give\n2,two,give\n"
    yardstick = tmp_path / "cache/people/sharing/class.csv"
    command("game.yaml", answers)
    assert f"set its `people` to {yardstick}" in command("game.yaml", answers).out
    assert "1,'=1+1,give" in (before := yardstick.read_text())
    (tmp_path / "game.yaml").write_text(f"{game}people: {yardstick}\n")
    command("game.yaml", answers + "3,two,give\n")
    (tmp_path / "game.yaml").write_text(game)
    assert "left alone" in command("game.yaml", answers, "--name", "class", status=2).err
    assert yardstick.read_text() == before


def test_an_experiment_s_file(command, tmp_path):
    (game := tmp_path / "game.yaml").write_text(GAME)
    out = command("game.yaml", SHARERS).out
    assert "sharing: 3 people" in out
    assert people.load(game, "class")["action"].tolist() == [1, 0, 1, 1, 1, 0]
    (tmp_path / "earlier.csv").write_text(SHARERS)
    game.write_text(f"{GAME}people: earlier.csv\n")
    assert re.search(r"Your people \(class\) .* 0\.00", command("game.yaml", SHARERS).out)


@pytest.mark.parametrize(
    ("target", "flags", "message"),
    [
        ("repeated_games", [], "card tasks: dilemma, battle"),
        ("bandit_bias", [], "card tasks: bandit"),
        ("prospect_theory", [], "no chart for your people"),
        ("ultimatum", ["--name", "a/b"], "must be up to 60 letters"),
        ("ultimatum", ["--column", "action"], "--column needs the form OURS=THEIRS"),
        ("gamble", ["--state", "role=dealer"], "no role 'dealer'. It has: winner, loser"),
    ],
)
def test_bad_input(command, tmp_path, target, flags, message):
    assert message in command(target, google_forms(), *flags, status=2).err
    assert not (tmp_path / "cache").exists()


def test_the_example_in_the_book(command):
    page = (ROOT / "book" / "your-data.md").read_text(encoding="utf-8")
    content = page.split(":caption: responses.csv\n\n")[1].split("```")[0]
    typed, *shown = page.split("$ subrational people ")[1].split("```")[0].splitlines()
    target, _, *flags = shlex.split(typed)
    printed = command(target, content, *flags, "--no-chapter").out.splitlines()
    assert [line for line in shown if line != "..." and line not in printed] == []
