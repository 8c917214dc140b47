"""The trader's chapter's environment, for the benchmarks that need a Box observation."""

from typing import Any

import gymnasium
import numpy as np
import torch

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


def expected_gain(model: Any) -> float:
    """A Stable-Baselines3 model's mean gain, worked back on a grid, so free of sampling noise."""
    gains = np.arange(-99.75, 100, 0.5)

    def tomorrow(today: np.ndarray) -> np.ndarray:
        # Up to a constant, a rising share is exp(2 * gain / 9) times as likely as a falling one.
        move, evidence = gains - today[:, None], today[:, None] / 9
        odds = np.exp(evidence - (move - 1) ** 2 / 18) + np.exp(-evidence - (move + 1) ** 2 / 18)
        return odds / odds.sum(axis=1, keepdims=True)

    moves, value = tomorrow(gains), gains
    for day in range(LAST_DAY - 1, 0, -1):
        states = torch.tensor(np.c_[gains, np.full(len(gains), day)], dtype=torch.float32)
        with torch.no_grad():
            sells = model.policy.get_distribution(states).distribution.probs[:, SELL].numpy()
        value = sells * gains + (1 - sells) * (moves @ value)
    return float((tomorrow(np.zeros(1)) @ value).item())
