"""`record`: asks a model for whatever is not stored yet."""

import os
from collections.abc import Callable, Mapping
from typing import Any

from subrational.errors import SubrationalError, check_flag, check_whole
from subrational.llm import questions
from subrational.llm.running import Report
from subrational.llm.store.files import Folder
from subrational.llm.store.provenance import checked_sampling
from subrational.llm.store.table import Names, listed

MAX_SAMPLES = 10_000


def record(
    chapter: questions.Source,
    model: str,
    *,
    local: bool = False,
    base_url: str | None = None,
    api_key_env: str | None = None,
    same_model: bool = False,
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
    progress: bool | Callable[[int, int], object] = True,
    encoding: str | None = None,
    precision: str | None = None,
    device: str | None = None,
    revision: str | None = None,
    structured: bool = False,
    parameters: Mapping[str, Any] | None = None,
    population: str | os.PathLike[str] | None = None,
    template: str | None = None,
    traits: Names = None,
    columns: Mapping[str, str] | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
) -> Report:
    """Ask `model` the questions of `chapter` that have no stored answer, and store each at once.

    Args:
        chapter: an experiment's name, its `.py` or `.yaml` file, or the `Experiment` itself.
        model: as its server or Hugging Face names it.
        local: run a Hugging Face model in this process, instead of calling a server.
        base_url: an OpenAI-compatible server, by default `OPENAI_BASE_URL` or else OpenAI. Only
            those two are sent `OPENAI_API_KEY`.
        api_key_env: the name of the environment variable that holds this server's key.
        same_model: go on although the server, or the model that it says it serves, has changed.
        samples: answers to each question: 10 by default, or 1 for a local model.
        personas, wordings, conditions: the parts to record, by name. `personas` may instead be new
            ones, as a dict of names and texts or `Persona` objects.
        prompts: a YAML or JSON file of one's own personas, wordings and spellings.
        opponent: the model in the other seat, reached in the same way and with the same settings.
        settings: fields added to each request, such as `temperature`. None is sent by default.
        name: what to store the answers under, if not `model`.
        cache: the folder to store them in, by default `SUBRATIONAL_CACHE`.
        concurrency, max_requests: the most requests under way at once, and in all.
        timeout, retries: the seconds allowed for one attempt, and the further attempts allowed.
        dry_run: count what would be asked; ask and write nothing.
        progress: whether to show a bar, or a function to call after each answer with the number
            added so far and the number to add.
        encoding: of the user's files, if they are not in Unicode.
        precision, device, revision: how a local model is run, where, and which commit of it.
            The precision is float32 by default, or that of the answers already stored.
        structured: hold a server to a JSON schema of the legal answers.
        parameters: values for the experiment's own parameters, such as a stake.
        population, template: a table with a row for each persona, and their text, as in "You are
            {age} years old." Each sample of a question goes to another of them. The experiment's
            personas are then asked only if `personas` names them.
        traits: columns of that table to store beside those that the template uses.
        columns, decimal, sheet: how to read that table, as for `tables.read_table`.

    >>> record("ultimatum", "my-model", personas={"judge": "You are a judge."}, samples=5,
    ...        wordings="classic", dry_run=True).requests
    55
    """
    # Imported here, so that reading stored answers loads none of the recorder.
    from subrational.llm.backends.interface import Backend, Local, Pacer
    from subrational.llm.running import population as populations
    from subrational.llm.running.design import make_design, read_own
    from subrational.llm.running.recording import Recording
    from subrational.llm.running.session import Session

    name, opponent = model if name is None else name, None if opponent == model else opponent
    sources = [model] if opponent is None else [model, opponent]
    _check_names(name, sources)
    sampling = checked_sampling(settings or {}, check_flag("structured", structured))
    pacer, backends = Pacer(max_requests), list[Backend]()
    if check_flag("local", local):
        _refuse("uses no server", base_url=base_url, api_key_env=api_key_env, structured=structured)
        for source, commit in zip(sources, (revision, None), strict=False):
            backends.append(Local(source, sampling, pacer, precision, device or "cpu", commit))
    else:
        from subrational.llm.backends.server import Server

        _refuse("is needed for that", precision=precision, device=device, revision=revision)
        reach = (base_url, timeout, retries, api_key_env)
        backends += [Server(source, sampling, pacer, *reach) for source in sources]

    experiment = questions.get(chapter, encoding=encoding)
    own, spellings = (None, None) if prompts is None else read_own(prompts, experiment, encoding)
    design = make_design(experiment, personas, wordings, conditions, opponent, own, parameters)
    casting = None
    if population is not None and template is not None:
        reading = {"columns": columns, "decimal": decimal, "sheet": sheet, "encoding": encoding}
        heeded = populations.traits_that_shape_questions(experiment, design)
        table = populations.read_population(population, template, listed(traits), heeded, **reading)
        casting = populations.Casting(table, experiment, design)
    elif population is not None or template is not None or traits:
        raise SubrationalError("--population and --template go together, and --trait needs both.")

    usual_samples = 1 if local else 10
    samples = check_whole("samples", usual_samples if samples is None else samples, 1, MAX_SAMPLES)
    check_whole("concurrency", concurrency, 1, 1000)
    recording = Recording(
        experiment, design, name, backends, cache, check_flag("same_model", same_model)
    )
    session = Session(recording, samples, spellings, casting, bool(personas))
    return session.run(concurrency, check_flag("dry_run", dry_run), progress)


def _check_names(name: str, sources: list[str]) -> None:
    for each in (name, *sources):
        if not (isinstance(each, str) and each and each == each.strip() and each.isprintable()):
            raise SubrationalError(f"A model's name must be one line of bare text: {each!r}.")
    if name in sources[1:]:
        raise SubrationalError(f"{name!r} is the opponent, so --name must be something else.")


def _refuse(reason: str, **options: object) -> None:
    """Refuse any of `options` that was given, since it belongs to the other kind of backend."""
    for option, value in options.items():
        if value not in (None, False):
            raise SubrationalError(f"A --local model {reason}. Drop --{option.replace('_', '-')}.")
