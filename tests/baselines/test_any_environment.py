import threading
from copy import deepcopy

import gymnasium
import numpy as np
import pandas as pd
import pytest
import torch
from gymnasium import wrappers
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor

from benchmarks.trader import TraderEnv
from subrational import SubrationalError, baselines, imitation, llm, solver
from subrational.envs import MarshmallowEnv, UltimatumEnv
from subrational.players import Scripted

BRIEF = {"seeds": 1, "updates": 1, "episodes": 5, "progress": False}


@pytest.fixture(scope="module")
def anxious():
    answers = llm.load("trader", personas="anxious")
    return imitation.fit(answers, ["gain", "day"], actions=[0, 1]).network(TraderEnv())


def test_it_learns_to_balance_a_pole():
    env = gymnasium.make("CartPole-v1")
    run = baselines.train(env, seeds=1, steps=20_000, episodes=10, progress=False)
    assert run.optimum is None and run.shortfalls == []
    assert run.curve["steps"].iloc[[0, -1]].tolist() == [0, 20_480]
    assert run.curve["value"].iloc[0] < 40
    assert evaluate_policy(run.agents[0], Monitor(env), 5)[0] > 80
    assert list(baselines.summarise({"PPO": run})) == ["agent", "median seed", "lowest seed"]


class Sign(gymnasium.Env):
    """Pays for naming the side of `centre` on which a number lies."""

    action_space = gymnasium.spaces.Discrete(2)
    observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (1,))

    def __init__(self, centre, unit, pay):
        self.centre, self.unit, self.pay = centre, unit, pay

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.side = self.np_random.normal()
        return np.float32([self.centre + self.unit * self.side]), {}

    def step(self, action):
        return np.float32([0]), self.pay * (action == (self.side > 0)), True, False, {}


@pytest.mark.parametrize(("centre", "unit", "pay"), [(5e4, 1e3, 1e4), (0, 1e-4, 1e-3)])
def test_the_units_of_observation_and_reward_do_not_matter(centre, unit, pay):
    run = baselines.train(Sign(centre, unit, pay), **BRIEF | {"updates": 8, "episodes": 100})
    assert run.curve["reward"].iloc[-1] / pay > 0.85


def test_short_episodes_are_measured_a_thousand_at_a_time():
    env = Sign(0, 1, 1)
    run = baselines.train(env, **BRIEF | {"episodes": None})
    assert run.curve["reward"].iloc[-1] == solver.evaluate(env, run.agents[0], episodes=1000)


@pytest.mark.parametrize("name", ["Blackjack-v1", "FrozenLake-v1"])
def test_a_seed_fixes_a_run_on_discrete_observations(name, tmp_path):
    env, before = gymnasium.make(name), torch.get_rng_state()
    first, second = (baselines.train(env, **BRIEF).agents[0] for _ in range(2))
    assert torch.equal(before, torch.get_rng_state())
    first.save(tmp_path / "agent.json")
    seen, _ = env.reset(seed=0)
    for other in (second, imitation.load(tmp_path / "agent.json")):
        assert other.probabilities(seen) == pytest.approx(first.probabilities(seen))


def test_it_goes_on_from_an_imitation_and_leaves_that_alone(anxious):
    env, weights = TraderEnv(), deepcopy(anxious.state_dict())
    run = baselines.train(env, 0.9, start=anxious, **BRIEF | {"episodes": 50})
    assert run.curve.loc[0, "reward"] == solver.evaluate(env, anxious, episodes=50)
    assert run.curve.loc[0, "value"] == solver.evaluate(env, anxious, 0.9, episodes=50)
    assert all(torch.equal(part, anxious.state_dict()[name]) for name, part in weights.items())
    assert not torch.equal(weights["action_net.weight"], run.agents[0].action_net.weight)
    assert run.probabilities({"day": 5, "gain": 15})[1] > 0.9


def test_a_tabular_game_goes_on_from_any_player():
    even_split = Scripted(lambda state: np.eye(11)[5])
    run = baselines.train(UltimatumEnv(), start=even_split, seeds=1)
    assert run.curve["value"].iloc[0] == pytest.approx(5, abs=0.05)
    assert run.curve["value"].iloc[-1] > 7
    assert [solver.evaluate(UltimatumEnv(), p) for p in run.history] == list(run.curve["reward"])


def test_a_wrapper_keeps_the_exact_curve_unless_it_may_change_the_game():
    bare = baselines.train(MarshmallowEnv(), **BRIEF)
    made = baselines.train(Monitor(gymnasium.make("subrational/Marshmallow-v0")), **BRIEF)
    pd.testing.assert_frame_equal(made.curve, bare.curve)
    punished = wrappers.TransformReward(MarshmallowEnv(delay_minutes=1), lambda reward: -reward)
    run = baselines.train(punished, **BRIEF | {"updates": 3, "episodes": 20})
    assert run.optimum is None and run.curve["reward"].max() <= -1


def test_a_tabular_game_whose_observation_is_wrapped_trains_on_that():
    run = baselines.train(wrappers.FlattenObservation(MarshmallowEnv(delay_minutes=2)), **BRIEF)
    assert run.curve["reward"].between(1, 2).all()


def test_options_reach_ppo(tmp_path):
    ppo = {"n_steps": 64, "learning_rate": 0.0, "policy_kwargs": {"net_arch": [5]}}
    run = baselines.train(TraderEnv(), ppo=ppo, **BRIEF)
    assert run.curve["reward"].nunique() == 1
    run.agents[0].save(tmp_path / "agent.json")
    assert imitation.load(tmp_path / "agent.json").action_net.in_features == 5


def test_progress_is_shown_unless_turned_off(capsys):
    baselines.train(TraderEnv(), **BRIEF)
    assert capsys.readouterr().err == ""
    baselines.train(TraderEnv(), **BRIEF | {"progress": None})
    assert "update" in capsys.readouterr().err


def uncopyable():
    env = TraderEnv()
    env.lock = threading.Lock()
    return env


@pytest.mark.parametrize(
    ("env", "options", "message"),
    [
        (gymnasium.make("Pendulum-v1"), {}, "DiscretizeAction"),
        ("CartPole-v1", {}, "gymnasium.make"),
        (uncopyable(), {}, "cannot be copied"),
        (TraderEnv(), {"steps": 10**9}, "steps must be a whole number from 1 to"),
        (TraderEnv(), {"steps": 100, "updates": 1}, "Give one"),
        (TraderEnv(), {"ppo": {"entcoef": 0.1}}, "Did you mean 'ent_coef'"),
        (TraderEnv(), {"ppo": {"batch_size": 1}}, "PPO refuses"),
        (TraderEnv(), {"ppo": {"ent_coef": "high"}}, "ent_coef must be a number"),
        (TraderEnv(), {"ppo": {"policy_kwargs": {"net_arch": {"pi": [8]}}}}, "net_arch must list"),
        (TraderEnv(), {"state": ["gain"]}, "2 numbers"),
        (TraderEnv(), {"start": "anxious"}, "start must be"),
    ],
)
def test_bad_input_is_named(env, options, message):
    with pytest.raises(SubrationalError, match=message):
        baselines.train(env, progress=False, **options)


def test_a_start_from_another_game_is_refused(anxious):
    with pytest.raises(SubrationalError, match="start observes"):
        baselines.train(gymnasium.make("CartPole-v1"), start=anxious)
