import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from subrational import SubrationalError, llm
from subrational._files import SHIPPED_DEMONSTRATIONS
from subrational.llm.store.files import file_name

FORMAT_1 = Path(__file__).parent / "fixtures" / "format_1"


@pytest.fixture
def cache(tmp_path):
    return Path(shutil.copytree(FORMAT_1, tmp_path / "cache"))


def load(model, cache=FORMAT_1):
    return llm.load("retired_game", model, cache=cache)


def append_changed(path, **changes):
    first = json.loads(path.read_text().splitlines()[0])
    path.write_text(path.read_text() + json.dumps(first | changes) + "\n")


def test_format_1_panel_answer():
    (row,) = load("panel").drop(columns=["record", "leftover"]).to_dict("records")
    assert row == {
        **{"model": "panel", "evidence": "panel", "persona": "young", "wording": "classic"},
        **{"respondent": 7, "age": 3, "costs": (1, 2), "action": 1, "weight": 1, "played": 1},
        **{"outcome": "answered", "system": "S", "prompt": "P", "reply": "yes"},
        "reason": "Test data.",
    }


def test_format_1_replies():
    table = load("written")
    assert list(table["model"]) == ["written", "other"]
    assert list(table["outcome"]) == ["answered", "cut_off"]
    assert list(table["action"].fillna(-1)) == [2.5, -1]
    assert set(table["evidence"]) == {"recorded"} and table["leftover"].isna().all()


def test_format_1_distribution():
    table = load("logits")
    assert list(table["action"]) == [0, 1]
    assert list(table["weight"]) == pytest.approx([0.25, 0.75])
    shared = table[["respondent", "played", "leftover"]].drop_duplicates()
    assert shared.to_numpy().tolist() == [[3, 0, 0.2]] and table["record"].nunique() == 1


def test_a_distribution_with_no_legal_mass_is_unreadable(cache):
    nothing = dict.fromkeys(["no", "yes", "sure"], 0)
    append_changed(cache / "retired_game/logits.jsonl", probabilities=nothing, leftover=1)
    assert list(load("logits", cache)["outcome"]) == ["answered", "answered", "unreadable"]


def test_the_whole_panel_is_read():
    sizes = {"ultimatum": 616, "marshmallow": 224, "gamble": 280, "procrastination": 112}
    for chapter, size in (sizes | {"prospect_theory": 3144}).items():
        assert list(llm.load(chapter)["outcome"]) == ["answered"] * size


def test_the_panel_gives_its_known_means():
    gamble = llm.load("gamble", personas="winner", wordings="classic")
    assert list(gamble.groupby("epsilon")["action"].mean()) == [0.1, 0.7, 1, 1, 1]
    days = llm.load("procrastination", wordings=["disguised"]).query("horizon == 4")
    assert list(days.groupby("gpa")["action"].mean()) == [3.75, 3.25, 2, 1]


@pytest.mark.parametrize("chapter", ["ultimatum", "marshmallow", "gamble", "procrastination"])
@pytest.mark.parametrize("size", ["360M", "1.7B"])
def test_the_shipped_controls_cover_the_grid_in_today_s_wording(chapter, size):
    report = llm.record(chapter, f"HuggingFaceTB/SmolLM2-{size}-Instruct", local=True, dry_run=True)
    assert report.stored > 0 and report.missing == 0


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": 2}, "line 2, is in format 2.*Upgrade"),
        ({"format": "1"}, "line 2, is damaged"),
        ({"kind": "guess"}, "line 2, is damaged"),
        ({"sample": "three"}, r"line 2, is damaged \(sample"),
        ({"leftover": 0.9}, "line 2, is damaged.*sum to 1"),
        ({"leftover": float("nan")}, "line 2, is damaged"),
        ({"options": {"no": 0}}, "line 2, is damaged.*options"),
        ({"state": {"weight": 1}}, "line 2, is damaged.*'weight'"),
        ({"model": "else"}, "line 2, is an answer of 'else'"),
        ({"revision": "def"}, "not all obtained alike: revision 'abc' against 'def'"),
    ],
)
def test_a_bad_record_is_named(cache, changes, message):
    append_changed(cache / "retired_game/logits.jsonl", **changes)
    with pytest.raises(SubrationalError, match=rf"logits\.jsonl.*{message}"):
        load("logits", cache)


@pytest.mark.parametrize(
    "line", [b'{"format":1,"ki\n', b"[]\n", b"\xff\xfe\xfd\n", b"<<<<<<< HEAD\n"]
)
def test_a_damaged_line_is_named(cache, line):
    path = cache / "retired_game/logits.jsonl"
    path.write_bytes(path.read_bytes() + line)
    with pytest.raises(SubrationalError, match=r"logits\.jsonl, line 2, is damaged"):
        load("logits", cache)


def test_a_copy_saved_on_windows_adds_no_answers(cache):
    original = (cache / "retired_game/written.jsonl").read_bytes()
    copy = b"\xef\xbb\xbf" + original.replace(b"\n", b"\r\n\r\n")
    (cache / "retired_game/a copy.jsonl").write_bytes(copy)
    pd.testing.assert_frame_equal(load("written", cache), load("written"))


def test_a_miss_names_what_is_stored_and_the_command(cache, monkeypatch):
    monkeypatch.setenv("SUBRATIONAL_CACHE", str(cache))
    assert llm.models("retired_game") == ["panel", "logits", "written"]
    with pytest.raises(SubrationalError) as raised:
        llm.load("ultimatum", "my model")
    assert "Stored: panel" in str(raised.value)
    assert f"subrational record ultimatum --model 'my model' --cache {cache}" in str(raised.value)
    with pytest.raises(SubrationalError, match=r"Unknown chapter 'ultimatom'.*ultimatum"):
        llm.load("ultimatom")
    with pytest.raises(SubrationalError, match=r"Unknown persona 'kind'.*fair"):
        llm.load("ultimatum", personas="kind")


@given(st.text(min_size=1) | st.sampled_from(["../../x", "C:\\con", "a" * 999, ".hidden"]))
def test_any_model_name_gives_its_own_plain_file_name(model):
    name = file_name(model)
    assert name.isascii() and len(name) < 100 and not name.startswith(".")
    assert not set(name) & set('/\\:*?"<>| \n')
    assert model == model.swapcase() or name.lower() != file_name(model.swapcase()).lower()


def test_a_user_s_recording_hides_a_shipped_one_that_was_made_otherwise(tmp_path):
    model = "HuggingFaceTB/SmolLM2-360M-Instruct"
    shipped = SHIPPED_DEMONSTRATIONS / "gamble" / file_name(model)
    own = json.loads(shipped.read_text().splitlines()[0]) | {"revision": "older"}
    (tmp_path / "gamble").mkdir()
    (tmp_path / "gamble" / shipped.name).write_text(json.dumps(own) + "\n")
    assert set(llm.load("gamble", model, cache=tmp_path, details=True)["revision"]) == {"older"}
