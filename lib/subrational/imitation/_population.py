"""Many people at once: agents drawn from one policy, and real answers mixed with a model's."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from subrational.errors import SubrationalError, check_choice, check_number, check_whole
from subrational.imitation._demonstrations import as_names, stakes_of, usable_rows
from subrational.imitation._policy import Policy
from subrational.players import Array

_MOST_AGENTS = 1_000_000


@dataclass(frozen=True, eq=False)
class Population:
    """Agents to seat one by one. As a player, it is a fresh agent picked at random for each move.

    Attributes:
        members: the traits of each agent, a row each.
        agents: a policy for each row.
    """

    members: pd.DataFrame
    agents: list[Policy]

    @cached_property
    def _copies(self) -> Counter[Policy]:
        return Counter(self.agents)

    @property
    def actions(self) -> tuple[Any, ...]:
        return self.agents[0].actions

    @property
    def actions_guessed(self) -> bool:
        return self.agents[0].actions_guessed

    @property
    def ranges(self) -> dict[str, tuple[float, float]]:
        return self.agents[0].ranges

    def probabilities(self, state: Mapping[str, Any] | ArrayLike) -> Array:
        """The agents' average chance of each action."""
        chances = [agent.probabilities(state) for agent in self._copies]
        return np.average(chances, axis=0, weights=list(self._copies.values()))


def population(
    policy: Policy, among: str | Sequence[str] | pd.DataFrame, size: int, *, seed: int = 0
) -> Population:
    """Draw `size` agents, with replacement.

    Args:
        policy: fitted with the agents' traits among its state columns.
        among: the columns that tell agents apart, such as "persona" or "respondent", to draw
            evenly from those demonstrated. Or a table with a row of traits for each kind of agent
            and, optionally, its `weight`. Its other columns are kept in `members`.

    >>> from subrational import imitation, llm
    >>> policy = imitation.fit(llm.load("ultimatum"), ["persona", "offer"], actions=[0, 1])
    >>> len(population(policy, "persona", 1000).agents)
    1000
    """
    size = check_whole("size", size, 1, _MOST_AGENTS)
    columns = list(policy.state_width)
    if not isinstance(among, pd.DataFrame):
        names = [check_choice("state column", name, columns) for name in as_names(among)]
        among = policy.fitted[names].drop_duplicates()
    traits = [name for name in among if name in columns]
    if not traits or among.empty:
        raise SubrationalError(f"Agents need a row of traits, with one or more of {columns}.")
    weights = np.ones(len(among))
    if "weight" in among and "weight" not in traits:
        weights = np.array([check_number("A weight", w, 0) for w in among["weight"].tolist()])
    if not weights.any():
        raise SubrationalError("At least one weight must be above 0.")
    rng = np.random.default_rng(check_whole("seed", seed))
    drawn = rng.choice(len(among), size, p=weights / weights.sum())
    kinds = [policy.given(**row) for row in among[traits].to_dict("records")]
    return Population(among.iloc[drawn].reset_index(drop=True), [kinds[kind] for kind in drawn])


def mix(
    people: pd.DataFrame, model: pd.DataFrame, state: str | Sequence[str], *, counts_as: float
) -> pd.DataFrame:
    """One table for `fit`, in which a model's answers count as so many people in each state.

    It holds the state columns, `action`, `weight` and `source`, and nothing that names a person.

    >>> people = pd.DataFrame({"offer": 2, "action": [0]})
    >>> model = pd.DataFrame({"offer": 2, "action": [1] * 100})
    >>> mix(people, model, "offer", counts_as=3).groupby("source")["weight"].sum().round().to_dict()
    {'model': 3.0, 'people': 1.0}
    """
    state, counts_as = as_names(state), check_number("counts_as", counts_as, 0)
    real, made = usable_rows(people, state), usable_rows(model, state)
    if "source" in state:
        raise SubrationalError("A state column cannot be called 'source' here. Rename it.")
    for name in (*state, "action"):
        if len({pd.api.types.is_numeric_dtype(rows[name]) for rows in (real, made)}) > 1:
            raise SubrationalError(
                f"{name!r} holds numbers in one table and text in the other. Code both alike."
            )
    stakes, others = stakes_of(real, state), stakes_of(made, state)
    if any(others.get(name, amount) != amount for name, amount in stakes.items()):
        raise SubrationalError(f"The people answered about {stakes}, and the model about {others}.")
    totals = made.groupby(state or np.zeros(len(made)), observed=True)["weight"].transform("sum")
    made = made.assign(weight=counts_as * made["weight"] / totals)
    columns = [*state, "action", "weight"]
    parts = [real[columns].assign(source="people"), made[columns].assign(source="model")]
    return pd.concat(parts, ignore_index=True).assign(**(stakes | others))
