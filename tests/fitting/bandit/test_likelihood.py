from math import exp, log

import numpy as np
import pandas as pd
import pytest

from subrational.fitting import bandit
from subrational.fitting.bandit._likelihood import nll_and_gradient
from subrational.fitting.bandit._trials import read_trials

LEARNER = bandit.Parameters(0.5, 0.25, 2, 3, 0.4, 0.5)
COLUMNS = [
    "id",
    "context",
    "left_index",
    "right_index",
    "left_outcome",
    "right_outcome",
    "choice_idx",
]


def nll(rows, learner=LEARNER, **options):
    return bandit.negative_log_likelihood(pd.DataFrame(rows, columns=COLUMNS), learner, **options)


def surprisal(log_odds):
    return log(1 + exp(-log_odds))


def test_three_trials_worked_by_hand():
    rows = [(0, 0, 0, 1, 10, 20, 0), (0, 1, 2, 3, 30, 50, 1), (0, 99, 1, 2, 0, 0, 0)]
    # Machine 1 is passed over and beats its value, which disconfirms: 0.5 + 0.25 * (0.625 - 0.5).
    # Machine 2 is passed over and falls short, which confirms: 0.5 + 0.5 * (0.25 - 0.5).
    expected = surprisal(0.4) + surprisal(-0.4) + surprisal(3 * (0.53125 - 0.375) + 0.4)
    assert nll(rows) == pytest.approx(expected)
    # With the range seen so far, machine 1's 20 was the top: 0.5 + 0.25 * (1 - 0.5).
    expected = surprisal(0.4) + surprisal(-0.4) + surprisal(3 * (0.625 - 0.375) + 0.4)
    assert nll(rows, outcome_range="run") == pytest.approx(expected)


def test_a_missing_choice_costs_nothing_but_still_teaches():
    rows = [(0, 0, 0, 1, 0, 1, -99), (0, 99, 0, 1, 0, 0, 1)]
    assert nll(rows) == pytest.approx(surprisal(3 * (0.625 - 0.25) - 0.4))


def test_each_run_starts_afresh():
    run = [(0, 0, 1, 0, 1, 1), (99, 0, 1, 0, 0, 1)]
    twice = [(name, *row) for row in run for name in "ab"]
    assert nll(twice) == pytest.approx(2 * nll([(0, *row) for row in run]))


def test_a_learner_that_ignores_values_guesses_among_those_offered():
    trials = bandit.simulate(4, LEARNER, runs=30)
    guesser = bandit.Parameters(beta_train=0, beta_transfer=0)
    expected = 30 * (30 * log(3) + 75 * log(2))
    assert bandit.negative_log_likelihood(trials, guesser) == pytest.approx(expected)


def test_extreme_parameters_do_not_overflow():
    trials = bandit.simulate(4, LEARNER, runs=2)
    assert np.isfinite(bandit.negative_log_likelihood(trials, (1, 1, 1e4, 1e4, -1e4, 1)))


@pytest.mark.parametrize("outcome_range", ["cell", "run"])
@pytest.mark.parametrize("task", [1, 2, 3, 4, 5])
def test_the_gradient_matches_finite_differences(task, outcome_range):
    rng = np.random.default_rng(task)
    trials = bandit.simulate(task, LEARNER, runs=3)
    trials.loc[rng.random(len(trials)) < 0.1, "choice_idx"] = -99
    (cell,) = read_trials(trials).cells(outcome_range)
    for point in rng.uniform([0.05, 0.05, 1, 1, -2, 0], [0.6, 0.6, 20, 20, 2, 1], size=(5, 6)):
        slopes = [
            (nll_and_gradient(point + step, cell)[0] - nll_and_gradient(point - step, cell)[0])
            / 2e-7
            for step in 1e-7 * np.eye(6)
        ]
        assert nll_and_gradient(point, cell)[1] == pytest.approx(slopes, rel=1e-4, abs=1e-4)
