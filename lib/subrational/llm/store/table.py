"""Replays stored answers as one tidy table. Nothing here makes a request."""

import json
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from subrational.errors import SubrationalError, SubrationalWarning, check_choice
from subrational.llm import questions
from subrational.llm._reading import ANSWERED, UNREADABLE, Reading, read_reply
from subrational.llm._structured import FIELD, STRUCTURED
from subrational.llm.questions import NO_PERSONA, USUAL_WORDING
from subrational.llm.store.amendments import Changes, amended, merged, recodings
from subrational.llm.store.files import (
    Folder,
    files_by_model,
    folders,
    read_changes,
    read_records,
    record_command,
)
from subrational.llm.store.format import (
    CROWD,
    LEADING_COLUMNS,
    PANEL,
    PANELS,
    POPULATION,
    RESERVED,
    TRAILING_COLUMNS,
    Distribution,
    PanelAnswer,
    Record,
    Recorded,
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

    >>> models("ultimatum")[0]
    'panel'
    """
    experiment = _own(chapter)
    files = _files(experiment.name if experiment else str(chapter), cache, experiment is not None)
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
    encoding: str | None = None,
) -> pd.DataFrame:
    """A model's stored answers, with one row for each record and action.

    A record's weights sum to 1. Replies are parsed now, so none is stored as a guess.

    Args:
        chapter: a name, or an experiment or its file. Given one of your own, the answers are read
            as it now is: recoded, less any deleted wording, and refused if a prompt was edited.
        model: the name that the answers are stored under, or "panel" or "crowd".
        personas, wordings: keep only these. If one was not recorded, the error gives the command.
        cache: the folder to read beside the shipped one, by default `SUBRATIONAL_CACHE`.
        details: add columns that say when and how each answer was obtained.
        encoding: of the experiment's file, if it is not in Unicode.

    >>> answers = load("ultimatum", personas="fair", wordings="classic")
    >>> answers.groupby("offer")["action"].mean().loc[[1, 5]].tolist()
    [0.0, 1.0]
    """
    given, experiment = chapter, _own(chapter, encoding)
    chapter = experiment.name if experiment else str(given)
    files = _files(chapter, cache, experiment is not None)
    # An experiment from a file is recorded by that file, not by its name.
    target = str(given) if questions.is_file(given) else chapter
    if target == chapter and chapter not in questions.names():
        target = "FILE"
    if not isinstance(model, str) or model not in files:
        stored = ", ".join(models(experiment or chapter, cache=cache)) or "none"
        remedy = f" To record it, run: {record_command(target, str(model), cache)}"
        raise SubrationalError(
            f"No answers of the model {model!r} are stored for {chapter}. Stored: {stored}."
            + ("" if model in PANELS else remedy)
        )
    paths = files[model]
    changes = read_changes(paths)
    if experiment and not questions.belongs_to_book(chapter):
        records = (record for _, record in read_records(paths, chapter, model))
        changes = merged(changes, recodings(experiment, records, changes))
    table = _tabulate(
        paths, chapter, model, changes, read_spellings(chapter, model, cache), details
    )
    if table.empty:
        raise SubrationalError(
            f"Every stored answer of {model!r} belongs to a wording, state or member that "
            f"{chapter} no longer has. Undo the edit, or record it again."
        )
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
    if experiment or chapter in questions.names():
        _describe(table, experiment or questions.get(chapter))
    return table


def _describe(table: pd.DataFrame, experiment: questions.Experiment) -> None:
    """Note the main wording, and each parameter's value, which is None if there are several."""
    table.attrs |= {"main_wording": experiment.main_wording, "settings": {}}
    for name, default in experiment.parameters.items():
        if name in RESERVED:
            continue
        values = [default]
        if name in table:
            table[name] = [_hashable(default) if pd.isna(e) else e for e in table[name]]
            values = table[name].unique().tolist()
        table.attrs["settings"][name] = values[0] if len(values) == 1 else None


def roles(table: pd.DataFrame) -> "pd.Series[str]":
    """Who each row stands for: its persona, or the population that it is a member of."""
    personas = table["persona"]
    if POPULATION not in table:
        return personas
    files = personas.str.rpartition("/")[0]
    is_member = files == table[POPULATION].astype(str)
    is_taken = files.isin([NO_PERSONA, *personas[~is_member].unique()])
    return personas.mask(is_member, files.mask(is_taken, files + f" ({POPULATION})"))


def without_details(table: pd.DataFrame) -> pd.DataFrame:
    """Undo `details=True`, which also gives a state such as `date` its own name back."""
    return table.drop(columns=[*_DETAILS]).rename(columns={f"own_{n}": n for n in _DETAILS})


def main_wording(table: pd.DataFrame) -> str:
    """The main wording of the experiment that `table` was loaded from."""
    if declared := table.attrs.get("main_wording"):
        return declared
    present = list(table["wording"].unique())
    return present[0] if present and USUAL_WORDING not in present else USUAL_WORDING


def _own(chapter: questions.Source, encoding: str | None = None) -> questions.Experiment | None:
    """A name is not looked up, since stored answers outlive their experiment's declaration."""
    is_given = isinstance(chapter, questions.Experiment) or questions.is_file(chapter)
    return questions.get(chapter, encoding=encoding) if is_given else None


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
    paths: list[Path],
    chapter: str,
    model: str,
    changes: Changes,
    spellings: Spellings,
    details: bool,
) -> pd.DataFrame:
    rows: list[tuple[Any, ...]] = []
    places: list[dict[str, Any]] = []
    settings: dict[str, dict[str, Any]] = {}
    # Samples repeat their texts and states, so one copy of each is kept.
    texts: dict[str, str] = {}
    known_places: dict[str, dict[str, Any]] = {}
    served, states = ServedModels(), set[str]()
    for identity, stored in read_records(paths, chapter, model):
        if (record := amended(stored, changes)) is None:
            continue
        speaker = model if isinstance(record, PanelAnswer) else record.answered_by or model
        obtained = settings_of(record)
        if difference := clash(settings.setdefault(speaker, {}), obtained):
            raise SubrationalError(
                f"The answers of {model!r} in {' and '.join(map(str, paths))} were not all "
                f"obtained alike: {difference}. Keep each recording in a cache of its own."
            )
        if mixed := served.conflict(record):
            message = f"{mixed} `llm.load(..., details=True)` tells the answers of {model!r} apart."
            warnings.warn(message, SubrationalWarning, stacklevel=1)
        served.note(record)
        states.update(record.state)
        more = _details(record, obtained) if details else ()
        parameters = record.parameters if isinstance(record, Recorded) else {}
        place = {**record.traits, **parameters, **record.state}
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
    # Only then, since pandas keeps no attrs when it joins tables whose attrs differ.
    if renamed := served.renamed():
        table.attrs["label"] = f"{model} (served as {', '.join(renamed)})"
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
    return read_reply(
        reply.reply, *question, reply.finish_reason, reply.refusal, reply.prompt, reply.system
    )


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
