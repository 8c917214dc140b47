"""Plays episodes for real, so that no question's fault holds up the others."""

import random
import sys
import threading
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import partial

from tqdm import tqdm

from subrational.errors import SubrationalError, note
from subrational.llm._reading import ANSWERED, CUT_OFF
from subrational.llm._reports import excerpt
from subrational.llm.backends.interface import GaveUpError, Local, StoppedError
from subrational.llm.questions import Question, play
from subrational.llm.running import IncompleteError, Report
from subrational.llm.running.planning import Episodes, Plan
from subrational.llm.running.recording import Recording, TurnedAwayError
from subrational.llm.store.format import Reply
from subrational.llm.store.journal import Journal
from subrational.llm.store.provenance import is_structured
from subrational.llm.store.spellings import read_spellings

# After this many scattered questions fail with no success between, the server is taken to be down.
_MOST_FAILED_PROBES = 10
# While questions fail, about this many are tried in each pass over the episodes.
_PROBES = 8
# A new recording stops if fewer than 3 of its first 20 replies can be read.
_FEWEST_READ, _FIRST_REPLIES = 3, 20
# Any run stops if its first 5 replies hold nothing but reasoning.
_FIRST_THOUGHTS = 5
# How long replies that are on their way are awaited after Ctrl-C.
_GRACE_SECONDS = 5
_MOST_NAMED = 5


class _SkippedError(Exception):
    """The episode is left where it is for now."""


class Run:
    """Fills the missing places, with several episodes under way at once.

    Failures in a row may be the server's, or those of neighbouring questions that share a text.
    So the run then probes a scattered few, and comes back for the rest if one of them works.
    """

    def __init__(
        self, recording: Recording, journal: Journal, plan: Plan, on_answer: Callable[..., object]
    ) -> None:
        self.pacer = recording.backends[0].pacer
        # The first failure of each text, which is not sent again in this run.
        self.given_up: dict[tuple[str, str], tuple[Question, GaveUpError]] = {}
        self._recording, self._journal, self._plan = recording, journal, plan
        self._spellings, self._on_answer = read_spellings(recording.path), on_answer
        self._outcomes: Counter[str] = Counter()
        self._unfinished, self._put_off = plan.unfinished_episodes, 0
        self._is_new = len(recording) < _FIRST_REPLIES
        self._first: list[tuple[Reply, str]] = []
        self._turn = threading.Lock()
        self._errors: list[Exception] = []
        self._turned_away: set[str] = set()
        self._scatter = random.Random()
        for each in recording.backends:
            if isinstance(each, Local):
                each.expected = [q for q in plan.foreseen if recording.backend_for(q) is each]

    def play_all(self, episodes: Callable[[], Episodes], concurrency: int) -> None:
        while True:
            if isinstance(self._recording.backends[0], Local):
                self._work(episodes(), Future())
            else:
                self._in_threads(episodes(), concurrency)
            if self._errors:
                raise self._errors[0]
            # With an answer in hand, a prompt that was turned away can be stored as refused.
            excused = [
                text
                for text, (_, error) in self.given_up.items()
                if isinstance(error, TurnedAwayError) and len(self._recording)
            ]
            if self.pacer.stopped.is_set() or not (self._put_off or excused):
                return
            for text in excused:
                del self.given_up[text]
            self._unfinished, self._put_off = self._put_off, 0

    def report(self, missing: int) -> Report:
        recording = self._recording
        return Report(
            recording.path,
            self._plan.stored,
            missing,
            self.pacer.requests,
            recording.tokens["prompt_tokens"],
            recording.tokens["completion_tokens"],
            dict(self._outcomes),
            recording.served.names(recording.name),
            self._plan.preview(),
        )

    def failure(self, ending: str) -> SubrationalError:
        """Why questions were given up on, and which."""
        failed = list(self.given_up.values())
        named = "; ".join(_named(question) for question, _ in failed[:_MOST_NAMED])
        more = f"; and {len(failed) - _MOST_NAMED:,} more" if len(failed) > _MOST_NAMED else ""
        kind = IncompleteError if len(self._recording) else SubrationalError
        return kind(f"{failed[0][1]} Not answered: {named}{more}. {ending} Run again to go on.")

    def _in_threads(self, episodes: Episodes, concurrency: int) -> None:
        workers: list[Future[None]] = []
        try:
            while not self._errors and (not workers or wait(workers, 0.02).not_done):
                # The first question goes alone, so that a bad key or model costs one request.
                while len(workers) < (concurrency if self.pacer.successes else 1):
                    workers.append(ended := Future[None]())
                    # Daemons, unlike a pool's threads, let the process end while a server stalls.
                    threading.Thread(target=self._work, args=(episodes, ended), daemon=True).start()
            can_store = not any(isinstance(error, OSError) for error in self._errors)
            if can_store and (busy := wait(workers, 1).not_done):
                _say(f"Stopping. Waiting to store the replies on their way: {len(busy)}.")
                wait(busy)
        except KeyboardInterrupt:
            self.pacer.stopped.set()
            _say("Storing the replies on their way. Ctrl-C quits now.")
            if lost := wait(workers, _GRACE_SECONDS).not_done:
                _say(f"Replies that did not come in time, and will be asked again: {len(lost)}.")
            raise

    def _work(self, episodes: Episodes, ended: Future[None]) -> None:
        try:
            while not self.pacer.stopped.is_set():
                with self._turn:
                    if (upcoming := next(episodes, None)) is None:
                        break
                with suppress(_SkippedError, StoppedError):
                    play(upcoming[0], partial(self._answer, upcoming[1]))
        except Exception as error:
            self._errors.append(error)
            self.pacer.stopped.set()
        finally:
            ended.set_result(None)

    def _answer(self, sample: int, question: Question) -> float | None:
        filled, played = self._recording.look_up(question, sample)
        if filled:
            return played
        with self._turn:
            if (question.system, question.prompt) in self.given_up:
                raise _SkippedError
            is_probe = self.pacer.failures_in_a_row > 1
            if is_probe and self._scatter.random() * self._unfinished > _PROBES:
                self._put_off += 1
                raise _SkippedError
        try:
            record, outcome = self._recording.fill(question, sample, self._spellings, self._journal)
        except GaveUpError as error:
            self._give_up(question, error, is_probe)
            raise _SkippedError from None
        with self._turn:
            self._outcomes[outcome] += 1
            self._on_answer(self._outcomes.total(), self._plan.missing)
            if isinstance(record, Reply):
                self._watch(question, record, outcome)
        return record.played

    def _give_up(self, question: Question, error: GaveUpError, is_probe: bool) -> None:
        with self._turn:
            self.given_up.setdefault((question.system, question.prompt), (question, error))
            self.pacer.failures_in_a_row += 1
            self.pacer.failed_probes += is_probe
            if error.of_server:
                raise SubrationalError(f"{error} Stored answers are kept; run again to go on.")
            if self.pacer.failed_probes >= _MOST_FAILED_PROBES:
                raise self.failure("The server may be down.")

    def _watch(self, question: Question, reply: Reply, outcome: str) -> None:
        """Name a prompt that was turned away, and stop a run whose first replies are of no use."""
        if reply.is_turned_away:
            named = _named(question)
            if named not in self._turned_away and len(self._turned_away) < _MOST_NAMED:
                self._turned_away.add(named)
                note(f"Stored as refused: {named}. The server turned it away with {reply.refusal}.")
        elif len(self._first) < _FIRST_REPLIES and self._outcomes.total() < self._plan.missing:
            self._first.append((reply, outcome))
            if fault := _why_stop_early(self._first, self._is_new):
                raise IncompleteError(f"Stopped early: {fault}")


