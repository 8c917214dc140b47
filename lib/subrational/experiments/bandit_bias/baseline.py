"""PPO in the bandit tasks, scored on the transfer test against the best possible play."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from subrational.baselines import check_effort
from subrational.envs.bandit import ABSENT, BanditEnv, Schedule, Task, observations
from subrational.errors import check_whole

__all__ = ["BanditTraining", "train"]


@dataclass(frozen=True, eq=False)
class BanditTraining:
    """The agents that several seeds gave.

    Attributes:
        curve: per `seed` and number of `steps`, the `value` of the policy as it then explored: its
            expected mean payout per transfer trial, over runs that it never trained on.
        optimum: that value for a player who knows every machine's mean.
        shortfalls: per seed, how far the trained agent's likeliest choices fall short of the
            optimum, as a share of the gap between the best and the worst play.
        trials: those choices, as `theory.bandit.score` reads them, with the seed as `model`.
    """

    curve: pd.DataFrame
    optimum: float
    shortfalls: list[float]
    trials: pd.DataFrame

    @property
    def agents(self) -> list[pd.DataFrame]:
        """Each seed's trials."""
        return [trials for _, trials in self.trials.groupby("model")]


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
    from subrational.experiments.bandit_bias._trials import chances_by_steps

    env = BanditEnv(task=task, transfer=transfer)
    task = env.task
    first_seed = check_whole("first_seed", first_seed, 0, 2**31)
    # Entropy of two words gives a stream that no training seed does.
    test = task.draw(runs, np.random.default_rng([0, 1]))
    seen = observations(test)
    pairs = task.means[test.options[:, test.training :, :2]]
    best, worst = pairs.max(axis=2).mean(), pairs.min(axis=2).mean()

    def value(chances: NDArray[np.float64]) -> float:
        return float((chances[:, test.training :, :2] * pairs).sum(axis=2).mean())

    curve, shortfalls, trials = [], [], []
    for seed in range(first_seed, first_seed + seeds):
        history = chances_by_steps(env, seed, updates, seen)
        curve += [(seed, steps, value(chances)) for steps, chances in history.items()]
        choices = history[max(history)].argmax(axis=2)
        greedy = value(np.eye(test.options.shape[2])[choices])
        shortfalls.append(float((best - greedy) / (best - worst)) if best > worst else 0.0)
        trials.append(_table(test, choices).assign(model=seed))
    return BanditTraining(
        pd.DataFrame(curve, columns=["seed", "steps", "value"]),
        float(best),
        shortfalls,
        pd.concat(trials, ignore_index=True),
    )


def _table(test: Schedule, choices: NDArray[np.int64]) -> pd.DataFrame:
    offered = choices < (test.options >= 0).sum(axis=2)
    return test.table(np.where(offered, choices, ABSENT))
