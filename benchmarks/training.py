"""Our PPO settings against the default ones, on the same games in one run."""

import time

import gymnasium
import numpy as np
from stable_baselines3 import PPO

from benchmarks._result import Result
from benchmarks.trader import TraderEnv, expected_gain
from subrational import baselines
from subrational.baselines._tabular import policy_table
from subrational.envs import GambleEnv, MarshmallowEnv, ProcrastinationEnv, TabularEnv, UltimatumEnv
from subrational.imitation.network import one_thread
from subrational.players import TablePlayer
from subrational.solver import evaluate

_DISCOUNT = 0.99
_SEEDS = 2
_MOST_ROLLOUTS = 8
_TRADER_GOAL = 5.0
_MOST_TRADER_ROLLOUTS = 100
# Training draws its episodes from other seeds.
_FRESH = 1000


def measure() -> list[Result]:
    baselines.train(MarshmallowEnv(), seeds=1, updates=1)  # Pays for torch's late imports.
    games = [UltimatumEnv(), MarshmallowEnv(), GambleEnv(), ProcrastinationEnv()]
    return [*(result for game in games for result in _compare(game)), _cart_pole(), *_trader()]


def _cart_pole() -> Result:
    env = gymnasium.make("CartPole-v1")
    agents = baselines.train(env, progress=False).agents
    lengths = [evaluate(env, agent, episodes=100, seed=_FRESH) for agent in agents]
    detail = f"median of five seeds, each on 100 fresh episodes: {np.round(lengths).tolist()}"
    return Result("CartPole-v1", float(np.median(lengths)), "steps", detail, at_least=195)


def _trader() -> list[Result]:
    """Both sides are judged as they play when they draw their actions from their chances."""
    env = TraderEnv()
    started = time.process_time()
    agents = baselines.train(env, progress=False).agents
    our_seconds = (time.process_time() - started) / len(agents)
    gains = [evaluate(env, agent, episodes=100_000, seed=_FRESH) for agent in agents]
    seconds, steps = np.median([_default_trader(seed) for seed in range(3)], axis=0)
    judged = f"median of five seeds, each on 100,000 fresh episodes: {np.round(gains, 2).tolist()}"
    timed = (
        f"per seed, our whole call takes {our_seconds:.1f} CPU-s with its curve; default PPO takes "
        f"{seconds:.0f} CPU-s and {steps:,.0f} steps (median of three seeds, without the judging), "
        f"stopped on reaching ${_TRADER_GOAL:.1f} or after {_MOST_TRADER_ROLLOUTS} rollouts"
    )
    return [
        Result("Trader policy", float(np.median(gains)), "dollars", judged, at_least=_TRADER_GOAL),
        Result("Trader training", seconds / our_seconds, "times cheaper", timed, at_least=10),
    ]


def _default_trader(seed: int) -> tuple[float, int]:
    """The CPU time and the steps that default PPO takes to reach the goal."""
    seconds = 0.0
    with one_thread():
        model = PPO("MlpPolicy", TraderEnv(), seed=seed, device="cpu")
        for _ in range(_MOST_TRADER_ROLLOUTS):
            started = time.process_time()
            model.learn(model.n_steps, reset_num_timesteps=False)
            seconds += time.process_time() - started
            if expected_gain(model) >= _TRADER_GOAL:
                break
    return seconds, model.num_timesteps


def _compare(env: TabularEnv) -> list[Result]:
    started = time.process_time()
    training = baselines.train(env, _DISCOUNT, seeds=_SEEDS)
    our_seconds = (time.process_time() - started) / _SEEDS
    ours = training.curve.groupby("seed")["value"].last().mean()
    seconds, values = np.mean([_default(env, seed, ours) for seed in range(_SEEDS)], axis=0)
    detail = (
        f"per seed, ours {our_seconds:.2f} CPU-s for a return of {ours:.3f}; default PPO "
        f"{seconds:.1f} CPU-s for {values:.3f}, stopped on matching ours or after "
        f"{_MOST_ROLLOUTS} rollouts; optimum {training.optimum:.3f}"
    )
    name = type(env).__name__.removesuffix("Env")
    return [
        Result(f"{name} training", seconds / our_seconds, "times cheaper", detail, at_least=10),
        Result(f"{name} policy", training.optimum - ours, "below the optimum", at_most=0.02),
    ]


def _default(env: TabularEnv, seed: int, goal: float) -> tuple[float, float]:
    """The CPU time that default PPO takes to match `goal`, and the return that it reached."""
    with one_thread():
        started = time.process_time()
        model = PPO("MlpPolicy", env, seed=seed, device="cpu")
        for _ in range(_MOST_ROLLOUTS):
            model.learn(model.n_steps, reset_num_timesteps=False)
            value = evaluate(env, TablePlayer(env, policy_table(model, env)), _DISCOUNT)
            if value >= goal:
                break
        return time.process_time() - started, value
