"""One small interface for whoever takes a seat: a script, a trained agent or an imitation."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from subrational.errors import SubrationalError

__all__ = ["Observing", "Player", "Scripted", "TablePlayer", "act", "choose"]

Array = NDArray[np.float64]

# The settings that say how much money a game is played for.
STAKES = ("pot", "stake", "endowment")


class Player(Protocol):
    """Anything with `probabilities`. A Stable-Baselines3 model takes a seat too.

    A player may also name its `actions`, which a seat then matches to its own by name, and give
    the `ranges` of the numbers that it was shown, so that a game for other stakes can refuse it.
    """

    def probabilities(self, state: Mapping[str, Any]) -> Array:
        """The chance of each action in `state`: of the player's `actions`, or else the seat's."""


@dataclass(frozen=True)
class Scripted:
    """A player given by a rule from a state to the chance of each action.

    >>> responder = Scripted(lambda state: [state["offer"] < 3, state["offer"] >= 3])
    >>> responder.probabilities({"offer": 4})
    array([0., 1.])
    """

    rule: Callable[[Mapping[str, Any]], ArrayLike]

    def probabilities(self, state: Mapping[str, Any]) -> Array:
        return np.asarray(self.rule(state), dtype=float)


@dataclass(frozen=True)
class Constant:
    """A player with the same chances in every state. Unlike a lambda, it can be pickled."""

    chances: tuple[float, ...]

    def probabilities(self, state: Mapping[str, Any]) -> Array:
        return np.array(self.chances, dtype=float)


@dataclass(frozen=True, eq=False)
class TablePlayer:
    """A player with one row of chances for each state, or observation, of a tabular environment."""

    env: Any
    table: Array

    @property
    def actions(self) -> tuple[Any, ...]:
        return self.env.actions

    def probabilities(self, state: Any) -> Array:
        named = dict(state) if has_names(state) else self.env.state_of(state)
        return self.table[self.env.observe(named)]


@dataclass(frozen=True, eq=False)
class Observing:
    """Lets any player act on the observations of a tabular environment, which number its states.

    `env` may be wrapped, as `gymnasium.make` leaves it.
    """

    env: Any
    player: Any

    def __post_init__(self) -> None:
        if not hasattr(getattr(self.env, "unwrapped", None), "state_of"):
            raise SubrationalError(
                f"{type(self.env).__name__} does not number its states. Give the player its "
                "observation array, or info['state']."
            )

    @property
    def actions(self) -> tuple[Any, ...]:
        return self.env.unwrapped.actions

    def probabilities(self, state: Any) -> Array:
        rules = self.env.unwrapped
        named = dict(state) if has_names(state) else rules.state_of(state)
        return rules.own_seat.seated(self.player, rules).probabilities(named)


@dataclass(frozen=True)
class Seat:
    """A player's place in a game: what each action index stands for, and the money at stake.

    An environment that only counts its actions gives a seat that is not `named`.
    """

    actions: tuple[Any, ...]
    stakes: Mapping[str, float] = field(default_factory=dict)
    named: bool = True

    def seated(self, player: Any, rules: Any = None) -> "Seated":
        """`player`, giving chances for this seat's actions. `rules` is the seat's tabular game."""
        if not hasattr(player, "probabilities"):
            player = _model_as_player(player, rules)
        self._check_stakes(getattr(player, "ranges", {}))
        return Seated(self, player, self._indices(player))

    def _check_stakes(self, ranges: Mapping[str, tuple[float, float]]) -> None:
        for name, value in self.stakes.items():
            low, high = ranges.get(name, (value, value))
            if not low <= value <= high:
                shown = f"{low:g}" if low == high else f"{low:g} to {high:g}"
                raise SubrationalError(
                    f"This player's answers are about a {name} of {shown}, but the game's is "
                    f"{value:g}. Change the game's, or fit the player on answers about that {name}."
                )
        if "pot" in self.stakes and "pot" not in ranges and "offer" in ranges:
            pot, largest = self.stakes["pot"], ranges["offer"][1]
            if not pot / 5 < largest <= pot:
                raise SubrationalError(
                    f"The largest offer that this player saw is {largest:g}, so its answers may "
                    f"not be about a pot of {pot:g}. If they are, say so: given(pot={pot:g})."
                )

    def _indices(self, player: Any) -> list[int]:
        """For each of the player's actions, the seat's index."""
        in_order = list(range(len(self.actions)))
        own = tuple(getattr(player, "actions", self.actions))
        if own == self.actions:
            return in_order
        names = {_name(action): index for index, action in enumerate(self.actions)}
        amounts = self.named and all(isinstance(action, Real) for action in self.actions)
        if not amounts:
            # Where the actions are words, demonstrations may code each as its index.
            names = {_name(index): index for index in in_order} | names
        found = [names[_name(action)] for action in own if _name(action) in names]
        if len(set(found)) == len(own):
            return found
        # Names that the seat does not know can only go by the order that the user gave.
        foreign = not amounts and not any(isinstance(a, str) and _name(a) in names for a in own)
        if foreign and len(own) == len(in_order) and not getattr(player, "actions_guessed", False):
            return in_order
        raise SubrationalError(
            f"The player's actions are {_listed(own)}, but the seat's are {_listed(self.actions)}. "
            "Use the seat's, or give `actions=` with one for each of the seat's, in its order."
        )


@dataclass(frozen=True, eq=False)
class Seated:
    """A player in a seat. Its chances are checked, and are in the order of the seat's actions."""

    seat: Seat
    player: Player
    indices: list[int]

    def probabilities(self, state: Any) -> Array:
        seen = {**self.seat.stakes, **state} if has_names(state) else state
        chances = np.zeros(len(self.seat.actions))
        chances[self.indices] = _checked(self.player.probabilities(seen), len(self.indices), state)
        return chances


