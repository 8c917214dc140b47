"""The games in which an amount is sent and multiplied: trust, repeated trust and dictator."""

from typing import NamedTuple

import numpy as np

from subrational.envs._tabular import Outcome, TabularEnv
from subrational.errors import check_choice, check_number, check_whole
from subrational.players import Constant, Player, Seat
from subrational.theory.trust_payoffs import ENDOWMENT, MULTIPLIER, ROUNDS

__all__ = ["RETURN_SHARES", "DictatorEnv", "RepeatedTrustEnv", "TrustEnv"]

# Shares, not dollars, so that every action is affordable. Thirtieths include a third and a half.
RETURN_SHARES = tuple(step / 30 for step in range(31))
_LARGEST_ENDOWMENT = 100_000


class Endowment(NamedTuple):
    endowment: int


class Sending(NamedTuple):
    round: int
    betrayed: bool


class Returning(NamedTuple):
    round: int
    betrayed: bool
    sent: int


class RepeatedTrustEnv(TabularEnv):
    """Each round a sender passes on part of a new endowment; it is multiplied, and some returns.

    Actions: the sender sends 0 to `endowment` dollars; the returner picks one of `RETURN_SHARES`
        of what arrived.
    State: `round`, from 1, and `betrayed`: whether less came back than went out, the last time
        that anything was sent. The returner also sees `sent`.
    Reward: the dollars that this seat holds at the end of the round.
    Ending: after `rounds` rounds.

    Args:
        seat: "sender" or "returner".
        rounds, endowment, multiplier: by default as in Xie et al. (2024).
        partner: the player in the other seat. By default a returner who gives back half, or a
            sender who sends at random.
    """

    def __init__(
        self,
        *,
        seat: str = "sender",
        rounds: int = ROUNDS,
        endowment: int = ENDOWMENT,
        multiplier: float = MULTIPLIER,
        partner: Player | None = None,
        render_mode: str | None = None,
    ) -> None:
        self.seat = check_choice("seat", seat, ("sender", "returner"))
        self.rounds = check_whole("rounds", rounds, 1)
        self.endowment = check_whole("endowment", endowment, 1, _LARGEST_ENDOWMENT)
        self.multiplier = check_number("multiplier", multiplier, 1)
        amounts: tuple[float, ...] = tuple(range(endowment + 1))
        if seat == "sender":
            self.partner = partner or Constant(tuple(share == 0.5 for share in RETURN_SHARES))
            actions, others = amounts, RETURN_SHARES
        else:
            self.partner = partner or Constant((1 / (endowment + 1),) * (endowment + 1))
            actions, others = RETURN_SHARES, amounts
        self._other = Seat(others, {"endowment": endowment}).seated(self.partner)
        super().__init__(actions, endowment=endowment)

    def starts(self) -> dict[Sending | Returning, float]:
        first = Sending(1, False)
        return {first: 1.0} if self.seat == "sender" else dict(self._arrivals(first))

    def outcomes(self, state: Sending | Returning, action: int) -> list[Outcome]:
        if isinstance(state, Returning):
            _, kept, following = self.settle(state, RETURN_SHARES[action])
            if following is None:
                return [Outcome(1, kept)]
            return [Outcome(chance, kept, arrival) for arrival, chance in self._arrivals(following)]
        arrival = Returning(*state, sent=action)
        chances = self._other.probabilities(arrival._asdict())
        outcomes = []
        for place in np.flatnonzero(chances):
            held, _, following = self.settle(arrival, RETURN_SHARES[place])
            outcomes.append(Outcome(chances[place], held, following))
        return outcomes

    def _arrivals(self, state: Sending) -> list[tuple[Returning, float]]:
        chances = self._other.probabilities(state._asdict())
        return [(Returning(*state, sent), chance) for sent, chance in enumerate(chances) if chance]

    def settle(self, state: Returning, share: float) -> tuple[float, float, Sending | None]:
        """The sender's dollars, the returner's, and the sender's next state."""
        # Rounded, so that a third of the tripled amount repays it exactly.
        returned = round(share * self.multiplier * state.sent, 9)
        betrayed = returned < state.sent if state.sent else state.betrayed
        following = Sending(state.round + 1, betrayed) if state.round < self.rounds else None
        held = self.endowment - state.sent + returned
        return held, self.multiplier * state.sent - returned, following


class TrustEnv(RepeatedTrustEnv):
    """The trust game: one round of `RepeatedTrustEnv`, which describes the rest."""

    def __init__(
        self,
        *,
        seat: str = "sender",
        endowment: int = ENDOWMENT,
        multiplier: float = MULTIPLIER,
        partner: Player | None = None,
        render_mode: str | None = None,
    ) -> None:
        super().__init__(
            seat=seat, rounds=1, endowment=endowment, multiplier=multiplier, partner=partner
        )


class DictatorEnv(TabularEnv):
    """The trust game with no return, so that a gift cannot be an investment.

    Actions: send 0 to `endowment` dollars.
    State: `endowment`.
    Reward: the dollars kept, plus `altruism` times the dollars that arrive.
    Ending: after one move.

    Args:
        endowment, multiplier: by default as in Xie et al. (2024).
        altruism: what a dollar of the other's is worth to the sender, from 0 to 1.
    """

    def __init__(
        self,
        *,
        endowment: int = ENDOWMENT,
        multiplier: float = MULTIPLIER,
        altruism: float = 0,
        render_mode: str | None = None,
    ) -> None:
        self.endowment = check_whole("endowment", endowment, 1, _LARGEST_ENDOWMENT)
        self.multiplier = check_number("multiplier", multiplier, 1)
        self.altruism = check_number("altruism", altruism, 0, 1)
        super().__init__(range(endowment + 1), endowment=endowment)

    def starts(self) -> dict[Endowment, float]:
        return {Endowment(self.endowment): 1.0}

    def outcomes(self, state: Endowment, action: int) -> list[Outcome]:
        return [Outcome(1, self.endowment - action + self.altruism * self.multiplier * action)]
