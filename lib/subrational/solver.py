"""What a player earns in an environment, and for a tabular one the best play, exactly."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import gymnasium
import numpy as np

from subrational.envs import TabularEnv
from subrational.envs.spaces import as_row, checked_reward, copied, exact_rules, seat_of
from subrational.errors import SubrationalError, check_number, check_whole
from subrational.players import Array, Seated, TablePlayer

__all__ = ["Solution", "evaluate", "returns", "solve"]

_MOST_EPISODES = 1_000_000
_MOST_STEPS = 10_000
_GAMES_AT_ONCE = 250


@dataclass(frozen=True, eq=False)
class Solution(TablePlayer):
    """A player that splits evenly between its best actions.

    Attributes:
        value: its discounted return.
        action_values: per state and action, the worth that it chose by.
    """

    value: float
    action_values: Array


def solve(
    env: gymnasium.Env, discount: float = 1.0, *, beta: float = 1.0, sophisticated: bool = False
) -> Solution:
    """The agent that maximises `reward now + beta * (discounted later rewards)` at every step.

    With `beta` 1 this is the exact optimum under exponential discounting. Below 1 it is the
    beta-delta agent of O'Donoghue and Rabin (1999), with `discount` as delta: a naive one expects
    to be patient from tomorrow, and a sophisticated one foresees its own bias. `value` never
    includes `beta`.

    >>> from subrational.envs import UltimatumEnv
    >>> solve(UltimatumEnv()).value
    9.0
    """
    env = _tabular(env)
    beta = check_number("beta", beta, 0, 1)
    table, worth = np.zeros((2, *env.chances.shape[:2]))

    def believed_choice(place: int, now: Array, later: Array) -> Array:
        worth[place] = now + beta * later
        table[place] = _best(worth[place])
        return table[place] if sophisticated else _best(now + later)

    _induct(env, discount, believed_choice)
    return Solution(env, table, evaluate(env, TablePlayer(env, table), discount), worth)


def evaluate(
    env: gymnasium.Env, player: Any, discount: float = 1.0, *, episodes: int = 1000, seed: int = 0
) -> float:
    """The player's expected return, discounted: exact in a tabular game, else a mean of `returns`.

    >>> from subrational.envs import UltimatumEnv
    >>> from subrational.players import Scripted
    >>> evaluate(UltimatumEnv(), Scripted(lambda state: np.eye(11)[4]))
    6.0
    """
    rules = exact_rules(env)
    if rules is None:
        return float(returns(env, player, discount, episodes=episodes, seed=seed).mean())
    chances = rules.chances_of(player)
    return _induct(rules, discount, lambda place, now, later: chances[place])


def returns(
    env: gymnasium.Env, player: Any, discount: float = 1.0, *, episodes: int = 1000, seed: int = 0
) -> Array:
    """The player's discounted return in each of up to a million episodes of any environment.

    The same `seed` deals every player the same episodes. A player is shown the observation, or in
    our own games the state by name. An episode may last 10,000 steps.
    """
    discount = check_number("discount", discount, 0, 1)
    seated = seat_of(env).seated(player)
    rng = np.random.default_rng(check_whole("seed", seed))
    seeds = rng.integers(2**63, size=check_whole("episodes", episodes, 1, _MOST_EPISODES)).tolist()
    # One episode alone first, so that a game that never ends is found at once.
    games = [copied(env)]
    earned = [_play(games, seeds[:1], seated, discount, rng)]
    if hasattr(seated.player, "chances_for"):
        games += [copied(env) for _ in range(min(episodes, _GAMES_AT_ONCE) - 1)]
    for first in range(1, episodes, len(games)):
        earned.append(_play(games, seeds[first : first + len(games)], seated, discount, rng))
    return np.concatenate(earned)


def worst_value(env: TabularEnv, discount: float) -> float:
    """The lowest expected return that any player can get."""
    return _induct(env, discount, lambda place, now, later: _best(-(now + later)))


def _tabular(env: gymnasium.Env) -> TabularEnv:
    if (rules := exact_rules(env)) is None:
        raise SubrationalError(
            f"Only a TabularEnv can be solved exactly, and {type(env).__name__} is none. To leave "
            "out a wrapper, pass env.unwrapped. To learn a good play, use baselines.train."
        )
    return rules


def _play(
    games: list[gymnasium.Env],
    seeds: list[int],
    seated: Seated,
    discount: float,
    rng: np.random.Generator,
) -> Array:
    """One episode for each seed, all in step, so that a network answers them in one pass."""
    earned = np.zeros(len(seeds))
    views = {number: games[number].reset(seed=seed) for number, seed in enumerate(seeds)}
    for step in range(_MOST_STEPS):
        cumulative = _chances(seated, list(views.values())).cumsum(axis=1)
        actions = (rng.random((len(views), 1)) * cumulative[:, -1:] >= cumulative).sum(axis=1)
        for number, action in zip(list(views), actions.tolist(), strict=True):
            observation, reward, ended, cut, info = games[number].step(action)
            earned[number] += discount**step * checked_reward(reward)
            views[number] = observation, info
            if ended or cut:
                del views[number]
        if not views:
            return earned
    raise SubrationalError(
        f"An episode has not ended after {_MOST_STEPS:,} steps. Wrap the environment in "
        "gymnasium.wrappers.TimeLimit."
    )


def _chances(seated: Seated, views: list[tuple[Any, dict]]) -> Array:
    player: Any = seated.player
    # A wrapper may change the observation, so only a model that was trained on those is shown them.
    names = player.layout.state if hasattr(player, "layout") else []
    by_name = seated.seat.named and set(names) <= set(views[0][1]["state"])
    if by_name and not hasattr(player, "model"):
        return np.array([seated.probabilities(info["state"]) for _, info in views])
    if not hasattr(player, "chances_for"):
        return np.array([seated.probabilities(observation) for observation, _ in views])
    own = player.chances_for(np.array([as_row(observation) for observation, _ in views]))
    if own.shape[1] != len(seated.indices):
        raise SubrationalError(
            f"The player has {own.shape[1]} actions, and the game {len(seated.indices)}."
        )
    chances = np.zeros((len(views), len(seated.seat.actions)))
    chances[:, seated.indices] = own
    return chances


def _induct(
    env: TabularEnv, discount: float, choose: Callable[[int, Array, Array], Array]
) -> float:
    """The opening value when `choose` turns each action's reward and future into chances."""
    discount = check_number("discount", discount, 0, 1)
    rewards = (env.chances * env.rewards).sum(axis=2)
    values = np.zeros(len(env.states) + 1)  # The extra last entry is the end, worth nothing.
    for place in env.last_to_first:
        later = discount * (env.chances[place] * values[env.successors[place]]).sum(axis=1)
        values[place] = choose(place, rewards[place], later) @ (rewards[place] + later)
    return float(env.start_chances @ values[:-1])


def _best(scores: Array) -> Array:
    # The tolerance is relative, so that rounding breaks no tie whatever the unit of reward.
    best = scores >= scores.max() - 1e-12 * np.abs(scores).max()
    return best / best.sum()
