"""Seats a model's stored answers in a game."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from subrational.errors import SubrationalError, check_choice
from subrational.llm.store.table import listed
from subrational.players import Player, as_state


@dataclass(frozen=True, eq=False)
class _StoredPlayer:
    actions: tuple[float, ...]
    columns: dict[str, set[Any]]
    chances: dict[tuple[Any, ...], list[float]]
    # The least and the most of each number, so that a game for other stakes can refuse it.
    ranges: dict[str, tuple[float, float]]

    def probabilities(self, state: Mapping[str, Any] | ArrayLike) -> NDArray[np.float64]:
        named = as_state(state, self.columns)
        seen = {name: named.get(name) for name in self.columns}
        if (values := tuple(seen.values())) not in self.chances:
            raise SubrationalError(
                f"No readable answer is stored for {seen}. "
                "Record it, or use subrational.imitation.fit to fill in between states."
            )
        return np.array(self.chances[values])


def as_player(
    table: pd.DataFrame, state: str | Sequence[str], actions: Sequence[float] = (0, 1)
) -> Player:
    """A player that answers each state as often as the model did, and refuses any other state.

    Args:
        table: loaded answers of one model, persona and wording.
        state: the columns that the player sees, named as in the environment's states.
        actions: every legal action, in the order of the environment's.

    >>> from subrational import llm
    >>> fair = llm.load("ultimatum", personas="fair", wordings="classic")
    >>> llm.as_player(fair, state=["offer"]).probabilities({"offer": 5}).tolist()
    [0.0, 1.0]
    """
    state, stakes = listed(state), table.attrs.get("settings", {})
    for name in stakes:
        if name in table and name not in state and table[name].nunique() > 1:
            raise SubrationalError(
                f"These answers were given at several values of {name}. Keep one, as in "
                f"table[table[{name!r}] == {table[name].tolist()[0]!r}], or add it to the state."
            )
    for column in ("model", "persona", "wording"):
        if len(names := table[column].unique()) != 1:
            raise SubrationalError(
                f"A player needs the answers of one {column}, not of: {', '.join(names) or 'none'}."
            )
    columns = [check_choice("state column", name, table.columns) for name in dict.fromkeys(state)]
    for action in table["action"].dropna().unique().tolist():
        check_choice("action", action, actions)
    chances = {}
    for values, answers in table.dropna(subset="action").groupby(columns):
        mass = np.array([answers["weight"][answers["action"] == each].sum() for each in actions])
        chances[values] = (mass / mass.sum()).tolist()
    known = {name: set(table[name].dropna()) for name in columns}
    shown = table.assign(**{name: value for name, value in stakes.items() if name not in table})
    numbers = shown[list({*columns, *stakes})].select_dtypes("number")
    ranges = {str(name): (values.min(), values.max()) for name, values in numbers.items()}
    return _StoredPlayer(tuple(actions), known, chances, ranges)
