import json
from io import StringIO

import pandas as pd
import pytest

from subrational.cli import main
from subrational.fitting import bandit

TRIALS = bandit.simulate(1, bandit.Parameters(0.4, 0.4, 8, 8, 1, 0.5), runs=8)


def run(tmp_path, capsys, table, *arguments, **layout):
    table.to_csv(tmp_path / "trials.csv", index=False, **layout)
    status = main(["fit", "bandit", str(tmp_path / "trials.csv"), *arguments])
    return status, *capsys.readouterr()


def test_the_command_gives_the_python_calls_fits(tmp_path, capsys):
    table = TRIALS.assign(task=1, model="m", condition="standard prompt")
    status, out, err = run(tmp_path, capsys, table, "--json")
    assert status == 0
    pd.testing.assert_frame_equal(pd.DataFrame(json.loads(out)), bandit.fit(table))
    assert "agent 'm', prompt 'standard': REL has the lowest BIC." in err


def test_options_and_a_european_spreadsheet(tmp_path, capsys):
    options = ["--model", "REL", "--outcome-range", "run", "--starts", "2"]
    _, out, _ = run(
        tmp_path, capsys, TRIALS.rename(columns=str.upper), *options, sep=";", decimal=","
    )
    expected = bandit.fit(TRIALS, ["REL"], outcome_range="run", starts=2)
    pd.testing.assert_frame_equal(pd.read_csv(StringIO(out)), expected)


@pytest.mark.parametrize(
    "missed",
    [
        {"choice_idx": -99, "left_outcome": -99, "right_outcome": -99},
        {"choice_idx": None, "left_outcome": None, "right_outcome": None},
        {"choice_idx": -99, "left_outcome": -999, "right_outcome": -999},
        {"choice_idx": None, "left_outcome": 77, "right_outcome": 77},
        {"choice_idx": -99, "left_index": -99, "right_index": -99},
        {"choice_idx": None, "context": None},
    ],
)
def test_a_missed_trial_is_skipped_with_a_note(tmp_path, capsys, missed):
    table = TRIALS.astype(object)
    table.loc[3, list(missed)] = list(missed.values())
    _, out, err = run(tmp_path, capsys, table, "--model", "REL", "--starts", "1")
    expected = bandit.fit(TRIALS.drop(3), ["REL"], starts=1)
    pd.testing.assert_frame_equal(pd.read_csv(StringIO(out)), expected)
    assert f"Skipped 1 of {len(TRIALS)} trials as missed, first line 5" in err


def test_a_far_payout_is_a_stop_and_both_remedies_work(tmp_path, capsys):
    quick = ["--model", "REL", "--starts", "1"]
    table = TRIALS.astype(object)
    table.loc[3, "left_outcome"] = -999
    status, _, err = run(tmp_path, capsys, table, *quick)
    assert (status, "Line 5 has the payout -999" in err) == (2, True)
    flag = err.split()[-1].rstrip(".")
    assert flag == "--outcome-range=-999:1"
    assert run(tmp_path, capsys, table, *quick, flag)[0] == 0
    assert run(tmp_path, capsys, table, *quick, "--outcome-range=run:-999:1")[0] == 0
    table.loc[3, ["left_outcome", "choice_idx"]] = None
    found = pd.read_csv(StringIO(run(tmp_path, capsys, table, *quick)[1]))
    pd.testing.assert_frame_equal(found, bandit.fit(TRIALS.drop(3), ["REL"], starts=1))


def test_bounds_and_left_out_models_are_reported(tmp_path, capsys):
    certain = bandit.simulate(3, bandit.Parameters(0.1, 0.1, 1e4, 1e4, 0, 0), runs=4)
    _, _, err = run(tmp_path, capsys, certain.query("context != 99"), "--starts", "2")
    assert "On a bound:" in err
    assert "beta_train" in err
    assert "two betas were left out" in err


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (
            TRIALS.assign(choice_idx=TRIALS["choice_idx"].mask(TRIALS.index == 3, 5)),
            "Line 5: 'choice_idx' must be a position on offer, from 0, or -99 for none, not 5",
        ),
        (TRIALS.drop(columns="context"), "no column 'context'"),
    ],
)
def test_bad_input_gets_one_message(tmp_path, capsys, table, message):
    status, out, err = run(tmp_path, capsys, table)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
