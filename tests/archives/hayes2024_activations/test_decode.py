import numpy as np
import pytest

from subrational.archives.hayes2024_activations import decode, payout_alone
from subrational.envs.bandit import TASKS

TASK = TASKS[3]
PAIRS = TASK.draw(30, np.random.default_rng(0)).options[:, 60:]


def gap(values):
    return (values[PAIRS[..., 0]] - values[PAIRS[..., 1]]) / np.ptp(values)


def read(planted, width=20):
    units = np.random.default_rng(1).normal(size=(30, 28, width)) + 5 * planted[..., None]
    found = decode(PAIRS, units, gap(TASK.means) > 0, shuffles=20)
    return found.set_index(["reader", "value"])["accuracy"]


@pytest.mark.parametrize(
    ("values", "held", "lacking"),
    [(TASK.means, "absolute", "relative"), (TASK.relative_values, "relative", "absolute")],
)
def test_one_kind_of_value_does_not_pass_for_the_other(values, held, lacking):
    found = read(gap(values))
    assert found["probe", held] > 0.95
    assert found["probe", lacking] == pytest.approx(0.5, abs=0.07)
    assert found["shuffled"].tolist() == pytest.approx([0.5, 0.5], abs=0.04)
    assert found["own choice"].to_dict() == {"absolute": 1, "relative": 0.5}


def test_more_units_than_trials_do_not_help_on_unseen_histories():
    assert read(0 * gap(TASK.means), width=1000)["probe"].max() < 0.57


def test_layers_that_hold_only_the_payout_can_give_the_rank_away():
    found = payout_alone(PAIRS, 0.85).sort_values("tuning_width")
    assert found["absolute"].tolist() == pytest.approx([0.85] * len(found), abs=0.01)
    sharp, *_, broad = found["relative"]
    assert sharp > 0.75
    assert broad == pytest.approx(0.5, abs=0.07)
