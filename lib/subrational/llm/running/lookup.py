"""One model's recording of one chapter: what is stored, and how a missing answer is obtained."""

import random
import threading
from collections.abc import Iterable, Mapping
from dataclasses import asdict, fields
from datetime import UTC, datetime
from typing import Any, TypeGuard

from subrational.errors import SubrationalError
from subrational.llm._endings import FILTERED, TOO_LONG
from subrational.llm._reading import read_reply
from subrational.llm.backends.interface import Backend, Choices, Written, request_for
from subrational.llm.backends.pacing import GaveUpError
from subrational.llm.questions import Persona, Question
from subrational.llm.store.format import (
    Distribution,
    Record,
    Recorded,
    Reply,
    check_column_names,
    digest,
    place_of,
)
from subrational.llm.store.journal import Journal
from subrational.llm.store.served import ServedModels
from subrational.llm.store.settings import clash, describe, settings_of, split_secrets
from subrational.llm.store.spellings import Spellings, spelt
from subrational.llm.store.table import action_chances


class TurnedAwayError(GaveUpError):
    """A prompt was turned away before any was answered, so a setting may be to blame."""


class Recording:
    """Answers questions from the stored records where it can, and else from the model.

    A question has a *place* (persona, wording, state, seat and sample) and a *key* (what is sent).
    A place is filled once. A key is paid for once, however many places share it.
    """

    def __init__(
        self,
        chapter: str,
        name: str,
        backend: Backend,
        opponent: Backend | None,
        stored: Iterable[Record],
        spellings: Spellings,
        personas: Mapping[str, Persona],
    ) -> None:
        self._personas = personas
        self._systems: dict[str, set[str]] = {}
        self.spellings = spellings
        self.served = ServedModels()
        self._chapter, self._name, self._backend, self._opponent = chapter, name, backend, opponent
        self._places: dict[str, tuple[str, float | None]] = {}
        self._answers: dict[str, tuple[Choices | Written, str]] = {}
        self._settings: dict[str | None, dict[str, Any]] = {}
        self._turns: dict[str, threading.Lock] = {}
        for record in stored:
            if isinstance(record, Recorded):
                self._systems.setdefault(record.persona, set()).add(record.system)
                self._remember(record)

    def look_up(self, question: Question, sample: int) -> tuple[bool, float | None]:
        """Whether the question's place is filled, and the action played there."""
        self._check_question(question)
        found = self._places.get(place_of(question, sample))
        if found is None:
            return False, None
        if found[0] != self.key(question, sample):
            raise SubrationalError(
                f"{self._name!r} was shown another text for the persona {question.persona!r} and "
                f"the wording {question.wording!r} at {dict(question.state)}. Give the changed "
                "persona or wording a new name, or store this recording apart with --name."
            )
        return True, found[1]

    def key(self, question: Question, sample: int) -> str:
        backend = self.backend_for(question)
        return _key(backend.source, request_for(backend, question), question, sample)

    def __len__(self) -> int:
        return len(self._places)

    def is_paid_for(self, key: str) -> bool:
        return key in self._answers

    def backend_for(self, question: Question) -> Backend:
        return self._opponent if question.seat and self._opponent else self._backend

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
            self._remember(record)
            journal.append(record)
        return record, asked

    def _answered_by(self, question: Question) -> str | None:
        backend = self.backend_for(question)
        return None if backend is self._backend else backend.source

    def _check_question(self, question: Question) -> None:
        check_column_names(question.state, question.traits)
        # Only where the experiment sends a persona's text as it is can any two places be compared.
        persona, text = self._personas.get(question.persona), question.system
        if persona and persona.system == text not in self._systems.get(question.persona, {text}):
            raise SubrationalError(
                f"{self._name!r} was shown another text for the persona {question.persona!r}. Give "
                "the changed persona a new name, or store this recording apart with --name."
            )
        backend = self.backend_for(question)
        settings = describe(
            backend.source, backend.local, request_for(backend, question), backend.precision
        )
        self._check_settings(self._answered_by(question), settings)

    def _check_settings(self, answered_by: str | None, settings: Mapping[str, Any]) -> None:
        if difference := clash(self._settings.setdefault(answered_by, {}), settings):
            raise SubrationalError(
                f"The stored answers of {self._name!r} in {self._chapter} were obtained "
                f"differently: {difference}. Use the stored settings, or keep the new answers "
                "apart with --name NEW_NAME."
            )

    def _remember(self, record: Recorded) -> None:
        self._check_settings(record.answered_by, settings_of(record))
        self.served.note(record)
        answer: Choices | Written
        if isinstance(record, Reply):
            key = _key("", split_secrets(record.request)[0], record, record.sample)
            answer = Written(**{part.name: getattr(record, part.name) for part in fields(Written)})
        else:
            key = _key(record.source, None, record, record.sample)
            answer = Choices(
                record.probabilities, record.leftover, record.revision, record.precision
            )
        self._places.setdefault(place_of(record, record.sample), (key, record.played))
        self._answers.setdefault(key, (answer, record.date))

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
            "experiment": self._chapter,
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
        rules = (spelt(options, self.spellings), question.bounds, question.stub, question.marker)
        ending = (answer.finish_reason, answer.refusal)
        played = read_reply(answer.reply, *rules, *ending, question.prompt).action
        request = request_for(backend, question)
        return Reply.model_validate(common | {"request": request, "played": played})


def is_turned_away(answer: object) -> TypeGuard[Written | Reply]:
    """Whether the server refused the prompt itself, with no call to the model."""
    if not isinstance(answer, Written | Reply):
        return False
    return (
        answer.finish_reason in (FILTERED, TOO_LONG) and bool(answer.refusal) and not answer.usage
    )


def _key(
    source: str, request: Mapping[str, Any] | None, asked: Question | Recorded, sample: int
) -> str:
    if request is None:
        # Probabilities are the same in every sample, so only the draw from them is repeated.
        return digest(source, asked.system, asked.prompt, asked.stub, sorted(asked.options))
    return digest(request, sample, asked.seat)
