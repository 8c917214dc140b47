"""PPO set up for any environment: scaled observations and rewards, and many copies at once."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from itertools import islice, pairwise
from typing import Any

import gymnasium
import numpy as np
from pydantic import ValidationError
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

from subrational import solver
from subrational.baselines.ppo import history
from subrational.envs.random_play import different_observations
from subrational.envs.spaces import checked_names, copied, flat_space, flattened, numbering
from subrational.errors import SubrationalError
from subrational.imitation import Policy
from subrational.imitation.layout import Layout, layout_for, table_layout
from subrational.imitation.network import Network, one_thread

_STEPS_PER_UPDATE = 1024
_CURVE_POINTS = 11
_FEWEST_EPISODES, _MOST_EPISODES = 10, 1000
# The network tells observations apart up to this many standard deviations from the mean.
_REACH = 100.0


class _Copies(DummyVecEnv):
    """Copies of an environment, which count the episodes that have `ended`."""

    ended = 0

    def step_wait(self) -> Any:
        observations, rewards, dones, infos = super().step_wait()
        self.ended += int(dones.sum())
        return observations, rewards, dones, infos


class SampledTrainer:
    """Trains an `imitation.Network`, and scores it by playing seeded episodes."""

    usual_updates = 50

    def __init__(
        self,
        env: gymnasium.Env,
        discount: float,
        rate: float | None,
        start: Any,
        ppo: dict[str, Any],
        state: Sequence[str] | None,
        episodes: int | None,
    ) -> None:
        self.env, self.discount, self.episodes = copied(env), discount, episodes
        # Random play checks the observations and rewards, with clearer errors than PPO would give.
        next(different_observations(copied(env), 0))
        own_policy = dict(ppo.get("policy_kwargs", {}))
        hidden = own_policy.pop("net_arch", None)
        if start is not None and hidden is not None:
            raise SubrationalError("The network given as start has its own layers. Drop net_arch.")
        self.start = None if start is None else _as_network(start, self.env, state)
        self.layout = self.start.layout if self.start else _layout(self.env, state, hidden)
        rollout = ppo.get("n_steps", 16)
        self.copies = min(64, max(1, _STEPS_PER_UPDATE // rollout))
        self.steps_per_update = rollout * self.copies
        first_rate = 0.005 if rate is None else rate
        self.options = {
            # Small last steps keep a good policy from being lost just before the end.
            "learning_rate": lambda remaining: first_rate * max(remaining, 0.05),
            "n_steps": rollout,
            "batch_size": max(2, self.steps_per_update // 2),
            "n_epochs": 4,
            "gamma": discount,
            **ppo,
            "policy_kwargs": self._untrained().policy_kwargs | own_policy,
        }

    def run(
        self, seed: int, updates: int, advance: Callable[[], object]
    ) -> tuple[Any, list[tuple]]:
        """The agent, and its curve's rows of steps, reward, value and no player."""
        agent = self._untrained()
        points = np.unique(np.linspace(0, updates, _CURVE_POINTS).round().astype(int))
        endings: list[int] = []

        def look(model: PPO) -> dict[str, Any] | None:
            advance()
            endings.append(games.ended)
            return deepcopy(model.policy.state_dict()) if len(endings) - 1 in points else None

        def prepare(policy: Any) -> None:
            if self.start:
                policy.load_state_dict(self.start.state_dict())

        games = _Copies([self._copy] * self.copies)
        # One learning rate then serves every unit of reward.
        scaled = VecNormalize(
            games, norm_obs=False, clip_reward=np.inf, gamma=self.options["gamma"]
        )
        # Each copy is seeded one higher than the last, so seeds must lie apart to share no games.
        weights = history(scaled, seed * 64 % 2**32, updates, self.options, look, prepare)
        games.close()
        # No more episodes than training played between two points, so measuring costs no more.
        played = min(endings[last] - endings[first] for first, last in pairwise(points))
        episodes = self.episodes or min(max(played, _FEWEST_EPISODES), _MOST_EPISODES)
        curve = []
        for steps in (points * self.steps_per_update).tolist():
            agent.load_state_dict(weights[steps] or {})
            curve.append((steps, *self._measure(agent, episodes, seed), None))
        return agent, curve

    def _untrained(self) -> Network:
        with one_thread():
            return Network(self.layout)

    def _copy(self) -> gymnasium.Env:
        return flattened(copied(self.env))

    def _measure(self, agent: Network, episodes: int, seed: int) -> tuple[float, float]:
        with one_thread():
            means = {
                discount: solver.evaluate(self.env, agent, discount, episodes=episodes, seed=seed)
                for discount in {1.0, self.discount}
            }
        return means[1.0], means[self.discount]


def _as_network(start: Any, env: gymnasium.Env, state: Sequence[str] | None) -> Network:
    if isinstance(start, Policy):
        start = start.network(env, state=state)
    if not isinstance(start, Network):
        raise SubrationalError(
            "start must be an imitation, its network, or one of a training's agents, not "
            f"{type(start).__name__}."
        )
    own, game = flat_space(start.observation_space), flat_space(env.observation_space)
    alike = own.shape == game.shape and type(own) is type(game)
    if not alike or ((start.layout.choices or start.layout.table) and own != game):
        raise SubrationalError(f"start observes {own}, but the environment shows {game}.")
    if start.action_space != env.action_space:
        raise SubrationalError(f"start plays {start.action_space}, not {env.action_space}.")
    return start


def _layout(env: gymnasium.Env, state: Sequence[str] | None, hidden: Any) -> Layout:
    """A network's shape for `env`, with each number scaled by its spread in random play."""
    if rules := numbering(env):
        return table_layout(rules)
    seen = np.array(list(islice(different_observations(env, 0), 50)), dtype=float)
    names = [f"number {place + 1}" for place in range(seen.shape[1])] if state is None else state
    names = checked_names(env, names)
    spreads = np.where(np.ptp(seen, axis=0) > 0, seen.std(axis=0), 1)
    knots = seen.mean(axis=0)[:, None] + np.outer(spreads, [-_REACH, _REACH])
    changes = {"knots": knots.tolist(), "ranks": [[-_REACH, _REACH]] * len(names)}
    if hidden is not None:
        changes["hidden"] = hidden
    unscaled = layout_for(env, list(names), {}, {})
    try:
        return Layout(**unscaled.model_dump() | changes)
    except ValidationError:
        raise SubrationalError(
            f"net_arch must list up to 8 layers of up to 1,024 units, as [64, 64], not {hidden!r}."
        ) from None
