"""A repeated game that the reader plays, in the published page or in a running notebook.

The page's script knows no strategy. It walks tables that the Python players fill in here.
"""

import json
from collections.abc import Mapping
from html import escape
from itertools import product
from typing import Any

import ipywidgets
import numpy as np

from subrational import widgets
from subrational.envs.repeated_game import RepeatedGameEnv, Round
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


def play(imitations: Mapping[str, Player]) -> None:
    """Show the game. `imitations` gives the imitation of GPT-4 for "dilemma" and for "battle"."""
    emit(game_html(imitations), "A game of ten rounds", "game")
    widgets.show_live(_LiveMatch(imitations).box, "a game of ten rounds")


class _LiveMatch:
    """The same game from widgets, since JupyterLab runs no script of a page."""

    def __init__(self, imitations: Mapping[str, Player]) -> None:
        choices = {
            f"{_LABELS[game]['title']}: {name}": (game, player)
            for game in GAMES
            for name, player, _ in _partners(game, imitations)
        }
        self.menu, self.status = widgets.menu("Partner", choices), ipywidgets.HTML()
        self.menu.layout.width = "420px"
        self.moves, again = [ipywidgets.Button(), ipywidgets.Button()], ipywidgets.Button()
        again.description = "Start again"
        for button in self.moves:
            button.on_click(lambda clicked: self._step(self.moves.index(clicked)))
        again.on_click(lambda _: self._start())
        self.menu.observe(lambda _: self._start(), names="value")
        self.box = ipywidgets.VBox([self.menu, ipywidgets.HBox([*self.moves, again]), self.status])
        self._start()

    def _start(self) -> None:
        game, partner = self.menu.value
        self._labels = _LABELS[game]
        self._env = RepeatedGameEnv(game=game, partner=partner, rounds=_ROUNDS)
        self._state: Round | None = Round.first(self._env.memory)
        self._played: list[tuple[int, int]] = []
        self._show()

    def _step(self, action: int) -> None:
        if self._state is not None:
            reply = int(np.random.default_rng().choice(2, p=self._env.partner_chances(self._state)))
            self._played.append((action, reply))
            self._state = self._env.after(self._state, action, reply)
            self._show()

    def _show(self) -> None:
        yours, theirs, pays = self._labels["yours"], self._labels["theirs"], self._env.game.payoffs
        for button, label in zip(self.moves, yours, strict=True):
            button.description, button.disabled = label, self._state is None

        def outcome(own: int, reply: int) -> str:
            return "{} with {} pays {:g} and {:g}".format(
                yours[own], theirs[reply], *pays[own][reply]
            )

        totals = (sum(pays[own][reply][seat] for own, reply in self._played) for seat in (0, 1))
        score = "You {:g}, partner {:g}.".format(*totals)
        if self._state is None:
            score = f"Final score: {score} The best play expects {solve(self._env).value:.1f}."
        lines = [
            f"Yours first: {'; '.join(outcome(*pair) for pair in product((0, 1), repeat=2))}.",
            *(f"Round {n}: {outcome(*pair)}." for n, pair in enumerate(self._played, 1)),
            f"<b>{score}</b>",
        ]
        self.status.value = "<br>".join(lines)


def _partners(game: str, imitations: Mapping[str, Player]) -> list[tuple[str, Player, str]]:
    """Each partner's name, player and description."""
    scripts = [(name, STRATEGIES[name], STRATEGIES[name].description) for name in BY_GAME[game]]
    imitated = [("imitation of GPT-4", imitations[game], _IMITATION)] if game in imitations else []
    return [*imitated, *scripts]


def game_html(imitations: Mapping[str, Player]) -> str:
    for game in imitations:
        check_choice("game", game, GAMES)
    games = {}
    for game, rules in GAMES.items():
        partners = [partner_table(game, *each) for each in _partners(game, imitations)]
        games[game] = {**_LABELS[game], "payoffs": rules.payoffs, "partners": partners}
    tables = json.dumps({"rounds": _ROUNDS, "games": games}, separators=(",", ":"))
    # In single quotes, JSON's many double quotes need no escaping.
    attribute = escape(tables, quote=False).replace("'", "&#39;")
    return f"<div id='play' data-repeated-game='{attribute}'></div>"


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
