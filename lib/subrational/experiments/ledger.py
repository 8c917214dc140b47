"""Gathers the claims that the experiments and the studies define.

Either may name a module as its `checks`, whose `claims(model, *, from_archive)` has a default for
each, as has its `findings`.
"""

from collections import Counter
from importlib import import_module
from types import ModuleType

from subrational import archives
from subrational.claims import Claim, Finding
from subrational.errors import SubrationalError, check_choice
from subrational.experiments._chapter import chapters


def claims(
    chapter: str | None = None, model: str | None = None, *, from_archive: bool = False
) -> list[Claim]:
    """The claims of one chapter, or of all. Those about new data are judged on `model`."""
    chosen = () if model is None else (model,)
    found = [
        claim
        for module in _check_modules(chapter)
        for claim in module.claims(*chosen, from_archive=from_archive)
    ]
    if repeated := [name for name, n in Counter(claim.id for claim in found).items() if n > 1]:
        raise SubrationalError(f"Two claims share the id {min(repeated)!r}.")
    return found


def findings(
    chapter: str | None = None, model: str | None = None, *, from_archive: bool = False
) -> list[Finding]:
    """The findings of one chapter, or of all. Those about new data are also tried on `model`."""
    chosen = () if model is None else (model,)
    modules = [module for module in _check_modules(chapter) if hasattr(module, "findings")]
    return [
        found for each in modules for found in each.findings(*chosen, from_archive=from_archive)
    ]


def checked_chapters() -> list[str]:
    return sorted(_module_names())


def _module_names() -> dict[str, list[str]]:
    modules = {name: [chapter.checks] for name, chapter in chapters().items() if chapter.checks}
    for study in archives.studies():
        if study.checks:
            modules.setdefault(study.chapters[0], []).append(study.checks)
    return modules


def _check_modules(chapter: str | None = None) -> list[ModuleType]:
    modules = _module_names()
    asked = sorted(modules)
    if chapter is not None:
        asked = [check_choice("chapter", chapter, asked)]
    return [import_module(module) for name in asked for module in modules[name]]
