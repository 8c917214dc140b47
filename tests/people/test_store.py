import subprocess

import pandas as pd
import pytest

from subrational import people
from subrational._files import SHIPPED_DEMONSTRATIONS
from subrational.errors import SubrationalError
from subrational.llm import questions

CLASS = pd.DataFrame(
    {
        "respondent": ["ada@example.org", "ada@example.org", "bo@example.org"],
        "offer": [2, 7, 2],
        "action": [0, 1, 1],
    }
)


def test_the_stored_form_is_numbers_states_and_actions(tmp_path):
    path = people.save("ultimatum", "Econ 101", CLASS, tmp_path)
    assert path.read_text() == (
        '{"format": 1, "columns": ["respondent", "offer", "action"], "rows": [\n'
        "[1, 2, 0.0],\n[1, 7, 1.0],\n[2, 2, 1.0]\n]}\n"
    )
    assert people.names("ultimatum", tmp_path) == ["Econ 101"]
    assert people.names("gamble", tmp_path) == []
    loaded = people.load("ultimatum", "Econ 101", tmp_path)
    assert loaded.equals(CLASS.assign(respondent=[1, 1, 2], action=[0.0, 1, 1]))


@pytest.mark.parametrize("cache", [None, SHIPPED_DEMONSTRATIONS])
def test_people_never_go_into_the_book_s_cache(cache, tmp_path, monkeypatch):
    monkeypatch.delenv("SUBRATIONAL_CACHE", raising=False)
    monkeypatch.setattr("subrational.people._store.user_data_path", lambda name: tmp_path / name)
    assert people.save("ultimatum", "class", CLASS, cache).is_relative_to(tmp_path)
    assert people.names("ultimatum") == ["class"]


def test_a_repository_around_the_cache_does_not_see_them(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    people.save("ultimatum", "class", CLASS, tmp_path / "mine")
    assert not subprocess.check_output(["git", "-C", tmp_path, "status", "--porcelain"])


def test_a_chapter_s_answers_reach_its_task(tmp_path):
    task = questions.get("ultimatum").tasks[0]
    people.save("ultimatum", "class", CLASS, tmp_path)
    people.save(task.id, "class", CLASS[:1].assign(offer=45), tmp_path)
    assert people.answers(task, "ultimatum", "class", tmp_path).to_numpy().tolist() == [
        [1, "45%", 0],
        [2, "20%", 0],
        [3, "20%", 1],
    ]
    assert people.answers(task, "ultimatum", "nobody", tmp_path).empty


def test_a_name_cannot_leave_the_folder(tmp_path):
    with pytest.raises(SubrationalError, match="must be up to 60 letters"):
        people.save("ultimatum", "../class", CLASS, tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[1, 7, 1.0]", "[1, 7", "Line 5 is damaged"),
        ("[1, 7, 1.0]", "[1, 1.0]", "Line 3 is damaged"),
        ("[1, 7, 1.0]", '[1, 7, "yes"]', "Line 3 is damaged"),
        ("[1, 7, 1.0]", "[1, 7, NaN]", "Line 3 is damaged"),
        ("[1, 7, 1.0]", "[1, [7], 1]", "Line 3 is damaged"),
        ('"action"', '"act"', "Line 1 is damaged"),
        ('"format": 1', '"format": 2', "It is in format 2. Upgrade"),
    ],
)
def test_a_damaged_file_gets_its_name_and_line(tmp_path, old, new, message):
    path = people.save("ultimatum", "class", CLASS, tmp_path)
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(SubrationalError, match=rf"class\.json: {message}"):
        people.load("ultimatum", "class", tmp_path)


def test_an_unknown_name_lists_the_stored_ones(tmp_path):
    people.save("ultimatum", "class", CLASS, tmp_path)
    with pytest.raises(SubrationalError, match=r"no people named 'clas'.*It has: class"):
        people.load("ultimatum", "clas", tmp_path)
