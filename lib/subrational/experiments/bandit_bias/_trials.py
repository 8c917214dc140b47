"""PPO with a linear policy on the trials of `BanditEnv`, many at once."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecEnv

from subrational.baselines.batch import BatchedEnv
from subrational.baselines.ppo import history
from subrational.envs.bandit import BanditEnv, observations

_COPIES = 1024
_OPTIONS = {
    "learning_rate": 0.3,
    "n_steps": 1,
    "batch_size": _COPIES,
    "n_epochs": 3,
    "policy_kwargs": {"net_arch": []},
}


class BatchedTrials(BatchedEnv):
    """Deals each copy one trial of a fresh run, with the environment's observation and reward.

    No choice changes what a run shows next, so each trial is an episode of its own.
    """

    def __init__(self, env: BanditEnv, copies: int, seed: int) -> None:
        self._bandit, self._rng = env, np.random.default_rng(seed)
        self._env: Any = env
        VecEnv.__init__(self, copies, env.observation_space, env.action_space)
        self._infos = [{} for _ in range(copies)]

    def reset(self) -> NDArray[Any]:
        schedule = self._bandit.task.draw(16, self._rng)
        runs, trials = schedule.contexts.shape
        last = trials if self._bandit.transfer else schedule.training
        dealt = tuple(self._rng.integers([runs, last], size=(self.num_envs, 2)).T)
        self._payouts = np.nan_to_num(schedule.payouts[dealt])
        return observations(schedule)[dealt]

    def step_wait(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[dict[str, Any]]]:
        rewards = self._payouts[np.arange(self.num_envs), self._actions]
        rewards = rewards / (np.abs(self._bandit.task.means).max() or 1)
        return self.reset(), rewards, np.ones(self.num_envs, dtype=bool), self._infos


def chances_by_steps(
    env: BanditEnv, seed: int, updates: int, seen: NDArray[np.float32]
) -> dict[int, NDArray[np.float64]]:
    """The policy's chances on the observations `seen`, before training and after each update."""

    def chances(model: PPO) -> NDArray[np.float64]:
        with torch.no_grad():
            return model.policy.action_net(torch.tensor(seen)).softmax(2).double().numpy()

    return history(BatchedTrials(env, _COPIES, seed), seed, updates, _OPTIONS, chances)
