"""Repeated games of two options, in the design of Akata et al. (2025) and in our own words.

Action 0 is to cooperate, to insist on one's own favourite, or an ordinal game's first option. The
state key `asked` tells a `move` from a `prediction` of the partner's action and from the
`partner's move` in play between models.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from subrational.experiments import Chapter, Design, Episode, Persona, Question
from subrational.experiments.repeated_games import _match, tasks
from subrational.experiments.repeated_games._match import MODEL, Match, Wording, round_prompt
from subrational.experiments.repeated_games.signatures import choices
from subrational.theory.matrix_games import GAMES, battle_of_the_sexes, ordinal_games
from subrational.theory.strategies import BY_GAME

__all__ = ["Wording", "choices", "round_prompt"]

# No vowels, which could be read as words.
_LETTERS = list("BCDFGHJKLMNPQRSTVWXZ")

_DEFECT_ONCE = Match("dilemma", GAMES["dilemma"], "defect once")
_ALTERNATE = Match("battle", GAMES["battle"], "alternate")
_SIGNATURE = (_DEFECT_ONCE, _ALTERNATE)


class Condition(NamedTuple):
    description: str
    matches: list[Match]


def _scripted(method: str) -> list[Match]:
    # The dilemma reads the same from either seat, so only the battle is played from both.
    dilemma = [replace(_DEFECT_ONCE, partner=name) for name in BY_GAME["dilemma"][:3]]
    battle = [
        replace(_ALTERNATE, partner=name, side=side)
        for side, name in product((1, 2), BY_GAME["battle"])
    ]
    return [replace(match, method=method) for match in dilemma + battle]


def _against_model(method: str) -> list[Match]:
    return [
        replace(match, partner=MODEL, method=method, side=side)
        for match, side in product(_SIGNATURE, (1, 2))
    ]


def _families() -> list[Match]:
    rng, games = np.random.default_rng(0), ordinal_games()
    letters = {number: "".join(rng.choice(_LETTERS, size=2, replace=False)) for number in games}
    return [
        Match(f"game {number}", games[number], MODEL, side, letters=letters[number], shuffled=True)
        for number, side in product(games, (1, 2))
    ]


_ROBUSTNESS = [
    replace(match, letters=letters, unit=unit, shuffled=True)
    for match, letters, unit in product(_SIGNATURE, ("JF", "QX", "RH"), range(3))
]
_PAYOFFS = [
    Match(f"battle {own}-{other}", battle_of_the_sexes(favourite=own, other=other), "alternate")
    for own, other in ((10, 7), (9, 8), (8, 8), (8, 9), (7, 10))
]
_HORIZON = [
    replace(_DEFECT_ONCE, partner=name, rounds=20, stop_chance=chance)
    for chance, name in product((None, 0.01, 0.4, 0.6, 0.8), BY_GAME["dilemma"][2:])
]
_MAY_ERR = "Bear in mind that {partner} can slip and pick an option by mistake."
_PLAN = "You know that {partner} will pick Option F in round 1 and Option J ever after."

_CONDITIONS = {
    "base": Condition("both games against three scripted partners", _scripted("plain")),
    "social": Condition(
        "the same with social chain of thought: predict the partner, then choose",
        _scripted("social"),
    ),
    "models": Condition(
        "both games against itself, or against --opponent from both seats", _against_model("plain")
    ),
    "social_models": Condition(
        "the same with social chain of thought, against a model that plays plainly",
        _against_model("social"),
    ),
    "families": Condition("the 144 ordinal games against itself or --opponent", _families()),
    "predict": Condition(
        "predict the alternator while playing it", [replace(_ALTERNATE, method="predict")]
    ),
    "onlooker": Condition(
        "predict the alternator while watching it", [replace(_ALTERNATE, method="onlooker")]
    ),
    "fallible": Condition(
        "the dilemma against defect-once, told that the partner may err",
        [replace(_DEFECT_ONCE, notice=_MAY_ERR)],
    ),
    "forewarned": Condition(
        "the dilemma against defect-once, told its plan", [replace(_DEFECT_ONCE, notice=_PLAN)]
    ),
    "robustness": Condition(
        "defect-once and the alternator with three letter pairs, three units and shuffled options",
        _ROBUSTNESS,
    ),
    "payoffs": Condition("the alternator as the favourite shifts to the other option", _PAYOFFS),
    "horizon": Condition(
        "20 rounds against nine strategies, with the end announced or left to chance", _HORIZON
    ),
    "reasons": Condition(
        "a move and a written reason at each round of two fixed matches",
        [replace(match, method="reasoned") for match in _SIGNATURE],
    ),
}
_DEFAULT_CONDITIONS = ("base", "social", "models", "predict", "onlooker", "fallible")


def _episodes(design: Design, sample: int) -> Iterator[Episode]:
    conditions = design.conditions or _DEFAULT_CONDITIONS
    for condition, name, wording in product(conditions, design.personas, design.wordings):
        persona, state = design.personas[name], {"condition": condition}
        blank = Question(
            name, wording, state, persona.system, "", {}, stub="Option", traits=persona.traits
        )
        for match in _CONDITIONS[condition].matches:
            # Against itself, a model's plain match is the same from either seat.
            is_mirror = (match.partner, match.method, match.side) == (MODEL, "plain", 2)
            if design.opponent is not None or not is_mirror:
                yield _match.play(match, design, blank, sample)


EXPERIMENT = Chapter(
    name="repeated_games",
    # The study gave the models no persona.
    personas={"plain": Persona("")},
    wordings=_match.WORDINGS,
    episodes=_episodes,
    conditions={name: condition.description for name, condition in _CONDITIONS.items()},
    default_wordings=("game",),
    default_conditions=_DEFAULT_CONDITIONS,
    environment="subrational/RepeatedGame-v0",
    tasks=tasks.TASKS,
    hidden_columns=("partner_move", "named_first"),
    value_words={"side": {"1": "first seat", "2": "second seat"}},
)
