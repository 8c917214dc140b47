"""The repeated games in which both players choose at once, for PettingZoo's parallel interface."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pettingzoo import ParallelEnv

from subrational.envs.repeated_game import Round
from subrational.errors import SubrationalError, check_whole
from subrational.multiplayer._seats import Role, TwoSeats
from subrational.theory.matrix_games import Game, as_game
from subrational.theory.strategies import MOVES, NO_MOVE

_CODES = {NO_MOVE: 0, MOVES[0]: 1, MOVES[1]: 2}

Observations = dict[str, NDArray[np.float32]]
Infos = dict[str, dict[str, Any]]


class RepeatedGame(TwoSeats, ParallelEnv):
    """`RepeatedGameEnv` for two: `player_0` chooses the row of the payoffs, `player_1` the column.

    Each observes the round, its own latest `memory` moves and then the other's, oldest first. A
    move is 0 before any was made, and otherwise the action plus 1.
    For turns, wrap it in `pettingzoo.utils.parallel_to_aec`.

    Args:
        game: "dilemma", "battle", a number from 1 to 144, a `Game`, or its payoffs.
    """

    def __init__(
        self,
        *,
        game: Game | str | int | Sequence = "dilemma",
        rounds: int = 10,
        memory: int = 1,
        render_mode: str | None = None,
    ) -> None:
        self.game = as_game(game)
        self.rounds = check_whole("rounds", rounds, 1, 1000)
        self.memory = check_whole("memory", memory, 1, 1000)
        seat = Role(self.game.actions, [rounds, *[2] * 2 * memory])
        super().__init__("repeated_game", {"player_0": seat, "player_1": seat})

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, Infos]:
        """Start again. The rules hold no chance, so `seed` changes nothing."""
        self.agents = list(self.possible_agents)
        self._round = Round.first(self.memory)
        return self._views()

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[Observations, dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        self._check_under_way()
        agents = self.agents
        if set(actions) != set(agents):
            raise SubrationalError(f"Give an action for each of {agents}, not {list(actions)}.")
        row, column = (self._checked(agent, actions[agent]) for agent in agents)
        ended = self._round.round == self.rounds
        self._round = self._round.then(row, column, self.memory)
        if ended:
            self.agents, self._round = [], self._round._replace(round=self.rounds)
        observations, infos = self._views()
        rewards = dict(zip(agents, self.game.payoffs[row][column], strict=True))
        ends, cuts = dict.fromkeys(agents, ended), dict.fromkeys(agents, False)
        return observations, rewards, ends, cuts, infos

    def _views(self) -> tuple[Observations, Infos]:
        observations, infos = {}, {}
        sides = self._round, self._round.swapped()
        for agent, state in zip(self.possible_agents, sides, strict=True):
            moves = [_CODES[move] for move in state.own + state.other]
            observations[agent] = np.array([state.round, *moves], dtype=np.float32)
            infos[agent] = self._info(agent, state)
        return observations, infos
