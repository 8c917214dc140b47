"""The tables of figures that the project computes from each archive: stored, read and compared."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from io import StringIO
from pathlib import Path
from types import ModuleType

import numpy as np
import pandas as pd

from subrational._files import SUMMARIES, write_whole
from subrational.archives._study import names, studies
from subrational.errors import SubrationalError, check_choice, check_flag

Tables = dict[str, pd.DataFrame]

_SIGNIFICANT_DIGITS = 10
_RELATIVE = 1e-6
# A figure that is zero in exact arithmetic comes out as a different speck on each processor.
_ABSOLUTE = 1e-12


@dataclass(frozen=True)
class Figures:
    """Named tables, and where they are kept.

    Attributes:
        tolerances: per table and column, how far an optimiser's result may move.
        unstored: tables that are the authors' records in all but name, and so are never written.
    """

    study: str
    folder: Path
    compute: Callable[[], Tables]
    tolerances: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    unstored: tuple[str, ...] = ()

    def fresh(self) -> Tables:
        """They pass through the stored format, so both ways give the same rounding and types."""
        return {name: _parse(StringIO(text)) for name, text in self._texts().items()}

    def store(self) -> list[str]:
        """Replace the stored tables with fresh ones, and return their names."""
        texts = {name: text for name, text in self._texts().items() if name not in self.unstored}
        for name, text in texts.items():
            write_whole(self.folder / f"{name}.csv", text)
        for file in self.folder.glob("*.csv"):
            if file.stem not in texts:
                file.unlink()
        return list(texts)

    def differences(self) -> list[str]:
        """One sentence for each way in which the stored tables differ from fresh ones."""
        fresh = {name: table for name, table in self.fresh().items() if name not in self.unstored}
        stored = read_stored(self.folder, self.study)
        found = [f"{name}.csv is computed but not stored" for name in fresh if name not in stored]
        found += [f"{name}.csv is stored but not computed" for name in stored if name not in fresh]
        for name in sorted(fresh.keys() & stored.keys()):
            changes = _compare(stored[name], fresh[name], self.tolerances.get(name, {}))
            found += [f"{name}.csv {change}" for change in changes]
        return found

    def _texts(self) -> dict[str, str]:
        tables = self.compute()
        return {name: _format(tables[name]) for name in sorted(tables)}


def summaries(chapter: str, from_archive: bool = False) -> Tables:
    """Tables of figures by name: stored, or fetched and computed afresh.

    Args:
        chapter: a study, or a chapter, which stands for its main study.
    """
    study = study_named(chapter)
    if check_flag("from_archive", from_archive):
        return {name: table.copy() for name, table in _recomputed(study).items()}
    if tables := read_stored(SUMMARIES / study, study):
        return tables
    raise SubrationalError(
        f"No summaries of {chapter} are stored. Run `subrational reproduce {chapter} --write`."
    )


@cache
def _recomputed(study: str) -> Tables:
    """Up to minutes of work, which a chapter asks for several times. Its files are pinned."""
    return figures(study).fresh()


def study_named(name: str) -> str:
    main = {study.main_for: study.name for study in studies() if study.main_for}
    known = dict(sorted(main.items())) | {study: study for study in names()}
    return known[check_choice("study, or chapter with an archive", name, known)]


def reader(study: str) -> ModuleType:
    return import_module(f"{__package__}.{study}")


def figures(study: str) -> Figures:
    module = reader(study)
    limits = getattr(module, "TOLERANCES", {}), getattr(module, "UNSTORED", ())
    return Figures(study, SUMMARIES / study, module.summarise, *limits)


def read_stored(folder: Path, study: str) -> Tables:
    tables = {}
    for file in sorted(folder.glob("*.csv"), key=lambda file: file.stem):
        try:
            tables[file.stem] = _parse(file)
        except ValueError as error:
            raise SubrationalError(
                f"{file} is damaged ({str(error).strip()}). "
                f"Run `subrational reproduce {study} --write`."
            ) from None
    return tables


def _compare(
    stored: pd.DataFrame, fresh: pd.DataFrame, tolerances: Mapping[str, float]
) -> Iterator[str]:
    if list(stored) != list(fresh):
        yield f"has the columns {list(stored)}, but the archive gives {list(fresh)}"
        return
    if len(stored) != len(fresh):
        yield f"has {len(stored)} rows, but the archive gives {len(fresh)}"
        return
    for name in stored:
        old, new = stored[name], fresh[name]
        if old.dtype.kind in "if" and new.dtype.kind in "if":
            relative = _RELATIVE if new.dtype.kind == "f" else 0
            absolute = tolerances.get(name, _ABSOLUTE)
            same = np.isclose(old, new, rtol=relative, atol=absolute, equal_nan=True)
        else:
            same = (old.astype(object) == new.astype(object)) | (old.isna() & new.isna())
        if len(rows := np.flatnonzero(~same)):
            yield (
                f"differs in column {name!r} on {len(rows)} of {len(old)} rows: line {rows[0] + 2} "
                f"holds {old.iloc[rows[0]]}, but the archive gives {new.iloc[rows[0]]}"
            )


def _format(table: pd.DataFrame) -> str:
    return table.to_csv(
        index=any(name is not None for name in table.index.names),
        lineterminator="\n",
        # Adding zero turns -0.0 into 0.0.
        float_format=lambda number: repr(float(f"{number:.{_SIGNIFICANT_DIGITS}g}") + 0.0),
    )


def _parse(source: Path | StringIO) -> pd.DataFrame:
    # Only an empty cell is missing: "None" and "NA" can be the names of conditions.
    return pd.read_csv(source, keep_default_na=False, na_values=[""])
