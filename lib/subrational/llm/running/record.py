"""`record`: asks a model for whatever is not stored yet."""

import json
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from itertools import islice
from typing import Any

from tqdm import tqdm

from subrational.errors import SubrationalError, check_flag, check_number, check_whole
from subrational.llm import questions
from subrational.llm._structured import FIELD, STRUCTURED
from subrational.llm.backends.interface import Backend
from subrational.llm.backends.local import LazyLocal
from subrational.llm.backends.pacing import Pacer
from subrational.llm.running.design import Own, make_design, read_own
from subrational.llm.running.episodes import Run
from subrational.llm.running.lookup import Recording
from subrational.llm.running.planning import Episodes, plan
from subrational.llm.running.population import Casting, read_population
from subrational.llm.running.report import IncompleteError, Report
from subrational.llm.store.files import (
    Folder,
    file_name,
    files_by_model,
    files_to_resume,
    read_records,
    user_folder,
)
from subrational.llm.store.format import PANELS, Record
from subrational.llm.store.journal import open_journal
from subrational.llm.store.settings import settings_of
from subrational.llm.store.spellings import check_fit, read_spellings, write_spellings
from subrational.llm.store.table import Names

MAX_SAMPLES = 10_000

# The recorder sets these itself, or keeps no more than one whole reply from each request.
_NOT_SETTINGS = ("model", "messages", "n", "stream", "logprobs", "top_logprobs")


def record(
    chapter: questions.Source,
    model: str,
    *,
    local: bool = False,
    base_url: str | None = None,
    samples: int | None = None,
    personas: Names | Mapping[str, str | questions.Persona] = None,
    wordings: Names = None,
    conditions: Names = None,
    prompts: str | os.PathLike[str] | None = None,
    opponent: str | None = None,
    settings: Mapping[str, Any] | None = None,
    name: str | None = None,
    cache: Folder = None,
    concurrency: int = 8,
    max_requests: int | None = None,
    timeout: float = 600,
    retries: int = 6,
    dry_run: bool = False,
    progress: "bool | tqdm | Callable[[int, int], object]" = True,
    encoding: str | None = None,
    precision: str | None = None,
    device: str | None = None,
    revision: str | None = None,
    structured: bool = False,
    parameters: Mapping[str, Any] | None = None,
    population: str | os.PathLike[str] | None = None,
    template: str | None = None,
    columns: Mapping[str, str] | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
) -> Report:
    """Ask `model` the questions of `chapter` that have no stored answer, and store each at once.

    Args:
        chapter: an experiment's name, its `.py` or `.yaml` file, or the `Experiment` itself.
        local: run a Hugging Face model in this process, instead of calling a server.
        base_url: an OpenAI-compatible server. The key is read from `OPENAI_API_KEY`.
        samples: answers to each question: 10 by default, or 1 for a local model.
        personas, wordings, conditions: the parts to record, by name. `personas` may instead be new
            ones, as a dict of names and texts or `Persona` objects.
        prompts: a YAML or JSON file of one's own personas, wordings and spellings.
        opponent: the model in the other seat, reached in the same way and with the same settings.
        settings: fields added to each request, such as `temperature`. None is sent by default.
        name: what to store the answers under, if not `model`.
        timeout, retries: the seconds allowed for one attempt, and the further attempts allowed.
        dry_run: count what would be asked; ask and write nothing.
        progress: whether to show a bar, or a bar to add this recording's answers to, or a function
            to call after each answer with the number added so far and the number to add.
        encoding: of the user's files, if they are not in Unicode.
        precision, device, revision: how a local model is run, where, and which commit of it.
            The precision is float32 by default, or that of the model's shipped answers.
        structured: hold a server to a JSON schema of the legal answers.
        parameters: values for the experiment's own parameters, such as a stake.
        population, template: a table with a row for each persona, and their text, as in "You are
            {age} years old." Each sample of a question goes to another of them. The experiment's
            personas are then asked only if `personas` names them.
        columns, decimal, sheet: how to read that table, as for `tables.read_table`.
    """
    experiment = questions.get(chapter, encoding=encoding)
    chapter = experiment.name
    name = _checked_name("name", model if name is None else name)
    if name in PANELS and not _is_recorded(chapter, name, cache):
        raise SubrationalError(
            f"The name {name!r} belongs to a shipped panel, which cannot be asked again. "
            "Choose another model, or another --name."
        )
    if check_flag("local", local) and base_url is not None:
        raise SubrationalError("A local model uses no server. Drop --local or --base-url.")
    if not local and (precision or device or revision):
        raise SubrationalError("--precision, --device and --revision apply only with --local.")
    if (population is None) != (template is None):
        raise SubrationalError("--population and --template go together. Give both.")
    usual_samples = 1 if local else 10
    samples = check_whole("samples", usual_samples if samples is None else samples, 1, MAX_SAMPLES)
    check_whole("concurrency", concurrency, 1, 1000)
    timeout, retries = check_number("timeout", timeout, 0.001), check_whole("retries", retries)
    pacer = Pacer(None if max_requests is None else check_whole("max_requests", max_requests))
    sampling = _checked_settings(settings or {}, check_flag("structured", structured), local)
    opponent = None if opponent == model else opponent
    if opponent == name:
        raise SubrationalError(
            f"The opponent's answers are stored as {name!r}, so --name must be something else."
        )
    own = Own() if prompts is None else read_own(prompts, experiment, encoding)
    design = make_design(experiment, personas, wordings, conditions, opponent, own, parameters)
    casting = None
    if population is not None and template is not None:
        reading = {"columns": columns, "decimal": decimal, "sheet": sheet, "encoding": encoding}
        casting = Casting(read_population(population, template, **reading), experiment, design)
    path = user_folder(cache) / chapter / file_name(name)

    def episodes() -> Episodes:
        for sample in range(samples):
            if casting is None or personas:
                yield from ((each, sample) for each in experiment.episodes(design, sample))
            if casting is not None:
                yield from ((each, sample) for each in casting.episodes(sample))

    asked = {"model": model, "backend": "local" if local else "server"}
    asked |= {"precision": precision} if precision else {}
    precision = precision or files_to_resume(chapter, name, cache, asked)[1].get("precision")

    def stored() -> Iterator[Record]:
        files, _ = files_to_resume(chapter, name, cache, asked)
        records = (found for _, found in read_records(files, chapter, name))
        return casting.noting(records) if casting else records

    with ExitStack() as stack:

        def reach(source: str, commit: str | None = None) -> Backend:
            if local:
                commit = commit or _stored_revision(stored(), source)
                return LazyLocal(source, sampling, pacer, precision, device, commit)
            from subrational.llm.backends.server import Server

            return stack.enter_context(Server(source, sampling, pacer, base_url, timeout, retries))

        backend = reach(_checked_name("model", model), revision)
        other = None if opponent is None else reach(_checked_name("opponent", opponent))
        journal = (
            None if check_flag("dry_run", dry_run) else stack.enter_context(open_journal(path))
        )
        spellings = read_spellings(chapter, name, cache) if own.spellings is None else own.spellings
        recording = Recording(chapter, name, backend, other, stored(), spellings, design.personas)
        before = plan(recording, episodes(), samples)
        if other is not None and not before.has_second_seat:
            raise SubrationalError(
                f"These parts of {chapter} have no seat for a second model. Drop --opponent, or "
                "choose a --condition that has one."
            )
        if casting is not None:
            casting.warn_if_some_are_left_out()
        if own.spellings is not None:
            check_fit(own.spellings, before.option_sets)
            if journal is not None:
                write_spellings(own.spellings, chapter, name, cache)
        report = Report(path, before.stored, before.missing, before.requests, before.prompt_tokens)
        if journal is None or not before.missing:
            return report
        for each in filter(None, (backend, other)):
            each.expect([one for one in before.foreseen if recording.backend_for(one) is each])
        if isinstance(progress, tqdm):
            bar = progress
            bar.total = (bar.total or 0) + before.missing
            bar.refresh()
        else:
            hidden = True if callable(progress) or not progress else None
            bar = stack.enter_context(tqdm(total=before.missing, unit="answer", disable=hidden))
        run = Run(recording, journal, pacer, bar, before, progress if callable(progress) else None)

        def done(finished: bool) -> Report:
            return replace(
                report,
                missing=0 if finished else plan(recording, episodes(), samples).missing,
                requests=pacer.requests,
                prompt_tokens=run.tokens["prompt_tokens"],
                completion_tokens=run.tokens["completion_tokens"],
                outcomes=dict(run.outcomes),
                served_models=recording.served.names(),
            )

        try:
            run.play_all(episodes, None if local else concurrency)
        except IncompleteError as error:
            error.report = done(finished=False)
            raise
        report = done(finished=not (pacer.capped or run.given_up))
    if run.given_up:
        failure = run.failure(f"Still missing: {report.missing:,}.")
        if isinstance(failure, IncompleteError):
            failure.report = report
        raise failure
    return report


