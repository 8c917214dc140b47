"""Finds and reads the files of stored answers: one per chapter and model in each folder."""

import codecs
import hashlib
import json
import os
import re
import shlex
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from subrational import _files
from subrational.errors import SubrationalError, SubrationalWarning
from subrational.llm import questions
from subrational.llm.store.amendments import Changes, merged
from subrational.llm.store.format import (
    PANEL,
    Amendment,
    Record,
    Recorded,
    decode,
    digest,
    place_of,
)
from subrational.llm.store.settings import clash, settings_of

Folder = str | os.PathLike[str] | None

# In the book's own experiments, a state with one of these keys is a step in a longer game.
_STEPS = {"round", "trial"}


class _Filling(NamedTuple):
    """The record that fills a place. `prompt` is the text's hash."""

    prompt: int
    played: float | None
    path: Path
    number: int


def user_folder(cache: Folder) -> Path:
    folder = _files.user_demonstrations() if cache is None else Path(cache).expanduser()
    if folder.exists() and not folder.is_dir():
        raise SubrationalError(f"The cache {folder} is a file. Name a folder.")
    return folder


def folders(cache: Folder) -> list[Path]:
    """The shipped folder, then the user's if it is another."""
    both = (_files.SHIPPED_DEMONSTRATIONS, user_folder(cache))
    return list(dict.fromkeys(folder.resolve() for folder in both))


def file_name(model: str) -> str:
    """A name that is safe on any file system, and differs for any two models, even by case."""
    if model == PANEL:
        return f"{PANEL}.jsonl"
    readable = re.sub(r"[^A-Za-z0-9_.-]+", "-", model)[-80:].strip(".-") or "model"
    return f"{readable}-{digest(model)[:8]}.jsonl"


def files_by_model(chapter: str, cache: Folder) -> dict[str, list[Path]]:
    """The chapter's files, by the model that each one's first record names.

    A user's recording hides a shipped one of the same name that was made in another way, and a
    panel that took its name in a later release.
    """
    found: dict[str, list[Path]] = {}
    shipped: dict[str, tuple[Path, Record]] = {}
    panels: dict[str, list[Path]] = {}
    for order, folder in enumerate(folders(cache)):
        for path in sorted((folder / chapter).glob("[!.]*.jsonl")):
            if (first := first_record(path)) is None:
                continue
            (found if isinstance(first, Recorded) else panels).setdefault(first.model, []).append(
                path
            )
            if order == 0 and isinstance(first, Recorded):
                shipped[first.model] = path, first
            elif first.model in shipped and _made_otherwise(shipped[first.model][1], first):
                found[first.model].remove(shipped.pop(first.model)[0])
    return panels | found


def records_in(path: Path) -> Iterator[Record]:
    """The records of one file, if it exists, with no check that they belong together."""
    for number, line in _lines(path) if path.exists() else ():
        if not isinstance(record := decode(line, f"{path}, line {number},"), Amendment):
            yield record


def first_record(path: Path) -> Record | None:
    return next(records_in(path), None)


def read_changes(paths: list[Path]) -> Changes:
    """What the files' amendments come to."""
    decoded = (
        decode(line, f"{path}, line {number},")
        for path in paths
        for number, line in _lines(path)
        if b'"amendment"' in line
    )
    return merged(*(each.changes for each in decoded if isinstance(each, Amendment)))


def _made_otherwise(one: Record, other: Record) -> bool:
    own = all(isinstance(each, Recorded) and not each.answered_by for each in (one, other))
    return own and clash(settings_of(one), settings_of(other)) is not None


def read_records(paths: list[Path], chapter: str, model: str) -> Iterator[tuple[str, Record]]:
    """Each record with its id. A line that was copied, in a file or between two, counts once."""
    seen = set()
    places: dict[str, _Filling] = {}
    for path in paths:
        for number, line in _lines(path):
            where = f"{path}, line {number},"
            record = decode(line, where)
            if (record.experiment, record.model) != (chapter, model):
                raise SubrationalError(
                    f"{where} is an answer of {record.model!r} in {record.experiment}, among those "
                    f"of {model!r} in {chapter}. Keep one file for each chapter and model."
                )
            identity = hashlib.blake2b(line, digest_size=8).hexdigest()
            if identity in seen or isinstance(record, Amendment):
                continue
            seen.add(identity)
            if isinstance(record, Recorded):
                here = _Filling(hash(record.prompt), record.played, path, number)
                there = places.setdefault(place_of(record, record.sample), here)
                if _would_splice(here, there, record):
                    raise SubrationalError(
                        f"{where} and {there.path}, line {there.number}, answer the same step of "
                        f"one game. They are from two recordings of {model!r}, whose games "
                        "cannot be told apart. Keep each recording in a cache of its own."
                    )
            yield identity, record


def _would_splice(here: _Filling, there: _Filling, record: Record) -> bool:
    """A second answer to a single question is one more sample. In a game it is another history."""
    is_another = (here.played, here.path) != (there.played, there.path)
    is_step = not _STEPS.isdisjoint(record.state)
    return here.prompt != there.prompt or (
        is_another and is_step and record.experiment in questions.book_names()
    )


def is_torn(line: bytes) -> bool:
    """Whether `line` is the start of a record whose writing was cut short."""
    if line.endswith(b"\n"):
        return False
    try:
        json.loads(line)
    except (ValueError, RecursionError):
        return True
    return False


def record_command(chapter: str, model: str, cache: Folder, *more: str) -> str:
    words = ["subrational", "record", chapter, "--model", model, *more]
    if cache is not None or os.environ.get(_files.CACHE_VARIABLE):
        words += ["--cache", str(user_folder(cache))]
    return shlex.join(words)


def _lines(path: Path) -> Iterator[tuple[int, bytes]]:
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            text = line.removeprefix(codecs.BOM_UTF8).strip()
            if text and is_torn(line):
                warnings.warn(
                    f"{path}, line {number}, was cut short while it was being written, and is left "
                    "out. Recording again asks for that answer again.",
                    SubrationalWarning,
                    stacklevel=1,
                )
            elif text:
                yield number, text
