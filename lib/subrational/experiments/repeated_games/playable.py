"""A repeated game that the reader plays in the published page.

The page's script knows no strategy. It walks tables that the Python players fill in here.
"""

import json
from collections.abc import Mapping
from html import escape
from itertools import product
from typing import Any

from subrational.envs.repeated_game import RepeatedGameEnv
from subrational.errors import check_choice
from subrational.page import emit
from subrational.players import Player
from subrational.solver import solve
from subrational.theory.matrix_games import GAMES
from subrational.theory.strategies import BY_GAME, STRATEGIES

_ROUNDS = 10
# What the reader's buttons say, and how the partner's actions 0 and 1 are named.
_LABELS: dict[str, dict[str, Any]] = {
    "dilemma": {
        "title": "Prisoner's Dilemma",
        "yours": ["Cooperate", "Defect"],
        "theirs": ["Cooperate", "Defect"],
    },
    "battle": {
        "title": "Battle of the Sexes",
        "yours": ["Ballet", "Football"],
        "theirs": ["Football", "Ballet"],
    },
}
_IMITATION = "A policy fitted to GPT-4's moves. It sees only the last round, and it is not GPT-4."
_FALLBACK = (
    f"In the published book you play {_ROUNDS} rounds here, against a scripted strategy or an "
    "imitation of GPT-4. In a notebook, step through subrational.envs.RepeatedGameEnv instead."
)


def play(imitations: Mapping[str, Player]) -> None:
    """Show the game. `imitations` gives the imitation of GPT-4 for "dilemma" and for "battle"."""
    emit(game_html(imitations), _FALLBACK, "game")


def game_html(imitations: Mapping[str, Player]) -> str:
    for game in imitations:
        check_choice("game", game, GAMES)
    games = {}
    for game, rules in GAMES.items():
        partners = [
            partner_table(game, name, STRATEGIES[name], STRATEGIES[name].description)
            for name in BY_GAME[game]
        ]
        if game in imitations:
            partners.insert(
                0, partner_table(game, "imitation of GPT-4", imitations[game], _IMITATION)
            )
        games[game] = {**_LABELS[game], "payoffs": rules.payoffs, "partners": partners}
    tables = json.dumps({"rounds": _ROUNDS, "games": games}, separators=(",", ":"))
    # In single quotes, JSON's many double quotes need no escaping.
    attribute = escape(tables, quote=False).replace("'", "&#39;")
    return f"<div id='play' data-repeated-game='{attribute}'><p><em>{_FALLBACK}</em></p></div>"


def partner_table(game: str, name: str, player: Player, about: str) -> dict[str, Any]:
    """A partner as a machine, and the `best` total that can be expected against it.

    Each node holds the partner's chance of action 1, then the next node for each pair of actions
    (the reader's, the partner's). Play opens at the last node. Equal nodes are stored once.
    """
    env = RepeatedGameEnv(game=game, partner=player, rounds=_ROUNDS)
    nodes: dict[tuple, int] = {}
    node_of: dict[Any, int] = {}
    for state in sorted(env.states, reverse=True):
        chances = env.partner_chances(state)
        following = [
            node_of.get(env.after(state, action, reply)) if chances[reply] else None
            for action, reply in product((0, 1), repeat=2)
        ]
        node_of[state] = nodes.setdefault((round(chances[1], 4), *following), len(nodes))
    best = round(solve(env).value, 1)
    return {"name": name, "about": about, "best": best, "nodes": list(nodes)}
