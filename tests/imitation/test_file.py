import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from subrational import SubrationalError, imitation

# Written by the release that introduced the format. Never regenerate it.
FROZEN = Path(__file__).with_name("policy-version-1.jsonl")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "mine.jsonl"


def test_version_1_still_opens():
    policy = imitation.load(FROZEN)
    assert policy.actions == (0, 1)
    assert [policy.probabilities([offer])[1] for offer in (1, 100, 1000)] == [0, 0.5, 0.5]
    # Half-way from 1 to 10 on the log scale.
    assert policy.given(persona="zoë").probabilities([10**0.5])[1] == pytest.approx(0.875)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("state", [[], ["x"], ["x", "who", "flag", "respondent"]])
def test_a_saved_policy_is_the_same_everywhere(path, seed, state):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "x": rng.lognormal(size=90).round(seed + 1) + 1,
            "who": rng.choice(["1", "a\nb\u2028", '"é"'], 90),
            "flag": rng.random(90) < 0.5,
            "respondent": rng.integers(3, size=90),
            "action": rng.binomial(6, 0.5, 90) / 2 if seed % 2 else rng.choice(["go", "1"], 90),
        }
    )
    policy = imitation.fit(table[:60], state, log_scale=state[:1])
    policy.save(path)
    loaded = imitation.load(path)
    assert (loaded.actions, loaded.bandwidth) == (policy.actions, policy.bandwidth)
    pd.testing.assert_frame_equal(loaded.fitted, policy.fitted)
    pd.testing.assert_frame_equal(loaded.predict(table[state]), policy.predict(table[state]))


def test_new_names_are_saved(path):
    imitation.load(FROZEN).renamed({"persona": "who", "offer": "weight"}).save(path)
    assert imitation.load(path).probabilities({"weight": 100})[1] == 0.5
    with pytest.raises(SubrationalError, match="must differ"):
        imitation.load(FROZEN).renamed({"persona": "offer"})


def test_loading_needs_no_torch():
    code = (
        "import sys; from subrational import imitation; "
        "imitation.load(sys.argv[1]).probabilities([10]); assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, FROZEN], check=True)


def test_an_editors_marks_change_nothing(path):
    path.write_bytes(b"\xef\xbb\xbf" + FROZEN.read_bytes().replace(b"\n", b"\r\n\r\n"))
    pd.testing.assert_frame_equal(imitation.load(path).fitted, imitation.load(FROZEN).fitted)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b"subrational-policy", b"other", "line 1 .*format"),
        (b'"version":1', b'"version":3,"new":0', "version 3.*Upgrade"),
        (b'"version":1', b'"version":"1"', "line 1 .*version"),
        (b'"states":4', b'"states":99999999999', "line 1 .*at most 25,000"),
        (b'"states":4', b'"states":3', "line 5 .*only 3 states"),
        (b'"states":4', b'"states":5', "line 5 .*4 of its 5"),
        (b'"actions":[0,1]', b'"actions":[1,1]', "line 1 .*twice"),
        (b'"name":"offer"', b'"name":"action"', "line 1 .*cannot be called"),
        (b'{"persona":"fair"}', b'{"mood":"fair"}', "line 1 .*'mood'"),
        (b'{"persona":"fair"}', b'{"persona":"fare"}', "line 1 .*'fare'"),
        (b'["fair",100]', b'["fair",1]', "line 3 .*twice"),
        (b'["fair",100]', b'["fair","x"]', "line 3 .*must be a number"),
        (b'["fair",100]', b'["fair",0]', "line 3 .*above 0"),
        (b'["fair",100]', b'["fair",1' + b"0" * 400 + b"]", "line 3 "),
        (b'["fair",100]', b'["fair"]', "line 3 .*needs 2 values"),
        (b'["fair",100]', b"[" * 100_000, "line 3 "),
        (b'"probability":[0.25,0.75]', b'"probability":[0.25,0.85]', "line 4 .*sum to 1"),
        (b'"probability":[0.25,0.75]', b'"probability":[NaN,0.75]', "line 4 .*probability"),
        (b'"weight":4.0,', b"", "line 4 .*weight"),
        ("ë".encode(), b"\xff", "line 4 "),
    ],
    ids=lambda value: str(value)[:30],
)
def test_damage_gets_its_file_and_line(path, old, new, message):
    path.write_bytes(FROZEN.read_bytes().replace(old, new))
    with pytest.raises(SubrationalError, match=rf"mine\.jsonl.*{message}"):
        imitation.load(path)


