"""Keeps the user's people in the user's cache, one small JSON file for each group."""

import json
import os
import re
from functools import lru_cache
from math import nan
from pathlib import Path
from typing import Any

import pandas as pd
from platformdirs import user_data_path

from subrational import tables
from subrational._files import CACHE_VARIABLE, ROOT, checked_output, write_whole
from subrational.errors import SubrationalError
from subrational.llm import questions
from subrational.people._form import ITEM, form_of
from subrational.people._hints import Hints
from subrational.people._read import as_table
from subrational.people._values import CellReader, Lacking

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
    """Store `respondent`, the states and `action` of `table`, in place of any group of that name.

    Respondents become numbers, and no other column is kept. `action` holds numbers.
    """
    tables.require_columns(table, ["respondent", "action"])
    form = form_of(target, table.head(1).dropna(axis=1).rename(columns=str).to_dict("records")[0])
    if form.task is None:
        questions.refuse_task_name(form.name)
    actions = tables.number_column(table, "action")
    respondents = pd.factorize(tables.label_column(table, "respondent"))[0] + 1
    reader, given = CellReader(form, Hints(decimal="point")), [n for n in form.values if n in table]
    item_of = lru_cache(None)(lambda *state: reader.item(dict(zip(given, state, strict=True))))
    cells = table[given].astype(object).where(table[given].notna(), "").to_numpy().tolist()
    rows = []
    for row, who, state, action in zip(table.index, respondents, cells, actions, strict=True):
        with tables.naming(tables.place(table, row)):
            try:
                item = item_of(*state)
            except Lacking as state_name:
                raise SubrationalError(f"It has no {state_name}.") from None
            if not item.allows(action):
                raise SubrationalError(f"{action:g} is not an action of {form.name}.")
        rows.append((int(who), item, action))
    kept = as_table(form, rows).astype(object)
    lines = ",\n".join(map(json.dumps, kept.where(kept.notna(), None).to_numpy().tolist()))
    path = checked_output(file_of(form.name, name, cache), "group of people", _is_group)
    _make_private(path.parent)
    columns = json.dumps(list(kept))
    write_whole(path, f'{{"format": {FORMAT}, "columns": {columns}, "rows": [\n{lines}\n]}}\n')
    return path


def load(target: questions.Source, name: str, cache: Folder = None) -> pd.DataFrame:
    """A stored group, with a row for each answer: `respondent`, the states and `action`.

    Args:
        target: the chapter, card task or experiment that they answered.
        name: the group's, as given to `subrational people --name` or to `save`.
        cache: the folder that `--cache` named, if any.

    >>> import tempfile
    >>> answers = pd.DataFrame({"respondent": ["Ada", "Bo"], "offer": 3, "action": [0, 1]})
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = save("ultimatum", "class", answers, folder)
    ...     load("ultimatum", "class", folder)
       respondent  offer  action
    0           1      3     0.0
    1           2      3     1.0
    """
    if name not in (stored := names(target, cache)):
        folder = _folder(target, cache)
        others = (
            f"It has: {', '.join(stored)}." if stored else "Add them with `subrational people`."
        )
        raise SubrationalError(f"There are no people named {name!r} in {folder}. {others}")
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
            rows.append((row["respondent"], row.get(ITEM) or _item_of(task, row), row["action"]))
    if task.from_chapter and chapter != task.id and name in names(chapter, cache):
        # Two files cannot be known to hold the same people.
        before = max((row[0] for row in rows), default=0)
        for row in load(chapter, name, cache).to_dict("records"):
            if found := task.from_chapter({k: v for k, v in row.items() if pd.notna(v)}):
                rows.append((before + row["respondent"], *found))
    kept = [row for row in rows if row[1] in task.items]
    return pd.DataFrame(kept, columns=["respondent", ITEM, "action"])


def _item_of(task: questions.CardTask, row: dict[Any, Any]) -> str:
    fitting = (
        item
        for item, state in task.items.items()
        if all(row.get(name, value) == value for name, value in state.items())
    )
    return next(fitting, "")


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
