"""Our PPO settings against the default ones, on the same games in one run."""

import time

import numpy as np
from stable_baselines3 import PPO

from benchmarks._result import Result
from subrational import baselines
from subrational.baselines._tabular import policy_table
from subrational.envs import GambleEnv, MarshmallowEnv, ProcrastinationEnv, TabularEnv, UltimatumEnv
from subrational.imitation.torch_state import one_thread
from subrational.players import TablePlayer
from subrational.solver import evaluate

_DISCOUNT = 0.99
_SEEDS = 2
_MOST_ROLLOUTS = 8


def measure() -> list[Result]:
    baselines.train(MarshmallowEnv(), seeds=1, updates=1)  # Pays for torch's late imports.
    games = [UltimatumEnv(), MarshmallowEnv(), GambleEnv(), ProcrastinationEnv()]
    return [result for game in games for result in _compare(game)]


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
