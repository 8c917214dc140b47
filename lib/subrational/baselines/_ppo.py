"""PPO set up for small tabular games: a linear policy, many copies and short rollouts."""

import numpy as np
import torch
from numpy.typing import NDArray
from stable_baselines3 import PPO
from stable_baselines3.common.logger import Logger

from subrational.baselines.batch import BatchedEnv
from subrational.envs import TabularEnv
from subrational.imitation.torch_state import one_thread


def policy_history(
    env: TabularEnv, discount: float, seed: int, updates: int, learning_rate: float
) -> dict[int, NDArray[np.float64]]:
    """The policy's table of chances before training and after each update, by steps taken."""
    rollout = _longest_episode(env)
    copies = max(64, 1024 // rollout)
    with one_thread():
        model = PPO(
            "MlpPolicy",
            BatchedEnv(env, copies, seed),
            learning_rate=learning_rate,
            n_steps=rollout,
            batch_size=rollout * copies,
            n_epochs=2,
            gamma=discount,
            gae_lambda=0.9,
            # States are one-hot, so a linear layer can already hold any policy.
            policy_kwargs={"net_arch": [], "optimizer_kwargs": {"betas": (0.8, 0.95)}},
            seed=seed,
            device="cpu",
        )
        model.set_logger(Logger(folder=None, output_formats=[]))
        # Shared biases would let common states drag rare ones along.
        model.policy.action_net.bias.requires_grad_(False)
        history = {0: policy_table(model, env)}
        for update in range(updates):
            model.learn(rollout * copies, reset_num_timesteps=update == 0, log_interval=updates)
            history[model.num_timesteps] = policy_table(model, env)
    return history


def policy_table(model: PPO, env: TabularEnv) -> NDArray[np.float64]:
    with torch.no_grad():
        policy = model.policy.get_distribution(torch.arange(len(env.states)))
    table = policy.distribution.probs.double().numpy()  # type: ignore[union-attr]
    return table / table.sum(axis=1, keepdims=True)


def _longest_episode(env: TabularEnv) -> int:
    steps_left = np.zeros(len(env.states) + 1, dtype=int)
    for place in env.last_to_first:
        steps_left[place] = 1 + steps_left[env.successors[place]].max()
    return int(steps_left.max())
