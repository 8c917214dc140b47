import json

import pytest

from subrational import _files
from subrational.claims import phrases
from subrational.cli import main
from subrational.experiments import ledger


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """A user's folder, which holds a shipped recording of one chapter under a new name."""
    monkeypatch.setenv(_files.CACHE_VARIABLE, str(tmp_path / "elsewhere"))
    (source,) = (_files.SHIPPED_DEMONSTRATIONS / "gamble").glob("*SmolLM3*.jsonl")
    records = [json.loads(line) for line in source.read_text(encoding="utf-8").splitlines()]
    (tmp_path / "gamble").mkdir()
    lines = [json.dumps({**record, "model": "mine"}) + "\n" for record in records]
    (tmp_path / "gamble/mine.jsonl").write_text("".join(lines), encoding="utf-8")
    return str(tmp_path)


def test_every_chapters_findings_as_json(capsys):
    assert main(["findings", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    checks = {claim.id for claim in ledger.claims()}
    assert len({finding["id"] for finding in found}) == len(found)
    assert {finding["chapter"] for finding in found} == set(ledger.checked_chapters())
    for finding in found:
        assert finding["paper"] and finding["finding"]
        assert finding["verdict"] in phrases.FINDING_VERDICTS
        assert set(finding["checks"]) <= checks


def test_a_chapters_findings_in_words(capsys):
    assert main(["findings", "gamble"]) == 0
    text, found = " ".join(capsys.readouterr().out.split()), ledger.findings("gamble")
    assert all(finding.finding in text for finding in found)
    assert "LLM panel: " in text and "Not counted: " in text
    assert text.endswith(phrases.findings_tally(found))


def test_a_model_is_judged_only_where_it_was_recorded(cache, capsys):
    assert main(["findings", "--model", "mine", "--cache", cache, "--json"]) == 0
    printed = capsys.readouterr()
    found = json.loads(printed.out)
    assert {finding["chapter"] for finding in found} == {"gamble"}
    assert any(tried["subject"] == "mine" for finding in found for tried in finding["trials"])
    assert "mine is not recorded in bandit_bias, marshmallow" in printed.err


def test_claims_take_a_model_too(cache, capsys):
    assert main(["claims", "gamble", "--model", "mine", "--cache", cache, "--json"]) == 0
    evidence = {claim["evidence"] for claim in json.loads(capsys.readouterr().out)}
    assert "recorded" in evidence and "panel" not in evidence


@pytest.mark.parametrize("command", ["findings", "claims"])
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["gambles"], "Unknown chapter 'gambles'"),
        (["--model", "absent"], "'absent' are stored for any chapter"),
        (["ultimatum", "--model", "absent"], "'absent' are stored for ultimatum"),
        (["--cache", "no such folder"], "no folder no such folder"),
    ],
)
def test_bad_input_is_named(command, arguments, cause, capsys):
    assert main([command, *arguments]) == 2
    assert cause in capsys.readouterr().err
