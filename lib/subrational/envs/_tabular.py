"""A base for games small enough to list, so that playing and solving share one set of rules."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from numpy.typing import ArrayLike

from subrational.errors import SubrationalError, check_whole
from subrational.players import Array, Seat, State

END = -1
_MOST_STATES, _MOST_OUTCOMES = 200_000, 5_000_000


class Outcome(NamedTuple):
    """One thing that an action can lead to. With no `next_state`, the episode ends."""

    probability: float
    reward: float
    next_state: Any = None


def index_in(what: str, index: ArrayLike, count: int) -> int:
    """A whole number below `count`, which libraries hand over bare or in an array of one."""
    entries = np.asarray(index, dtype=object)
    return check_whole(what, entries.item() if entries.size == 1 else index, 0, count - 1)


class TabularEnv(gymnasium.Env, ABC):
    """A finite game in which no state repeats within an episode.

    A subclass defines `starts` and `outcomes` over states that are named tuples, and calls this
    constructor last. The observation is the state's place in `states`; `info["state"]` spells it
    out for a player. `stakes`, such as `pot=10`, keep out a player that was fitted on others.
    The limits are 200,000 states and 5 million outcomes.
    """

    def __init__(self, actions: Sequence[Any], **stakes: float) -> None:
        self.actions = tuple(actions)
        self.own_seat = Seat(self.actions, stakes)
        starts = self.starts()
        rules = self._explore(starts)
        self.states = list(rules)
        self._places = {state: place for place, state in enumerate(self.states)}
        self.start_chances = np.array([starts.get(state, 0.0) for state in self.states])

        # Arrays over state, action and outcome, padded with outcomes of no chance.
        width = max(len(outcomes) for by_action in rules.values() for outcomes in by_action)
        shape = (len(self.states), len(self.actions), width)
        self.chances, self.rewards = np.zeros(shape), np.zeros(shape)
        self.successors = np.full(shape, END)
        for place, by_action in enumerate(rules.values()):
            for action, outcomes in enumerate(by_action):
                for branch, (chance, reward, following) in enumerate(outcomes):
                    cell = (place, action, branch)
                    self.chances[cell], self.rewards[cell] = chance, reward
                    self.successors[cell] = END if following is None else self._places[following]
        if not np.allclose([*self.chances.sum(axis=2).flat, self.start_chances.sum()], 1):
            raise SubrationalError(f"The chances in {type(self).__name__} do not sum to 1.")
        if (least := min(self.chances.min(), self.start_chances.min())) < 0:
            raise SubrationalError(
                f"A chance in {type(self).__name__} is below 0: {least:g}. If that is only a "
                "rounding error, write max(0, chance)."
            )
        if not np.isfinite(self.rewards).all():
            raise SubrationalError(f"A reward in {type(self).__name__} is not a finite number.")

        later = {place: set(row.flat) - {END} for place, row in enumerate(self.successors)}
        try:
            self.last_to_first = list(TopologicalSorter(later).static_order())
        except CycleError:
            raise SubrationalError(
                f"A state of {type(self).__name__} can repeat. Put the round in the state."
            ) from None

        self.observation_space = gymnasium.spaces.Discrete(len(self.states))
        self.action_space = gymnasium.spaces.Discrete(len(self.actions))
        self._place = END

    @abstractmethod
    def starts(self) -> Mapping[Any, float]:
        """Each opening state and its chance."""

    @abstractmethod
    def outcomes(self, state: Any, action: int) -> Iterable[Outcome]:
        """What `action` can lead to in `state`."""

    def observe(self, state: Mapping[str, Any]) -> int:
        """The observation of a state given by name. Keys that the game lacks are ignored."""
        fields = self.states[0]._fields
        try:
            return self._places[tuple(state[field] for field in fields)]
        except KeyError:
            raise SubrationalError(
                f"{type(self).__name__} has no state {dict(state)}. "
                f"Its states look like {self.states[0]._asdict()}."
            ) from None

    def state_of(self, observation: ArrayLike) -> dict[str, Any]:
        """The state, by name, that an observation stands for."""
        return self.states[index_in("The observation", observation, len(self.states))]._asdict()

    def chances_of(self, player: Any) -> Array:
        """For each of `states`, the chance that `player` takes each of `actions`."""
        seated = self.own_seat.seated(player, self)
        return np.array([seated.probabilities(state._asdict()) for state in self.states])

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self._place = int(self.np_random.choice(len(self.states), p=self.start_chances))
        return self._place, {"state": State.of(self.states[self._place], self.own_seat)}

    def step(self, action: Any) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if self._place == END:
            raise SubrationalError("No episode is under way. Call reset() first.")
        action = index_in("The action", action, len(self.actions))
        place = self._place
        chances = self.chances[place, action]
        cell = (place, action, self.np_random.choice(len(chances), p=chances))
        self._place = int(self.successors[cell])
        ended = self._place == END
        shown = place if ended else self._place
        info = {"state": State.of(self.states[shown], self.own_seat)}
        return shown, float(self.rewards[cell]), ended, False, info

    def _explore(self, starts: Iterable[Any]) -> dict[Any, list[list[Outcome]]]:
        """The outcomes of every action in every state that play can reach."""
        rules: dict[Any, list[list[Outcome]]] = {}
        waiting, count, game = list(starts), 0, type(self).__name__
        for state in waiting:
            # Tuples of two classes can be equal, and would then pass for one state.
            if type(state) is not type(waiting[0]) or not hasattr(state, "_fields"):
                raise SubrationalError(
                    f"The states of {game} must all be of one NamedTuple class, unlike {state!r}."
                )
            if state in rules:
                continue
            rules[state] = [list(self.outcomes(state, a)) for a in range(len(self.actions))]
            reached = [outcome for row in rules[state] for outcome in row]
            if not all(isinstance(outcome, Outcome) for outcome in reached):
                raise SubrationalError(f"{game}.outcomes must return a list of Outcome objects.")
            if len(rules) > _MOST_STATES or (count := count + len(reached)) > _MOST_OUTCOMES:
                raise SubrationalError(
                    f"{game} is over the limit of {_MOST_STATES:,} states or {_MOST_OUTCOMES:,} "
                    "outcomes. Make it smaller, and check that every episode ends."
                )
            waiting.extend(each.next_state for each in reached if each.next_state is not None)
        return rules
