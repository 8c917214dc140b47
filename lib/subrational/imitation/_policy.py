"""A fitted imitation, which answers in any state."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from subrational.errors import SubrationalError, check_choice, check_number
from subrational.imitation._demonstrations import check_names
from subrational.imitation._density import Estimate
from subrational.imitation._features import Feature, places_of
from subrational.players import STAKES, Array, as_state

if TYPE_CHECKING:
    from subrational.imitation.network import Network


@dataclass(frozen=True, eq=False)
class Policy:
    """A player that imitates demonstrations. `fit` makes one.

    Attributes:
        actions: the actions, in the order of `probabilities`.
        actions_guessed: whether they are just those shown, sorted, since `fit` was given none.
    """

    actions: tuple[Any, ...]
    actions_guessed: bool = field(repr=False)
    _states: pd.DataFrame = field(repr=False)
    _estimate: Estimate = field(repr=False)
    _stakes: Mapping[str, float] = field(repr=False)
    _table_order: Sequence[str] = field(repr=False)
    _given: Mapping[str, Any] = field(default_factory=dict, repr=False)

    @property
    def bandwidth(self) -> float:
        """The kernel's width across actions, in their own unit; 0 means none."""
        return self._estimate.bandwidth

    @property
    def state_width(self) -> dict[str, float]:
        """The kernel's width across each state column, in the steps that `fit` takes."""
        return {
            feature.name: float(max(-2 * np.log(width), 1e-12) ** -0.5)
            if feature.scale == "label"
            else width
            for feature, width in zip(self._estimate.features, self._estimate.widths, strict=True)
        }

    @cached_property
    def fitted(self) -> pd.DataFrame:
        """Per demonstrated state and `action`: its `frequency`, `density` and `probability`.

        The density smooths that state's answers alone. The probability draws on other states too.
        """
        estimate = self._estimate
        tables = {"frequency": estimate.frequencies, "density": estimate.densities}
        return per_action(self._states, self.actions, **tables, probability=estimate.chances)

    @cached_property
    def ranges(self) -> dict[str, tuple[float, float]]:
        """The least and the most that it was shown of each number, the stakes among them."""
        numbers = [feature.name for feature in self._free if feature.scale != "label"]
        shown = {name: (self._states[name].min(), self._states[name].max()) for name in numbers}
        fixed = {**self._stakes, **{n: v for n, v in self._given.items() if n in STAKES}}
        ends = shown | {name: (value, value) for name, value in fixed.items()}
        return {name: (float(low), float(high)) for name, (low, high) in ends.items()}

    def probabilities(self, state: Mapping[str, Any] | ArrayLike) -> Array:
        """The chance of each action in any state. Keys that were not fitted are ignored.

        An observation array holds the state columns that are not `given`, in the order fitted. For
        an environment that numbers its states, use `subrational.players.Observing`.
        """
        named = as_state(state, {feature.name: feature.levels for feature in self._free})
        return self._chances({name: [value] for name, value in named.items()}, 1)[0]

    def chances_for(self, observations: ArrayLike) -> Array:
        """A row of `probabilities` for each row of `observations`."""
        rows, names = np.asarray(observations), self._names_in_order(None)
        if names and rows.shape[1:] != (len(names),):
            raise SubrationalError(f"An observation needs a value for each of {names}.")
        return self._chances(dict(zip(names, rows.T, strict=False)), len(rows))

    def predict(self, states: pd.DataFrame) -> pd.DataFrame:
        """`states`, with a row for each `action` and its `probability`."""
        if not isinstance(states, pd.DataFrame):
            raise SubrationalError(
                "predict takes a table of states. For one state or observation, use probabilities, "
                "or subrational.players.act. For Stable-Baselines3's tools, use network(env)."
            )
        return per_action(states, self.actions, probability=self._chances(states, len(states)))

    def given(self, **traits: Any) -> "Policy":
        """The same policy with some state fixed, such as a persona that the game does not show.

        `given(pot=10)` says what stakes the answers were about, where their table did not.
        """
        names = list(self._states)
        unknown = set(STAKES).difference(names, self._stakes)
        stakes = {name: check_number(name, traits.pop(name), 0) for name in unknown & set(traits)}
        for name in traits:
            check_choice("state column", name, names)
        return replace(self, _given={**self._given, **traits}, _stakes={**self._stakes, **stakes})

    def renamed(self, names: Mapping[str, str]) -> "Policy":
        """The same policy with state columns renamed, old to new, such as to a game's names."""
        for name in names:
            check_choice("state column", name, self._states)
        features = [replace(f, name=names.get(f.name, f.name)) for f in self._estimate.features]
        check_names([feature.name for feature in features])
        return replace(
            self,
            _states=self._states.rename(columns=names),
            _estimate=replace(self._estimate, features=features),
            _table_order=[names.get(name, name) for name in self._table_order],
            _given={names.get(name, name): value for name, value in self._given.items()},
        )

    def network(
        self,
        env: gymnasium.Env,
        *,
        state: Sequence[str] | None = None,
        gap: float = 0.015,
        seed: int = 0,
    ) -> "Network":
        """Train a Stable-Baselines3 policy network on the squared gap from these chances.

        Args:
            env: the game and seat that the network will play, with Discrete actions.
            state: a name for each number of the observation, in order. By default the state columns
                that are not `given`. Our own games name their states, and need none.
            gap: the mean gap on fresh states at which training ends. If it stays above 0.05, this
                stops with an error.
            seed: for the first weights and the states trained on.

        >>> from subrational import envs, imitation
        >>> answers = pd.DataFrame({"offer": [1, 3, 5], "action": ["reject", "accept", "accept"]})
        >>> agent = imitation.fit(answers, "offer").network(envs.UltimatumEnv(seat="responder"))
        >>> agent.probabilities({"offer": 2}).round(2)
        array([0.5, 0.5])
        """
        from subrational.imitation._cloning import network_for

        return network_for(self, env, state, gap, seed)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the policy for `load`. It replaces an earlier policy, and no other kind of file.

        What is `given` is left out, with every other value of those columns. An agent given a
        `respondent` keeps that person's answers alone, so it draws only on them in a new state.
        """
        from subrational.imitation._file import write_policy

        write_policy(path, self._without_given() if self._given else self)

    @property
    def _free(self) -> list[Feature]:
        return [feature for feature in self._estimate.features if feature.name not in self._given]

    def _names_in_order(self, state: Sequence[str] | None) -> list[str]:
        """The name of each number in an observation, unless their order is in doubt."""
        fitted = [feature.name for feature in self._free]
        in_table = [name for name in self._table_order if name in fitted]
        if state is None and fitted != in_table:
            raise SubrationalError(
                f"The policy was fitted on {fitted}, but its table had them as {in_table}. Say "
                "which is the observation's order: network(env, state=[...])."
            )
        return fitted if state is None else list(state)

    def _chances(self, columns: Any, count: int, *, strangers: bool = False) -> Array:
        fixed = {name: [value] * count for name, value in self._given.items()}
        named = {name: columns[name] for name in self._states if name in columns} | fixed
        return self._estimate(places_of(self._estimate.features, named, count, strangers=strangers))

    def _without_given(self) -> "Policy":
        fixed = {
            number: feature.places([self._given[feature.name]])[0]
            for number, feature in enumerate(self._estimate.features)
            if feature.name in self._given
        }
        estimate, rows = self._estimate.at(fixed, alone="respondent" in self._given)
        if not len(rows):
            raise SubrationalError("No answer of this respondent has the other traits given.")
        states = self._states.iloc[rows].drop(columns=list(self._given))
        stakes = {**self._stakes, **{n: float(v) for n, v in self._given.items() if n in STAKES}}
        order = [name for name in self._table_order if name in states]
        return Policy(self.actions, self.actions_guessed, states, estimate, stakes, order)


def per_action(states: pd.DataFrame, actions: Sequence[Any], **tables: Array) -> pd.DataFrame:
    rows = states.iloc[np.repeat(np.arange(len(states)), len(actions))].reset_index(drop=True)
    added = {name: table.ravel() for name, table in tables.items()}
    return rows.assign(action=list(actions) * len(states), **added)
