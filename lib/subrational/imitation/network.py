"""The policy network: a Stable-Baselines3 policy that takes raw observations, and is a player."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import torch
from gymnasium import spaces
from numpy.typing import ArrayLike
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor, FlattenExtractor

from subrational.envs.spaces import as_row
from subrational.errors import SubrationalError
from subrational.imitation import _file
from subrational.imitation._file import FilePath, Stamp, Strict
from subrational.imitation.layout import Layout
from subrational.players import Array, as_typed, has_names

# A part this small stays in the processor's cache from one layer to the next.
_ROWS_AT_ONCE = 4096


@contextmanager
def one_thread() -> Iterator[None]:
    """Use one thread, and put back the global random states that seeding a model overwrites.

    Networks this small run faster on one thread, and give the same sums on any number of cores.
    """
    threads = torch.get_num_threads()
    python_state, numpy_state = random.getstate(), np.random.get_state()  # noqa: NPY002
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]):
            yield
    finally:
        torch.set_num_threads(threads)
        random.setstate(python_state)
        np.random.set_state(numpy_state)  # noqa: NPY002


class Ranks(BaseFeaturesExtractor):
    """Scales each number as the KDE does: by rank, and level beyond the demonstrations.

    A discrete one also comes one-hot, since its neighbours may be nothing like it.
    """

    def __init__(self, observation_space: spaces.Space, layout: Layout) -> None:
        super().__init__(observation_space, len(layout.state) + sum(layout.choices))
        self.choices = layout.choices
        self.knots, self.ranks = torch.tensor(layout.knots), torch.tensor(layout.ranks)
        self.slopes = self.ranks.diff() / self.knots.diff().clamp(min=1e-30)

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        numbers = observations.reshape(len(observations), -1)
        if self.choices:
            # Stable-Baselines3 has made them one-hot already.
            numbers = torch.stack([part.argmax(1) for part in numbers.split(self.choices, 1)], 1)
        return self.of_numbers(numbers.float())

    def of_numbers(self, numbers: torch.Tensor) -> torch.Tensor:
        values = numbers.T.clamp(self.knots[:, :1], self.knots[:, -1:]).contiguous()
        below = (torch.searchsorted(self.knots, values) - 1).clamp(min=0)
        beyond = (values - self.knots.gather(1, below)) * self.slopes.gather(1, below)
        one_hot = [
            torch.nn.functional.one_hot(column.long(), count)
            for column, count in zip(numbers.T, self.choices, strict=False)
        ]
        return torch.cat([(self.ranks.gather(1, below) + beyond).T, *one_hot], dim=1)


class Network(ActorCriticPolicy):
    """A network that was trained to match an imitation. `Policy.network` makes one.

    It works wherever a Stable-Baselines3 policy does, and takes any seat as a player. Note that
    `evaluate_policy` plays its likeliest action unless given `deterministic=False`.

    Attributes:
        losses: per `step` of training, the `loss`: the mean squared gap from the imitation.
        gap: the mean share of chance that it puts elsewhere than the imitation, on fresh states.
        policy_kwargs: what PPO needs to build a network of the same shape.
    """

    def __init__(self, layout: Layout) -> None:
        # On one-hot states a single layer can hold any policy.
        self.policy_kwargs: dict[str, Any] = {
            "net_arch": [] if layout.table else layout.hidden,
            "features_extractor_class": FlattenExtractor if layout.table else Ranks,
            "features_extractor_kwargs": {} if layout.table else {"layout": layout},
        }
        actions = spaces.Discrete(len(layout.actions))
        super().__init__(layout.space(), actions, lambda _: 0.0, **self.policy_kwargs)
        self.layout, self.actions, self.ranges = layout, tuple(layout.actions), layout.ranges
        self.losses, self.gap = pd.DataFrame({"step": [], "loss": []}), 1.0

    def probabilities(self, state: Any) -> Array:
        """The chance of each action, for an observation or a state by name."""
        if not has_names(state):
            return self.chances_for(as_row(state)[None])[0]
        if missing := [name for name in self.layout.state if name not in state]:
            raise SubrationalError(
                f"The state lacks {missing[0]!r}. It needs {self.layout.state}. To give a network "
                "other names, pass state=[...] when training it."
            )
        values = tuple(as_typed(state[name]) for name in self.layout.state)
        if not self.layout.table:
            return self.chances_for([values])[0]
        if values not in self._numbers:
            raise SubrationalError(
                f"The game that this network was trained for has no state {dict(state)}. Train it "
                "for a game that has, or seat the policy itself."
            )
        return self.chances_for([[self._numbers[values]]])[0]

    def chances_for(self, observations: ArrayLike) -> Array:
        """A row of `probabilities` for each row of `observations`."""
        chances = self._logits(observations).double().softmax(dim=1)
        return chances.numpy()

    def predict(
        self,
        observation: Any,
        state: Any = None,
        episode_start: Any = None,
        deterministic: bool = False,
    ) -> tuple[np.ndarray, Any]:
        """Draw an action for one observation or a batch, as Stable-Baselines3's tools ask."""
        if isinstance(observation, tuple):
            # A VecEnv gives a Tuple's parts, each with a row for every game.
            first = observation[0]
            single = isinstance(first, tuple) or np.ndim(first) == self.layout.first_part_axes
            rows = as_row(observation) if single else _side_by_side(observation)
        else:
            single = np.shape(observation) in ((), tuple(self.layout.shape))
            rows = np.asarray(observation)
        logits = self._logits(rows.reshape(1 if single else len(rows), -1))
        if not deterministic:
            # Adding Gumbel noise and taking the largest is a draw from the chances.
            logits -= torch.rand_like(logits).log_().neg_().log_()
        actions = logits.numpy().argmax(axis=1)
        return actions.squeeze(axis=0) if single else actions, state

    def inputs(self, numbers: ArrayLike) -> torch.Tensor:
        """What `logits` takes, for rows of an observation's numbers."""
        if self.layout.table:
            return torch.tensor(np.asarray(numbers, dtype=np.int64)[:, 0])
        ranks: Any = self.features_extractor
        return ranks.of_numbers(torch.tensor(np.asarray(numbers, dtype=np.float32)))

    def logits(self, inputs: torch.Tensor) -> torch.Tensor:
        layer: Any = self.action_net
        if self.layout.table:
            return layer.weight.T[inputs] + layer.bias
        return layer(self.mlp_extractor.forward_actor(inputs))

    def save(self, path: FilePath) -> None:
        """Write the network as JSON, for `imitation.load`. It replaces no other kind of file."""
        with _file.holding(path):
            stored = _Stored(
                format="subrational-network",
                version=_file.VERSIONS[_file.NETWORK],
                layout=self.layout,
                gap=self.gap,
                losses=self.losses["loss"].tolist(),
                weights={name: part.flatten().tolist() for name, part in self.state_dict().items()},
            )
        _file.write_lines(path, [stored.model_dump_json()])

    @classmethod
    def load(cls, path: FilePath, device: Any = "cpu") -> Any:
        """Read what `save` wrote. Stable-Baselines3's own would unpickle, which can run code."""
        kind, first, opening, _ = _file.opened(path)
        if kind != _file.NETWORK:
            raise SubrationalError(f"{path} holds a policy and no network. Use imitation.load.")
        with _file.blaming(path, first):
            return _from_json(opening)

    @cached_property
    def _numbers(self) -> dict[tuple[Any, ...], int]:
        return {tuple(values): number for number, values in enumerate(self.layout.table)}

    @torch.no_grad()
    def _logits(self, observations: ArrayLike) -> torch.Tensor:
        rows = np.asarray(observations)
        counts = [len(self.layout.table)] if self.layout.table else self.layout.choices
        fits = rows.shape[1:] == (len(counts) or len(self.layout.state),)
        fits = fits and rows.dtype.kind in "biuf" and bool(np.isfinite(rows).all())
        if not fits or (counts and not ((rows >= 0) & (rows < counts) & (rows % 1 == 0)).all()):
            raise SubrationalError(
                f"This network observes {self.observation_space}, for {self.layout.state}, and "
                f"was given something else, such as {rows[:1].tolist()!s:.80}."
            )
        parts = np.split(rows, range(_ROWS_AT_ONCE, len(rows), _ROWS_AT_ONCE))
        return torch.cat([self.logits(self.inputs(part)) for part in parts])


class _Stored(Strict, Stamp):
    layout: Layout
    gap: float
    losses: list[float]
    weights: dict[str, list[float]]


def _from_json(line: bytes) -> Network:
    stored = _Stored.model_validate_json(line)
    try:
        with torch.random.fork_rng(devices=[]):
            network = Network(stored.layout)
        shapes = {name: part.shape for name, part in network.state_dict().items()}
        weights = {name: torch.tensor(stored.weights[name]).view(shapes[name]) for name in shapes}
        network.load_state_dict(weights)
        network.logits(network.inputs(np.zeros((1, len(stored.layout.state) or 1))))
    except (AssertionError, IndexError, KeyError, RuntimeError):
        raise ValueError("its weights do not fit its layout") from None
    network.losses, network.gap = by_step(stored.losses), stored.gap
    return network


def by_step(losses: list[float]) -> pd.DataFrame:
    return pd.DataFrame({"step": range(len(losses)), "loss": losses})


def _side_by_side(parts: tuple[Any, ...]) -> np.ndarray:
    return np.hstack([np.reshape(part, (len(part), -1)) for part in parts])
