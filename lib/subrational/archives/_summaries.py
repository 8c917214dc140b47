"""Each study's tables of figures, by its own name or by that of the chapter it is main for."""

from importlib import import_module
from types import ModuleType

from subrational._files import SUMMARIES
from subrational.archives._stored import Figures, Tables, read_stored
from subrational.archives._study import PACKAGE, names, studies
from subrational.errors import SubrationalError, check_choice, check_flag


def summaries(chapter: str, from_archive: bool = False) -> Tables:
    """Tables of figures by name: stored, or fetched and computed afresh.

    Args:
        chapter: a study, or a chapter, which stands for its main study.
    """
    study = study_named(chapter)
    if check_flag("from_archive", from_archive):
        return figures(study).fresh()
    if tables := read_stored(SUMMARIES / study, study):
        return tables
    raise SubrationalError(
        f"No summaries of {chapter} are stored. Run `subrational reproduce {chapter} --write`."
    )


def study_named(name: str) -> str:
    main = {study.main_for: study.name for study in studies() if study.main_for}
    known = dict(sorted(main.items())) | {study: study for study in names()}
    return known[check_choice("study, or chapter with an archive", name, known)]


def reader(study: str) -> ModuleType:
    return import_module(f"{PACKAGE}.{study}")


def figures(study: str) -> Figures:
    module = reader(study)
    limits = getattr(module, "TOLERANCES", {}), getattr(module, "UNSTORED", ())
    return Figures(study, SUMMARIES / study, module.summarise, *limits)
