"""PPO set up for small tabular games: a linear policy, many copies and short rollouts."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from stable_baselines3 import PPO

from subrational.baselines.batch import BatchedEnv
from subrational.baselines.ppo import history
from subrational.envs import TabularEnv
from subrational.errors import SubrationalError
from subrational.players import Array, TablePlayer
from subrational.solver import evaluate

# PPO learns nothing about an action that it never tries, so a given start strays this often.
_STRAYING = 0.01


class TabularTrainer:
    """Trains on a `TabularEnv`, and scores every update exactly."""

    usual_updates = 25

    def __init__(
        self, env: TabularEnv, discount: float, rate: float | None, start: Any, ppo: dict[str, Any]
    ) -> None:
        self.env, self.discount = env, discount
        rollout = ppo.get("n_steps", _longest_episode(env))
        self.copies = max(64, 1024 // rollout)
        self.steps_per_update = rollout * self.copies
        own_policy = ppo.get("policy_kwargs", {})
        if own_policy.get("net_arch"):
            raise SubrationalError(
                "A tabular game's states are one-hot, so one layer holds any policy. Drop net_arch."
            )
        self.options = {
            "learning_rate": 0.15 if rate is None else rate,
            "n_steps": rollout,
            "batch_size": self.steps_per_update,
            "n_epochs": 2,
            "gamma": discount,
            "gae_lambda": 0.9,
            **ppo,
            "policy_kwargs": own_policy | {"net_arch": []},
        }
        if "optimizer_class" not in own_policy:
            self.options["policy_kwargs"].setdefault("optimizer_kwargs", {"betas": (0.8, 0.95)})
        self.first_chances = None
        if start is not None:
            kept = (1 - _STRAYING) * env.chances_of(start)
            self.first_chances = kept + _STRAYING / len(env.actions)

    def run(
        self, seed: int, updates: int, advance: Callable[[], object]
    ) -> tuple[Any, list[tuple]]:
        """The agent, and its curve's rows of steps, reward, value and the player so far."""
        env = self.env

        def look(model: PPO) -> TablePlayer:
            advance()
            return TablePlayer(env, policy_table(model, env))

        copies = BatchedEnv(env, self.copies, seed)
        players = history(copies, seed, updates, self.options, look, self._prepare)
        curve = [
            (n, evaluate(env, p), evaluate(env, p, self.discount), p) for n, p in players.items()
        ]
        likeliest = players[max(players)].table.argmax(axis=1)
        return TablePlayer(env, np.eye(len(env.actions))[likeliest]), curve

    def _prepare(self, policy: Any) -> None:
        # Shared biases would let common states drag rare ones along.
        policy.action_net.bias.requires_grad_(False)
        if self.first_chances is not None:
            policy.action_net.weight.data.copy_(torch.tensor(np.log(self.first_chances).T))


def policy_table(model: PPO, env: TabularEnv) -> Array:
    with torch.no_grad():
        policy = model.policy.get_distribution(torch.arange(len(env.states)))
    table = policy.distribution.probs.double().numpy()  # type: ignore[union-attr]
    return table / table.sum(axis=1, keepdims=True)


def _longest_episode(env: TabularEnv) -> int:
    steps_left = np.zeros(len(env.states) + 1, dtype=int)
    for place in env.last_to_first:
        steps_left[place] = 1 + steps_left[env.successors[place]].max()
    return int(steps_left.max())
