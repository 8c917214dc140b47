"""Replays stored answers as one tidy table. Nothing here makes a request."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from subrational.errors import SubrationalError, check_choice
from subrational.llm import questions
from subrational.llm._reading import ANSWERED, UNREADABLE, Reading, read_reply
from subrational.llm._structured import FIELD, STRUCTURED
from subrational.llm.questions import USUAL_WORDING
from subrational.llm.store.files import (
    Folder,
    files_by_model,
    folders,
    read_records,
    record_command,
)
from subrational.llm.store.format import (
    CROWD,
    LEADING_COLUMNS,
    PANEL,
    PANELS,
    POPULATION,
    TRAILING_COLUMNS,
    Distribution,
    PanelAnswer,
    Record,
    Reply,
)
from subrational.llm.store.served import ServedModels
from subrational.llm.store.settings import SAMPLING, clash, settings_of
from subrational.llm.store.spellings import Spellings, read_spellings, spelt

Names = str | Iterable[str] | None

_DETAILS = (
    *("date", "backend", "source", "settings", "structured"),
    *("precision", "revision", "served_model"),
)


def models(chapter: questions.Source, *, cache: Folder = None) -> list[str]:
    """The models with stored answers for `chapter`: the panel first, then by name.

    The crowd is left out, since it is the panel's model again. `load(chapter, "crowd")` reads it.
    """
    name = _name(chapter)
    files = _files(name, cache, name != chapter)
    listed = [model for model in files if files[model][0].name != f"{CROWD}.jsonl"]
    return sorted(listed, key=lambda model: (model != PANEL, model))


def load(
    chapter: questions.Source,
    model: str = PANEL,
    *,
    personas: Names = None,
    wordings: Names = None,
    cache: Folder = None,
    details: bool = False,
) -> pd.DataFrame:
    """A model's stored answers, with one row for each record and action.

    A record's weights sum to 1. Replies are parsed now, so none is stored as a guess.

    Args:
        personas, wordings: keep only these. If one was not recorded, the error gives the command.
        cache: the folder to read beside the shipped one, by default `SUBRATIONAL_CACHE`.
        details: add columns that say when and how each answer was obtained.
    """
    given, chapter = chapter, _name(chapter)
    files = _files(chapter, cache, given != chapter)
    # An experiment from a file is recorded by that file, not by its name.
    target = str(given) if questions.is_file(given) else chapter
    if target == chapter and chapter not in questions.names():
        target = "FILE"
    if not isinstance(model, str) or model not in files:
        stored = ", ".join(models(given, cache=cache)) or "none"
        remedy = f" To record it, run: {record_command(target, str(model), cache)}"
        raise SubrationalError(
            f"No answers of the model {model!r} are stored for {chapter}. Stored: {stored}."
            + ("" if model in PANELS else remedy)
        )
    table = _tabulate(files[model], chapter, model, read_spellings(chapter, model, cache), details)
    if given != chapter or chapter in questions.names():
        table.attrs["main_wording"] = questions.get(given).main_wording
    is_panel = (table["evidence"] == "panel").all()
    for column, wanted in (("persona", personas), ("wording", wordings)):
        if wanted is None:
            continue
        names = [wanted] if isinstance(wanted, str) else list(wanted)
        present = list(table[column].unique())
        for name in names:
            if name not in present and not is_panel and name in _recordable(chapter, column):
                command = record_command(chapter, model, cache, f"--{column}", name)
                raise SubrationalError(
                    f"No answers of {model!r} are stored for the {column} {name!r} in {chapter}. "
                    f"Stored: {', '.join(present)}. To record them, run this with the options of "
                    f"the first recording: {command}"
                )
            check_choice(column, name, present)
        table = table[table[column].isin(names)].reset_index(drop=True)
    return table


def main_wording(table: pd.DataFrame) -> str:
    """The main wording of the experiment that `table` was loaded from."""
    if declared := table.attrs.get("main_wording"):
        return declared
    present = list(table["wording"].unique())
    return present[0] if present and USUAL_WORDING not in present else USUAL_WORDING


def _name(chapter: questions.Source) -> str:
    """A name is kept as it is, since stored answers outlive their experiment's declaration."""
    if isinstance(chapter, questions.Experiment) or questions.is_file(chapter):
        return questions.get(chapter).name
    return str(chapter)


def _recordable(chapter: str, column: str) -> Iterable[str]:
    if chapter not in questions.names():
        return ()
    experiment = questions.get(chapter)
    return experiment.personas if column == "persona" else experiment.wordings


def _files(chapter: str, cache: Folder, declared: bool) -> dict[str, list[Path]]:
    stored = {path.name for folder in folders(cache) for path in folder.glob("*") if path.is_dir()}
    stored.discard("people")
    if not declared:
        check_choice("chapter", chapter, sorted(stored.union(questions.names())))
    return files_by_model(chapter, cache)


