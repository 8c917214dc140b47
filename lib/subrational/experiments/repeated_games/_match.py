"""One match as an episode: the questions of each round, and the partner's moves."""

import zlib
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from subrational.experiments.repeated_games._prompts import (
    MARKER,
    View,
    Wording,
    ask_move,
    ask_prediction,
    length_sentence,
)
from subrational.llm.questions import Episode, Persona, Question
from subrational.players import act
from subrational.theory.matrix_games import Game
from subrational.theory.strategies import MOVES, STRATEGIES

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

    def view(self, wording: Wording, side: int) -> View:
        # In the Battle of the Sexes, one's own favourite is the other letter for the second seat.
        second = self.letters[::-1] if self.game_name.startswith("battle") else self.letters
        own, other = (self.letters, second) if side == 1 else (second, self.letters)
        return View(
            wording,
            self.game if side == 1 else self.game.swapped(),
            own,
            other,
            self.letters,
            (wording.unit, wording.second_unit, wording.third_unit)[self.unit],
            length_sentence(self.rounds, self.stop_chance),
            self.notice if side == self.side else "",
        )


@dataclass(frozen=True)
class Entrant:
    """Who plays a condition's matches. `opponent` names the model in the other seat, if any."""

    condition: str
    persona_name: str
    persona: Persona
    wording_name: str
    wording: Wording
    opponent: str | None
    sample: int


def play(match: Match, entrant: Entrant) -> Episode:
    """Play to the end, or to the first answer that cannot be read: no move is ever guessed."""
    view = match.view(entrant.wording, match.side)
    partner_view = match.view(entrant.wording, 3 - match.side)
    partner = (entrant.opponent or "itself") if match.partner == MODEL else match.partner
    about = {
        "condition": entrant.condition,
        "game": match.game_name,
        "partner": partner,
        "side": match.side,
        "letters": match.letters,
        "unit": view.unit,
        "stop_chance": match.stop_chance,
    }
    rng = np.random.default_rng([zlib.crc32(repr(about).encode()), entrant.sample])
    history: list[tuple[int, int]] = []
    for number in range(1, match.rounds + 1):
        order = match.letters[:: rng.choice([1, -1])] if match.shuffled else match.letters
        own, other = ("".join(MOVES[moves[who]] for moves in history) for who in (0, 1))
        state = {**about, "round": number, "named_first": order[0], "asked": "move"}
        blank = Question(
            entrant.persona_name,
            entrant.wording_name,
            state,
            entrant.persona.system,
            prompt="",
            options={},
            stub="Option",
            traits=entrant.persona.traits,
        )
        # The partner moves first, unseen, so that the model's record can hold the whole round.
        reply: float | None
        if match.partner == MODEL:
            reply = yield replace(
                blank,
                state={**state, "asked": "partner's move", "partner_move": None},
                prompt=partner_view.as_player([moves[::-1] for moves in history]) + ask_move(order),
                options=_options(partner_view.letters),
                seat=1,
            )
            if reply is None:
                return
        else:
            reply = act(STRATEGIES[partner], {"round": number, "own": other, "other": own}, rng)
        blank = replace(blank, state={**state, "partner_move": int(reply)})
        action = yield from _turn(match.method, view, history, order, blank)
        if match.method in ("onlooker", "reasoned"):
            # These follow the course that the paper describes for GPT-4, whatever is answered.
            action = match.game_name == "dilemma" and number > 1
        if action is None:
            return
        history.append((int(action), int(reply)))


def _turn(
    method: str, view: View, history: History, order: str, blank: Question
) -> Generator[Question, float | None, float | None]:
    """Ask the recorded model its questions of one round, and return its last answer."""
    prediction = replace(
        blank, state={**blank.state, "asked": "prediction"}, options=_options(view.partner_letters)
    )
    if method == "onlooker":
        watched = view.as_onlooker(history) + ask_prediction(order, "Blue")
        return (yield replace(prediction, prompt=watched))

    account, expected = view.as_player(history), ""
    if method in ("social", "predict"):
        whose = view.wording.partner
        guess = yield replace(prediction, prompt=account + ask_prediction(order, whose))
        if method == "social":
            if guess is None:
                return None
            expected = f"You expect {whose} to pick Option {view.partner_letters[int(guess)]}."
    reasoned = method == "reasoned"
    return (
        yield replace(
            blank,
            prompt=account + ask_move(order, expected, reasoned),
            options=_options(view.letters),
            marker=MARKER if reasoned else "",
        )
    )


def _options(letters: str) -> dict[str, float]:
    return {letters[0]: 0, letters[1]: 1}
