"""Finds the observations that an environment can show, by seeded random play."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from math import isfinite
from typing import Any

import gymnasium
import numpy as np

from subrational.envs.spaces import checked_reward, count_of_numbers, numbers
from subrational.errors import SubrationalError

# Each round plays some steps and keeps a few, so that few of them come from the same episode.
_STEPS_A_ROUND, _KEPT_A_ROUND = 400, 10
_LONGEST_EPISODE = 1000
# After this many rounds in a row with nothing new, the environment is taken to have no more.
_PATIENCE = 50


def different_observations(env: gymnasium.Env, seed: int) -> Iterator[tuple[Any, ...]]:
    """The numbers of observations at which a player must act, each once, as they are found.

    Late steps of an episode are drawn as often as early ones, though fewer episodes reach them.
    """
    rng = np.random.default_rng(seed)
    found: set[tuple[Any, ...]] = set()
    last_find = 0
    for round_ in count():
        visits = _visits(env, rng)
        for _ in range(_KEPT_A_ROUND):
            visits = {step: new for step, seen in visits.items() if (new := _unseen(seen, found))}
            if not visits:
                break
            candidates = visits[rng.choice(list(visits))]
            chosen = candidates[rng.integers(len(candidates))]
            found.add(chosen)
            last_find = round_
            yield chosen
        if round_ - last_find >= _PATIENCE:
            return


def _unseen(seen: list[tuple[Any, ...]], found: set[tuple[Any, ...]]) -> list[tuple[Any, ...]]:
    return [observation for observation in seen if observation not in found]


def _visits(env: gymnasium.Env, rng: np.random.Generator) -> dict[int, list[tuple[Any, ...]]]:
    """What one round of episodes showed, by the step's number within its episode."""
    visits = defaultdict(list)
    actions, played = int(env.action_space.n), 0  # type: ignore[attr-defined]
    size = count_of_numbers(env)
    while played < _STEPS_A_ROUND:
        # Even chances end a hold-or-sell game within days, so half the episodes favour an action.
        chances = rng.dirichlet(np.full(actions, rng.choice([0.1, 100])))
        observation, _ = env.reset(seed=int(rng.integers(2**31)))
        for step, action in enumerate(rng.choice(actions, _LONGEST_EPISODE, p=chances).tolist()):
            visits[step].append(_checked_numbers(observation, size))
            observation, reward, terminated, truncated, _ = env.step(action)
            checked_reward(reward)
            played += 1
            if terminated or truncated:
                break
    return visits


def _checked_numbers(observation: Any, size: int) -> tuple[Any, ...]:
    with suppress(TypeError, ValueError):
        if len(found := numbers(observation)) == size and all(map(isfinite, found)):
            return tuple(found)
    raise SubrationalError(
        f"The environment showed {observation!r:.80}, where its observation_space promises {size} "
        "finite numbers."
    )
