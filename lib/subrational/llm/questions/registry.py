"""Finds an experiment: in a user's file, or offered by an installed package, as the book's are.

Nothing is imported until it is asked for.
"""

import os
import re
import runpy
import sys
import traceback
from dataclasses import replace
from functools import lru_cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from subrational.errors import SubrationalError, check_choice
from subrational.llm.questions.declaration import Experiment

_GROUP = "subrational.experiments"
Source = str | os.PathLike[str] | Experiment

_SUFFIXES = (".py", ".yaml", ".yml")
# A name becomes a folder in the cache.
_NAME = re.compile(r"\w[\w-]{0,63}")
_RESERVED = ("card", "people")


def names() -> list[str]:
    """The experiments that can be recorded by name."""
    return sorted(_offered())


def book_names() -> list[str]:
    """Those of `names` that are the book's own chapters."""
    return [name for name in names() if _is_built_in(_offered()[name])]


def belongs_to_book(name: str) -> bool:
    """Whether the name is a chapter's, or one that the card stores its own answers under."""
    return name.lower() in (*book_names(), *_RESERVED)


def check_own_name(name: object) -> None:
    """Refuse what a user's experiment cannot be stored under."""
    if not (isinstance(name, str) and _NAME.fullmatch(name)):
        raise SubrationalError(
            f"name: {name!r} must be up to 64 letters, digits, underscores or hyphens."
        )
    if belongs_to_book(name):
        raise SubrationalError(f"name: {name!r} belongs to the book. Choose another.")


def _is_built_in(entry: EntryPoint) -> bool:
    return entry.module.startswith("subrational.")


def _offered() -> dict[str, EntryPoint]:
    return _offered_on(tuple(sys.path))


@lru_cache(maxsize=1)
def _offered_on(path: tuple[str, ...]) -> dict[str, EntryPoint]:
    """Reading every package's metadata is slow, so it is done again only if `sys.path` changes."""
    # The book's come last, so that no other package can take one of their names.
    return {each.name: each for each in sorted(entry_points(group=_GROUP), key=_is_built_in)}


def is_file(source: Source) -> bool:
    if isinstance(source, str):
        return source.lower().endswith(_SUFFIXES)
    return isinstance(source, os.PathLike)


def get(name: Source, *, encoding: str | None = None) -> Experiment:
    """The experiment of that name, or the one in that `.py` or `.yaml` file."""
    if isinstance(name, Experiment):
        return name
    if is_file(name):
        try:
            return _from_file(Path(name).expanduser(), encoding)
        except SubrationalError as error:
            raise SubrationalError(f"{name}: {error}") from None
    try:
        return _from_package(check_choice("chapter", str(name), names()))
    except SubrationalError as error:
        hint = "" if name in names() else " Or name a .py or .yaml file."
        raise SubrationalError(f"{error}{hint}") from None


def _from_package(name: str) -> Experiment:
    entry = _offered()[name]
    where = f"The entry point {name} = {entry.value}"
    try:
        loaded = entry.load()
    except Exception as error:
        raise SubrationalError(f"{where} failed: {type(error).__name__}: {error}") from error
    experiment = getattr(loaded, "EXPERIMENT", loaded)
    if not isinstance(experiment, Experiment) or experiment.name != name:
        raise SubrationalError(f"{where} must be an Experiment named {name!r}.")
    return experiment


def _from_file(path: Path, encoding: str | None) -> Experiment:
    if check_choice("kind of file", path.suffix.lower(), _SUFFIXES) == ".py":
        experiment = _from_python(path)
    else:
        from subrational.llm.questions._yaml_form import read_experiment

        experiment = read_experiment(path, encoding)
    check_own_name(experiment.name)
    if experiment.people is None:
        return experiment
    return replace(experiment, people=path.parent / Path(experiment.people).expanduser())


def _from_python(path: Path) -> Experiment:
    if not path.is_file():
        raise SubrationalError("No such file.")
    try:
        found = runpy.run_path(str(path)).get("EXPERIMENT")
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f"line {frame.lineno}: " for frame in frames if frame.filename == str(path)]
        raise SubrationalError(f"{''.join(lines[-1:])}{type(error).__name__}: {error}") from error
    if not isinstance(found, Experiment):
        raise SubrationalError("It must define EXPERIMENT, a subrational.experiments.Experiment.")
    return found
