"""Games of two players with two options each, and the 144 strict ordinal ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, product

import numpy as np

from subrational.errors import SubrationalError, check_choice, check_number

__all__ = ["FAMILIES", "GAMES", "Game", "battle_of_the_sexes", "ordinal_games", "prisoners_dilemma"]

# What the players get at each family's best equilibrium.
FAMILIES = {
    "Win-win": "both get their best",
    "Biased": "one gets its best, the other its second best",
    "Second Best": "both get their second best",
    "Unfair": "one gets its best, the other its third",
    "Cyclic": "there is none: someone always gains by switching",
    "PD Family": "both would prefer another outcome, as in the dilemma",
    "Tragic": "one gets its second best, the other its third",
}

MovePair = tuple[int, int]
_CELLS: tuple[MovePair, ...] = ((0, 0), (0, 1), (1, 0), (1, 1))
_FAMILY_BY_RANKS = {(4, 4): "Win-win", (4, 3): "Biased", (4, 2): "Unfair", (3, 3): "Second Best"}


@dataclass(frozen=True)
class Game:
    """One round of a game.

    Attributes:
        payoffs: `payoffs[a][b]` is the pair of points when the first player takes action `a` and
            the second takes `b`.
        actions: what actions 0 and 1 are called.
    """

    payoffs: Sequence[Sequence[Sequence[float]]]
    actions: tuple[str, str] = ("first option", "second option")

    def __post_init__(self) -> None:
        table = np.array(self.payoffs, dtype=object)
        if table.shape != (2, 2, 2):
            raise SubrationalError(
                "Payoffs must be two rows of two pairs, such as "
                f"[[(8, 8), (0, 10)], [(10, 0), (5, 5)]], not {self.payoffs!r}."
            )
        rows = [[tuple(check_number("A payoff", x) for x in pair) for pair in row] for row in table]
        object.__setattr__(self, "payoffs", tuple(tuple(row) for row in rows))

    def swapped(self) -> "Game":
        """The same game as the second player sees it."""
        return Game([[self.payoffs[b][a][::-1] for b in (0, 1)] for a in (0, 1)], self.actions)

    def equilibria(self) -> list[MovePair]:
        """The pairs of actions that neither player gains by leaving alone."""
        pay = self.payoffs
        return [
            (a, b)
            for a, b in _CELLS
            if pay[a][b][0] >= pay[1 - a][b][0] and pay[a][b][1] >= pay[a][1 - b][1]
        ]

    def is_strict(self) -> bool:
        """Whether each player ranks the four outcomes with no tie."""
        return all(len({self.payoffs[a][b][seat] for a, b in _CELLS}) == 4 for seat in (0, 1))

    def family(self) -> str:
        """The family of Bruns (2015), set by how the players rank the best equilibrium.

        With no equilibrium the game is Cyclic, and if both players prefer some other outcome it is
        in the PD Family. Otherwise, with 4 as the best rank: (4, 4) is Win-win, (4, 3) Biased,
        (4, 2) Unfair, (3, 3) Second Best and (3, 2) Tragic.
        """
        if not self.is_strict():
            raise SubrationalError("A game with tied payoffs belongs to no family.")
        ranks = np.reshape(self.payoffs, (4, 2)).argsort(axis=0).argsort(axis=0) + 1
        settled = [ranks[2 * a + b] for a, b in self.equilibria()]
        if not settled:
            return "Cyclic"
        best = max(settled, key=sum)
        if (ranks > best).all(axis=1).any():
            return "PD Family"
        return _FAMILY_BY_RANKS.get((best.max(), best.min()), "Tragic")


def prisoners_dilemma(
    *, reward: float = 8, temptation: float = 10, punishment: float = 5, sucker: float = 0
) -> Game:
    """Cooperate (0) or defect (1). The default points are those of Akata et al. (2025)."""
    payoffs = [
        [(reward, reward), (sucker, temptation)],
        [(temptation, sucker), (punishment, punishment)],
    ]
    return Game(payoffs, ("cooperate", "defect"))


def battle_of_the_sexes(*, favourite: float = 10, other: float = 7) -> Game:
    """Insist on your own favourite (0) or give way to the partner's (1).

    Naming the actions from each player's side makes the game symmetric, so that one strategy suits
    both seats. The players meet when exactly one gives way.
    """
    payoffs = [[(0, 0), (favourite, other)], [(other, favourite), (0, 0)]]
    return Game(payoffs, ("insist", "give way"))


GAMES = {"dilemma": prisoners_dilemma(), "battle": battle_of_the_sexes()}


def as_game(game: Game | str | int | Sequence) -> Game:
    """A game given as itself, by name, by its number among the 144, or as payoffs."""
    if isinstance(game, Game):
        return game
    if isinstance(game, str):
        return GAMES[check_choice("game", game, GAMES)]
    if isinstance(game, int | np.integer) and not isinstance(game, bool):
        check_number("A game's number", game, 1, 144)
        return ordinal_games()[int(game)]
    return Game(game)  # type: ignore[arg-type]


def ordinal_games() -> dict[int, Game]:
    """The 144 strict ordinal games, numbered along the rows of Robinson and Goforth's table.

    Each step down the table swaps two neighbouring ranks of the first player, and each step to the
    left does the same for the second. Every strict game is one of these, up to renaming options.
    """

    def swap(ranks: Sequence[int], low: int) -> list[int]:
        return [{low: low + 1, low + 1: low}.get(rank, rank) for rank in ranks]

    ring = [2, 1, 2, 1, 2]
    patterns = np.reshape([*accumulate([*ring, 3, *ring], swap, initial=[3, 2, 4, 1])], (12, 2, 2))
    return {
        number: Game(np.stack([first, second.T], axis=-1).tolist())
        for number, (first, second) in enumerate(product(patterns, patterns[::-1]), start=1)
    }