def _is_recorded(chapter: str, name: str, cache: Folder) -> bool:
    records = read_records(files_by_model(chapter, cache).get(name, []), chapter, name)
    return any(found.kind != "panel" for _, found in islice(records, 1))


def _stored_revision(records: Iterator[Record], source: str) -> str | None:
    """A recording resumes at its own commit, even if the model's main branch has moved."""
    own = (found for found in map(settings_of, records) if found.get("model") == source)
    return next(own, {}).get("revision")


def _checked_name(what: str, name: Any) -> str:
    if not (isinstance(name, str) and name and name == name.strip() and name.isprintable()):
        raise SubrationalError(f"A model's {what} must be one line of trimmed text, not {name!r}.")
    return name


def _checked_settings(settings: Mapping[str, Any], structured: bool, local: bool) -> dict[str, Any]:
    sampling: dict[str, Any] = {}
    for key, value in settings.items():
        if key in _NOT_SETTINGS or (structured and key == FIELD):
            raise SubrationalError(f"{key!r} cannot be a setting: the recorder decides it.")
        if key in ("max_tokens", "max_completion_tokens"):
            check_whole(key, value, 1)
        value = check_number(key, value, 0) if key == "temperature" else value
        try:
            # As it will be read back, so that a resumed recording finds it equal.
            text = json.dumps({key: value}, allow_nan=False, ensure_ascii=False)
            sampling |= json.loads(text.encode())
        except (TypeError, ValueError, RecursionError):
            raise SubrationalError(f"The settings must be JSON values. {key!r} is not.") from None
    if structured and local:
        raise SubrationalError("A local model's logits need no schema. Drop --structured.")
    return sampling | ({FIELD: STRUCTURED} if structured else {})
