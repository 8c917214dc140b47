"""The ultimatum game (Güth, Schmittberger and Schwarze 1982)."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from subrational.envs._tabular import Outcome, TabularEnv
from subrational.errors import check_choice, check_whole
from subrational.players import Constant, Player, Scripted, Seat

__all__ = ["UltimatumEnv"]

REJECT, ACCEPT = 0, 1
REPLIES: tuple[Any, ...] = ("reject", "accept")

_LARGEST_POT = 100_000


class Pot(NamedTuple):
    pot: int
    attempt: int = 1


class Proposal(NamedTuple):
    offer: int


def check_pot(pot: int) -> int:
    return check_whole("pot", pot, 1, _LARGEST_POT)


def payoffs(pot: int, offer: int, reply: int) -> tuple[int, int]:
    """The proposer's dollars and the responder's."""
    return (pot - offer, offer) if reply == ACCEPT else (0, 0)


def _takes_anything(state: Mapping[str, Any]) -> list[bool]:
    return [state["offer"] == 0, state["offer"] > 0]


class UltimatumEnv(TabularEnv):
    """A proposer splits a pot; a responder accepts the split, or leaves both with nothing.

    Actions: the proposer offers 0 to `pot` dollars; the responder rejects (0) or accepts (1).
    State: `pot` and `attempt` for the proposer, `offer` for the responder.
    Reward: the dollars that this seat gets.
    Ending: after one move, unless a rejected proposer has another attempt.

    Args:
        seat: "proposer" or "responder".
        pot: the whole dollars to split, up to 100,000.
        partner: the player in the other seat. By default a responder who takes any offer above
            zero, or a proposer who offers at random.
        attempts: how many responders a proposer may try in turn, until one accepts. Above 1 the
            game has a future, so the discount factor matters.
    """

    def __init__(
        self,
        *,
        seat: str = "proposer",
        pot: int = 10,
        partner: Player | None = None,
        attempts: int = 1,
        render_mode: str | None = None,
    ) -> None:
        self.seat = check_choice("seat", seat, ("proposer", "responder"))
        self.pot = check_pot(pot)
        self.attempts = check_whole("attempts", attempts, 1)
        offers: tuple[Any, ...] = tuple(range(pot + 1))
        if seat == "proposer":
            self.partner = partner or Scripted(_takes_anything)
            actions, others = offers, REPLIES
        else:
            self.partner = partner or Constant((1 / (pot + 1),) * (pot + 1))
            actions, others = REPLIES, offers
        self._other = Seat(others, {"pot": pot}).seated(self.partner)
        super().__init__(actions, pot=pot)

    def starts(self) -> dict[Pot | Proposal, float]:
        if self.seat == "proposer":
            return {Pot(self.pot): 1.0}
        chances = self._other.probabilities(Pot(self.pot)._asdict())
        return {Proposal(offer): chance for offer, chance in enumerate(chances)}

    def outcomes(self, state: Pot | Proposal, action: int) -> list[Outcome]:
        if isinstance(state, Proposal):
            return [Outcome(1, payoffs(self.pot, state.offer, action)[1])]
        reply = self._other.probabilities({"offer": action})
        again = Pot(self.pot, state.attempt + 1) if state.attempt < self.attempts else None
        kept, _ = payoffs(self.pot, action, ACCEPT)
        return [Outcome(reply[ACCEPT], kept), Outcome(reply[REJECT], 0, again)]
