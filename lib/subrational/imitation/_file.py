"""The policy file: JSON lines, a header and then a line for each demonstrated state."""

import codecs
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from subrational._files import checked_output, read_within, write_whole
from subrational.errors import SubrationalError
from subrational.imitation._demonstrations import check_names, check_size
from subrational.imitation._features import Feature, Scale, as_numbers

if TYPE_CHECKING:
    from subrational.imitation._policy import Policy

FilePath = str | os.PathLike[str]

POLICY, NETWORK = "subrational-policy", "subrational-network"
VERSIONS = {POLICY: 2, NETWORK: 1}
_MOST_MEGABYTES = 100
_MOST_COLUMNS = 1_000

Value = bool | int | float | str
Chances = list[Annotated[float, Field(ge=0, le=1)]]


class Strict(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False, extra="forbid")


class Stamp(BaseModel):
    """What every version starts with."""

    format: Literal["subrational-policy", "subrational-network"]
    version: int = Field(ge=1, strict=True)


class Column(Strict):
    name: str
    scale: Scale
    width: float = Field(ge=1e-9, le=1e9)


class Header(Strict, Stamp):
    actions: list[Value] = Field(min_length=1)
    bandwidth: float = Field(ge=0)
    columns: list[Column] = Field(max_length=_MOST_COLUMNS)
    states: int = Field(ge=1)
    # Only version 1 has `given`, and only version 2 has the rest.
    given: dict[str, Value] = Field(default={}, exclude=True)
    actions_guessed: bool = False
    stakes: dict[str, float] = {}
    table_order: list[str] | None = None
    tabulated: bool = True

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        check_size(self.states, len(self.actions))
        names = [column.name for column in self.columns]
        check_names(names)
        if len(set(self.actions)) < len(self.actions):
            raise ValueError("an action is listed twice")
        if unknown := self.given.keys() - names:
            raise ValueError(f"{min(unknown)!r} is given, but is no column")
        if any(column.scale == "label" and column.width > 1 for column in self.columns):
            raise ValueError("a label's width must be at most 1")
        return self


class StoredState(Strict):
    state: list[Value]
    weight: float = Field(gt=0, le=1e100)
    frequency: Chances
    density: Chances
    probability: Chances
    anchor: float = Field(default=1, ge=0, le=1)


def checked_policy_path(path: FilePath) -> Path:
    """`path`, unless a file is there that is no saved policy or network."""

    def is_policy(file: Path) -> bool:
        with file.open("rb") as opened:
            opening = opened.readline(100)
        return any(f'"{kind}"'.encode() in opening for kind in VERSIONS)

    return checked_output(path, "saved policy", is_policy)


def opened(path: FilePath) -> tuple[str, int, bytes, Iterator[tuple[int, bytes]]]:
    """The file's format, the number and text of its first line, and its other lines."""
    lines = _lines(path)
    first, opening = next(lines, (1, b""))
    with blaming(path, first):
        stamp = Stamp.model_validate_json(opening)
    if stamp.version > VERSIONS[stamp.format]:
        raise SubrationalError(
            f"{path} is a policy of version {stamp.version}, and this release reads up to version "
            f"{VERSIONS[stamp.format]}. Upgrade subrational."
        )
    return stamp.format, first, opening, lines


def write_policy(path: FilePath, policy: "Policy") -> None:
    estimate = policy._estimate
    states = policy._states.astype(object).to_numpy()
    with holding(path):
        header = Header(
            format="subrational-policy",
            version=VERSIONS[POLICY],
            actions=[plain(action) for action in policy.actions],
            bandwidth=estimate.bandwidth,
            columns=[
                Column(name=feature.name, scale=feature.scale, width=width)
                for feature, width in zip(estimate.features, estimate.widths, strict=True)
            ],
            states=len(states),
            actions_guessed=policy.actions_guessed,
            stakes=dict(policy._stakes),
            table_order=list(policy._table_order),
            tabulated=estimate.tabulated,
        )
        rows = [
            StoredState(
                state=[plain(value) for value in state],
                weight=float(estimate.sizes[number]),
                frequency=estimate.frequencies[number].tolist(),
                density=estimate.densities[number].tolist(),
                probability=estimate.chances[number].tolist(),
                anchor=float(estimate.anchors[number]),
            ).model_dump_json(exclude_defaults=True)
            for number, state in enumerate(states)
        ]
    write_lines(path, [header.model_dump_json(), *rows])


