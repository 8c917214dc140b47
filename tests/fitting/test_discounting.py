import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from subrational import imitation
from subrational.envs import MarshmallowEnv, ProcrastinationEnv
from subrational.fitting.discounting import (
    betas_for_day,
    discounts_for_waiting,
    hazard,
    writing_days,
)
from subrational.players import Scripted
from subrational.solver import solve


@pytest.mark.parametrize(
    ("agent", "day"), [({}, 1), ({"beta": 0.5, "sophisticated": True}, 2), ({"beta": 0.5}, 4)]
)
def test_odonoghue_and_rabins_example(agent, day):
    env = ProcrastinationEnv()
    assert writing_days(env, solve(env, **agent)).tolist() == np.eye(4)[day - 1].tolist()


def test_the_betas_of_a_naive_agent():
    env = ProcrastinationEnv()
    assert betas_for_day(env, 1) == [(0.6, 1)]
    assert betas_for_day(env, 4) == [(0, 0.6)]
    assert betas_for_day(env, 2) == betas_for_day(env, 3) == []


@given(st.lists(st.integers(1, 20), min_size=2, max_size=6), st.integers(1, 96), st.booleans())
def test_a_beta_lies_in_the_set_of_the_day_that_it_gives(costs, numerator, sophisticated):
    env, beta = ProcrastinationEnv(costs=costs), numerator / 97  # No ratio of costs equals it.
    days = writing_days(env, solve(env, beta=beta, sophisticated=sophisticated))
    for day, chance in enumerate(days, start=1):
        intervals = betas_for_day(env, day, sophisticated=sophisticated)
        assert any(low < beta < high for low, high in intervals) == (chance > 0)


def test_hazard_known_answer():
    assert hazard([0.25, 0.25, 0.5, 0]) == pytest.approx([0.25, 1 / 3, 1, 1])


@given(st.lists(st.integers(0, 9), min_size=1, max_size=10).filter(any))
def test_playing_the_hazard_gives_back_the_days(counts):
    shares = np.array(counts) / sum(counts)
    daily = hazard(shares)
    student = Scripted(lambda s: [1 - daily[s["day"] - 1], daily[s["day"] - 1]])
    assert writing_days(ProcrastinationEnv(horizon=len(counts)), student) == pytest.approx(shares)


def test_discounts_for_waiting():
    assert discounts_for_waiting({1: True, 5: False}) == pytest.approx((0.5, 0.5**0.2))
    assert discounts_for_waiting({1: False}) == (0, 0.5)
    assert discounts_for_waiting({1: False, 5: True}) is None


@given(st.floats(0.01, 0.999).filter(lambda discount: discount != 0.5))
def test_an_agents_discount_explains_its_own_choices(discount):
    waits = {d: solve(MarshmallowEnv(delay_minutes=d), discount).table[0, 1] == 1 for d in (1, 5)}
    low, high = discounts_for_waiting(waits)
    assert low < discount < high


@pytest.mark.parametrize("actions", [None, ["delay", "write"], ["write", "delay"]])
def test_the_day_of_writing_follows_the_actions_names(actions):
    evenings = pd.DataFrame({"day": [1, 2, 3], "action": ["delay", "delay", "write"]})
    student = imitation.fit(evenings, "day", actions=actions)
    assert writing_days(ProcrastinationEnv(), student).tolist() == [0, 0, 1, 0]
