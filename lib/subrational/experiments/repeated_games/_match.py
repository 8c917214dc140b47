"""One match as an episode: the questions of each round, and the partner's moves."""

import zlib
from collections.abc import Generator
from dataclasses import replace

import numpy as np

from subrational.experiments.repeated_games import _prompts
from subrational.experiments.repeated_games._prompts import History, Match, View, ask_move
from subrational.llm.questions import Design, Episode, Question
from subrational.players import act
from subrational.theory.strategies import MOVES, STRATEGIES


def play(match: Match, design: Design, blank: Question, sample: int) -> Episode:
    """Play to the end, or to the first answer that cannot be read: no move is ever guessed.

    `blank` is a question with no text, which names the persona, the wording and the condition.
    """
    wording = design.wordings[blank.wording]
    view, partner_view = (View(match, wording, side) for side in (match.side, 3 - match.side))
    partner = (design.opponent or "itself") if match.partner == _prompts.MODEL else match.partner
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
        if match.partner == _prompts.MODEL:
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
        watched = view.as_onlooker(history) + _prompts.ask_prediction(order, "Blue")
        return (yield replace(prediction, prompt=watched))

    account, expected = view.as_player(history), ""
    if method in ("social", "predict"):
        whose = view.wording.partner
        guess = yield replace(prediction, prompt=account + _prompts.ask_prediction(order, whose))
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
            marker=_prompts.MARKER if reasoned else "",
        )
    )


def _options(letters: str) -> dict[str, float]:
    return {letters[0]: 0, letters[1]: 1}
