"""The one PPO loop, which every kind of game is trained by."""

from collections.abc import Callable, Mapping
from inspect import signature
from typing import Any, TypeVar

from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import VecEnv

from subrational.errors import SubrationalError, check_choice, check_number, check_whole
from subrational.imitation.network import one_thread

T = TypeVar("T")

_OURS = ("policy", "env", "seed", "device", "_init_setup_model")
_OF_THE_POLICY = ("net_arch", "optimizer_class", "optimizer_kwargs")


def checked_options(options: Any) -> dict[str, Any]:
    """The user's options for `PPO`, less the ones that `train` must decide."""
    if not (isinstance(options, Mapping) and isinstance(options.get("policy_kwargs", {}), Mapping)):
        raise SubrationalError(f"ppo and its policy_kwargs must be dicts, not {options!r}.")
    known = [name for name in signature(PPO).parameters if name not in _OURS]
    for name, value in options.items():
        check_choice("option of PPO", name, known)
        if name in ("n_steps", "n_epochs", "batch_size"):
            check_whole(name, value, 1, 100_000)
        elif name in ("gamma", "gae_lambda"):
            check_number(name, value, 0, 1)
        elif name in ("ent_coef", "vf_coef", "max_grad_norm"):
            check_number(name, value, 0)
    for name in options.get("policy_kwargs", {}):
        check_choice("option in policy_kwargs", name, _OF_THE_POLICY)
    return dict(options)


def history(
    copies: VecEnv,
    seed: int,
    updates: int,
    options: Mapping[str, Any],
    look: Callable[[PPO], T],
    prepare: Callable[[Any], object] = lambda policy: None,
) -> dict[int, T]:
    """What `look` sees in the model before training and after each update, by steps taken.

    `prepare` may change the policy's first weights.
    """
    seen: dict[int, T] = {}

    class Watch(BaseCallback):
        def _on_step(self) -> bool:
            return True

        def _on_rollout_start(self) -> None:
            seen[model.num_timesteps] = look(model)

        _on_training_end = _on_rollout_start

    with one_thread():
        try:
            model = PPO("MlpPolicy", copies, seed=seed, device="cpu", **options)
        except (AssertionError, TypeError, ValueError) as error:
            raise SubrationalError(f"PPO refuses these options: {error}") from None
        if not (model.verbose or model.tensorboard_log):
            # The default logger leaves a folder behind for every model.
            model.set_logger(Logger(folder=None, output_formats=[]))
        prepare(model.policy)
        model.learn(updates * model.n_steps * copies.num_envs, Watch())
    return seen
