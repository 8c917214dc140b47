"""Keeps the user's people in the user's cache, one small JSON file for each group."""

import json
import os
import re
from collections.abc import Mapping
from math import nan
from pathlib import Path
from typing import Any

import pandas as pd
from platformdirs import user_data_path

from subrational import tables
from subrational._files import CACHE_VARIABLE, ROOT, checked_output, write_whole
from subrational.errors import SubrationalError
from subrational.llm import questions
from subrational.people._form import ITEM

FORMAT = 1

Folder = str | os.PathLike[str] | None

# A name becomes a file's name.
_NAME = re.compile(r"\w(?:[\w .-]{0,58}[\w-])?")


def label(name: str) -> str:
    """What charts and the card call the group, so that it never passes for a model."""
    return f"Your people ({name})"


def file_of(target: questions.Source, name: str, cache: Folder = None) -> Path:
    return _folder(target, cache) / f"{_checked(name)}.json"


def names(target: questions.Source, cache: Folder = None) -> list[str]:
    """The groups stored for a chapter, a card task or an experiment."""
    return sorted(path.stem for path in _folder(target, cache).glob("*.json"))


def save(target: questions.Source, name: str, table: pd.DataFrame, cache: Folder = None) -> Path:
    """Store a table that `read_against` has checked, in place of any group of that name."""
    kept = table.assign(respondent=pd.factorize(table["respondent"])[0] + 1)
    kept = kept.astype({"action": float}).astype(object)
    lines = ",\n".join(map(json.dumps, kept.where(kept.notna(), None).to_numpy().tolist()))
    path = checked_output(file_of(target, name, cache), "group of people", _is_group)
    _make_private(path.parent)
    columns = json.dumps(list(kept))
    write_whole(path, f'{{"format": {FORMAT}, "columns": {columns}, "rows": [\n{lines}\n]}}\n')
    return path


def load(target: questions.Source, name: str, cache: Folder = None) -> pd.DataFrame:
    """A stored group, with a row for each answer: `respondent`, the states and `action`.

    Args:
        target: the chapter, card task or experiment that they answered.
        name: the group's, as given to `subrational people --name`.
        cache: the folder that `--cache` named, if any.
    """
    if name not in (stored := names(target, cache)):
        raise SubrationalError(
            f"There are no people named {name!r} in {_folder(target, cache)}. "
            f"It has: {', '.join(stored) or 'none'}. Add them with `subrational people`."
        )
    path = file_of(target, name, cache)
    with tables.naming(path):
        return _parse(path.read_text(encoding="utf-8", errors="replace"))


def answers(
    task: questions.CardTask, chapter: str, name: str, cache: Folder = None
) -> pd.DataFrame:
    """`respondent, item, action` for a card task, from its own group and from its chapter's."""
    rows: list[tuple[int, str, float]] = []
    if name in names(task.id, cache):
        for row in load(task.id, name, cache).to_dict("records"):
            # A user's own game stores only the states, which then give the item.
            items = (item for item, state in task.items.items() if _fits(row, state))
            rows.append((row["respondent"], row.get(ITEM) or next(items, ""), row["action"]))
    if task.from_chapter and chapter != task.id and name in names(chapter, cache):
        # Two files cannot be known to hold the same people.
        before = max((row[0] for row in rows), default=0)
        for row in load(chapter, name, cache).to_dict("records"):
            if found := task.from_chapter({k: v for k, v in row.items() if pd.notna(v)}):
                rows.append((before + row["respondent"], *found))
    kept = [row for row in rows if row[1] in task.items]
    return pd.DataFrame(kept, columns=["respondent", ITEM, "action"])


def _fits(row: dict[Any, Any], state: Mapping[str, Any]) -> bool:
    return all(row.get(name, value) == value for name, value in state.items())


def _folder(target: questions.Source, cache: Folder) -> Path:
    if not isinstance(target, str) or questions.is_file(target):
        target = questions.get(target).name
    chosen = cache or os.environ.get(CACHE_VARIABLE)
    # The book's own cache is committed and published, so people never go there.
    if not chosen or Path(chosen).expanduser().resolve().is_relative_to(ROOT / "cache"):
        chosen = user_data_path("subrational") / "demonstrations"
    return Path(chosen).expanduser() / "people" / _checked(target)


def _checked(name: str) -> str:
    if not (isinstance(name, str) and _NAME.fullmatch(name)):
        raise SubrationalError(
            f"The name {name!r} must be up to 60 letters, digits, spaces, dots or hyphens."
        )
    return name


def _make_private(folder: Path) -> None:
    """For the user's eyes only, and unseen by any repository around it."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    ignored = folder / ".gitignore"
    rules = ignored.read_bytes() if ignored.exists() else b""
    if b"*" not in rules.splitlines():
        write_whole(ignored, rules + b"\n*\n")


def _is_group(path: Path) -> bool:
    """Whether `save` wrote the file, even if it has since been damaged."""
    return path.read_bytes().startswith(b'{"format": %d, "columns": ["respondent"' % FORMAT)


def _parse(text: str) -> pd.DataFrame:
    again = "Run `subrational people` on the export again."
    try:
        stored = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise SubrationalError(f"Line {getattr(error, 'lineno', 1)} is damaged. {again}") from None
    match stored:
        case {"format": int(version)} if version > FORMAT:
            raise SubrationalError(f"It is in format {version}. Upgrade subrational to read it.")
        case {"format": 1, "columns": ["respondent", *states, "action"], "rows": [_, *_] as rows}:
            for line, row in enumerate(rows, 2):
                if not _is_sound(row, len(states)):
                    raise SubrationalError(f"Line {line} is damaged. {again}")
            cells = [[nan if cell is None else cell for cell in row] for row in rows]
            return pd.DataFrame(cells, columns=stored["columns"]).astype({"action": float})
    raise SubrationalError(f"Line 1 is damaged. {again}")


def _is_sound(row: Any, states: int) -> bool:
    match row:
        case [int(), *state, int() | float() as action] if abs(action) < 1e300:
            return len(state) == states and not any(isinstance(x, list | dict) for x in state)
    return False
