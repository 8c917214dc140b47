"""One run of the recorder: read what is stored, plan, and ask for the rest."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace

from tqdm import tqdm

from subrational.errors import SubrationalError
from subrational.llm import questions
from subrational.llm.backends.pacing import Pacer
from subrational.llm.running.connection import Connection
from subrational.llm.running.episodes import Run
from subrational.llm.running.lookup import Recording
from subrational.llm.running.planning import Episodes, plan
from subrational.llm.running.population import Casting
from subrational.llm.running.report import IncompleteError, Report
from subrational.llm.store.amendments import Changes, merged, question_id, recodings
from subrational.llm.store.files import Folder, file_name, read_changes, read_records, user_folder
from subrational.llm.store.format import Amendment, Change, Record, Recorded
from subrational.llm.store.journal import open_journal
from subrational.llm.store.spellings import Spellings, check_fit, read_spellings, write_spellings

Progress = bool | Callable[[int, int], object]


@dataclass(frozen=True)
class Questionnaire:
    """What to ask. With a `casting`, the design's own personas are asked only if `has_personas`."""

    experiment: questions.Experiment
    design: questions.Design
    samples: int
    spellings: Spellings | None
    casting: Casting | None
    has_personas: bool

    def episodes(self) -> Episodes:
        for sample in range(self.samples):
            if self.casting is None or self.has_personas:
                yield from ((e, sample) for e in self.experiment.episodes(self.design, sample))
            if self.casting is not None:
                yield from ((each, sample) for each in self.casting.episodes(sample))

    def changes(self, stored: Callable[[], Iterable[Record]], earlier: Changes) -> Changes:
        """How the stored answers must now be read, if a user's files have been edited."""
        changes: Changes = {}
        if not questions.belongs_to_book(self.experiment.name):
            changes = recodings(self.experiment, stored(), earlier, self.design)
        own = {name for name, persona in self.design.personas.items() if persona.traits}
        own -= self.experiment.personas.keys()
        for record in stored() if own or self.casting else ():
            if not isinstance(record, Recorded):
                continue
            now = self.casting.change_of(record) if self.casting else Change()
            if record.persona in own:
                traits = self.design.personas[record.persona].traits
                now["traits"] = record.traits | {k: traits[k] for k in traits.keys() - record.state}
            key = question_id(record)
            before = {"traits": record.traits, "member_gone": False, **earlier.get(key, {})}
            if any(before[field] != value for field, value in now.items()):
                changes |= merged({key: changes.get(key, {})}, {key: now})
        return changes


def ask_what_is_missing(
    asked: Questionnaire,
    connection: Connection,
    cache: Folder,
    dry_run: bool,
    progress: "Progress | tqdm",
) -> Report:
    chapter, name = asked.experiment.name, connection.name
    path = user_folder(cache) / chapter / file_name(name)
    if not path.parent.exists():
        questions.refuse_task_name(chapter)
    pacer = Pacer(connection.max_requests)
    with ExitStack() as stack:
        files = connection.files_to_resume(chapter, cache)
        backends = [
            stack.enter_context(connection.backend(source, pacer, files))
            for source in filter(None, (connection.model, connection.opponent))
        ]
        journal = None if dry_run else stack.enter_context(open_journal(path))
        # Another writer may have made the file while this one waited for its turn.
        files = connection.files_to_resume(chapter, cache)

        def stored() -> Iterator[Record]:
            return (record for _, record in read_records(files, chapter, name))

        spellings = asked.spellings
        if spellings is None:
            spellings = read_spellings(chapter, name, cache)
        recording = Recording(asked.experiment, asked.design, connection, backends, spellings)
        recording.resume(asked.casting.noting(stored()) if asked.casting else stored(), path, cache)
        changes = asked.changes(stored, read_changes(files))
        before = plan(recording, asked.episodes(), asked.samples)
        if connection.opponent and not before.has_second_seat:
            raise SubrationalError(
                f"These parts of {chapter} have no seat for a second model. Drop --opponent, or "
                "choose a --condition that has one."
            )
        if asked.casting is not None:
            asked.casting.warn_if_some_are_left_out()
        if asked.spellings is not None:
            check_fit(spellings, before.option_sets)
        counts = (before.stored, before.missing, before.requests, before.prompt_tokens)
        report = Report(path, *counts, preview=before.preview())
        if journal is None:
            return report
        if asked.spellings is not None:
            write_spellings(spellings, chapter, name, cache)
        if changes:
            journal.append(Amendment(experiment=chapter, model=name, changes=changes))
        if not before.missing:
            return report
        for each in backends:
            each.expect([one for one in before.foreseen if recording.backend_for(one) is each])
        if isinstance(progress, tqdm):
            bar = progress
            bar.total = (bar.total or 0) + before.missing
            bar.refresh()
        else:
            hidden = True if callable(progress) or not progress else None
            bar = stack.enter_context(tqdm(total=before.missing, unit="answer", disable=hidden))
        run = Run(recording, journal, pacer, bar, before, progress if callable(progress) else None)
        stack.callback(recording.keep_held, path)

        def done(finished: bool) -> Report:
            return replace(
                report,
                missing=0 if finished else plan(recording, asked.episodes(), asked.samples).missing,
                requests=pacer.requests,
                prompt_tokens=run.tokens["prompt_tokens"],
                completion_tokens=run.tokens["completion_tokens"],
                outcomes=dict(run.outcomes),
                served_models=recording.served.names(name),
            )

        try:
            run.play_all(asked.episodes, None if connection.local else connection.concurrency)
            if run.given_up:
                raise run.failure(f"Still missing: {done(finished=False).missing:,}.")
        except IncompleteError as error:
            error.report = done(finished=False)
            raise
        return done(finished=not pacer.capped)
