"""What a policy network reads and gives, as plain data that a file can hold."""

from collections.abc import Collection, Mapping
from typing import Annotated, Any, Self

import gymnasium
import numpy as np
from gymnasium import spaces
from pydantic import BaseModel, Field, model_validator

from subrational.envs import TabularEnv
from subrational.envs.spaces import flat_space, seat_of
from subrational.errors import SubrationalError
from subrational.imitation._file import Strict, Value, plain
from subrational.players import Array

_KNOTS = 33
_MOST_INPUTS = 10_000
_MOST_TABLE_WEIGHTS = 2_000_000


class Layout(Strict, BaseModel):
    """What a network reads and gives.

    Attributes:
        state: the name of each number observed, or of each value in a row of `table`.
        table: for a game that numbers its states, each of them in order.
        hidden: for any other game, the sizes of the hidden layers.
        knots, ranks: per observed number, rising values and the inputs that they are scaled to.
        choices: per observed number, how many values it has, if all are discrete.
        low, high: otherwise those of the Box, with None for no bound.
        shape: of one observation. A lone number's is empty, and a Tuple's is that of one row.
        first_part_axes: how many axes a Tuple's first part has. A batch of them has one more.
        ranges: as `Policy.ranges`.
    """

    actions: list[Value] = Field(min_length=1, max_length=100_001)
    state: list[str]
    table: list[list[Value]] = []
    hidden: list[Annotated[int, Field(ge=1, le=1024)]] = Field(default=[32, 32], max_length=8)
    knots: list[list[float]] = []
    ranks: list[list[float]] = []
    choices: list[int] = []
    shape: list[int] = []
    low: list[float | None] = []
    high: list[float | None] = []
    first_part_axes: int = 0
    ranges: dict[str, tuple[float, float]] = {}

    @model_validator(mode="after")
    def _small(self) -> Self:
        if max(sum(self.choices), len(self.state)) > _MOST_INPUTS or min([1, *self.choices]) < 1:
            raise SubrationalError(f"A network takes 1 to {_MOST_INPUTS:,} inputs.")
        if len(self.table) * len(self.actions) > _MOST_TABLE_WEIGHTS:
            raise SubrationalError(f"A network holds {_MOST_TABLE_WEIGHTS:,} states times actions.")
        return self

    def space(self) -> spaces.Space:
        if self.table or (self.choices and not self.shape):
            return spaces.Discrete(len(self.table) or sum(self.choices))
        if self.choices:
            return spaces.MultiDiscrete(self.choices)
        low = np.array([-np.inf if end is None else end for end in self.low], np.float32)
        high = np.array([np.inf if end is None else end for end in self.high], np.float32)
        return spaces.Box(np.reshape(low, self.shape), np.reshape(high, self.shape))


def table_layout(rules: TabularEnv, only: Collection[str] | None = None) -> Layout:
    """The layout for a game that numbers its states. By name, it reads `only` some of a state."""
    names = [name for name in rules.states[0]._fields if only is None or name in only]
    return Layout(
        actions=[plain(action) for action in rules.actions],
        state=names,
        table=[[plain(getattr(state, name)) for name in names] for state in rules.states],
        ranges={name: (float(x), float(x)) for name, x in rules.own_seat.stakes.items()},
    )


def layout_for(
    env: gymnasium.Env,
    names: list[str],
    levels: Mapping[str, Array],
    ranges: Mapping[str, tuple[float, float]],
) -> Layout:
    """The layout that reads `env`'s numbers as `names`, scaled by the rising `levels` of each."""
    own: Any = env.observation_space
    space: Any = flat_space(own)
    if isinstance(space, spaces.Box):
        low, high, choices = space.low.ravel().tolist(), space.high.ravel().tolist(), []
    else:
        choices = np.ravel(space.n if isinstance(space, spaces.Discrete) else space.nvec).tolist()
        low, high = [0.0] * len(choices), [count - 1.0 for count in choices]
    if len(names) != len(low) or not levels.keys() <= set(names):
        raise SubrationalError(
            f"The observation has {len(low)} numbers, and the policy reads {list(levels)}. Fix "
            "what the game does not show with given(...), and name all that it shows: state=[...]."
        )
    knots, ranks = np.zeros((2, len(names), _KNOTS))
    for number, name in enumerate(names):
        if name not in levels:
            continue
        values = levels[name]
        slack = 1e-6 * np.abs(values).max()
        if values[0] < low[number] - slack or values[-1] > high[number] + slack:
            raise SubrationalError(
                f"{name!r} runs from {values[0]:g} to {values[-1]:g} in the answers, but number "
                f"{number + 1} of the observation from {low[number]:g} to {high[number]:g}. Use "
                "the same unit, and give the order with state=[...]."
            )
        if 0 < values[-1] - values[0] < 10 * slack:
            raise SubrationalError(
                f"A network reads seven digits, too few to tell apart the values of {name!r} near "
                f"{values[0]:g}. Subtract that from them, in the observation and in the answers."
            )
        places = np.linspace(0, len(values) - 1, _KNOTS).round().astype(int)
        knots[number], ranks[number] = values[places], 4 * places / max(places[-1], 1) - 2
    return Layout(
        actions=[plain(action) for action in seat_of(env).actions],
        state=names,
        knots=knots.tolist(),
        ranks=ranks.tolist(),
        choices=choices,
        shape=list(space.shape if own.shape is None else own.shape),
        first_part_axes=len(own[0].shape or ()) if isinstance(own, spaces.Tuple) else 0,
        low=[float(end) if np.isfinite(end) else None for end in low],
        high=[float(end) if np.isfinite(end) else None for end in high],
        ranges=dict(ranges),
    )
