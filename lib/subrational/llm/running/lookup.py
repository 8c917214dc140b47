"""One model's recording of one chapter: what is stored, and how a missing answer is obtained."""

import random
import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, fields
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeGuard

from subrational import _files
from subrational.errors import SubrationalError
from subrational.llm._endings import FILTERED, TOO_LONG
from subrational.llm.backends.interface import Backend, Choices, Written, request_for
from subrational.llm.backends.pacing import GaveUpError
from subrational.llm.questions import Design, Experiment, Question
from subrational.llm.running.connection import Connection
from subrational.llm.store.amendments import edited_text
from subrational.llm.store.files import Folder, files_by_model, first_record, records_in
from subrational.llm.store.format import (
    Distribution,
    Record,
    Recorded,
    Reply,
    check_column_names,
    digest,
    encode,
    place_of,
)
from subrational.llm.store.journal import Journal
from subrational.llm.store.served import ServedModels, host_of
from subrational.llm.store.settings import clash, describe, settings_of, split_secrets
from subrational.llm.store.spellings import Spellings
from subrational.llm.store.table import action_chances, reading_of

_HELD = ".held"


class TurnedAwayError(GaveUpError):
    """A prompt was turned away before any was answered, so a setting may be to blame."""


class Recording:
    """Answers questions from the stored records where it can, and else from the model.

    A question has a *place* (persona, wording, state, seat and sample) and a *key* (what is sent).
    A place is filled once. A key is paid for once, however many places share it.
    """

    def __init__(
        self,
        experiment: Experiment,
        design: Design,
        connection: Connection,
        backends: Sequence[Backend],
        spellings: Spellings,
    ) -> None:
        """`backends` has the model's, and then any opponent's."""
        self.spellings = spellings
        self.served = ServedModels()
        self._experiment, self._design, self._connection = experiment, design, connection
        self._name, self._route, self._backends = connection.name, connection.route(), backends
        self._parameters = {
            name: value
            for name, value in design.parameters.items()
            if value != experiment.parameters[name]
        }
        digest(self._parameters)  # Stops if they are not JSON.
        self._systems: dict[str, set[str]] = {}
        self._places: dict[str, tuple[str, float | None]] = {}
        self._answers: dict[str, tuple[Choices | Written, str]] = {}
        self._settings: dict[str | None, dict[str, Any]] = {}
        self._checked: set[tuple[int, bool]] = set()
        self._held: list[Recorded] = []
        self._turns: dict[str, threading.Lock] = {}
        self._admitting = threading.Lock()

    def resume(self, stored: Iterable[Record], path: Path, cache: Folder) -> None:
        """Take up the stored answers, unless they came from another server than today's."""
        servers: dict[tuple[str, str | None], None] = {}
        for record in stored:
            if isinstance(record, Recorded):
                self._systems.setdefault(record.persona, set()).add(record.system)
                self._remember(record)
            if isinstance(record, Reply) and record.server:
                servers[record.server, record.route] = None
        if (server := self._backends[0].server) is None:
            return
        if self._connection.same_model:
            for held in records_in(path.with_suffix(_HELD)):
                if isinstance(held, Reply) and self._is_here(server, held.server, held.route):
                    self._answers.setdefault(*_paid_for(held))
        elif servers and not any(self._is_here(server, *each) for each in servers):
            earlier = next(iter(servers))[0]
            asked = "another path of it" if host_of(earlier) == host_of(server) else server
            raise SubrationalError(
                f"The stored answers of {self._name!r} came from {earlier}, and this run would ask "
                f"{asked}. Give the earlier --base-url; or keep this server's answers apart with "
                "--name NEW_NAME; or, if both serve the same model, add --same-model."
            )
        for paths in files_by_model(self._experiment.name, cache).values():
            if other := first_record(paths[0]):
                self.served.note(other)

    def keep_held(self, path: Path) -> None:
        """Set aside the replies that were paid for, but may be another model's."""
        if self._held:
            aside = path.with_suffix(_HELD)
            _files.write_whole(aside, b"".join(map(encode, [*records_in(aside), *self._held])))

    def look_up(self, question: Question, sample: int) -> tuple[bool, float | None]:
        """Whether the question's place is filled, and the action played there."""
        self._check_question(question)
        found = self._places.get(place_of(question, sample)) if self._places else None
        if found is None:
            return False, None
        if found[0] != self.key(question, sample):
            raise edited_text(self._name, question)
        return True, found[1]

    def key(self, question: Question, sample: int) -> str:
        backend = self.backend_for(question)
        return _key(backend.source, request_for(backend, question), question, sample)

    def __len__(self) -> int:
        return len(self._places)

    def is_paid_for(self, key: str) -> bool:
        return key in self._answers

    def backend_for(self, question: Question) -> Backend:
        return self._backends[-1 if question.seat else 0]

    def fill(self, question: Question, sample: int, journal: Journal) -> tuple[Recorded, bool]:
        """Store an answer in the question's place. Also say whether the model had to be asked."""
        key = self.key(question, sample)
        # The seat is in the seed, or a model playing itself would mirror its own every move.
        seed = int(digest(key, sample, question.seat)[:15], 16)
        with self._turns.setdefault(key, threading.Lock()):
            if asked := key not in self._answers:
                answer = self.backend_for(question).ask(question, seed)
                if is_turned_away(answer) and not self._answers:
                    raise TurnedAwayError(f"The server turned the prompt away: {answer.refusal}.")
                date = datetime.now(UTC).date().isoformat()
            else:
                answer, date = self._answers[key]
            record = self._record(question, sample, answer, date, seed)
            with self._admitting:
                self._check_served(record)
                self._remember(record)
            journal.append(record)
        return record, asked

    def _is_here(self, server: str, other: str | None, route: str | None) -> bool:
        """Whether a reply came from `server`. Those of the first releases have no route."""
        return host_of(server) == host_of(other or "") and route in (None, self._route)

    def _check_served(self, record: Recorded) -> None:
        if not self._connection.same_model and (conflict := self.served.conflict(record)):
            self._held.append(record)
            raise SubrationalError(
                f"{conflict} Earlier answers are kept, and the new replies are set aside. Have the "
                "server load the right model and run again, or start afresh with --name NEW_NAME. "
                "If the served model is the one that you want, add --same-model."
            )

    def _answered_by(self, question: Question) -> str | None:
        backend = self.backend_for(question)
        return None if backend is self._backends[0] else backend.source

    def _check_question(self, question: Question) -> None:
        check_column_names(question.state, question.traits)
        # Only where the experiment sends a persona's text as it is can any two places be compared.
        persona, text = self._design.personas.get(question.persona), question.system
        if persona and persona.system == text not in self._systems.get(question.persona, {text}):
            raise SubrationalError(
                f"{self._name!r} was shown another text for the persona {question.persona!r}. Give "
                "the changed persona a new name, or store this recording apart with --name."
            )
        # The settings differ only by seat, and by whether a local model writes its reply.
        if (kind := (question.seat, bool(question.marker))) not in self._checked:
            backend = self.backend_for(question)
            request = request_for(backend, question)
            settings = describe(backend.source, backend.local, request, backend.precision)
            self._check_settings(self._answered_by(question), settings)
            self._checked.add(kind)

    def _check_settings(self, answered_by: str | None, settings: Mapping[str, Any]) -> None:
        if difference := clash(self._settings.setdefault(answered_by, {}), settings):
            raise SubrationalError(
                f"The stored answers of {self._name!r} in {self._experiment.name} were obtained "
                f"differently: {difference}. Use the stored settings, or keep the new answers "
                "apart with --name NEW_NAME."
            )

    def _remember(self, record: Recorded) -> None:
        self._check_settings(record.answered_by, settings_of(record))
        self.served.note(record)
        key, answer = _paid_for(record)
        self._places.setdefault(place_of(record, record.sample), (key, record.played))
        self._answers.setdefault(key, answer)

    def _record(
        self, question: Question, sample: int, answer: Choices | Written, date: str, seed: int
    ) -> Recorded:
        backend = self.backend_for(question)
        options = {answer: float(action) for answer, action in question.options.items()}
        common = {
            **vars(question),
            **asdict(answer),
            "state": dict(question.state),
            "traits": dict(question.traits),
            "options": options,
            "experiment": self._experiment.name,
            "parameters": self._parameters,
            "own_wording": question.wording not in self._experiment.wordings,
            "model": self._name,
            "answered_by": self._answered_by(question),
            "sample": sample,
            "date": date,
        }
        if isinstance(answer, Choices):
            chances = action_chances(options, answer.probabilities)
            drawn = chances and random.Random(seed).choices([*chances], [*chances.values()])
            played = drawn[0] if drawn else None
            return Distribution.model_validate(
                common | {"source": backend.source, "played": played}
            )
        sent = {"request": request_for(backend, question), "route": self._route}
        reply = Reply.model_validate(common | sent)
        return reply.model_copy(update={"played": reading_of(reply, self.spellings).action})


def is_turned_away(answer: object) -> TypeGuard[Written | Reply]:
    """Whether the server refused the prompt itself, with no call to the model."""
    if not isinstance(answer, Written | Reply):
        return False
    return (
        answer.finish_reason in (FILTERED, TOO_LONG) and bool(answer.refusal) and not answer.usage
    )


def _paid_for(record: Recorded) -> tuple[str, tuple[Choices | Written, str]]:
    """The record's key, with its answer and date."""
    if isinstance(record, Reply):
        written = Written(**{part.name: getattr(record, part.name) for part in fields(Written)})
        key = _key("", split_secrets(record.request)[0], record, record.sample)
        return key, (written, record.date)
    choices = Choices(record.probabilities, record.leftover, record.revision, record.precision)
    return _key(record.source, None, record, record.sample), (choices, record.date)


def _key(
    source: str, request: Mapping[str, Any] | None, asked: Question | Recorded, sample: int
) -> str:
    if request is None:
        # Probabilities are the same in every sample, so only the draw from them is repeated.
        return digest(source, asked.system, asked.prompt, asked.stub, sorted(asked.options))
    return digest(request, sample, asked.seat)
