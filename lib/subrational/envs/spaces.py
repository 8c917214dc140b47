"""What the method needs of an environment, and its observations as plain numbers."""

from contextlib import suppress
from copy import deepcopy
from math import isfinite, prod
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces, wrappers

from subrational.envs._tabular import TabularEnv
from subrational.errors import SubrationalError
from subrational.players import Seat, as_typed

# `gymnasium.make` and Stable-Baselines3 add these, which watch a game and change nothing in it.
_WATCHING = ("OrderEnforcing", "PassiveEnvChecker", "RecordEpisodeStatistics", "Monitor")


def exact_rules(env: gymnasium.Env) -> TabularEnv | None:
    """The `TabularEnv` inside `env`, unless there is none or a wrapper may change its rules."""
    while isinstance(env, gymnasium.Wrapper) and type(env).__name__ in _WATCHING:
        env = env.env
    return env if isinstance(env, TabularEnv) else None


def numbering(env: gymnasium.Env) -> TabularEnv | None:
    """The `TabularEnv` whose numbered states `env` shows, whatever wrappers change besides."""
    rules = getattr(env, "unwrapped", None)
    if isinstance(rules, TabularEnv) and env.observation_space is rules.observation_space:
        return rules
    return None


def check_spaces(env: Any) -> None:
    """Refuse an environment that the method cannot play, and name the wrapper that mends it."""
    if not isinstance(env, gymnasium.Env):
        raise SubrationalError(
            f"env must be one Gymnasium environment, as gymnasium.make gives, not {env!r}."
        )
    actions = env.action_space
    if not isinstance(actions, spaces.Discrete) or actions.start != 0:
        wrapper = "DiscretizeAction" if isinstance(actions, spaces.Box) else "TransformAction"
        raise SubrationalError(
            f"The actions must be Discrete and start at 0, not {actions}. Wrap the environment "
            f"in gymnasium.wrappers.{wrapper}."
        )
    flat_space(env.observation_space)


def copied(env: gymnasium.Env) -> gymnasium.Env:
    """A copy to play in, so that the user's own environment is left as it is."""
    try:
        return deepcopy(env)
    except (TypeError, RuntimeError) as error:
        raise SubrationalError(
            f"Many copies of the environment are played at once, but it cannot be copied: {error}. "
            "Pass a fresh one, or give its class gymnasium.utils.EzPickle as a base."
        ) from None


def seat_of(env: Any) -> Seat:
    """The seat that `env` offers a player. Only our own games name their actions."""
    check_spaces(env)
    if isinstance(env.unwrapped, TabularEnv) and env.action_space is env.unwrapped.action_space:
        return env.unwrapped.own_seat
    return Seat(tuple(range(env.action_space.n)), named=False)


def flat_space(space: gymnasium.Space) -> gymnasium.Space:
    """The same observations in a space that Stable-Baselines3 reads.

    Whole numbers counted from 0 stay categories. Anything else becomes one row of numbers.
    """
    if isinstance(space, spaces.Discrete) and space.start == 0:
        return space
    parts = _parts(space)
    low, high = (np.concatenate([np.ravel(ends[side]) for _, *ends in parts]) for side in (0, 1))
    if all(categories for categories, _, _ in parts) and not low.any():
        return spaces.MultiDiscrete(high + 1)
    return spaces.Box(low.astype(np.float32), high.astype(np.float32))


def count_of_numbers(env: gymnasium.Env) -> int:
    """How many numbers one observation holds."""
    return prod(flat_space(env.observation_space).shape or ())


def checked_names(env: gymnasium.Env, state: Any) -> list[str]:
    """The user's name for each of an observation's numbers."""
    names = [state] if isinstance(state, str) else list(() if state is None else state)
    size = count_of_numbers(env)
    if not (len(names) == len(set(names)) == size and all(isinstance(n, str) for n in names)):
        raise SubrationalError(
            f"state needs a different name for each of the observation's {size} numbers, in "
            f"order, not {state!r}."
        )
    return names


def checked_reward(reward: Any) -> float:
    with suppress(TypeError):
        if isfinite(reward):
            return float(reward)
    raise SubrationalError(f"The environment's reward must be one finite number, not {reward!r}.")


def numbers(observation: Any) -> list[Any]:
    """An observation's numbers in order, as Python's own."""
    if isinstance(observation, tuple):
        return [number for part in observation for number in numbers(part)]
    return (as_typed(np.ravel(observation)) * 1).tolist()


def as_row(observation: Any) -> np.ndarray:
    """An observation's numbers in order, as one array."""
    if isinstance(observation, tuple):
        return np.concatenate([as_row(part) for part in observation])
    return np.ravel(observation)


def flattened(env: gymnasium.Env) -> gymnasium.Env:
    """`env`, with its observations in `flat_space`."""
    own, flat = env.observation_space, flat_space(env.observation_space)
    if type(own) is type(flat) and own.shape == flat.shape:
        return env
    return wrappers.TransformObservation(
        env, lambda seen: np.array(numbers(seen), flat.dtype), flat
    )


def _parts(space: gymnasium.Space) -> list[tuple[bool, Any, Any]]:
    """For each array in an observation: whether it holds categories, and its two bounds."""
    if isinstance(space, spaces.Tuple):
        return [part for each in space for part in _parts(each)]
    if isinstance(space, spaces.Discrete):
        return [(True, space.start, space.start + space.n - 1)]
    if isinstance(space, spaces.MultiDiscrete):
        return [(True, space.start, space.start + space.nvec - 1)]
    if isinstance(space, spaces.Box):
        if len(space.shape) >= 3 or (len(space.shape) == 2 and space.dtype == np.uint8):
            raise SubrationalError(
                f"The observation is an image of shape {space.shape}, which no sentence can "
                "describe. Turn it into a few numbers with gymnasium.wrappers.TransformObservation."
            )
        return [(False, space.low, space.high)]
    raise SubrationalError(
        f"The observations must be Box, Discrete, MultiDiscrete or Tuple, not {space}. Wrap the "
        "environment in gymnasium.wrappers.FlattenObservation."
    )
