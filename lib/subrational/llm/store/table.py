"""Replays stored answers as one tidy table. Nothing here makes a request."""

import json
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from subrational.errors import SubrationalError, check_choice, note
from subrational.llm import questions
from subrational.llm._reading import ANSWERED, UNREADABLE, Reading, read_reply
from subrational.llm.questions.declaration import LEADING_COLUMNS, TRAILING_COLUMNS, usual_wording
from subrational.llm.store import files
from subrational.llm.store.amendments import Changes, amended, merged, recodings
from subrational.llm.store.files import Folder
from subrational.llm.store.format import (
    CROWD,
    PANEL,
    PANELS,
    POPULATION,
    Distribution,
    PanelAnswer,
    Record,
    Reply,
    own_name,
    printable,
)
from subrational.llm.store.provenance import DETAILS, clash, details_of, settings_of
from subrational.llm.store.served import ServedModels
from subrational.llm.store.spellings import Spellings, read_spellings, spelt

Names = str | Iterable[str] | None


def listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


def models(chapter: questions.Source, *, cache: Folder = None) -> list[str]:
    """The models with stored answers for `chapter`: the panel first, then by name.

    The crowd is left out, since it is the panel's model again. `load(chapter, "crowd")` reads it.

    >>> models("ultimatum")[0]
    'panel'
    """
    *_, stored = _find(chapter, cache)
    shown = [model for model in stored if stored[model][0].stem != CROWD]
    return sorted(shown, key=lambda model: (model != PANEL, model))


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
    name, own, stored = _find(chapter, cache, encoding)
    # An experiment from a file is recorded by that file, not by its name.
    by_name = name if name in questions.names() else "FILE"
    target = str(chapter) if questions.is_file(chapter) else by_name
    command = partial(files.record_command, target, str(model), cache)
    if not isinstance(model, str) or model not in stored:
        others = ", ".join(models(own or name, cache=cache)) or "none"
        raise SubrationalError(
            f"No answers of the model {model!r} are stored for {name}. Stored: {others}."
            + ("" if model in PANELS else f" To record it, run: {command()}")
        )
    paths = stored[model]
    changes = files.read_changes(paths)
    if own:
        records = (record for _, record in files.read_records(paths, name, model))
        changes = merged(changes, recodings(own, records, changes))
    spellings = read_spellings(files.path_for(name, model, cache))
    table = _tabulate(paths, name, model, changes, spellings, details)
    if table.empty:
        raise SubrationalError(
            f"Every stored answer of {model!r} belongs to a wording, state or member that "
            f"{name} no longer has. Undo the edit, or record it again."
        )
    experiment = own or (questions.get(name) if name in questions.names() else None)
    can_record = experiment and not (table["evidence"] == "panel").all()
    for column, wanted in (("persona", personas), ("wording", wordings)):
        if wanted is None:
            continue
        present, wanted = list(table[column].unique()), listed(wanted)
        for each in wanted:
            if each not in present and can_record and each in getattr(experiment, f"{column}s"):
                raise SubrationalError(
                    f"No answers of {model!r} are stored for the {column} {each!r} in {name}. "
                    f"Stored: {', '.join(present)}. To record them, run this with the options of "
                    f"the first recording: {command(f'--{column}', each)}"
                )
            check_choice(column, each, present)
        table = table[table[column].isin(wanted)].reset_index(drop=True)
    if experiment:
        _describe(table, experiment)
    return table


def _find(
    chapter: questions.Source, cache: Folder, encoding: str | None = None
) -> tuple[str, questions.Experiment | None, dict[str, list[Path]]]:
    """The chapter's name, its experiment if one was given, and each model's files."""
    if isinstance(chapter, questions.Experiment) or questions.is_file(chapter):
        own = questions.get(chapter, encoding=encoding)
        return own.name, own, files.files_by_model(own.name, cache)
    # Stored answers outlive their experiment's declaration, so a folder's name is enough.
    stored = {each.name for top in files.folders(cache) for each in top.glob("*") if each.is_dir()}
    name = check_choice("chapter", str(chapter), sorted({*stored, *questions.names()} - {"people"}))
    return name, None, files.files_by_model(name, cache)


