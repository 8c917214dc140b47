"""What PettingZoo asks of every game, apart from its rules."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from gymnasium.spaces import Box, Discrete
from numpy.typing import NDArray
from pettingzoo import AECEnv

from subrational.envs import index_in
from subrational.errors import SubrationalError
from subrational.players import Seat, State


class Role(NamedTuple):
    """What an agent's actions stand for, and the highest value of each entry that it observes."""

    actions: Sequence[Any]
    highest: Sequence[float]


class TwoSeats:
    """The agents and their spaces. `actions[agent]` says what each action index stands for."""

    def __init__(self, name: str, seats: Mapping[str, Role], **stakes: float) -> None:
        self.metadata = {"name": f"{name}_v0", "render_modes": []}
        self.render_mode = None
        self.possible_agents = list(seats)
        self.agents: list[str] = []
        self.actions = {agent: tuple(seat.actions) for agent, seat in seats.items()}
        self._seats = {agent: Seat(actions, stakes) for agent, actions in self.actions.items()}
        self.action_spaces = {agent: Discrete(len(seat.actions)) for agent, seat in seats.items()}
        self.observation_spaces = {
            agent: Box(0, np.array(seat.highest, dtype=np.float32)) for agent, seat in seats.items()
        }

    def action_space(self, agent: str) -> Discrete:
        return self.action_spaces[agent]

    def observation_space(self, agent: str) -> Box:
        return self.observation_spaces[agent]

    def _check_under_way(self) -> None:
        if not self.agents:
            raise SubrationalError("No episode is under way. Call reset() first.")

    def _info(self, agent: str, state: Any) -> dict[str, Any]:
        return {"state": State.of(state, self._seats[agent])}

    def _checked(self, agent: str, action: Any) -> int:
        return index_in(f"The action of {agent}", action, len(self.actions[agent]))


class TurnTaking(TwoSeats, AECEnv, ABC):
    """A game in which the agents move one after the other, the first seat first."""

    _states: dict[str, Any]

    @abstractmethod
    def _opening(self) -> Sequence[Any]:
        """Each seat's state, as a named tuple, before anyone has moved."""

    @abstractmethod
    def _move(self, agent: str, action: int) -> str | None:
        """Update `_states` and `rewards`. Return the agent to move next, or None at the end."""

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start again. The rules hold no chance, so `seed` changes nothing."""
        self.agents = list(self.possible_agents)
        self.agent_selection = self.agents[0]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict(self.rewards)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict(self.terminations)
        self._states = dict(zip(self.agents, self._opening(), strict=True))
        self._describe()

    def observe(self, agent: str) -> NDArray[np.float32]:
        return np.array(self._states[agent], dtype=np.float32)

    def step(self, action: Any) -> None:
        self._check_under_way()
        agent = self.agent_selection
        # The underscored names are those that PettingZoo's tutorial tells every game to use.
        if self.terminations[agent]:
            self._was_dead_step(action)
            return
        action = self._checked(agent, action)
        self._cumulative_rewards[agent] = 0.0
        self.rewards = dict.fromkeys(self.agents, 0.0)
        following = self._move(agent, action)
        self.terminations = dict.fromkeys(self.agents, following is None)
        self.agent_selection = following or self.agents[0]
        self._accumulate_rewards()
        self._describe()

    def _pay(self, first: float, second: float) -> None:
        self.rewards = dict(zip(self.agents, (float(first), float(second)), strict=True))

    def _describe(self) -> None:
        self.infos = {agent: self._info(agent, state) for agent, state in self._states.items()}
