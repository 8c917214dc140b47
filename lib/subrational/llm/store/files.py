"""Finds and reads the files of stored answers: one per chapter and model in each folder."""

import codecs
import hashlib
import json
import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from subrational import _files
from subrational.errors import SubrationalError, note
from subrational.llm import questions
from subrational.llm.store.amendments import Changes, merged
from subrational.llm.store.format import Amendment, Record, Recorded, decode, digest, place_of
from subrational.llm.store.provenance import clash, settings_of

Folder = str | os.PathLike[str] | None

# In the book's own experiments, a state with one of these keys is a step in a longer game.
_STEPS = {"round", "trial"}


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
    readable = re.sub(r"[^A-Za-z0-9_.-]+", "-", model)[-80:].strip(".-") or "model"
    return f"{readable}-{digest(model)[:8]}.jsonl"


def path_for(chapter: str, model: str, cache: Folder) -> Path:
    """The file that new answers go to."""
    if not chapter or Path(chapter).name.lstrip(".") != chapter:
        raise SubrationalError(f"{chapter!r} cannot name a folder. Rename the experiment.")
    return user_folder(cache) / chapter / file_name(model)


def files_by_model(chapter: str, cache: Folder) -> dict[str, list[Path]]:
    """The chapter's files, by the model that each one's first record names.

    A user's recording hides a shipped one of the same name that was made in another way, and a
    panel that took its name in a later release.
    """
    recordings: dict[str, list[Path]] = {}
    panels: dict[str, list[Path]] = {}
    for is_own, folder in enumerate(folders(cache)):
        for path in sorted((folder / chapter).glob("[!.]*.jsonl")):
            first = next(records_in(path), None)
            if isinstance(first, Recorded):
                earlier = recordings.get(first.model, [])
                if is_own and not first.answered_by:
                    earlier = not_hidden(earlier, settings_of(first), cache)
                recordings[first.model] = [*earlier, path]
            elif first:
                panels.setdefault(first.model, []).append(path)
    return panels | recordings


def not_hidden(paths: list[Path], settings: dict[str, Any], cache: Folder) -> list[Path]:
    """In a folder of their own, users may record a shipped model with other `settings`."""
    shipped, *own = folders(cache)

    def is_hidden(path: Path) -> bool:
        first = next(records_in(path))
        is_opponent = isinstance(first, Recorded) and first.answered_by
        return not is_opponent and clash(settings_of(first), settings) is not None

    return [path for path in paths if not (own and path.parents[1] == shipped and is_hidden(path))]


def records_in(path: Path) -> Iterator[Record]:
    """The records of one file, if it exists, with no check that they belong together."""
    decoded = (decode(line, where) for line, where, _ in _lines([path] if path.exists() else []))
    return (each for each in decoded if not isinstance(each, Amendment))


def read_changes(paths: list[Path]) -> Changes:
    """What the files' amendments come to."""
    decoded = (decode(line, where) for line, where, _ in _lines(paths) if b'"amendment"' in line)
    return merged(*(each.changes for each in decoded if isinstance(each, Amendment)))


def read_records(paths: list[Path], chapter: str, model: str) -> Iterator[tuple[str, Record]]:
    """Each record with its id. A line that was copied, in a file or between two, counts once."""
    seen, is_book = set(), chapter in questions.book_names()
    places: dict[str, tuple[int, str]] = {}
    for line, where, path in _lines(paths):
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
            # A second answer to a single question is one more sample. In a game, another move or
            # another file means another history.
            is_step = is_book and not _STEPS.isdisjoint(record.state)
            history = hash((record.prompt, is_step and (repr(record.played), path)))
            other, there = places.setdefault(place_of(record, record.sample), (history, where))
            if other != history:
                raise SubrationalError(
                    f"{where} and {there} answer the same step of one game. They are from two "
                    f"recordings of {model!r}, whose games cannot be told apart. Keep each "
                    "recording in a cache of its own."
                )
        yield identity, record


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


def _lines(paths: list[Path]) -> Iterator[tuple[bytes, str, Path]]:
    """Each line that holds something, with the words that name it in a message, and its file."""
    for path in paths:
        with path.open("rb") as file:
            for number, line in enumerate(file, 1):
                text, where = line.removeprefix(codecs.BOM_UTF8).strip(), f"{path}, line {number},"
                if text and is_torn(line):
                    note(f"{where} was cut short and is left out. Recording asks for it again.")
                elif text:
                    yield text, where, path