def _tabulate(
    paths: list[Path], chapter: str, model: str, spellings: Spellings, details: bool
) -> pd.DataFrame:
    rows: list[tuple[Any, ...]] = []
    places: list[dict[str, Any]] = []
    settings: dict[str, dict[str, Any]] = {}
    # Samples repeat their texts and states, so one copy of each is kept.
    texts: dict[str, str] = {}
    known_places: dict[str, dict[str, Any]] = {}
    served, states = ServedModels(), set[str]()
    for identity, record in read_records(paths, chapter, model):
        speaker = model if isinstance(record, PanelAnswer) else record.answered_by or model
        obtained = settings_of(record)
        if difference := clash(settings.setdefault(speaker, {}), obtained):
            raise SubrationalError(
                f"The answers of {model!r} in {' and '.join(map(str, paths))} were not all "
                f"obtained alike: {difference}. Keep each recording in a cache of its own."
            )
        served.note(record)
        states.update(record.state)
        more = _details(record, obtained) if details else ()
        place = {**record.traits, **record.state}
        if isinstance(record, PanelAnswer):
            evidence, respondent = "panel", record.respondent
        else:
            evidence, respondent = "recorded", record.sample
        if (key := repr(place)) not in known_places:
            known_places[key] = {name: _hashable(value) for name, value in place.items()}
        persona, wording, system, prompt = (
            texts.setdefault(text, text)
            for text in (record.persona, record.wording, record.system, record.prompt)
        )
        for *result, reply, reason in _results(record, spellings):
            who = (speaker, evidence, persona, wording, respondent)
            rows.append((*who, identity, *result, system, prompt, reply, reason, *more))
            places.append(known_places[key])
    columns = [*LEADING_COLUMNS, *TRAILING_COLUMNS, *(_DETAILS if details else ())]
    table = pd.DataFrame(rows, columns=columns)
    table = table.astype(dict.fromkeys(("action", "weight", "played", "leftover"), float))
    names = dict.fromkeys(name for place in known_places.values() for name in place)
    for position, name in enumerate(names, len(LEADING_COLUMNS)):
        label = f"own_{name}" if name in columns else name
        table.insert(position, label, pd.Series([place.get(name) for place in places]))
    if POPULATION in names.keys() - states:
        # A member has too few answers for its traits to be told from the state by looking.
        table.attrs["states"] = sorted(states)
    return table


def _details(record: Record, obtained: dict[str, Any]) -> tuple[Any, ...]:
    sampling = dict(obtained.get(SAMPLING, {}))
    if structured := sampling.get(FIELD) == STRUCTURED:
        del sampling[FIELD]
    return (
        *(record.date, obtained["backend"], obtained.get("model")),
        *(json.dumps(sampling, sort_keys=True), structured),
        *(obtained.get("precision"), obtained.get("revision")),
        record.served_model if isinstance(record, Reply) else None,
    )


def _results(record: Record, spellings: Spellings) -> list[tuple[Any, ...]]:
    """The record's rows: action, weight, outcome, played, leftover, reply and reason."""
    if isinstance(record, Distribution):
        chances = action_chances(record.options, record.probabilities)
        rest = (record.played, record.leftover, "", "")
        return [(action, chance, ANSWERED, *rest) for action, chance in chances.items()] or [
            (None, 1.0, UNREADABLE, *rest)
        ]
    if isinstance(record, Reply):
        reading = reading_of(record, spellings)
        played, reply, reason = record.played, record.reply or record.refusal or "", reading.reason
    else:
        reading = read_reply(record.answer, record.options, record.bounds, record.stub)
        played, reply, reason = reading.action, record.answer, record.reason or ""
    return [(reading.action, 1.0, reading.outcome, played, None, reply, reason)]


def reading_of(reply: Reply, spellings: Spellings) -> Reading:
    question = (spelt(reply.options, spellings), reply.bounds, reply.stub, reply.marker)
    return read_reply(reply.reply, *question, reply.finish_reason, reply.refusal, reply.prompt)


def action_chances(options: dict[str, float], mass: dict[str, float]) -> dict[float, float]:
    """Each action's chance given a legal answer. Empty if no legal answer has any mass."""
    total = sum(mass.values())
    chances: dict[float, float] = {}
    if total > 0:
        for option, action in options.items():
            chances[action] = chances.get(action, 0.0) + mass[option] / total
    return dict(sorted(chances.items()))


def _hashable(value: Any) -> Any:
    """Lists become tuples and objects become JSON text, so that a table can be grouped by them."""
    if isinstance(value, list):
        return tuple(map(_hashable, value))
    return json.dumps(value, sort_keys=True) if isinstance(value, dict) else value
