"""One run of the recorder: read what is stored, plan, and ask for the rest."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any

from tqdm import tqdm

from subrational.errors import SubrationalError
from subrational.llm import questions
from subrational.llm.backends.interface import Local
from subrational.llm.running.episodes import Run
from subrational.llm.running.planning import Episodes, plan
from subrational.llm.running.population import Casting
from subrational.llm.running.recording import Recording
from subrational.llm.running.report import IncompleteError, Report
from subrational.llm.store.amendments import Changes, news, question_id, recodings
from subrational.llm.store.files import read_changes
from subrational.llm.store.format import Amendment, Change
from subrational.llm.store.journal import open_journal
from subrational.llm.store.spellings import Spellings, check_fit, read_spellings, write_spellings


@dataclass(frozen=True)
class Session:
    """What to ask. With a `casting`, the design's own personas are asked only if `has_personas`."""

    recording: Recording
    samples: int
    new_spellings: Spellings | None
    casting: Casting | None
    has_personas: bool

    def run(self, concurrency: int, dry_run: bool, progress: Any) -> Report:
        recording, path = self.recording, self.recording.path
        chapter, pacer = recording.experiment.name, recording.backends[0].pacer
        with ExitStack() as stack:
            # The lock comes first, so that what another writer adds meanwhile is not asked again.
            journal = None if dry_run else stack.enter_context(open_journal(path))
            recording.resume()
            changes = self._changes()
            before = plan(recording, self._episodes(), self.samples)
            if recording.design.opponent and not before.has_second_seat:
                raise SubrationalError(
                    f"These parts of {chapter} have no seat for a second model. Drop --opponent, "
                    "or choose a --condition that has one."
                )
            if self.casting:
                self.casting.warn_if_some_are_left_out()
            if self.new_spellings is not None:
                check_fit(self.new_spellings, before.option_sets)
            counts = (before.stored, before.missing, before.requests, before.prompt_tokens)
            report = Report(path, *counts, preview=before.preview())
            if journal is None:
                return report
            if self.new_spellings is not None:
                write_spellings(self.new_spellings, path)
            if changes:
                journal.append(Amendment(experiment=chapter, model=recording.name, changes=changes))
            if not before.missing:
                return report
            for each in recording.backends:
                stack.callback(each.close)
                if isinstance(each, Local):
                    each.expected = [q for q in before.foreseen if recording.backend_for(q) is each]
            stack.callback(recording.keep_held)
            on_answer = progress if callable(progress) else _bar(progress, before.missing, stack)
            run = Run(recording, journal, read_spellings(path), before, on_answer)

            def done(finished: bool) -> Report:
                left = 0 if finished else plan(recording, self._episodes(), self.samples).missing
                return replace(
                    report,
                    missing=left,
                    requests=pacer.requests,
                    prompt_tokens=run.tokens["prompt_tokens"],
                    completion_tokens=run.tokens["completion_tokens"],
                    outcomes=dict(run.outcomes),
                    served_models=recording.served.names(recording.name),
                )

            try:
                run.play_all(self._episodes, concurrency)
                if run.given_up:
                    raise run.failure(f"Still missing: {done(finished=False).missing:,}.")
            except IncompleteError as error:
                error.report = done(finished=False)
                raise
            return done(finished=not pacer.stopped.is_set())

    def _episodes(self) -> Episodes:
        experiment, design = self.recording.experiment, self.recording.design
        for sample in range(self.samples):
            if self.casting is None or self.has_personas:
                yield from ((each, sample) for each in experiment.episodes(design, sample))
            if self.casting:
                yield from ((each, sample) for each in self.casting.episodes(sample))

    def _changes(self) -> Changes:
        """How the stored answers must now be read, if a user's files have been edited."""
        recording, personas = self.recording, self.recording.design.personas
        experiment, earlier = recording.experiment, read_changes(recording.files)
        changes: Changes = {}
        if not questions.belongs_to_book(experiment.name):
            changes = recodings(experiment, recording.stored(), earlier, recording.design)
        own = {name for name in personas.keys() - experiment.personas if personas[name].traits}
        for record in recording.stored() if own or self.casting else ():
            now = self.casting.take_up(record) if self.casting else Change()
            if record.persona in own:
                traits = personas[record.persona].traits
                now["traits"] = record.traits | {k: traits[k] for k in traits.keys() - record.state}
            if news(record, earlier, now):
                changes.setdefault(question_id(record), {}).update(now)
        return changes


def _bar(shown: bool, total: int, stack: ExitStack) -> Callable[[int, int], object]:
    """What to call after each answer, to count it on a bar."""
    bar = stack.enter_context(tqdm(total=total, unit="answer", disable=None if shown else True))
    return lambda *_: bar.update()
