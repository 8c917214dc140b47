"""Gathers the findings, and the claims beneath them, that the experiments and the studies define.

Either may name a module as its `checks`. That has `findings(model, *, from_archive)` and
`claims(model, *, from_archive)`, each with a default for both.
"""

from importlib import import_module
from typing import Any

from subrational import archives
from subrational.claims import Claim, Finding
from subrational.errors import check_choice
from subrational.experiments import chapters


def findings(
    chapter: str | None = None, model: str | None = None, *, from_archive: bool = False
) -> list[Finding]:
    """The findings of one chapter, or of all. Those about new data are tried on `model`.

    >>> findings("repeated_games")[0].verdict
    'does_not_hold'
    """
    return _gather("findings", chapter, model, from_archive)


def claims(
    chapter: str | None = None, model: str | None = None, *, from_archive: bool = False
) -> list[Claim]:
    """The checks beneath the same findings."""
    return _gather("claims", chapter, model, from_archive)


def checked_chapters() -> list[str]:
    return sorted({chapter for chapter, _ in _modules()})


def _modules() -> list[tuple[str, str]]:
    """Each module of checks, after the chapter that it serves."""
    named = [(name, chapter.checks) for name, chapter in chapters().items()]
    named += [(study.chapters[0], study.checks) for study in archives.studies()]
    return sorted(pair for pair in named if pair[1])


def _gather(kind: str, chapter: str | None, model: str | None, from_archive: bool) -> list[Any]:
    if chapter is not None:
        check_choice("chapter", chapter, checked_chapters())
    chosen = () if model is None else (model,)
    modules = [import_module(module) for name, module in _modules() if chapter in (None, name)]
    return [
        found
        for each in modules
        for found in getattr(each, kind)(*chosen, from_archive=from_archive)
    ]
