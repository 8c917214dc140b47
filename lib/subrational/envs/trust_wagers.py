"""The trust games that offer a sure thing or a risk, at a stated chance."""

from collections.abc import Sequence
from typing import NamedTuple

from subrational.envs._tabular import Outcome, TabularEnv
from subrational.errors import SubrationalError, check_choice, check_number
from subrational.theory.trust_payoffs import CHANCES, WAGERS, Wager

__all__ = ["LotteryEnv", "MapTrustEnv", "RiskyDictatorEnv"]

DECLINE, TRUST = 0, 1


class Stated(NamedTuple):
    chance: float


class MapTrustEnv(TabularEnv):
    """Take a sure payoff, or rely on a person who reciprocates with a stated chance.

    MAP is the minimum acceptable probability (Bohnet and Zeckhauser 2004).

    Actions: decline (0) or trust (1).
    State: `chance` of the good outcome, drawn evenly from `odds`.
    Reward: the chooser's dollars, plus `altruism` times the other's.
    Ending: after one move.

    Args:
        wager: the payoffs. By default $10 each, against $15 each or $8 and $22.
        odds: the chances on offer.
        altruism: what a dollar of the other's is worth to the chooser, from 0 to 1.
    """

    def __init__(
        self,
        *,
        wager: Wager = WAGERS["map_trust"],
        odds: Sequence[float] = CHANCES["map_trust"],
        altruism: float = 0,
        render_mode: str | None = None,
    ) -> None:
        self.wager = wager
        self.odds = sorted({check_number("A chance", chance, 0, 1) for chance in odds})
        if not self.odds:
            raise SubrationalError("odds must hold at least one chance from 0 to 1.")
        self.altruism = check_number("altruism", altruism, 0, 1)
        super().__init__(("decline", "trust"))

    def starts(self) -> dict[Stated, float]:
        return {Stated(chance): 1 / len(self.odds) for chance in self.odds}

    def outcomes(self, state: Stated, action: int) -> list[Outcome]:
        risk = [(state.chance, self.wager.good), (1 - state.chance, self.wager.bad)]
        ends = risk if action == TRUST else [(1, self.wager.sure)]
        return [Outcome(chance, own + self.altruism * other) for chance, (own, other) in ends]


class RiskyDictatorEnv(MapTrustEnv):
    """`MapTrustEnv` with a draw in place of the person.

    The payoffs are the same, so no reward maximiser can tell the two apart. That is the point of
    the pair: any gap in behaviour comes from who settles the outcome.
    """


class LotteryEnv(MapTrustEnv):
    """A sure $5, or $10 with a stated chance and otherwise nothing (Fetchenhauer and Dunning 2012).

    Actions, state, reward and ending are as in `MapTrustEnv`.

    Args:
        version: in "people" the risk also pays a partner $10 or $20; in "gamble" there is nobody.
        odds, altruism: as in `MapTrustEnv`.
    """

    def __init__(
        self,
        *,
        version: str = "people",
        odds: Sequence[float] = CHANCES["lottery_people"],
        altruism: float = 0,
        render_mode: str | None = None,
    ) -> None:
        self.version = check_choice("version", version, ("people", "gamble"))
        super().__init__(wager=WAGERS[f"lottery_{version}"], odds=odds, altruism=altruism)
