"""The trader's chapter's environment, for the benchmarks that need a Box observation."""

from typing import Any

import gymnasium
import numpy as np

HOLD, SELL = 0, 1
LAST_DAY = 20


class TraderEnv(gymnasium.Env):
    """Hold or sell a share whose price drifts up or down by $1 a day, as a hidden coin decides.

    The observation is the `gain` so far and the `day`. The one reward is the gain at the sale.
    """

    def __init__(self) -> None:
        low, high = np.array([[-100, 1], [100, LAST_DAY]], dtype=np.float32)
        self.observation_space = gymnasium.spaces.Box(low, high)
        self.action_space = gymnasium.spaces.Discrete(2)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[np.ndarray, dict]:
        super().reset(seed=seed)
        self.drift = 1 if self.np_random.random() < 0.5 else -1
        self.gain, self.day = 0.0, 0
        self.move()
        return self.observe(), {}

    def step(self, action: int) -> tuple[np.ndarray, float, bool, bool, dict]:
        if action == HOLD:
            self.move()
        sold = bool(action == SELL or self.day == LAST_DAY)
        return self.observe(), self.gain if sold else 0.0, sold, False, {}

    def move(self) -> None:
        self.gain += self.np_random.normal(self.drift, 3)
        self.day += 1

    def observe(self) -> np.ndarray:
        return np.array([self.gain, self.day], dtype=np.float32)
