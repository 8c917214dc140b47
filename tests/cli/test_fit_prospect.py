import json
from io import StringIO

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from subrational.cli import main
from subrational.experiments.prospect_theory.answers import choices, medians_1992
from subrational.experiments.prospect_theory.lotteries import Lottery
from support import prospects


@pytest.fixture
def fit(tmp_path, capsys):
    def run(table, *arguments, **format):
        path = tmp_path / "answers.csv"
        table.to_csv(path, index=False, **format)
        status = main(["fit", "prospect", str(path), *arguments])
        return status, *capsys.readouterr()

    return run


@pytest.mark.parametrize("format", [{}, {"sep": ";", "decimal": ",", "encoding": "utf-16"}])
def test_gains_give_alpha_and_gamma_only(fit, format):
    status, out, _ = fit(medians_1992()[:28].rename(columns=str.title), "--json", **format)
    found = json.loads(out)
    assert status == 0
    assert (found["alpha"], found["gamma"]) == pytest.approx((0.8393, 0.6428), abs=5e-5)
    assert not {"beta", "delta", "lambda"} & set(found)


def test_choices_under_prelec_with_the_noise_fixed(fit):
    table = prospects.choice_counts(prospects.one_curve(0.6, 0.74, 2.63, "prelec"), 1, 50)
    table["choice"] = table["choice"].str.lower()
    found = json.loads(fit(table, "--json", "--weighting", "prelec", "--no-noise")[1])
    assert [found[name] for name in ("alpha", "gamma", "lambda")] == pytest.approx(
        [0.6, 0.74, 2.63], rel=1e-3
    )
    assert found["sensitivity"] == 1


def test_the_report_says_what_is_fixed_and_what_is_not_identified(fit):
    _, out, _ = fit(medians_1992()[:28], "--fix", "gamma", "0.6428")
    lines = {line.split()[0]: line for line in out.splitlines() if line}
    assert lines["alpha"].split()[1] == "0.839"
    assert lines["gamma"].endswith("assumed. Fixed.")
    assert "unidentified. No question weighs a gain against a loss." in lines["lambda"]


def test_an_impossible_value_is_named_by_its_line(fit):
    table = medians_1992()
    table.loc[4, "probability"] = 25
    status, out, err = fit(table)
    assert (status, out) == (2, "")
    assert "Line 6: 'probability'" in err


def students(loss_aversions):
    """36 noisy choices from each: 12 among gains, their mirrors, and 12 mixed gambles."""
    gains = [(100 * p * share, p) for p in (0.1, 0.5, 0.9) for share in (0.5, 0.8, 1, 1.1)]
    pairs = [
        (Lottery(sign * sure, 0, 1), Lottery(sign * 100, 0, p))
        for sign in (1, -1)
        for sure, p in gains
    ] + [
        (Lottery(0, 0, 1), Lottery(ratio * loss, -loss, 0.5))
        for loss in (10, 20, 40)
        for ratio in (1, 1.5, 2.2, 3.2)
    ]
    random, tables = np.random.default_rng(0), []
    for number, loss_aversion in enumerate(loss_aversions):
        leads = prospects.advantages(prospects.one_curve(0.88, 0.65, loss_aversion), pairs)
        tables.append(choices(pairs, random.random(36) < expit(leads / 2)).assign(Student=number))
    return pd.concat(tables)


def test_each_person_gets_the_fit_of_their_own_rows(fit):
    agents = {"1.1": (0.6, 0.7, 1.5), "1.10": (0.9, 0.5, 2.5)}
    table = pd.concat(
        prospects.sure_amounts(prospects.one_curve(*true)).assign(Who=name)
        for name, true in agents.items()
    )
    table = pd.concat([table, table[:1].assign(Who="2")])
    _, out, err = fit(table, "--by", "who", "--json")
    *fitted, late = json.loads(out)
    for found, (name, true) in zip(fitted, agents.items(), strict=True):
        assert found["who"] == name
        assert (found["alpha"], found["gamma"], found["lambda"]) == pytest.approx(true, rel=1e-3)
    assert "Too little data" in late["notes"][0]
    assert "For 1 of 3 values of 'who'" in err


def test_few_choices_get_a_hint_and_pooled_curves_recover_lambda(fit):
    true = [1.5, 2] * 3
    assert "cannot tell the parameters apart" in fit(students(true[:1]))[1]
    assert "Try --pool" in fit(students(true[:2]), "--by", "Student")[2]
    rows = pd.read_csv(StringIO(fit(students(true), "--by", "Student", "--pool")[1]))
    assert rows["lambda"].tolist() == pytest.approx(true, rel=0.35)
    assert rows["lambda"][::2].mean() < rows["lambda"][1::2].mean()


def test_a_fixed_value_must_be_a_number(fit):
    assert "needs a number, not 'one'" in fit(medians_1992(), "--fix", "alpha", "one")[2]