def test_a_file_cut_anywhere_is_refused(path):
    whole = FROZEN.read_bytes().rstrip()
    for content in (*(whole[:end] for end in range(len(whole))), pickle.dumps([1]), b"a,b\n1,2"):
        path.write_bytes(content)
        with pytest.raises(SubrationalError, match=r"mine\.jsonl, line \d"):
            imitation.load(path)


def test_a_missing_or_huge_file_is_named(path):
    with pytest.raises(SubrationalError, match=r"Cannot read .*mine\.jsonl"):
        imitation.load(path)
    with path.open("wb") as file:
        file.truncate(100_000_001)
    with pytest.raises(SubrationalError, match="limit of 100 MB"):
        imitation.load(path)


def test_a_failed_save_leaves_the_old_file(path, monkeypatch):
    policy = imitation.load(FROZEN)
    policy.save(path)
    old = path.read_text()
    dated = imitation.fit(pd.DataFrame({"day": [pd.Timestamp(0)], "action": 1}), ["day"])
    with pytest.raises(SubrationalError, match="cannot hold Timestamp"):
        dated.save(path)

    def fills_the_disk(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", fills_the_disk)
    with pytest.raises(SubrationalError, match="No space"):
        policy.save(path)
    assert [file.read_text() for file in path.parent.iterdir()] == [old]


def test_saving_leaves_another_kind_of_file_alone(path):
    path.write_text("offer,action\n1,0\n")
    with pytest.raises(SubrationalError, match="is no saved policy"):
        imitation.load(FROZEN).save(path)
    assert path.read_text() == "offer,action\n1,0\n"


def test_a_scattered_version_1_policy_gives_the_chances_that_its_release_gave(path):
    expected = pd.read_csv(FROZEN.with_name("scattered-version-1.csv"))
    policy = imitation.load(FROZEN.with_name("scattered-version-1.jsonl"))
    policy.save(path)
    for each in (policy, imitation.load(path)):
        chances = each.predict(expected[["who", "x", "y"]].iloc[::3])["probability"]
        assert chances.tolist() == pytest.approx(expected["probability"].tolist(), abs=1e-12)


@pytest.mark.parametrize("traits", [{"town": "Ely"}, {"age": 33.5}, {"town": "Rye", "age": 20}])
@pytest.mark.parametrize("share", [1, 0.4])
def test_an_agent_is_saved_with_its_chances_and_without_others_traits(path, traits, share):
    rng = np.random.default_rng(0)
    levels = [["Ely", "Rye", "Ayr"], [20, 30, 40, 50], range(8)]
    table = pd.MultiIndex.from_product(levels, names=["town", "age", "offer"]).to_frame(index=False)
    states, table = table, table.sample(frac=share, random_state=0)
    table["action"] = 1 * (rng.random(len(table)) < table["offer"] / 8)
    agent = imitation.fit(table, ["town", "age", "offer"]).given(**traits)
    agent.save(path)
    assert not [name for name in traits if f'"{name}"' in path.read_text()]
    asked = pd.concat([states, states.assign(offer=states["offer"] + 0.3)])
    pd.testing.assert_frame_equal(imitation.load(path).predict(asked), agent.predict(asked))


def test_one_respondent_is_saved_with_nothing_of_the_others(path):
    rows = [("ada", 1, 0), ("ada", 5, 1), ("bo", 1, 1), ("bo", 777, 0)]
    table = pd.DataFrame(rows, columns=["respondent", "offer", "action"])
    imitation.fit(table, ["respondent", "offer"]).given(respondent="ada").save(path)
    assert '"bo"' not in path.read_text()
    fitted = imitation.load(path).fitted.query("action == 1")
    assert fitted[["offer", "frequency"]].to_numpy().tolist() == [[1, 0], [5, 1]]
