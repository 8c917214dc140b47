"""Repeated games of two options, in the design of Akata et al. (2025) and in our own words.

Action 0 is to cooperate, to insist on one's own favourite, or an ordinal game's first option. The
state key `asked` tells a `move` from a `prediction` of the partner's action and from the
`partner's move` in play between models.
"""

from collections.abc import Iterator
from itertools import product

from subrational.errors import SubrationalError, check_choice
from subrational.experiments._chapter import Chapter
from subrational.experiments.repeated_games import tasks
from subrational.experiments.repeated_games._conditions import CONDITIONS
from subrational.experiments.repeated_games._match import play
from subrational.experiments.repeated_games._prompts import (
    MODEL,
    WORDINGS,
    Match,
    View,
    Wording,
    ask_move,
)
from subrational.experiments.repeated_games.signatures import choices
from subrational.llm.questions import Design, Episode, Persona, Question
from subrational.theory.matrix_games import GAMES
from subrational.theory.strategies import MOVES

__all__ = ["Wording", "choices"]

_DEFAULT_CONDITIONS = ("base", "social", "models", "predict", "onlooker", "fallible")


def round_prompt(game: str, *, own: str = "", other: str = "") -> str:
    """The plain prompt of "dilemma" or "battle" after these moves, each "A" (action 0) or "B"."""
    match = Match(game, GAMES[check_choice("game", game, GAMES)], MODEL)
    if set(own + other) - set(MOVES) or not len(own) == len(other) < match.rounds:
        raise SubrationalError(
            f"Give both players as many moves, up to nine, each A or B; not {own!r} and {other!r}."
        )
    history = [(MOVES.index(a), MOVES.index(b)) for a, b in zip(own, other, strict=True)]
    return View(match, WORDINGS["game"], 1).as_player(history) + ask_move(match.letters)


def _episodes(design: Design, sample: int) -> Iterator[Episode]:
    conditions = design.conditions or _DEFAULT_CONDITIONS
    for condition, name, wording in product(conditions, design.personas, design.wordings):
        persona, state = design.personas[name], {"condition": condition}
        blank = Question(
            name, wording, state, persona.system, "", {}, stub="Option", traits=persona.traits
        )
        for match in CONDITIONS[condition].matches:
            # Against itself, a model's plain match is the same from either seat.
            is_mirror = (match.partner, match.method, match.side) == (MODEL, "plain", 2)
            if design.opponent is not None or not is_mirror:
                yield play(match, design, blank, sample)


EXPERIMENT = Chapter(
    name="repeated_games",
    # The study gave the models no persona.
    personas={"plain": Persona("")},
    wordings=WORDINGS,
    episodes=_episodes,
    conditions={name: condition.description for name, condition in CONDITIONS.items()},
    default_wordings=("game",),
    default_conditions=_DEFAULT_CONDITIONS,
    environment="subrational/RepeatedGame-v0",
    main_wording="game",
    tasks=tasks.TASKS,
    hidden_columns=("partner_move", "named_first"),
    value_words={"side": {"1": "first seat", "2": "second seat"}},
)