def _why_stop_early(first: list[tuple[Reply, str]], is_new: bool) -> str | None:
    """What is wrong with a run's `first` replies and their outcomes, before more are paid for."""
    unread = [(reply, outcome) for reply, outcome in first if outcome != ANSWERED]
    more_tokens = "Raise the token limit, under a new --name."
    mostly_cut_off = 2 * sum(outcome == CUT_OFF for _, outcome in unread) > len(unread)
    thoughts = [reply.reasoning for reply, _ in unread if not reply.reply.strip()]
    if len(first) == len(thoughts) == _FIRST_THOUGHTS and all(thoughts):
        remedy = (
            f"The model used up its tokens while thinking. {more_tokens}"
            if mostly_cut_off
            else "The server put all the text in `reasoning_content`, which is never read as an "
            "answer. Turn off its reasoning parser, or the model's thinking."
        )
        return (
            f"the first {_FIRST_THOUGHTS} replies hold reasoning and no content, as in "
            f"{excerpt(thoughts[0] or '')}. {remedy}"
        )
    if not (is_new and len(first) == _FIRST_REPLIES and len(first) - len(unread) < _FEWEST_READ):
        return None
    examples = dict.fromkeys(
        f"  {outcome.replace('_', ' ')}: {excerpt(reply.reply or reply.refusal or '')}\n"
        for reply, outcome in unread
    )
    remedy = more_tokens if mostly_cut_off else "Give other spellings with --prompts."
    if first[0][0].server and not is_structured(first[0][0].request):
        remedy += " Or add --structured, under a new --name."
    return (
        f"{len(unread)} of the first {_FIRST_REPLIES} replies gave no answer that could be read.\n"
        f"{''.join([*examples][:_MOST_NAMED])}They are stored. {remedy} To go on regardless, run "
        "the same command again."
    )


def _say(message: str) -> None:
    tqdm.write(message, sys.stderr)


def _named(question: Question) -> str:
    return f"{question.persona!r} in the wording {question.wording!r} at {dict(question.state)}"
