"""Writes the static pages on which a reader sees each stored prompt and reply.

A page holds the short columns of every record, to filter on. The texts are in parts, loaded when
their records are shown. Parts are scripts, since a page opened from disk may not fetch files.
"""

import base64
import gzip
import json
import re
import shutil
from collections.abc import Iterator
from html import escape
from pathlib import Path
from string import Template
from typing import Any

import pandas as pd

from book._ext.contents import page_of
from subrational import experiments, llm
from subrational.charts import PANEL
from subrational.llm import questions
from subrational.llm.store.files import files_by_model, folders, read_records
from subrational.llm.store.format import CROWD, Record

_VIEWER = Path(__file__).parent / "viewer"
_IN_PARTS = (
    *("record", "system", "prompt", "reply", "reason"),
    *("action", "played", "weight", "leftover", "_labels", "_played"),
)
# Twenty replies are shown at once. Even from twenty parts, they are under 1 MB.
_PART_BYTES = 45_000
# As a `Chapter` declares them: the hidden columns, and the words for columns and for values.
_CARD = (("version",), {"order": "options"}, {"order": {"0": "as written", "1": "swapped"}})


def write_replies(folder: Path) -> None:
    """Write `<chapter>.html`, and what it loads, for every chapter with a place in the cache."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in ("viewer.js", "viewer.css"):
        shutil.copyfile(_VIEWER / name, folder / name)
    stored = {file.parent.name for cache in folders(None) for file in cache.glob("[!.]*/*.jsonl")}
    for chapter in sorted(stored.union(questions.names())):
        _write_chapter(chapter, folder)


def _write_chapter(chapter: str, folder: Path) -> None:
    models = llm.models(chapter)
    if CROWD in files_by_model(chapter, None) and CROWD not in models:
        models.append(CROWD)
    records = [record for model in models for record in _records(chapter, model)]
    texts = folder / chapter
    shutil.rmtree(texts, ignore_errors=True)
    texts.mkdir()
    starts = []
    for start, packed in _parts(records, 0):
        (texts / f"{start}.js").write_text(f'receivePart({start}, "{packed}");\n', encoding="ascii")
        starts.append(start)
    names = dict.fromkeys(name for record in records for name in record if name not in _IN_PARTS)
    shown: Any = _CARD if chapter == "card" else ((), {}, {})
    if own := experiments.chapters().get(chapter):
        shown = own.hidden_columns, own.column_words, own.value_words
    hidden, titles, words = shown
    address, title = page_of(chapter)
    index = {
        "hidden": hidden,
        "titles": titles,
        "words": {"model": {"panel": PANEL, CROWD: "LLM crowd"}, **words},
        "chapter": chapter,
        "count": len(records),
        "starts": starts,
        "inParts": _IN_PARTS,
        "columns": {name: [record.get(name, "") for record in records] for name in names},
    }
    page = Template((_VIEWER / "page.html").read_text(encoding="utf-8")).substitute(
        chapter=escape(chapter), title=escape(title), address=escape(address), index=_pack(index)
    )
    (folder / f"{chapter}.html").write_text(page, encoding="utf-8")


def _records(chapter: str, model: str) -> list[dict[str, Any]]:
    """One dict of text per record, with a list of its actions, their weights and their words."""
    stored = read_records(files_by_model(chapter, None)[model], chapter, model)
    words = {identity: _action_words(record) for identity, record in stored}
    table = llm.load(chapter, model)
    records: dict[str, dict[str, Any]] = {}
    for row in table.drop_duplicates("record").to_dict("records"):
        played = words[row["record"]].get(row["played"], _text(row["played"]))
        lists = {"action": [], "weight": [], "_labels": [], "_played": played}
        records[row["record"]] = {name: _text(value) for name, value in row.items()} | lists
    for identity, action, weight in table[["record", "action", "weight"]].itertuples(index=False):
        record = records[identity]
        record["action"].append(_text(action))
        record["weight"].append(_text(weight))
        record["_labels"].append(words[identity].get(action, _text(action)))
    for record in records.values():
        likeliest = record["weight"].index(max(record["weight"], key=float))
        record["answer"] = record["_labels"][likeliest]
    return list(records.values())


def _action_words(record: Record) -> dict[float, str]:
    """Each action as the prompt named it. A letter is followed by the line that it labels."""
    lines = dict(re.findall(r"^(?:Option )?([A-Z])[:).] (.+)$", record.prompt, re.MULTILINE))
    spellings: dict[float, list[str]] = {}
    for word, action in record.options.items():
        spellings.setdefault(action, []).append(f"{word}: {lines[word]}" if word in lines else word)
    return {action: " or ".join(words) for action, words in spellings.items()}


def _text(value: Any) -> str:
    if pd.isna(value):
        return ""
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def _parts(records: list[dict[str, Any]], start: int) -> Iterator[tuple[int, str]]:
    """Runs of records, halved until each is small, with the position of their first."""
    packed = _pack({name: [record[name] for record in records] for name in _IN_PARTS})
    if len(packed) <= _PART_BYTES or len(records) == 1:
        yield start, packed
    else:
        half = len(records) // 2
        yield from _parts(records[:half], start)
        yield from _parts(records[half:], start + half)


def _pack(data: Any) -> str:
    """Compression drops the repeated prompts, and in base 64 no reply can be taken for markup."""
    text = json.dumps(data, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=6, mtime=0)).decode()
