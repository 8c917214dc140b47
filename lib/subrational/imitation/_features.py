"""Places states on a scale that is the same whatever their unit."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from subrational.errors import SubrationalError, check_choice, check_number
from subrational.players import Array, as_typed

Scale = Literal["label", "linear", "log"]


@dataclass(frozen=True, eq=False)
class Feature:
    """A state column. A value's place is its rank among the `levels` that were demonstrated.

    So the unit drops out, and close values are as easy to tell apart as distant ones. A number
    between two levels gets a place between theirs, and one beyond them all gets the last place.
    """

    name: str
    scale: Scale
    levels: tuple[Any, ...]

    @classmethod
    def of(cls, name: str, scale: Scale, values: Sequence[Any]) -> "Feature":
        if scale == "label":
            return cls(name, scale, tuple(dict.fromkeys(values)))
        return cls(name, scale, tuple(np.unique(as_numbers(name, scale, values)).tolist()))

    def places(self, values: Sequence[Any], *, strangers: bool = False) -> Array:
        """With `strangers`, a label that was never demonstrated gets the place -1."""
        if self.scale != "label":
            numbers = as_numbers(self.name, self.scale, values)
            return np.interp(numbers, self._levels, np.arange(len(self.levels)))
        for value in () if strangers else values:
            if not isinstance(value, Hashable) or value not in self._ranks:
                check_choice(self.name, value, self.levels)
        return np.array([self._ranks.get(value, -1) for value in values], dtype=float)

    def values_at(self, places: Array) -> Array:
        """The numbers that have these places."""
        numbers = np.interp(places, np.arange(len(self.levels)), self.levels)
        return np.exp(numbers) if self.scale == "log" else numbers

    @cached_property
    def _levels(self) -> Array:
        return np.array(self.levels)

    @cached_property
    def _ranks(self) -> dict[Any, int]:
        return {level: rank for rank, level in enumerate(self.levels)}


def features_of(states: pd.DataFrame, log_scale: Sequence[str]) -> tuple[Feature, ...]:
    logged = [check_choice("state column", name, states.columns) for name in log_scale]

    def scale(name: str) -> Scale:
        column = states[name]
        numeric = pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column)
        # People with neighbouring ids are no more alike than any others.
        if not numeric or name == "respondent":
            return "label"
        return "log" if name in logged else "linear"

    return tuple(Feature.of(name, scale(name), states[name].tolist()) for name in states)


def places_of(
    features: Sequence[Feature], columns: Any, count: int, *, strangers: bool = False
) -> Array:
    """A row for each of `count` states, given as `columns` by name: its place on each feature."""
    places = np.zeros((count, len(features)))
    for number, feature in enumerate(features):
        if feature.name not in columns:
            names = [needed.name for needed in features]
            raise SubrationalError(f"The state lacks {feature.name!r}. It needs {names}.")
        places[:, number] = feature.places(columns[feature.name], strangers=strangers)
    return places


def as_numbers(name: str, scale: Scale, values: Sequence[Any]) -> Array:
    array = np.asarray(values) if hasattr(values, "dtype") else None
    if array is not None and array.dtype.kind in "iuf" and np.isfinite(array).all():
        numbers = np.asarray(as_typed(array), dtype=float)
    else:
        numbers = np.array([check_number(name, as_typed(value)) for value in values])
    if scale == "linear":
        return numbers
    if (numbers <= 0).any():
        raise SubrationalError(f"{name} is on a log scale, so it must be above 0.")
    return np.log(numbers)