def _describe(table: pd.DataFrame, experiment: questions.Experiment) -> None:
    """Note the main wording, and each parameter's value, which is None if there are several."""
    table.attrs |= {"main_wording": experiment.main_wording, "settings": {}}
    for name, default in experiment.parameters.items():
        if name in questions.RESERVED:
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
    groups = personas.str.rpartition("/")[0]
    is_member = groups == table[POPULATION].astype(str)
    is_taken = groups.isin([questions.NO_PERSONA, *personas[~is_member].unique()])
    return personas.mask(is_member, groups.mask(is_taken, groups + f" ({POPULATION})"))


def without_details(table: pd.DataFrame) -> pd.DataFrame:
    """Undo `details=True`, which also gives a state such as `date` its own name back."""
    return table.drop(columns=[*DETAILS]).rename(columns={own_name(n): n for n in DETAILS})


def main_wording(table: pd.DataFrame) -> str:
    """The main wording of the experiment that `table` was loaded from."""
    if declared := table.attrs.get("main_wording"):
        return declared
    return usual_wording(table["wording"].unique())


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
    for identity, stored in files.read_records(paths, chapter, model):
        if (record := amended(stored, changes)) is None:
            continue
        if isinstance(record, PanelAnswer):
            speaker, evidence, respondent, parameters = model, "panel", record.respondent, {}
        else:
            speaker, evidence, respondent = record.answered_by or model, "recorded", record.sample
            parameters = record.parameters
        if difference := clash(settings.setdefault(speaker, {}), settings_of(record)):
            raise SubrationalError(
                f"The answers of {model!r} in {' and '.join(map(str, paths))} were not all "
                f"obtained alike: {difference}. Keep each recording in a cache of its own."
            )
        if mixed := served.conflict(record):
            note(f"{mixed} `llm.load(..., details=True)` tells the answers of {model!r} apart.")
        served.note(record)
        states.update(record.state)
        more = details_of(record) if details else ()
        place = {**record.traits, **parameters, **record.state}
        if (key := repr(place)) not in known_places:
            known_places[key] = {name: _hashable(value) for name, value in place.items()}
        own = (record.persona, record.wording, record.system, record.prompt)
        persona, wording, system, prompt = map(texts.setdefault, own, own)
        for *result, reply, reason in _results(record, spellings):
            who = (speaker, evidence, persona, wording, respondent)
            rows.append((*who, identity, *result, system, prompt, reply, reason, *more))
            places.append(known_places[key])
    columns = [*LEADING_COLUMNS, *TRAILING_COLUMNS, *(DETAILS if details else ())]
    table = pd.DataFrame(rows, columns=columns)
    table = table.astype(dict.fromkeys(("action", "weight", "played", "leftover"), float))
    names = dict.fromkeys(name for place in known_places.values() for name in place)
    for position, name in enumerate(names, len(LEADING_COLUMNS)):
        label = own_name(name) if name in columns else name
        table.insert(position, label, pd.Series([place.get(name) for place in places]))
    if POPULATION in names.keys() - states:
        # Both the state and the members' traits vary in a population, so the state is named.
        table.attrs["states"] = sorted(states)
    # Set only if needed, since pandas drops all attrs when it joins tables whose attrs differ.
    if renamed := served.renamed():
        table.attrs["label"] = f"{model} (served as {printable(', '.join(renamed))})"
    return table


def _results(record: Record, spellings: Spellings) -> list[tuple[Any, ...]]:
    """The record's rows: action, weight, outcome, played, leftover, reply and reason."""
    if isinstance(record, Distribution):
        chances = action_chances(record)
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


def action_chances(record: Distribution) -> dict[float, float]:
    """Each action's chance given a legal answer. Empty if no legal answer has any mass."""
    total = sum(record.probabilities.values())
    chances: dict[float, float] = {}
    if total > 0:
        for option, action in record.options.items():
            chances[action] = chances.get(action, 0.0) + record.probabilities[option] / total
    return dict(sorted(chances.items()))


def _hashable(value: Any) -> Any:
    """Lists become tuples and objects become JSON text, so that a table can be grouped by them."""
    if isinstance(value, list):
        return tuple(map(_hashable, value))
    return json.dumps(value, sort_keys=True) if isinstance(value, dict) else value