class State(dict[str, Any]):
    """A state by name, as our games give it in `info["state"]`. It knows the seat that is asked."""

    seat: Seat

    @classmethod
    def of(cls, state: Any, seat: Seat) -> "State":
        named = cls(state._asdict())
        named.seat = seat
        return named


def act(player: Any, state: Any, rng: np.random.Generator) -> int:
    """Draw the index of the player's action, which is what `env.step` takes.

    `state` may be an observation, if the player reads those. For the action itself, use `choose`.

    >>> from subrational.envs import UltimatumEnv
    >>> _, info = UltimatumEnv(seat="responder").reset(seed=0)
    >>> act(Scripted(lambda state: [0, 1]), info["state"], np.random.default_rng(0))
    1
    """
    if isinstance(state, State):
        player = state.seat.seated(player)
    elif not hasattr(player, "probabilities"):
        player = _model_as_player(player, None)
    elif getattr(player, "actions_guessed", False) and not _are_indices(player.actions):
        raise SubrationalError(
            f"This player was shown the actions {_listed(player.actions)}, so their indices in "
            "the game are unknown. Fit it with `actions=` in the game's order, or use choose."
        )
    chances = player.probabilities(state)
    return int(rng.choice(len(chances), p=_checked(chances, len(chances), state)))


def choose(
    player: Any, state: Any, rng: np.random.Generator, actions: Sequence[Any] | None = None
) -> Any:
    """Draw the action itself, from `actions` or by default from the player's own `actions`."""
    seat = state.seat if isinstance(state, State) else Seat(())
    if actions is None:
        actions = getattr(player, "actions", seat.actions)
    if not len(actions):
        raise SubrationalError("This player does not name its actions. Pass actions=env.actions.")
    chances = Seat(tuple(actions), seat.stakes).seated(player).probabilities(state)
    return actions[rng.choice(len(actions), p=chances)]


def has_names(state: Any) -> bool:
    """Whether this is a state by name, such as a dict or a table's row, and no observation."""
    return hasattr(state, "keys")


def as_state(state: Any, columns: Mapping[str, Collection[Any]]) -> dict[str, Any]:
    """A state by name. An observation array holds a value for each of `columns`, in their order.

    `columns` also gives the values that the player knows in each.
    """
    if has_names(state):
        return {name: as_typed(value) for name, value in dict(state).items()}
    if not columns:
        return {}
    values = np.asarray(as_typed(state), dtype=object)
    if values.size != len(columns):
        raise SubrationalError(
            f"An observation needs a value for each of {list(columns)}, but this has "
            f"{values.size}. If it is a state's number, use players.Observing(env, player)."
        )
    # A game that numbers its states gives a bare number, or from a vector environment an array of
    # one. Only in a column of 0, 1, 2... does that number equal the value.
    name, known = next(iter(columns.items()))
    whole = isinstance(state, np.ndarray) and state.dtype.kind in "iu" and state.size == 1
    if (values.ndim == 0 or whole) and set(known) != set(range(len(known))):
        raise SubrationalError(
            f"{state!r} may be a state's number or a value of {name!r}. Give {{{name!r}: value}}, "
            "or use players.Observing(env, player)."
        )
    return dict(zip(columns, map(as_typed, values.flat), strict=True))


