"""Plays episodes for real, so that no question's fault holds up the others."""

import random
import sys
import threading
import warnings
from collections import Counter
from collections.abc import Callable
from contextlib import suppress

from tqdm import tqdm

from subrational.errors import SubrationalError, SubrationalWarning
from subrational.llm._reading import ANSWERED
from subrational.llm.backends.pacing import GaveUpError, Pacer, StoppedError
from subrational.llm.questions import Episode, Question
from subrational.llm.running.early_stop import FirstReplies
from subrational.llm.running.lookup import Recording, TurnedAwayError, is_turned_away
from subrational.llm.running.planning import Episodes, Plan, play
from subrational.llm.running.report import IncompleteError
from subrational.llm.store.format import Recorded, Reply
from subrational.llm.store.journal import Journal
from subrational.llm.store.table import reading_of

# After this many scattered questions fail with no success between, the server is taken to be down.
MOST_FAILED_PROBES = 10
# While questions fail, about this many are tried in each pass over the episodes.
_PROBES = 8
# How long replies that are on their way are awaited after Ctrl-C.
_GRACE_SECONDS = 5
_MOST_NAMED = 5


class _SkippedError(Exception):
    """The episode is left where it is for now."""


class Run:
    """Fills the missing places, with several episodes under way at once.

    Failures in a row may be the server's, or those of neighbouring questions that share a text.
    So the run then tries a scattered few, and comes back for the rest if one of them works.
    """

    def __init__(
        self,
        recording: Recording,
        journal: Journal,
        pacer: Pacer,
        bar: tqdm,
        plan: Plan,
        on_answer: Callable[[int, int], object] | None,
    ) -> None:
        self._on_answer = on_answer
        self.outcomes: Counter[str] = Counter()
        self.tokens: Counter[str] = Counter()
        # The first failure of each text, which is not sent again in this run.
        self.given_up: dict[tuple[str, str], tuple[Question, GaveUpError]] = {}
        self._recording, self._journal, self._pacer, self._bar = recording, journal, pacer, bar
        self._missing, self._unfinished = plan.missing, plan.unfinished_episodes
        self._first_replies = FirstReplies(len(recording))
        self._turn = threading.Lock()
        self._errors: list[BaseException] = []
        self._put_off = 0
        # By the number of successes so far.
        self._failed_probes: Counter[int] = Counter()
        self._turned_away: set[str] = set()
        self._scatter = random.Random()

    def play_all(self, episodes: Callable[[], Episodes], threads: int | None) -> None:
        while True:
            self._put_off = 0
            if threads is None:
                self._work(episodes())
            else:
                self._in_threads(episodes(), threads)
            if self._errors:
                raise self._errors[0]
            # With an answer in hand, a prompt that was turned away can be stored as refused.
            excused = [
                text
                for text, (_, error) in self.given_up.items()
                if isinstance(error, TurnedAwayError) and len(self._recording)
            ]
            if self._pacer.capped or not (self._put_off or excused):
                return
            for text in excused:
                del self.given_up[text]
            self._unfinished = self._put_off

    def failure(self, ending: str) -> SubrationalError:
        """Why questions were given up on, and which."""
        failed = list(self.given_up.values())
        named = "; ".join(_named(question) for question, _ in failed[:_MOST_NAMED])
        more = f"; and {len(failed) - _MOST_NAMED:,} more" if len(failed) > _MOST_NAMED else ""
        kind = IncompleteError if len(self._recording) else SubrationalError
        return kind(f"{failed[0][1]} Not answered: {named}{more}. {ending} Run again to go on.")

    def _in_threads(self, episodes: Episodes, concurrency: int) -> None:
        finished = threading.Semaphore(0)

        def work() -> None:
            self._work(episodes)
            finished.release()

        # Daemons, unlike a pool's threads, let the process end while a server keeps them waiting.
        running = 0
        try:
            for _ in range(concurrency):
                threading.Thread(target=work, daemon=True).start()
                running += 1
            while running and not self._errors:
                running -= finished.acquire(timeout=0.1)
            can_store = not any(isinstance(error, OSError) for error in self._errors)
            if can_store and (waiting := self._pacer.wait_until_idle(1)):
                self._say(f"Stopping. Waiting to store the replies on their way: {waiting}.")
                self._pacer.wait_until_idle(None)
        except KeyboardInterrupt:
            self._pacer.stop()
            self._say("Storing the replies on their way. Ctrl-C quits now.")
            if lost := self._pacer.wait_until_idle(_GRACE_SECONDS):
                self._say(f"Replies that did not come in time, and will be asked again: {lost}.")
            raise

    def _say(self, message: str) -> None:
        self._bar.write(message, sys.stderr)

    def _work(self, episodes: Episodes) -> None:
        try:
            with suppress(StoppedError):
                while True:
                    with self._turn:
                        upcoming = next(episodes, None)
                    if upcoming is None:
                        return
                    self._play(*upcoming)
        except Exception as error:
            self._errors.append(error)
            self._pacer.stop()

    def _play(self, episode: Episode, sample: int) -> None:
        with suppress(_SkippedError):
            play(episode, lambda question: self._answer(question, sample))

    def _answer(self, question: Question, sample: int) -> float | None:
        filled, played = self._recording.look_up(question, sample)
        if filled:
            return played
        is_probe = self._admit(question)
        try:
            with self._pacer.busy():
                record, asked = self._recording.fill(question, sample, self._journal)
                self._count(question, record, asked)
        except GaveUpError as error:
            self._give_up(question, error, is_probe)
            self._pacer.step_aside()
            raise _SkippedError from None
        self._pacer.step_aside()
        return record.played

    def _admit(self, question: Question) -> bool:
        """Skip the question for now, or say whether it is asked while the server is in doubt."""
        with self._turn:
            if (question.system, question.prompt) in self.given_up:
                raise _SkippedError
            in_doubt = self._pacer.failures_in_a_row > 1
            if in_doubt and self._scatter.random() * self._unfinished > _PROBES:
                self._put_off += 1
                raise _SkippedError
            return in_doubt

    def _give_up(self, question: Question, error: GaveUpError, is_probe: bool) -> None:
        with self._turn:
            self.given_up.setdefault((question.system, question.prompt), (question, error))
            self._pacer.failures_in_a_row += 1
            if error.of_server:
                raise SubrationalError(f"{error} Stored answers are kept; run again to go on.")
            successes = self._pacer.successes
            self._failed_probes[successes] += is_probe
            if self._failed_probes[successes] >= MOST_FAILED_PROBES:
                raise self.failure("The server may be down.")

    def _count(self, question: Question, record: Recorded, asked: bool) -> None:
        written = record if isinstance(record, Reply) else None
        outcome = reading_of(written, self._recording.spellings).outcome if written else ANSWERED
        usage = (written.usage if written and asked else None) or {}
        with self._turn:
            self.outcomes[outcome] += 1
            self.tokens.update({kind: n for kind, n in usage.items() if type(n) is int})
            self._bar.update()
            if self._on_answer:
                self._on_answer(self.outcomes.total(), self._missing)
            if is_turned_away(record):
                self._name_turned_away(question, record.refusal)
            error = self._first_replies.note(record, outcome)
            if error and self.outcomes.total() < self._missing:
                raise error

    def _name_turned_away(self, question: Question, cause: str | None) -> None:
        named = _named(question)
        if named not in self._turned_away and len(self._turned_away) < _MOST_NAMED:
            self._turned_away.add(named)
            message = f"Stored as refused: {named}. The server turned it away with {cause}."
            warnings.warn(message, SubrationalWarning, stacklevel=1)


def _named(question: Question) -> str:
    return f"{question.persona!r} in the wording {question.wording!r} at {dict(question.state)}"
