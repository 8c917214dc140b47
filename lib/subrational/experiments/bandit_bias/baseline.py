"""PPO with a linear policy in the bandit tasks, scored on the transfer test."""

from typing import Any

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecEnv

from subrational.baselines import Training, check_effort
from subrational.baselines.batch import BatchedEnv
from subrational.baselines.ppo import history
from subrational.envs.bandit import ABSENT, BanditEnv, Task, observations
from subrational.errors import check_whole

__all__ = ["train"]

_COPIES = 1024
_OPTIONS = {
    "learning_rate": 0.3,
    "n_steps": 1,
    "batch_size": _COPIES,
    "n_epochs": 3,
    "policy_kwargs": {"net_arch": []},
}


class BanditTraining(Training):
    """A training whose `agents` are tables: each seed's likeliest choices in the test's trials.

    Its `curve`, `optimum` and `shortfalls` measure the mean payout per transfer trial.
    """

    @property
    def trials(self) -> pd.DataFrame:
        """All those trials, as `fitting.bandit.score` reads them, with the seed as `model`."""
        return pd.concat(self.agents, ignore_index=True)


def train(
    task: int | Task,
    *,
    transfer: bool = True,
    seeds: int = 5,
    first_seed: int = 0,
    updates: int = 20,
    runs: int = 100,
) -> BanditTraining:
    """Train PPO once per seed on the trials of `BanditEnv`, then test it on `runs` fresh runs.

    With `transfer` off, the agent practises training rounds alone and first meets a transfer trial
    in the test, as the language models do.
    """
    check_effort(seeds, updates)
    env = BanditEnv(task=task, transfer=transfer)
    first_seed = check_whole("first_seed", first_seed, 0, 2**31)
    # A seed of two numbers gives runs that no training, seeded by one, can meet.
    test = env.task.draw(runs, np.random.default_rng([0, 1]))
    seen = torch.tensor(observations(test))
    pairs = env.task.means[test.options[:, test.training :, :2]]
    best, worst = pairs.max(axis=2).mean(), pairs.min(axis=2).mean()

    def look(model: PPO) -> NDArray[np.float64]:
        return model.policy.action_net(seen).detach().softmax(2).double().numpy()

    def value(chances: NDArray[np.float64]) -> float:
        return float((chances[:, test.training :, :2] * pairs).sum(axis=2).mean())

    points, shortfalls, agents = [], [], []
    for seed in range(first_seed, first_seed + seeds):
        by_steps = history(_BatchedTrials(env, seed), seed, updates, _OPTIONS, look)
        points += [(seed, steps, value(chances)) for steps, chances in by_steps.items()]
        choices = by_steps[max(by_steps)].argmax(axis=2)
        greedy = value(np.eye(test.options.shape[2])[choices])
        shortfalls.append(float((best - greedy) / (best - worst)) if best > worst else 0.0)
        offered = choices < (test.options >= 0).sum(axis=2)
        agents.append(test.table(np.where(offered, choices, ABSENT)).assign(model=seed))
    curve = pd.DataFrame(points, columns=["seed", "steps", "value"])
    return BanditTraining(agents, curve, float(best), shortfalls)


class _BatchedTrials(BatchedEnv):
    """Deals each copy one trial of a fresh run, with the environment's observation and reward.

    No choice changes what a run shows next, so each trial is an episode of its own.
    """

    def __init__(self, env: BanditEnv, seed: int) -> None:
        self._bandit, self._rng = env, np.random.default_rng(seed)
        self._env: Any = env
        VecEnv.__init__(self, _COPIES, env.observation_space, env.action_space)
        self._infos = [{} for _ in range(_COPIES)]

    def reset(self) -> NDArray[Any]:
        schedule = self._bandit.task.draw(16, self._rng)
        runs, trials = schedule.contexts.shape
        last = trials if self._bandit.transfer else schedule.training
        dealt = tuple(self._rng.integers([runs, last], size=(_COPIES, 2)).T)
        self._payouts = np.nan_to_num(schedule.payouts[dealt])
        return observations(schedule)[dealt]

    def step_wait(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[dict[str, Any]]]:
        rewards = self._payouts[np.arange(_COPIES), self._actions]
        rewards = rewards / (np.abs(self._bandit.task.means).max() or 1)
        return self.reset(), rewards, np.ones(_COPIES, dtype=bool), self._infos
