"""Double or nothing after a first bet, in our reading of Coletta et al. (2024)."""

from collections.abc import Sequence
from typing import NamedTuple

from subrational.envs._tabular import Outcome, TabularEnv
from subrational.errors import SubrationalError, check_choice, check_number
from subrational.theory.prospect import ProspectTheory

__all__ = ["GambleEnv"]

EPSILONS = (0.0, 0.1, 0.2, 0.3, 0.4)

DECLINE, ACCEPT = 0, 1


class Odds(NamedTuple):
    epsilon: float


class GambleEnv(TabularEnv):
    """The winner or loser of a bet may double it. The odds favour the winner by epsilon.

    Actions: decline (0) or accept (1).
    State: `epsilon`, drawn evenly from `epsilons`.
    Reward: the final position in dollars. Declining keeps +`stake` (winner) or -`stake` (loser).
        Accepting doubles that with chance 0.5 + epsilon, and otherwise wipes it out.
    Ending: after one move.

    Args:
        role: "winner" or "loser".
        stake: the first bet.
        epsilons: the tilts on offer, each from -0.5 to 0.5.
        preferences: if given, the reward is the prospect-theory value of the whole lottery chosen.
            Valuing the drawn outcome would leave out probability weighting.
    """

    def __init__(
        self,
        *,
        role: str = "winner",
        stake: float = 5,
        epsilons: Sequence[float] = EPSILONS,
        preferences: ProspectTheory | None = None,
        render_mode: str | None = None,
    ) -> None:
        self.role = check_choice("role", role, ("winner", "loser"))
        self.stake = check_number("stake", stake, 0)
        self.epsilons = sorted({check_number("epsilon", tilt, -0.5, 0.5) for tilt in epsilons})
        if not self.epsilons:
            raise SubrationalError("epsilons must hold at least one number from -0.5 to 0.5.")
        self.preferences = preferences
        super().__init__(("decline", "accept"), stake=self.stake)

    def starts(self) -> dict[Odds, float]:
        return {Odds(epsilon): 1 / len(self.epsilons) for epsilon in self.epsilons}

    def outcomes(self, state: Odds, action: int) -> list[Outcome]:
        position = self.stake if self.role == "winner" else -self.stake
        amount, chance = (2 * position, 0.5 + state.epsilon) if action == ACCEPT else (position, 1)
        if self.preferences:
            return [Outcome(1, float(self.preferences.evaluate(amount, 0, chance)))]
        return [Outcome(chance, amount), Outcome(1 - chance, 0)]
