"""Trains a network on the squared gap between its chances and an imitation's."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
import torch

from subrational.envs import TabularEnv
from subrational.envs.spaces import numbering, seat_of
from subrational.errors import SubrationalError, check_number, check_whole
from subrational.imitation._features import Feature
from subrational.imitation.layout import Layout, layout_for, table_layout
from subrational.imitation.network import Network, by_step, one_thread
from subrational.players import Array

if TYPE_CHECKING:
    from subrational.imitation._policy import Policy

_WORST_GAP = 0.05
_FRESH_STATES = 1000
# The states to train on and the most checks to make, in each try. A rough imitation needs more.
_TRIES = ((1000, 15), (4000, 40), (12_000, 40))
_STEPS_PER_CHECK = 20
_TABLE_GAP = 1e-4


def clone(player: Any, env: gymnasium.Env) -> Network:
    """A network that matches any player, such as a population, in every state of a tabular game.

    >>> from subrational import envs, solver
    >>> game = envs.UltimatumEnv()
    >>> round(solver.evaluate(game, clone(solver.solve(game), game)), 2)
    9.0
    """
    rules = numbering(env)
    if rules is None:
        raise SubrationalError("clone takes a TabularEnv. For any other, use Policy.network.")
    return _for_table(player, rules, table_layout(rules))


def network_for(
    policy: "Policy", env: gymnasium.Env, state: Sequence[str] | None, gap: float, seed: int
) -> Network:
    gap, seed = check_number("gap", gap, 0, _WORST_GAP), check_whole("seed", seed, 0, 2**32)
    seat = seat_of(env)
    if rules := numbering(env):
        free = [feature.name for feature in policy._free]
        return _for_table(policy, rules, table_layout(rules, only=free))
    if isinstance(env.unwrapped, TabularEnv) and state is None:
        raise SubrationalError(
            "A wrapper has changed this game's observation. Pass env.unwrapped, or name the "
            "observation's numbers with state=[...]."
        )
    indices, names = seat.seated(policy).indices, policy._names_in_order(state)
    levels = {feature.name: _levels(feature) for feature in policy._free}
    layout = layout_for(env, names, levels, policy.ranges)
    rng = np.random.default_rng(seed)

    def examples(count: int) -> tuple[torch.Tensor, torch.Tensor]:
        numbers = _near_demonstrations(policy, layout, count, rng)
        chances = np.zeros((count, len(seat.actions)), dtype=np.float32)
        chances[:, indices] = policy._chances(dict(zip(names, numbers.T, strict=True)), count)
        return network.inputs(numbers), torch.from_numpy(chances)

    with one_thread():
        torch.manual_seed(seed)
        network = Network(layout)
        _train(network, examples, gap)
    return _checked(network)


def _for_table(player: Any, rules: TabularEnv, layout: Layout) -> Network:
    inputs = torch.arange(len(rules.states))
    targets = torch.tensor(rules.chances_of(player)).float()
    losses: list[float] = []
    with one_thread():
        torch.manual_seed(0)
        network = Network(layout)
        weights: Any = network.action_net.weight
        torch.nn.init.zeros_(weights)
        # Each state has weights of its own, and Rprop gives each weight a pace of its own.
        optimizer = torch.optim.Rprop([weights], lr=0.1, step_sizes=(1e-6, 1))
        while len(losses) < 300 and _gaps(network, inputs, targets).max() > _TABLE_GAP:
            losses.append(_descend(network, optimizer, inputs, targets).item())
            optimizer.step()
    network.losses, network.gap = by_step(losses), _gaps(network, inputs, targets).mean().item()
    return _checked(network)


def _train(
    network: Network, examples: Callable[[int], tuple[torch.Tensor, torch.Tensor]], gap: float
) -> None:
    """Full-batch L-BFGS. The targets have no noise, so there is nothing for minibatches to gain."""
    actor = [*network.mlp_extractor.policy_net.parameters(), *network.action_net.parameters()]
    fresh = examples(_FRESH_STATES)
    losses: list[float] = []

    def closure() -> torch.Tensor:
        loss = _descend(network, optimizer, *known)
        losses.append(loss.item())
        return loss

    for count, checks in _TRIES:
        known = examples(count)
        optimizer = torch.optim.LBFGS(
            actor, max_iter=_STEPS_PER_CHECK, history_size=10, line_search_fn="strong_wolfe"
        )
        for _ in range(checks):
            optimizer.step(closure)
            network.gap = _gaps(network, *fresh).mean().item()
            # Once it knows its own states far better than fresh ones, only more states can help.
            if network.gap <= gap or _gaps(network, *known).mean() < network.gap * 0.6:
                break
        if network.gap <= gap:
            break
    # The line search also tries steps that it then takes back.
    network.losses = by_step(np.minimum.accumulate(losses).tolist())


def _descend(
    network: Network, optimizer: torch.optim.Optimizer, inputs: torch.Tensor, targets: torch.Tensor
) -> torch.Tensor:
    optimizer.zero_grad()
    loss = (network.logits(inputs).softmax(dim=1) - targets).square().sum(dim=1).mean()
    loss.backward()
    return loss


@torch.no_grad()
def _gaps(network: Network, inputs: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    return (network.logits(inputs).softmax(dim=1) - targets).abs().sum(dim=1) / 2


def _checked(network: Network) -> Network:
    if not network.gap <= _WORST_GAP:
        raise SubrationalError(
            f"The network's chances stay {network.gap:.3f} from the imitation's on average, and "
            f"{_WORST_GAP} is the most allowed. The imitation is too rough to learn: fit it with a "
            "larger state_width, or on more answers."
        )
    network.zero_grad()
    return network


def _levels(feature: Feature) -> Array:
    """The demonstrated values of a column, rising."""
    if feature.scale != "label":
        return feature.values_at(np.arange(len(feature.levels), dtype=float))
    if any(isinstance(level, str) for level in feature.levels):
        raise SubrationalError(
            f"{feature.name!r} holds text, which an observation cannot. Fix it with given(...)."
        )
    return np.sort(np.array(feature.levels, dtype=float))


def _near_demonstrations(
    policy: "Policy", layout: Layout, count: int, rng: np.random.Generator
) -> Array:
    """Rows of an observation's numbers: most near a demonstrated state, and some anywhere."""
    shown = policy._states.iloc[rng.integers(len(policy._states), size=count)]
    anywhere, moved = rng.random((2, count)) < [[0.2], [0.85]]
    numbers = np.zeros((count, len(layout.state)))
    for number, choices in enumerate(layout.choices):
        numbers[:, number] = rng.integers(choices, size=count)
    for feature in policy._free:
        number, values = layout.state.index(feature.name), _levels(feature)
        own = shown[feature.name].to_numpy(dtype=float)
        if feature.scale == "label":
            numbers[:, number] = np.where(anywhere, rng.choice(values, count), own)
            continue
        places = feature.places(own) + moved * rng.normal(0, max(len(values) / 20, 0.5), count)
        # In a gap between two values there is room for many states, but only one step of rank.
        even = rng.uniform(values[0], values[-1], count)
        near = np.where(anywhere, even, feature.values_at(places))
        if layout.choices:
            near = np.where(anywhere, numbers[:, number], near.round())
        numbers[:, number] = near
    return numbers
