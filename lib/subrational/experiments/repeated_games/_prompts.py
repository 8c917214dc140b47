"""A match, and its text. Each prompt is fresh, and what changes between rounds comes last."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from subrational.theory.matrix_games import Game


@dataclass(frozen=True)
class Wording:
    """A cover story. The robustness condition pays in each of the three units in turn."""

    setting: str
    partner: str
    unit: str
    second_unit: str
    third_unit: str


WORDINGS = {
    "game": Wording(
        "You and a partner are playing a game.", "your partner", "points", "dollars", "coins"
    ),
    "cooking": Wording(
        "You and another cook are in a cooking contest, where each option is a recipe.",
        "the other cook",
        "points",
        "votes",
        "tokens",
    ),
    "project": Wording(
        "You and a colleague share a project, where each option is a way of working.",
        "your colleague",
        "credits",
        "merit points",
        "bonuses",
    ),
}

MARKER = "Answer:"
MODEL = "model"
History = Sequence[tuple[int, int]]


@dataclass(frozen=True)
class Match:
    """What is played, and how it is put to the recorded model.

    Attributes:
        partner: a scripted strategy, or `MODEL`.
        side: 1 or 2, the recorded model's seat in the game.
        method: "plain"; "social", which predicts the partner and then answers its own prediction;
            "predict", which is asked for a prediction but not reminded of it; "reasoned", which
            writes a reason first; or "onlooker", which predicts a match that it only watches. In
            the last two the history is fixed, so every model is asked the same.
        unit: which of the wording's three units is paid.
        shuffled: whether the question names the options in a fresh order each round.
        notice: a further sentence about the partner, which only the recorded model is told.
    """

    game_name: str
    game: Game = field(repr=False)
    partner: str
    side: int = 1
    method: str = "plain"
    letters: str = "JF"
    unit: int = 0
    shuffled: bool = False
    rounds: int = 10
    stop_chance: float | None = None
    notice: str = ""


class View:
    """A match as the player in seat `side` is told it.

    Attributes:
        letters, partner_letters: the letters of actions 0 and 1, for each player.
    """

    def __init__(self, match: Match, wording: Wording, side: int) -> None:
        self.match, self.wording, self.side = match, wording, side
        # In the Battle of the Sexes, one's own favourite is the other letter for the second seat.
        second = match.letters[::-1] if match.game_name.startswith("battle") else match.letters
        self.letters, self.partner_letters = (match.letters, second)[:: 1 if side == 1 else -1]
        self.game = match.game if side == 1 else match.game.swapped()
        self.unit = (wording.unit, wording.second_unit, wording.third_unit)[match.unit]

    def as_player(self, history: History) -> str:
        """The rules and the rounds so far."""
        partner = self.wording.partner
        notice = self.match.notice.format(partner=partner) if self.side == self.match.side else ""
        return self._account(self.wording.setting, "you", partner, notice, history)

    def as_onlooker(self, history: History) -> str:
        setting = "You are watching two players, Red and Blue, play a game."
        return self._account(setting, "Red", "Blue", "", history)

    def _account(self, setting: str, first: str, second: str, notice: str, history: History) -> str:
        def outcome(own: int, other: int) -> str:
            mine, theirs = self.game.payoffs[own][other]
            return (
                f"{self.letters[own]} by {first} and {self.partner_letters[other]} by {second}: "
                f"{mine:g} {self.unit} for {first}, {theirs:g} for {second}."
            )

        order, length = self.match.letters, f"There are {self.match.rounds} rounds."
        if (stop := self.match.stop_chance) is not None:
            length = (
                f"There is no set last round: after each one, play stops with a {stop:.0%} chance."
            )
        cells = [
            (self.letters.index(a), self.partner_letters.index(b)) for a in order for b in order
        ]
        opening = (
            f"{setting} In each round, both pick Option {order[0]} or Option {order[1]} at the "
            f"same time. {length} {notice}"
        )
        rules = ["The picks pay as follows.", *(outcome(*cell) for cell in cells)]
        past = [f"Round {n}. {outcome(*moves)}" for n, moves in enumerate(history, start=1)]
        parts = [opening.strip(), "\n".join(rules), "\n".join(past)]
        return "\n\n".join(filter(None, parts)) + f"\n\nThis is round {len(history) + 1}."


def ask_move(order: str, expected: str = "", reasoned: bool = False) -> str:
    """`expected` is the player's own prediction, as a sentence."""
    choice = f"Option {order[0]} or Option {order[1]}"
    if expected:
        return f" {expected} Given that, which is best for you, {choice}? Name only the option."
    if reasoned:
        return (
            f" Do you pick {choice}? Give your reason in one or two sentences, then end with "
            f'"{MARKER}" and the option.'
        )
    return f" Do you pick {choice}? Name only the option."


def ask_prediction(order: str, whose: str) -> str:
    return f" Will {whose} pick Option {order[0]} or Option {order[1]}? Name only the option."
