"""The whole method, in every kind of observation that it accepts."""

import gymnasium
import numpy as np
import pandas as pd
import pytest
from gymnasium.spaces import Box, Discrete, MultiDiscrete, Tuple
from stable_baselines3.common.vec_env import DummyVecEnv

from subrational import SubrationalError, baselines, experiments, imitation, solver
from subrational.envs.spaces import numbers
from subrational.players import Scripted

SPACES = [
    Discrete(10),
    Discrete(10, start=-2),
    MultiDiscrete([10]),
    MultiDiscrete([10, 2], start=[1, 1]),
    MultiDiscrete([[10, 2], [2, 2]]),
    Box(0, 9, ()),
    Box(0, 9, (1,)),
    Box(0, 9, (1,), np.int64),
    Box(0, 9, (1, 2), np.float64),
    Tuple([Discrete(10)]),
    Tuple([Discrete(10), Box(0, 1, (2,))]),
    Tuple([Box(0, 9, (2,)), Discrete(2)]),
    Tuple([Box(0, 9, (1,)), Box(0, 1, (1,))]),
    Tuple([Box(0, 9, ()), Box(0, 1, ())]),
]


class HighOrLow(gymnasium.Env):
    """Pays 1 for saying whether the observation's first number is above `middle`."""

    def __init__(self, space, middle=4.5):
        self.observation_space, self.action_space, self.middle = space, Discrete(2), middle

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.observation_space.seed(int(self.np_random.integers(2**31)))
        self.shown = self.observation_space.sample()
        return self.shown, {}

    def step(self, action):
        assert self.action_space.contains(action)
        return self.shown, float(action == (numbers(self.shown)[0] > self.middle)), True, False, {}


def flawless(env):
    rows = pd.DataFrame([numbers(env.reset(seed=seed)[0]) for seed in range(150)]).add_prefix("x")
    return imitation.fit(rows.assign(action=rows["x0"] > env.middle), list(rows), actions=[0, 1])


@pytest.mark.parametrize("space", SPACES, ids=str)
def test_a_saved_network_plays_alone_in_a_vec_env_and_under_ppo(space, tmp_path):
    env = HighOrLow(space)
    flawless(env).network(env).save(tmp_path / "network.json")
    agent = imitation.load(tmp_path / "network.json")

    alone = [env.step(agent.predict(env.reset(seed=seed)[0])[0])[1] for seed in range(200, 300)]
    assert np.mean(alone) > 0.9
    for count in (1, 2, 3):
        games = DummyVecEnv([lambda: HighOrLow(space)] * count)
        games.seed(300)
        together = [games.step(agent.predict(games.reset())[0])[1] for _ in range(50)]
        assert np.mean(together) > 0.9
    run = baselines.train(env, start=agent, seeds=1, updates=1, episodes=100, progress=False)
    assert solver.evaluate(env, run, episodes=100) > 0.9


def test_a_lone_number_is_learnt_from_rewards():
    run = baselines.train(HighOrLow(Box(0, 9, ())), seeds=1, updates=5, progress=False)
    assert run.curve["reward"].iloc[0] < 0.6 < 0.8 < run.curve["reward"].iloc[-1]


def test_numbers_that_single_precision_cannot_tell_apart_are_named():
    env = HighOrLow(Box(1.7e9, 1.7e9 + 100, (1,), np.float64), middle=1.7e9 + 50)
    with pytest.raises(SubrationalError, match=r"seven digits.* 'x0' near 1.7e"):
        flawless(env).network(env)


@pytest.mark.parametrize(
    ("observation", "reward", "message"),
    [
        ([1.0], 0, "promises 2 finite numbers"),
        ([1.0, 2.0, 3.0], 0, "promises 2 finite numbers"),
        ([1.0, np.nan], 0, "promises 2 finite numbers"),
        ({"gain": 1, "day": 2}, 0, "promises 2 finite numbers"),
        ([1.0, 2.0], None, "one finite number, not None"),
        ([1.0, 2.0], np.nan, "one finite number, not nan"),
        ([1.0, 2.0], np.ones(2), "one finite number"),
    ],
)
def test_a_slip_in_the_environment_is_named(observation, reward, message):
    class Slipping(HighOrLow):
        def reset(self, *, seed=None, options=None):
            return observation, {}

        def step(self, action):
            return observation, reward, True, False, {}

    env, words = Slipping(Box(0, 9, (2,))), {"name": "x", "situation": "A game.", "describe": str}
    with pytest.raises(SubrationalError, match=message):
        experiments.from_env(env, state=["a", "b"], answers={"no": 0, "yes": 1}, **words)
    with pytest.raises(SubrationalError, match=message):
        baselines.train(env, seeds=1, updates=1)
    if reward is None or np.any(reward):
        with pytest.raises(SubrationalError, match=message):
            solver.evaluate(env, Scripted(lambda observation: [1, 0]), episodes=1)
