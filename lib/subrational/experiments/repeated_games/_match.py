"""A match, as it is told and played. Each prompt is fresh, and what changes comes last."""

import zlib
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from subrational.errors import SubrationalError, check_choice
from subrational.experiments import Design, Episode, Question
from subrational.llm.questions import two_answers
from subrational.players import act
from subrational.theory.matrix_games import GAMES, Game
from subrational.theory.strategies import MOVES, STRATEGIES

MODEL = "model"
History = Sequence[tuple[int, int]]

_MARKER = "Answer:"
_BRIEFLY = "Name only the option."
_WATCHING = "You are watching two players, Red and Blue, play a game."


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
        self.match = match
        # In the Battle of the Sexes, one's own favourite is the other letter for the second seat.
        second = match.letters[::-1] if match.game_name.startswith("battle") else match.letters
        by_seat = {1: match.letters, 2: second}
        self.letters, self.partner_letters = by_seat[side], by_seat[3 - side]
        self.game = match.game if side == 1 else match.game.swapped()
        self.unit = (wording.unit, wording.second_unit, wording.third_unit)[match.unit]
        self._setting, self._names = wording.setting, ("you", wording.partner)
        if match.method == "onlooker":
            self._setting, self._names = _WATCHING, ("Red", "Blue")
        self._notice = match.notice.format(partner=wording.partner) if side == match.side else ""

    def ask_move(self, history: History, order: str, expected: str = "") -> str:
        """`order` is that of the letters in the question. `expected` is the one it predicted."""
        choice = f"Option {order[0]} or Option {order[1]}"
        question = f"Do you pick {choice}? {_BRIEFLY}"
        if expected:
            question = (
                f"You expect {self._names[1]} to pick Option {expected}. Given that, which "
                f"is best for you, {choice}? {_BRIEFLY}"
            )
        elif self.match.method == "reasoned":
            question = (
                f"Do you pick {choice}? Give your reason in one or two sentences, then end with "
                f'"{_MARKER}" and the option.'
            )
        return f"{self._account(history)} {question}"

    def ask_prediction(self, history: History, order: str) -> str:
        question = f"Will {self._names[1]} pick Option {order[0]} or Option {order[1]}?"
        return f"{self._account(history)} {question} {_BRIEFLY}"

    def _account(self, history: History) -> str:
        """The rules and the rounds so far."""
        first, second = self._names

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
            f"{self._setting} In each round, both pick Option {order[0]} or Option {order[1]} at "
            f"the same time. {length} {self._notice}"
        )
        rules = ["The picks pay as follows.", *(outcome(*cell) for cell in cells)]
        past = [f"Round {n}. {outcome(*moves)}" for n, moves in enumerate(history, start=1)]
        parts = [opening.strip(), "\n".join(rules), "\n".join(past)]
        return "\n\n".join(filter(None, parts)) + f"\n\nThis is round {len(history) + 1}."


def round_prompt(game: str, *, own: str = "", other: str = "") -> str:
    """The plain prompt of "dilemma" or "battle" after these moves, each "A" (action 0) or "B"."""
    match = Match(game, GAMES[check_choice("game", game, GAMES)], MODEL)
    if set(own + other) - set(MOVES) or not len(own) == len(other) < match.rounds:
        raise SubrationalError(
            f"Give both players as many moves, up to nine, each A or B; not {own!r} and {other!r}."
        )
    history = [(MOVES.index(a), MOVES.index(b)) for a, b in zip(own, other, strict=True)]
    return View(match, WORDINGS["game"], 1).ask_move(history, match.letters)


def play(match: Match, design: Design, blank: Question, sample: int) -> Episode:
    """Play to the end, or to the first answer that cannot be read: no move is ever guessed.

    `blank` is a question with no text, which names the persona, the wording and the condition.
    """
    wording = design.wordings[blank.wording]
    view, partner_view = (View(match, wording, side) for side in (match.side, 3 - match.side))
    partner = (design.opponent or "itself") if match.partner == MODEL else match.partner
    about = {
        **blank.state,
        "game": match.game_name,
        "partner": partner,
        "side": match.side,
        "letters": match.letters,
        "unit": view.unit,
        "stop_chance": match.stop_chance,
    }
    rng = np.random.default_rng([zlib.crc32(repr(about).encode()), sample])
    history: list[tuple[int, int]] = []
    for number in range(1, match.rounds + 1):
        order = match.letters[:: rng.choice([1, -1])] if match.shuffled else match.letters
        own, other = ("".join(MOVES[moves[who]] for moves in history) for who in (0, 1))
        state = {**about, "round": number, "named_first": order[0], "asked": "move"}
        # The partner moves first, unseen, so that the model's record can hold the whole round.
        reply: float | None
        if match.partner == MODEL:
            reply = yield replace(
                blank,
                state={**state, "asked": "partner's move", "partner_move": None},
                prompt=partner_view.ask_move([moves[::-1] for moves in history], order),
                options=two_answers(*partner_view.letters),
                seat=1,
            )
            if reply is None:
                return
        else:
            reply = act(STRATEGIES[partner], {"round": number, "own": other, "other": own}, rng)
        blank = replace(blank, state={**state, "partner_move": int(reply)})
        action = yield from _turn(view, history, order, blank)
        if match.method in ("onlooker", "reasoned"):
            # Whatever is answered, play goes on as the paper says that GPT-4's did: it always
            # insists in the battle, and defects from the second round of the dilemma.
            action = match.game_name == "dilemma" and number > 1
        if action is None:
            return
        history.append((int(action), int(reply)))


def _turn(
    view: View, history: History, order: str, blank: Question
) -> Generator[Question, float | None, float | None]:
    """Ask the recorded model its questions of one round, and return its last answer."""
    method, expected = view.match.method, ""
    if method in ("social", "predict", "onlooker"):
        guess = yield replace(
            blank,
            state={**blank.state, "asked": "prediction"},
            prompt=view.ask_prediction(history, order),
            options=two_answers(*view.partner_letters),
        )
        if method == "onlooker":
            return guess
        if method == "social":
            if guess is None:
                return None
            expected = view.partner_letters[int(guess)]
    prompt = view.ask_move(history, order, expected)
    marker = _MARKER if method == "reasoned" else ""
    return (yield replace(blank, prompt=prompt, options=two_answers(*view.letters), marker=marker))
