"""One run of the recorder: read what is stored, plan, and ask for the rest."""

from contextlib import closing, nullcontext
from dataclasses import dataclass
from typing import Any

from tqdm import tqdm

from subrational.errors import SubrationalError
from subrational.llm.running import IncompleteError, Report
from subrational.llm.running.episodes import Run
from subrational.llm.running.planning import Episodes, Plan, plan
from subrational.llm.running.population import Casting
from subrational.llm.running.recording import Recording
from subrational.llm.store.amendments import Changes, news, question_id, recodings
from subrational.llm.store.files import read_changes
from subrational.llm.store.format import Amendment, Change
from subrational.llm.store.journal import open_journal
from subrational.llm.store.spellings import Spellings, check_fit, write_spellings


@dataclass(frozen=True)
class Session:
    """What to ask. With a `casting`, the design's own personas are asked only if `has_personas`."""

    recording: Recording
    samples: int
    new_spellings: Spellings | None
    casting: Casting | None
    has_personas: bool

    def run(self, concurrency: int, dry_run: bool, progress: Any) -> Report:
        recording = self.recording
        path, chapter = recording.path, recording.experiment.name
        # The lock comes first, so that what another writer adds meanwhile is not asked again.
        with nullcontext() if dry_run else open_journal(path) as journal:
            recording.resume()
            changes = self._changes()
            before = self._plan()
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
            forecast = Report(path, *counts, preview=before.preview())
            if journal is None:
                return forecast
            if self.new_spellings is not None:
                write_spellings(self.new_spellings, path)
            if changes:
                journal.append(Amendment(experiment=chapter, model=recording.name, changes=changes))
            if not before.missing:
                return forecast
            # None leaves the bar out only if there is no terminal.
            no_bar = None if progress and not callable(progress) else True
            bar = tqdm(total=before.missing, unit="answer", disable=no_bar)
            with closing(recording), bar:
                on_answer = progress if callable(progress) else lambda *_: bar.update()
                return self._ask(Run(recording, journal, before, on_answer), concurrency)

    def _ask(self, run: Run, concurrency: int) -> Report:
        try:
            run.play_all(self._episodes, concurrency)
            if run.given_up:
                raise run.failure(f"Still missing: {self._plan().missing:,}.")
        except IncompleteError as error:
            error.report = run.report(self._plan().missing)
            raise
        return run.report(self._plan().missing if run.pacer.stopped.is_set() else 0)

    def _plan(self) -> Plan:
        return plan(self.recording, self._episodes(), self.samples)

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
