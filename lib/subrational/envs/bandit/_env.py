"""A bandit task with full feedback and a transfer test, as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from subrational.envs._tabular import index_in
from subrational.envs.bandit._tasks import Schedule, Task, get_task
from subrational.errors import SubrationalError, check_flag


class BanditEnv(gymnasium.Env):
    """Pick among slot machines in fixed groups, then between every pair with no feedback.

    Actions: the listed position to pick. Picking a third of two machines forfeits the trial.
    Observation: per position, whether a machine is there, its mean payout so far on a scale from
        the lowest payout seen (-1) to the highest (1), and its mean standing among the machines
        beside it, from worst (-1) to best (1). `info["state"]` names the machines.
    Reward: the chosen machine's payout. In training `info["payouts"]` has those of all on offer.
    Ending: after the last trial.

    Args:
        task: the number of one of the five tasks of Hayes et al. (2024), or a `Task` of your own.
        transfer: whether the transfer test follows training.
    """

    def __init__(
        self, *, task: int | Task = 3, transfer: bool = True, render_mode: str | None = None
    ) -> None:
        self.task = get_task(task)
        self.transfer = check_flag("transfer", transfer)
        self._width = max(len(group) for group in self.task.contexts)
        self.action_space = gymnasium.spaces.Discrete(self._width)
        self.observation_space = gymnasium.spaces.Box(-1, 1, (3 * self._width,), np.float32)
        self._trial = self._length = 0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.float32], dict[str, Any]]:
        super().reset(seed=seed)
        schedule = self.task.draw(1, self.np_random)
        self._observations = observations(schedule)[0]
        self._options, self._payouts = schedule.options[0].tolist(), schedule.payouts[0].tolist()
        self._training, self._trial = schedule.training, 0
        self._length = len(self._options) if self.transfer else self._training
        return self._observations[0].copy(), {"state": self._state(0)}

    def step(self, action: Any) -> tuple[NDArray[np.float32], float, bool, bool, dict[str, Any]]:
        if self._trial == self._length:
            raise SubrationalError("No episode is under way. Call reset() first.")
        action = index_in("The action", action, self._width)
        payouts = self._payouts[self._trial][: len(self._offered(self._trial))]
        shown = payouts if self._trial < self._training else []
        self._trial += 1
        trial = min(self._trial, self._length - 1)
        reward = payouts[action] if action < len(payouts) else 0.0
        info = {"state": self._state(trial), "payouts": shown}
        return self._observations[trial].copy(), reward, self._trial == self._length, False, info

    def _offered(self, trial: int) -> list[int]:
        return [option for option in self._options[trial] if option >= 0]

    def _state(self, trial: int) -> dict[str, Any]:
        phase = "training" if trial < self._training else "transfer"
        return {"trial": trial, "phase": phase, "options": self._offered(trial)}


def observations(schedule: Schedule) -> NDArray[np.float32]:
    """What `BanditEnv` shows before each trial of each run."""
    offered = schedule.options >= 0
    runs, trials, _ = offered.shape
    payouts = schedule.payouts[:, : schedule.training]
    low, high = np.nanmin(payouts, axis=2, keepdims=True), np.nanmax(payouts, axis=2, keepdims=True)

    # Each trial adds to the next one's totals, so that no observation holds its own payout.
    totals = np.zeros((3, runs, trials, schedule.options.max() + 1))
    run, trial, place = where = np.nonzero(offered[:, : schedule.training])
    cells = (run, trial + 1, schedule.options[run, trial, place])
    totals[0][cells], totals[1][cells] = 1, payouts[where]
    totals[2][cells] = _centred(payouts, low, high)[where]
    listed = np.where(offered, schedule.options, 0)[None]
    seen, paid, standing = np.take_along_axis(totals.cumsum(axis=2), listed, axis=3)

    latest = np.clip(np.arange(trials) - 1, 0, schedule.training - 1)
    lowest, highest = np.minimum.accumulate(low, axis=1), np.maximum.accumulate(high, axis=1)
    known, seen = offered & (seen > 0), np.maximum(seen, 1)
    mean = _centred(paid / seen, lowest[:, latest], highest[:, latest]).clip(-1, 1)
    features = np.stack([offered, known * mean, known * standing / seen], axis=3)
    return features.reshape(runs, trials, -1).astype(np.float32)


def _centred(values: NDArray, low: NDArray, high: NDArray) -> NDArray[np.float64]:
    return (2 * values - low - high) / np.where(high > low, high - low, np.inf)