def as_typed(values: Any) -> Any:
    """Single precision by its shortest spelling, so that its 0.1 equals the 0.1 on record."""
    if getattr(values, "dtype", None) in (np.float32, np.float16):
        return np.asarray(values).astype(str).astype(float)[()]
    return values


@dataclass(frozen=True, eq=False)
class _ModelPlayer:
    """A Stable-Baselines3 model or policy. `rules` is the tabular game that numbers its states."""

    model: Any
    rules: Any

    def probabilities(self, state: Any) -> Array:
        if has_names(state) and self.rules is None:
            raise SubrationalError(
                "A Stable-Baselines3 model reads observations, not states by name. To give it "
                "probabilities for those, use players.Observing(its_env, model)."
            )
        return self.chances_for([self.rules.observe(state) if has_names(state) else state])[0]

    def chances_for(self, observations: Sequence[Any]) -> Array:
        import torch

        policy = getattr(self.model, "policy", self.model)
        shape = (len(observations), *policy.observation_space.shape)
        if np.size(observations) != np.prod(shape):
            raise SubrationalError(
                f"The model observes {policy.observation_space}, and was given something else, "
                f"such as {observations[0]!s:.80}."
            )
        batch = np.reshape(observations, shape)
        if not hasattr(policy, "get_distribution"):
            return np.eye(policy.action_space.n)[policy.predict(batch, deterministic=True)[0]]
        with torch.no_grad():
            distribution = policy.get_distribution(policy.obs_to_tensor(batch)[0]).distribution
        return distribution.probs.cpu().double().numpy()


def _model_as_player(model: Any, rules: Any) -> Player:
    if not (hasattr(model, "predict") and hasattr(model, "observation_space")):
        raise SubrationalError(
            f"A player needs a method probabilities(state), and {type(model).__name__} has none. "
            "Wrap a function in players.Scripted."
        )
    if not hasattr(model.action_space, "n"):
        raise SubrationalError(f"The model's actions must be Discrete, not {model.action_space}.")
    scaler = model.get_vec_normalize_env() if hasattr(model, "get_env") else None
    if scaler is not None and scaler.norm_obs:
        raise SubrationalError(
            "This model reads observations that VecNormalize has scaled, and a seat gives raw "
            "ones. Score it with Stable-Baselines3's evaluate_policy, in that same VecNormalize."
        )
    # The game that it was trained in numbers states as it expects, which another game may not.
    trained_in = model.get_env() if hasattr(model, "get_env") else None
    if trained_in is not None and trained_in.has_attr("observe"):
        rules = trained_in.get_attr("unwrapped")[0]
    if rules is not None and rules.observation_space != model.observation_space:
        raise SubrationalError(
            f"The model observes {model.observation_space}, and the game {rules.observation_space}."
        )
    return _ModelPlayer(model, rules)


def _checked(chances: ArrayLike, count: int, state: Any) -> Array:
    chances = np.asarray(chances, dtype=float)
    if chances.shape != (count,) or chances.min() < 0 or not abs(chances.sum() - 1) < 1e-5:
        raise SubrationalError(
            f"In the state {state} a player must give {count} chances that sum to 1, "
            f"not {chances.tolist()}."
        )
    # Chances in single precision miss 1 by more than NumPy's sampler allows.
    return chances / chances.sum()


def _name(action: Any) -> Any:
    if isinstance(action, str):
        return action.strip().casefold()
    return round(float(action), 6) if isinstance(action, Real) else action


def _are_indices(actions: Sequence[Any]) -> bool:
    return tuple(actions) == tuple(range(len(actions)))


def _listed(actions: Sequence[Any]) -> str:
    shown = [f"{a:.3g}" if isinstance(a, float) else str(a) for a in actions]
    return ", ".join(shown if len(shown) < 12 else [*shown[:3], "...", shown[-1]])
