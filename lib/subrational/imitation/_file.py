"""The policy file: JSON lines, a header and then a line for each demonstrated state."""

import codecs
import io
import os
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from subrational.errors import SubrationalError
from subrational.imitation._demonstrations import check_names, check_size
from subrational.imitation._features import Feature, Scale, as_numbers

VERSION = 1
_MOST_BYTES = 100_000_000
_MOST_COLUMNS = 1_000

Value = bool | int | float | str
Chances = list[Annotated[float, Field(ge=0, le=1)]]


class _Strict(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False, extra="forbid")


class _Stamp(BaseModel):
    """What every version starts with."""

    format: Literal["subrational-policy"]
    version: int = Field(ge=1, strict=True)


class Column(_Strict):
    name: str
    scale: Scale
    width: float = Field(ge=1e-9, le=1e9)


class Header(_Strict, _Stamp):
    actions: list[Value] = Field(min_length=1)
    bandwidth: float = Field(ge=0)
    columns: list[Column] = Field(max_length=_MOST_COLUMNS)
    given: dict[str, Value]
    states: int = Field(ge=1)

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


class StoredState(_Strict):
    state: list[Value]
    weight: float = Field(gt=0, le=1e100)
    frequency: Chances
    density: Chances
    probability: Chances


def write(path: str | os.PathLike[str], header: dict[str, Any], rows: Sequence[dict]) -> None:
    """Write the whole file or, on any failure, leave what was there."""
    try:
        lines = [Header(format="subrational-policy", version=VERSION, **header).model_dump_json()]
        lines.extend(StoredState(**row).model_dump_json() for row in rows)
    except ValidationError as error:
        raise SubrationalError(
            f"Cannot save {path}: it cannot hold {error.errors()[0]['input']!r:.80}. Columns need "
            "text names, and states and actions must be text, finite numbers or flags."
        ) from None
    content = "".join(f"{line}\n" for line in lines).encode()
    _check_bytes(path, len(content))
    target = Path(path).expanduser().resolve()
    draft = target.parent / f".{uuid.uuid4().hex}.tmp"
    try:
        try:
            draft.write_bytes(content)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise SubrationalError(f"Cannot save {path}: {error.strerror}.") from None


def read(path: str | os.PathLike[str]) -> tuple[Header, list[StoredState]]:
    lines = _lines(path)
    first, opening = next(lines, (1, b""))
    with _blaming(path, first):
        version = _Stamp.model_validate_json(opening).version
    if version > VERSION:
        raise SubrationalError(
            f"{path} is a policy of version {version}, and this release reads up to version "
            f"{VERSION}. Upgrade subrational."
        )
    with _blaming(path, first):
        header = Header.model_validate_json(opening)
    rows: dict[tuple[Value, ...], StoredState] = {}
    number = first
    for number, line in lines:
        with _blaming(path, number):
            if len(rows) == header.states:
                raise ValueError(f"the header lists only {header.states} states")
            row = _checked(StoredState.model_validate_json(line), header)
            if rows.setdefault(tuple(row.state), row) is not row:
                raise ValueError(f"the state {row.state} is listed twice")
    with _blaming(path, number):
        if len(rows) < header.states:
            raise ValueError(f"the file ends after {len(rows)} of its {header.states} states")
    with _blaming(path, first):
        for column, values in zip(header.columns, zip(*rows, strict=True), strict=True):
            if column.name in header.given:
                Feature.of(column.name, column.scale, values).places([header.given[column.name]])
    return header, list(rows.values())


def _lines(path: str | os.PathLike[str]) -> Iterator[tuple[int, bytes]]:
    """The numbered lines that are not blank."""
    try:
        _check_bytes(path, Path(path).expanduser().stat().st_size)
        with Path(path).expanduser().open("rb") as file:
            content = file.read(_MOST_BYTES)
    except OSError as error:
        raise SubrationalError(f"Cannot read {path}: {error.strerror}.") from None
    lines = enumerate(io.BytesIO(content.removeprefix(codecs.BOM_UTF8)), 1)
    return ((number, line.strip()) for number, line in lines if line.strip())


def _check_bytes(path: str | os.PathLike[str], size: int) -> None:
    if size > _MOST_BYTES:
        raise SubrationalError(f"{path} is over the limit of {_MOST_BYTES // 10**6} MB.")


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
def _blaming(path: str | os.PathLike[str], line: int) -> Iterator[None]:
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
