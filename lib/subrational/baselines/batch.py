"""Many copies of a tabular environment stepped at once, as Stable-Baselines3 expects."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from stable_baselines3.common.vec_env import VecEnv

from subrational.envs import END, TabularEnv


class BatchedEnv(VecEnv):
    """Draws from the environment's own tables with NumPy, in place of a Python call per copy.

    Rewards are divided by the largest, so that one learning rate serves every unit of reward.
    """

    def __init__(self, env: TabularEnv, copies: int, seed: int) -> None:
        self._env = env
        self._rng = np.random.default_rng(seed)
        self._rewards = (env.rewards / (np.abs(env.rewards).max() or 1)).astype(np.float32)
        self._cumulative = env.chances.cumsum(axis=2)
        self._cumulative /= self._cumulative[..., -1:]
        super().__init__(copies, env.observation_space, env.action_space)
        self._infos: list[dict[str, Any]] = [{} for _ in range(copies)]

    def reset(self) -> NDArray[np.int64]:
        self._places = self._starts(self.num_envs)
        return self._places

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[dict[str, Any]]]:
        draws = self._rng.random((self.num_envs, 1))
        branches = (draws >= self._cumulative[self._places, self._actions]).sum(axis=1)
        cells = (self._places, self._actions, branches)
        self._places = self._env.successors[cells]
        ended = self._places == END
        self._places[ended] = self._starts(int(ended.sum()))
        return self._places, self._rewards[cells], ended, self._infos

    def _starts(self, count: int) -> NDArray[np.int64]:
        return self._rng.choice(len(self._env.states), size=count, p=self._env.start_chances)

    def close(self) -> None:
        """There is nothing to release."""

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self._env, attr_name)] * self.num_envs

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        raise NotImplementedError("The copies share one set of rules, which cannot change.")

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> list:
        raise NotImplementedError("The copies are rows of an array and have no methods.")

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False] * self.num_envs
