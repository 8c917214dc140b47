import numpy as np
import pandas as pd
import pytest
from scipy import stats

from subrational.envs.bandit import TASKS
from subrational.errors import SubrationalError
from subrational.fitting import bandit


def chosen_by(task, values):
    schedule = TASKS[task].draw(200, np.random.default_rng(0))
    worth = np.where(schedule.options >= 0, values[schedule.options.clip(0)], -np.inf)
    return schedule.table(worth.argmax(axis=2))


def means(trials, task):
    return bandit.average(bandit.score(trials, task)).set_index("measure")["mean"]


@pytest.mark.parametrize("task", TASKS)
def test_a_maximiser_is_accurate_and_has_the_ideal_rate(task):
    found = means(chosen_by(task, TASKS[task].means), task)
    assert found.tolist() == pytest.approx([1, 1, TASKS[task].ideal_rate], abs=0.003)


def test_following_relative_value_loses_half_of_training_in_task_5():
    found = means(chosen_by(5, TASKS[5].relative_values), 5)
    assert (found["training accuracy"], found["relative choice rate"]) == (0.5, 1)


def test_omega_moves_a_simulated_learner_from_ideal_to_wholly_relative():
    sharp = bandit.Parameters(0.3, 0.3, 100, 100, 0, 0)
    fits = pd.DataFrame([sharp, sharp._replace(omega=1)]).assign(task=3)
    assert bandit.predict(fits)["relative choice rate"].tolist() == pytest.approx(
        [0.625, 1], abs=0.01
    )


def test_missing_choices_are_left_out():
    trials = chosen_by(3, TASKS[3].means)
    trials.loc[(trials["context"] == 99) & (trials["id"] > 0), "choice_idx"] = -99
    found = bandit.average(bandit.score(trials, 3))
    assert found[["mean", "runs"]].to_numpy().tolist() == [[1, 200], [1, 1], [0.625, 1]]
    pairs = bandit.transfer_choices(trials, 3)
    assert pairs["asked"].tolist() == [1] * 28
    assert (pairs["chosen"] == (pairs["left_index"] > pairs["right_index"])).all()


def test_the_interval_is_students():
    values = [0.4, 0.5, 0.55, 0.7]
    found = bandit.average(pd.DataFrame({"measure": "m", "value": values})).iloc[0]
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert (found["low"], found["high"]) == pytest.approx(expected)


def test_the_wrong_task_or_a_senseless_learner_is_refused():
    with pytest.raises(SubrationalError, match="machines, 0 to 3"):
        bandit.score(chosen_by(3, TASKS[3].means), 2)
    with pytest.raises(SubrationalError, match="omega must be a number from 0 to 1"):
        bandit.simulate(3, bandit.Parameters(omega=2))
