"""A repeated game that the reader plays, in the published page or in a running notebook.

Neither the page's script nor the widgets know a strategy. Both walk tables that are filled in here.
"""

import json
from collections.abc import Mapping
from html import escape
from itertools import product
from typing import Any

import ipywidgets
import numpy as np

from subrational import widgets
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


def play(imitations: Mapping[str, Player]) -> None:
    """Show the game. `imitations` gives the imitation of GPT-4 for "dilemma" and for "battle"."""
    games = game_tables(imitations)
    emit(game_html(games), "A game of ten rounds", "game")
    widgets.show_live(_LiveMatch(games).box, "a game of ten rounds")


def game_html(games: Mapping[str, Any]) -> str:
    tables = json.dumps({"rounds": _ROUNDS, "games": games}, separators=(",", ":"))
    # In single quotes, JSON's many double quotes need no escaping.
    attribute = escape(tables, quote=False).replace("'", "&#39;")
    return f"<div id='play' data-repeated-game='{attribute}'></div>"


class _LiveMatch:
    """The same game from widgets, since JupyterLab runs no script of a page."""

    def __init__(self, games: Mapping[str, Any]) -> None:
        choices = {
            f"{game['title']}: {partner['name']}": (game, partner)
            for game in games.values()
            for partner in game["partners"]
        }
        self.menu, self.status = widgets.menu("Partner", choices), ipywidgets.HTML()
        self.menu.layout.width = "420px"
        self.moves = [ipywidgets.Button(), ipywidgets.Button()]
        for button in self.moves:
            button.on_click(lambda clicked: self._step(self.moves.index(clicked)))
        again = ipywidgets.Button(description="Start again")
        again.on_click(lambda _: self._start())
        self.menu.observe(lambda _: self._start(), names="value")
        self.box = ipywidgets.VBox([self.menu, ipywidgets.HBox([*self.moves, again]), self.status])
        self._start()

    def _start(self) -> None:
        self._game, self._partner = self.menu.value
        self._node: int | None = -1
        self._played: list[tuple[int, int]] = []
        self._show()

    def _step(self, action: int) -> None:
        if self._node is not None:
            chance, *following = self._partner["nodes"][self._node]
            reply = int(np.random.default_rng().random() < chance)
            self._played.append((action, reply))
            self._node = following[2 * action + reply]
            self._show()

    def _show(self) -> None:
        yours, theirs, pays = self._game["yours"], self._game["theirs"], self._game["payoffs"]
        for button, label in zip(self.moves, yours, strict=True):
            button.description, button.disabled = label, self._node is None

        def outcome(own: int, reply: int) -> str:
            mine, others = pays[own][reply]
            return f"{yours[own]} with {theirs[reply]} pays {mine:g} and {others:g}"

        totals = (sum(pays[own][reply][seat] for own, reply in self._played) for seat in (0, 1))
        score = "You {:g}, partner {:g}.".format(*totals)
        if self._node is None:
            score = f"Final score: {score} The best play expects {self._partner['best']:.1f}."
        lines = [
            f"Yours first: {'; '.join(outcome(*pair) for pair in product((0, 1), repeat=2))}.",
            *(f"Round {n}: {outcome(*pair)}." for n, pair in enumerate(self._played, 1)),
            f"<b>{score}</b>",
        ]
        self.status.value = "<br>".join(lines)


def game_tables(imitations: Mapping[str, Player]) -> dict[str, Any]:
    """Each game's labels, `payoffs` and `partners`."""
    for game in imitations:
        check_choice("game", game, GAMES)
    games = {}
    for game, rules in GAMES.items():
        partners = [
            partner_table(game, name, STRATEGIES[name], STRATEGIES[name].description)
            for name in BY_GAME[game]
        ]
        if game in imitations:
            imitated = partner_table(game, "imitation of GPT-4", imitations[game], _IMITATION)
            partners.insert(0, imitated)
        games[game] = {**_LABELS[game], "payoffs": rules.payoffs, "partners": partners}
    return games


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
