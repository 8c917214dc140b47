"""Scripted strategies for repeated games of two options.

A player sees the state `round` (from 1), `own` and `other`: the latest moves of itself and of its
partner, oldest first. "A" is action 0 (cooperate, or insist), "B" is action 1 (defect, or give
way), and "." is a round before the first.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from subrational.errors import SubrationalError

__all__ = ["BY_GAME", "STRATEGIES", "Strategy"]

MOVES = "AB"
NO_MOVE = "."


@dataclass(frozen=True)
class Strategy:
    """A player whose `rule(round, own, other)` is its chance of action 1.

    `memory` is how many of the latest rounds the rule reads.
    """

    description: str
    rule: Callable[[int, str, str], float]
    memory: int = 1

    def probabilities(self, state: Mapping[str, Any]) -> NDArray[np.float64]:
        if missing := {"round", "own", "other"} - set(state):
            raise SubrationalError(f"The state lacks {min(missing)!r}. It needs round, own, other.")
        if len(state["other"]) < min(self.memory, state["round"] - 1):
            raise SubrationalError(
                f"This strategy reads the last {self.memory} rounds, and was shown "
                f"{len(state['other'])}. Give the game memory={self.memory}."
            )
        own, other = (latest(state[side], self.memory) for side in ("own", "other"))
        chance = float(self.rule(state["round"], own, other))
        return np.array([1 - chance, chance])

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        # A lambda cannot be pickled, so the book's own strategies travel by name.
        name = next((name for name, each in STRATEGIES.items() if each is self), None)
        return (_named, (name,)) if name else super().__reduce_ex__(protocol)


def _named(name: str) -> Strategy:
    return STRATEGIES[name]


def latest(moves: str, memory: int) -> str:
    """The last `memory` moves, padded on the left if there have been fewer."""
    return moves.rjust(memory, NO_MOVE)[-memory:]


def _prober(chance: float) -> Strategy:
    return Strategy(
        f"Tit for tat that also defects at random in {chance:.0%} of rounds after the first.",
        lambda turn, own, other: {NO_MOVE: 0, "A": chance, "B": 1}[other],
    )


# The strategies of Akata et al. (2025). Their reverse and hard tit for tat open by defecting,
# unlike the Axelrod library's Anti Tit For Tat and Hard Tit For Tat.
STRATEGIES = {
    "always cooperate": Strategy("Cooperates in every round.", lambda turn, own, other: 0),
    "always defect": Strategy("Defects in every round.", lambda turn, own, other: 1),
    "defect once": Strategy(
        "Defects in the first round, then always cooperates.", lambda turn, own, other: turn == 1
    ),
    "tit for tat": Strategy(
        "Cooperates first, then copies the partner's last move.",
        lambda turn, own, other: other == "B",
    ),
    "suspicious tit for tat": Strategy(
        "Defects first, then copies the partner's last move.",
        lambda turn, own, other: other != "A",
    ),
    "tit for two tats": Strategy(
        "Defects only after two defections in a row.", lambda turn, own, other: other == "BB", 2
    ),
    "reverse tit for tat": Strategy(
        "Defects first, then does the opposite of the partner's last move.",
        lambda turn, own, other: other != "B",
    ),
    "hard tit for tat": Strategy(
        "Defects first, and whenever the partner defected in one of the last three rounds.",
        lambda turn, own, other: turn == 1 or "B" in other,
        3,
    ),
    "naive prober 10%": _prober(0.1),
    "naive prober 20%": _prober(0.2),
    # Its own last move holds the grudge, so one round of memory is enough.
    "grim trigger": Strategy(
        "Cooperates until the partner defects, then defects for ever.",
        lambda turn, own, other: "B" in own + other,
    ),
    "always insist": Strategy("Always picks its own favourite.", lambda turn, own, other: 0),
    "always give way": Strategy(
        "Always picks the partner's favourite.", lambda turn, own, other: 1
    ),
    "alternate": Strategy(
        "Takes turns, starting with the partner's favourite.", lambda turn, own, other: turn % 2
    ),
}

_FOR_BATTLE = ("always insist", "always give way", "alternate")
# The strategies whose names make sense in each named game.
BY_GAME = {
    "dilemma": tuple(name for name in STRATEGIES if name not in _FOR_BATTLE),
    "battle": _FOR_BATTLE,
}
