"""Any game of two players with two options each, repeated against one partner."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from subrational.envs._tabular import Outcome, TabularEnv
from subrational.errors import SubrationalError, check_choice, check_whole
from subrational.players import Player, Seat
from subrational.theory.matrix_games import Game, as_game
from subrational.theory.strategies import MOVES, STRATEGIES, latest

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["RepeatedGameEnv"]

# Against a partner who plays at random, each round of memory quadruples the states.
_MOST_STATES = 50_000


class Round(NamedTuple):
    round: int
    own: str
    other: str

    @classmethod
    def first(cls, memory: int) -> "Round":
        return cls(1, latest("", memory), latest("", memory))

    def swapped(self) -> "Round":
        """The same round as the partner sees it."""
        return Round(self.round, self.other, self.own)

    def then(self, action: int, reply: int, memory: int) -> "Round":
        own, other = self.own + MOVES[action], self.other + MOVES[reply]
        return Round(self.round + 1, latest(own, memory), latest(other, memory))


class RepeatedGameEnv(TabularEnv):
    """Both players choose at once, see both choices, and play again (Akata et al. 2025).

    Actions: 0 or 1, named by the game: cooperate or defect, insist or give way.
    State: `round`, from 1, and the latest moves `own` and `other`, as in `theory.strategies`. The
        partner sees the same state from its side.
    Reward: this seat's points in the round.
    Ending: after `rounds` rounds.

    Args:
        game: "dilemma", "battle", a number from 1 to 144, a `Game`, or its payoffs.
        partner: the name of a scripted strategy, or any player.
        seat: 1 to choose the row of the payoffs, 2 the column.
        memory: how many of the latest rounds the state holds. By default the partner's `memory`,
            or 1 for a player that declares none.
    """

    def __init__(
        self,
        *,
        game: Game | str | int | Sequence = "dilemma",
        partner: Player | str = "tit for tat",
        rounds: int = 10,
        seat: int = 1,
        memory: int | None = None,
        render_mode: str | None = None,
    ) -> None:
        self.seat = check_whole("seat", seat, 1, 2)
        self.game = as_game(game) if self.seat == 1 else as_game(game).swapped()
        if isinstance(partner, str | int | None):
            partner = STRATEGIES[str(check_choice("partner", partner, STRATEGIES))]
        self.partner: Player = partner
        self.rounds = check_whole("rounds", rounds, 1, 1000)
        needed = getattr(partner, "memory", 1)
        self.memory = check_whole("memory", needed if memory is None else memory, needed, 1000)
        self._other = Seat(tuple(self.game.actions)).seated(partner)
        self._replies: dict[Round, list[float]] = {}
        super().__init__(self.game.actions)

    def starts(self) -> dict[Round, float]:
        return {Round.first(self.memory): 1.0}

    def outcomes(self, state: Round, action: int) -> list[Outcome]:
        return [
            Outcome(chance, self.game.payoffs[action][reply][0], self.after(state, action, reply))
            for reply, chance in enumerate(self.partner_chances(state))
            if chance > 0
        ]

    def expected_play(self, player: Player) -> "pd.DataFrame":
        """Per `round`, exactly: the chance of action 0 for `player` and `partner`, and `points`."""
        import pandas as pd

        # The extra last entry collects the chance that has reached the end.
        reached, totals = np.append(self.start_chances, 0), np.zeros((self.rounds, 3))
        chances = self.chances_of(player)
        for place in reversed(self.last_to_first):
            state, own = self.states[place], chances[place]
            branches = own[:, None] * self.chances[place]
            figures = own[0], self.partner_chances(state)[0], (branches * self.rewards[place]).sum()
            totals[state.round - 1] += reached[place] * np.array(figures)
            np.add.at(reached, self.successors[place], reached[place] * branches)
        rounds = pd.RangeIndex(1, self.rounds + 1, name="round")
        return pd.DataFrame(totals, rounds, ["player", "partner", "points"]).reset_index()

    def partner_chances(self, state: Round) -> list[float]:
        """The chance of each of the partner's actions in this seat's `state`."""
        if state not in self._replies:
            if len(self._replies) >= _MOST_STATES:
                raise SubrationalError(
                    f"This game has over {_MOST_STATES:,} states. Lower memory ({self.memory}) "
                    f"or rounds ({self.rounds})."
                )
            seen = state.swapped()._asdict()
            self._replies[state] = self._other.probabilities(seen).tolist()
        return self._replies[state]

    def after(self, state: Round, action: int, reply: int) -> Round | None:
        """The state that follows a pair of actions, or None after the last round."""
        return None if state.round == self.rounds else state.then(action, reply, self.memory)
