"""Agents that maximise reward, trained by Stable-Baselines3's PPO."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import ceil
from typing import Any

import gymnasium
import numpy as np
import pandas as pd
from tqdm import tqdm

from subrational.envs.spaces import check_spaces, exact_rules
from subrational.errors import SubrationalError, check_number, check_whole
from subrational.players import TablePlayer
from subrational.solver import evaluate, solve, worst_value

__all__ = ["Training", "summarise", "train"]

# An agent counts as optimal within this share of the gap between the best and the worst play.
TOLERANCE = 0.02

_MOST_SEEDS = 100
_MOST_UPDATES = 10_000
_MOST_UPDATES_IN_ALL = 25_000


@dataclass(frozen=True, eq=False)
class Training:
    """The agents that several seeds gave.

    Attributes:
        agents: one per seed. In a tabular game it takes the trained network's likeliest action.
            In any other it is the `imitation.Network` itself.
        curve: per `seed` and number of `steps`, the `reward` (undiscounted) and `value`
            (discounted) of the policy as it then explored: exact in a tabular game, and otherwise
            a mean over seeded episodes.
        optimum: in a tabular game, the best discounted return. Otherwise None.
        shortfalls: in a tabular game, each agent's distance from the optimum, as a share of the
            gap between the best and the worst play.
        history: in a tabular game, the exploring player behind each row of `curve`.
    """

    agents: list[Any]
    curve: pd.DataFrame
    optimum: float | None
    shortfalls: list[float]
    history: list[TablePlayer] = field(default_factory=list, repr=False)

    @property
    def actions(self) -> tuple[Any, ...]:
        return self.agents[0].actions

    def probabilities(self, state: Any) -> np.ndarray:
        """The agents' average play, so that a training can take a seat as one player."""
        return np.mean([agent.probabilities(state) for agent in self.agents], axis=0)

    def chances_for(self, observations: Any) -> np.ndarray:
        """A row of `probabilities` for each row of `observations`."""
        if self.optimum is not None:
            return np.array([self.probabilities(each) for each in observations])
        return np.mean([agent.chances_for(observations) for agent in self.agents], axis=0)


def train(
    env: gymnasium.Env,
    discount: float = 1.0,
    *,
    seeds: int = 5,
    first_seed: int = 0,
    steps: int | None = None,
    updates: int | None = None,
    learning_rate: float | None = None,
    ppo: Mapping[str, Any] | None = None,
    start: Any = None,
    state: Sequence[str] | None = None,
    episodes: int | None = None,
    progress: bool | None = None,
) -> Training:
    """Train PPO once per seed. The agent sees only observations and rewards.

    Args:
        env: any Gymnasium environment with Discrete actions. A `TabularEnv` is scored exactly,
            unless a wrapper may change its rules.
        discount: what a reward one step later is worth.
        seeds, first_seed: how many agents to train, up to 100, and the first one's seed.
        steps, updates: the effort per seed, in either unit. An update learns from about 1,000
            steps. The default is 25 updates in a tabular game, and otherwise 50. The limits are
            10,000 updates, and 25,000 over all seeds.
        learning_rate: by default 0.15 in a tabular game. Otherwise it starts at 0.005 and falls.
        ppo: options for Stable-Baselines3's `PPO`, such as `{"ent_coef": 0.01}`.
        start: an imitation or its network to go on from, which is left as it is. A tabular game
            takes any player, and adds one random move in a hundred so that it can explore.
        state: names for the observation's numbers, so that the agents also read states by name.
        episodes: how many to average for each point of a curve that is not exact. By default as
            many as training played between two points, from 10 to 1,000.
        progress: whether to show a bar. A tabular game is quick, so by default it shows one only
            in a terminal.

    >>> from subrational.envs import UltimatumEnv
    >>> proposer = train(UltimatumEnv(), seeds=1)
    >>> int(proposer.probabilities({"pot": 10, "attempt": 1}).argmax()), proposer.optimum
    (1, 9.0)
    """
    check_spaces(env)
    discount = check_number("discount", discount, 0, 1)
    check_effort(seeds, 1 if updates is None else updates)
    first_seed = check_whole("first_seed", first_seed, 0, 2**31)
    rate = None if learning_rate is None else check_number("learning_rate", learning_rate, 0)
    episodes = None if episodes is None else check_whole("episodes", episodes, 1, 100_000)
    if steps is not None and updates is not None:
        raise SubrationalError("steps and updates both set the effort. Give one of them.")
    # These import torch, which takes seconds.
    from subrational.baselines._sampled import SampledTrainer
    from subrational.baselines._tabular import TabularTrainer
    from subrational.baselines.ppo import checked_options

    options, rules = checked_options({} if ppo is None else ppo), exact_rules(env)
    trainer = (
        SampledTrainer(env, discount, rate, start, options, state, episodes)
        if rules is None
        else TabularTrainer(rules, discount, rate, start, options)
    )
    if steps is not None:
        most = trainer.steps_per_update * min(_MOST_UPDATES, _MOST_UPDATES_IN_ALL // seeds)
        updates = ceil(check_whole("steps", steps, 1, most) / trainer.steps_per_update)
    updates = updates or trainer.usual_updates

    agents, rows = [], []
    in_terminal_only = progress is None and rules is not None
    hidden = None if in_terminal_only else progress is False
    with tqdm(total=seeds * (updates + 1), unit="update", disable=hidden, leave=False) as bar:
        for seed in range(first_seed, first_seed + seeds):
            agent, points = trainer.run(seed, updates, bar.update)
            agents.append(agent)
            rows += [(seed, *point) for point in points]
    curve = pd.DataFrame(rows, columns=["seed", "steps", "reward", "value", "player"])
    history = curve.pop("player").tolist()
    if rules is None:
        return Training(agents, curve, None, [])
    optimum = solve(rules, discount).value
    gap = optimum - worst_value(rules, discount)
    shortfalls = [(optimum - evaluate(rules, a, discount)) / gap if gap else 0.0 for a in agents]
    return Training(agents, curve, optimum, shortfalls, history)


def check_effort(seeds: int, updates: int) -> None:
    """Refuse at once a training that would run for hours."""
    total = check_whole("seeds", seeds, 1, _MOST_SEEDS)
    total *= check_whole("updates", updates, 1, _MOST_UPDATES)
    if total > _MOST_UPDATES_IN_ALL:
        raise SubrationalError(
            f"{seeds} seeds of {updates:,} updates are over the limit of {_MOST_UPDATES_IN_ALL:,} "
            "updates in all. Train in parts, each with its own first_seed."
        )


def summarise(trainings: Mapping[str, Training]) -> pd.DataFrame:
    """For each named training, the exact optimum and how many seeds came within 2% of it.

    One with no optimum has its last value in their place: the median and the lowest of its seeds.
    """
    rows: list[dict[str, Any]] = []
    for name, run in trainings.items():
        if run.optimum is None:
            last = run.curve.groupby("seed")["value"].last()
            rows.append({"agent": name, "median seed": last.median(), "lowest seed": last.min()})
        else:
            reached = f"{sum(s <= TOLERANCE for s in run.shortfalls)} of {len(run.agents)}"
            rows.append(
                {"agent": name, "exact optimum": run.optimum, "seeds that reach it": reached}
            )
    return pd.DataFrame(rows)