def write_lines(path: FilePath, lines: list[str]) -> None:
    content = "".join(f"{line}\n" for line in lines).encode()
    if len(content) > _MOST_MEGABYTES * 10**6:
        raise SubrationalError(f"{path} would be over the limit of {_MOST_MEGABYTES} MB.")
    write_whole(checked_policy_path(path), content)


def plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


@contextmanager
def holding(path: FilePath) -> Iterator[None]:
    """Turns a value that the file cannot hold into a clear error."""
    try:
        yield
    except ValidationError as error:
        raise SubrationalError(
            f"Cannot save {path}: it cannot hold {error.errors()[0]['input']!r:.80}. Columns need "
            "text names, and states and actions must be text, finite numbers or flags."
        ) from None


def read_policy(
    path: FilePath, first: int, opening: bytes, lines: Iterator[tuple[int, bytes]]
) -> tuple[Header, list[StoredState]]:
    with blaming(path, first):
        header = Header.model_validate_json(opening)
    rows: dict[tuple[Value, ...], StoredState] = {}
    number = first
    for number, line in lines:
        with blaming(path, number):
            if len(rows) == header.states:
                raise ValueError(f"the header lists only {header.states} states")
            row = _checked(StoredState.model_validate_json(line), header)
            if rows.setdefault(tuple(row.state), row) is not row:
                raise ValueError(f"the state {row.state} is listed twice")
    with blaming(path, number):
        if len(rows) < header.states:
            raise ValueError(f"the file ends after {len(rows)} of its {header.states} states")
    with blaming(path, first):
        for column, values in zip(header.columns, zip(*rows, strict=True), strict=True):
            if column.name in header.given:
                Feature.of(column.name, column.scale, values).places([header.given[column.name]])
    return header, list(rows.values())


def _lines(path: FilePath) -> Iterator[tuple[int, bytes]]:
    """The numbered lines that are not blank."""
    try:
        content = read_within(path, _MOST_MEGABYTES)
    except SubrationalError as error:
        raise SubrationalError(f"Cannot read {path}: {error}") from None
    lines = enumerate(io.BytesIO(content.removeprefix(codecs.BOM_UTF8)), 1)
    return ((number, line.strip()) for number, line in lines if line.strip())


def _checked(row: StoredState, header: Header) -> StoredState:
    if len(row.state) != len(header.columns):
        raise ValueError(f"the state needs {len(header.columns)} values, not {len(row.state)}")
    for column, value in zip(header.columns, row.state, strict=True):
        if column.scale != "label":
            as_numbers(column.name, column.scale, [value])
    for name in ("frequency", "density", "probability"):
        chances = getattr(row, name)
        if len(chances) != len(header.actions) or abs(sum(chances) - 1) > 1e-6:
            raise ValueError(f"{name} must hold {len(header.actions)} chances that sum to 1")
    return row


@contextmanager
def blaming(path: FilePath, line: int) -> Iterator[None]:
    try:
        yield
    except (ValueError, OverflowError) as error:
        cause = str(error)
        if isinstance(error, ValidationError):
            fault = error.errors()[0]
            message = fault["msg"].removeprefix("Value error, ").replace("line 1 ", "")
            cause = ": ".join([*map(str, fault["loc"][:1]), message])
        raise SubrationalError(
            f"{path}, line {line} is damaged, or is not part of a policy: {cause.rstrip('.')}."
        ) from None
