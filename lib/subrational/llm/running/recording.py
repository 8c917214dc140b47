"""One model's recording of one chapter: what is stored, and how a missing answer is obtained."""

import random
import threading
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from subrational import _files
from subrational.errors import SubrationalError
from subrational.llm._reading import ANSWERED, Reading
from subrational.llm.backends.interface import Backend, GaveUpError, Local
from subrational.llm.questions import Design, Experiment, Question, refuse_task_name
from subrational.llm.store import files, provenance
from subrational.llm.store.amendments import edited_text
from subrational.llm.store.format import (
    PANELS,
    Choices,
    Distribution,
    Recorded,
    Reply,
    Written,
    check_column_names,
    digest,
    encode,
    place_of,
)
from subrational.llm.store.journal import Journal
from subrational.llm.store.served import ServedModels, host_of
from subrational.llm.store.spellings import Spellings
from subrational.llm.store.table import action_chances, reading_of

# What a record says of its answer, as opposed to its question.
_ANSWER_FIELDS = {*Written.model_fields, *Choices.model_fields, "date"}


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
        name: str,
        backends: Sequence[Backend],
        cache: files.Folder,
        same_model: bool,
    ) -> None:
        """`backends` has the model's, and then any opponent's."""
        self.experiment, self.design, self.name, self.backends = experiment, design, name, backends
        self._cache, self._same_model = cache, same_model
        self.path = files.path_for(experiment.name, name, cache)
        if not self.path.parent.exists():
            refuse_task_name(experiment.name)
        self.files: list[Path] = []
        if name in PANELS and not self.path.exists():
            raise SubrationalError(
                f"The name {name!r} belongs to a shipped panel, which cannot be asked again. "
                "Choose another model, or another --name."
            )
        defaults = experiment.parameters
        self._parameters = {k: v for k, v in design.parameters.items() if v != defaults[k]}
        digest(self._parameters)  # Stops if they are not JSON.
        self.served = ServedModels()
        self.tokens: Counter[str] = Counter()
        self._systems: dict[str, set[str]] = {}
        self._places: dict[str, tuple[str, float | None]] = {}
        self._answers: dict[str, dict[str, Any]] = {}
        self._settings: dict[str | None, dict[str, Any]] = {}
        self._checked: set[tuple[int, bool]] = set()
        self._held: list[Recorded] = []
        self._turns: dict[str, threading.Lock] = {}
        self._admitting = threading.Lock()

    def __len__(self) -> int:
        return len(self._places)

    def stored(self) -> Iterator[Recorded]:
        records = files.read_records(self.files, self.experiment.name, self.name)
        return (record for _, record in records if isinstance(record, Recorded))

    def resume(self) -> None:
        """Take up the stored answers, unless they came from another server than today's."""
        by_model, model = files.files_by_model(self.experiment.name, self._cache), self.backends[0]
        self.files = files.not_hidden(by_model.get(self.name, []), model.settings(), self._cache)
        for each in self.backends:
            if isinstance(each, Local):
                each.resume(self.stored())
        servers: dict[tuple[str, str | None], None] = {}
        for record in self.stored():
            self._systems.setdefault(record.persona, set()).add(record.system)
            self._remember(record)
            if isinstance(record, Reply) and record.server:
                servers[record.server, record.route] = None
        if model.server is None:
            return
        if self._same_model:
            for held in files.records_in(self.path.with_suffix(".held")):
                if isinstance(held, Reply) and self._is_here(held.server, held.route):
                    self._answers.setdefault(_key_of(held), held.model_dump(include=_ANSWER_FIELDS))
        elif servers and not any(self._is_here(*each) for each in servers):
            earlier = next(iter(servers))[0]
            raise SubrationalError(
                f"The stored answers of {self.name!r} came from {earlier}, and this run would ask "
                f"{'another path of it' if self._is_here(earlier, None) else model.server}. Give "
                "the earlier --base-url; or keep this server's answers apart with --name NEW_NAME; "
                "or, if both serve the same model, add --same-model."
            )
        for paths in by_model.values():
            self.served.note(next(files.records_in(paths[0])))

    def close(self) -> None:
        """Set aside the replies that were paid for, but may be another model's, and hang up."""
        if self._held:
            aside = self.path.with_suffix(".held")
            records = [*files.records_in(aside), *self._held]
            _files.write_whole(aside, b"".join(map(encode, records)))
        for each in self.backends:
            each.close()

    def backend_for(self, question: Question) -> Backend:
        return self.backends[-1 if question.seat else 0]

    def key(self, question: Question, sample: int) -> str:
        backend = self.backend_for(question)
        return _key(backend.source, backend.request_for(question), question, sample)

    def is_paid_for(self, key: str) -> bool:
        return key in self._answers

    def look_up(self, question: Question, sample: int) -> tuple[bool, float | None]:
        """Whether the question's place is filled, and the action played there."""
        self._check_question(question)
        found = self._places.get(place_of(question, sample)) if self._places else None
        if found is None:
            return False, None
        if found[0] != self.key(question, sample):
            raise edited_text(self.name, question)
        return True, found[1]

    def fill(
        self, question: Question, sample: int, spellings: Spellings, journal: Journal
    ) -> tuple[Recorded, str]:
        """Store an answer in the question's place, and return it with its outcome."""
        key = self.key(question, sample)
        # The seat is in the seed, or a model playing itself would mirror its own every move.
        seed = int(digest(key, sample, question.seat)[:15], 16)
        with self._turns.setdefault(key, threading.Lock()):
            paid: dict[str, Any] = {}
            if (answer := self._answers.get(key)) is None:
                new = self.backend_for(question).ask(question, seed)
                if isinstance(new, Written) and new.is_turned_away and not self._answers:
                    raise TurnedAwayError(f"The server turned the prompt away: {new.refusal}.")
                answer = {**vars(new), "date": datetime.now(UTC).date().isoformat()}
                paid = answer.get("usage") or {}
            record = self._record(question, sample, answer)
            reading = _played(record, spellings, seed)
            record = record.model_copy(update={"played": reading.action})
            with self._admitting:
                self.tokens.update({kind: n for kind, n in paid.items() if type(n) is int})
                if not self._same_model and (conflict := self.served.conflict(record)):
                    self._held.append(record)
                    raise SubrationalError(
                        f"{conflict} Earlier answers are kept, and the new replies are set aside. "
                        "Have the server load the right model and run again, or start afresh with "
                        "--name NEW_NAME. If the served model is the one that you want, add "
                        "--same-model."
                    )
                self._remember(record)
            journal.append(record)
        return record, reading.outcome

    def _is_here(self, server: str | None, route: str | None) -> bool:
        """Whether a reply came from today's server. Those of the first releases have no route."""
        here = self.backends[0]
        is_same_host = host_of(server or "") == host_of(here.server or "")
        return is_same_host and route in (None, here.route)

    def _answered_by(self, question: Question) -> str | None:
        return self.design.opponent if question.seat else None

    def _check_question(self, question: Question) -> None:
        check_column_names(question.state, question.traits)
        # An experiment that sends a persona's text unchanged must have sent the same text before.
        persona, text = self.design.personas.get(question.persona), question.system
        earlier = self._systems.get(question.persona)
        if persona and persona.system == text and earlier and text not in earlier:
            raise edited_text(self.name, question)
        # The settings differ only by seat, and by whether a local model writes its reply.
        if (kind := (question.seat, bool(question.marker))) not in self._checked:
            backend = self.backend_for(question)
            settings = backend.settings(backend.request_for(question))
            self._check_settings(self._answered_by(question), settings)
            self._checked.add(kind)

    def _check_settings(self, answered_by: str | None, settings: Mapping[str, Any]) -> None:
        if difference := provenance.clash(self._settings.setdefault(answered_by, {}), settings):
            raise SubrationalError(
                f"The stored answers of {self.name!r} in {self.experiment.name} were obtained "
                f"differently: {difference}. Use the stored settings, or keep the new answers "
                "apart with --name NEW_NAME."
            )

    def _remember(self, record: Recorded) -> None:
        self._check_settings(record.answered_by, provenance.settings_of(record))
        self.served.note(record)
        key = _key_of(record)
        self._places.setdefault(place_of(record, record.sample), (key, record.played))
        self._answers.setdefault(key, record.model_dump(include=_ANSWER_FIELDS))

    def _record(self, question: Question, sample: int, answer: dict[str, Any]) -> Recorded:
        backend = self.backend_for(question)
        fields = vars(question) | answer
        fields |= {
            "state": dict(question.state),
            "traits": dict(question.traits),
            "options": {word: float(action) for word, action in question.options.items()},
            "experiment": self.experiment.name,
            "parameters": self._parameters,
            "own_wording": question.wording not in self.experiment.wordings,
            "model": self.name,
            "answered_by": self._answered_by(question),
            "sample": sample,
        }
        if (request := backend.request_for(question)) is None:
            return Distribution(**fields, source=backend.source)
        return Reply(**fields, request=request, route=backend.route)


def _played(record: Recorded, spellings: Spellings, seed: int) -> Reading:
    """What the game goes on with: the action read, or a draw from the probabilities."""
    if isinstance(record, Reply):
        return reading_of(record, spellings)
    chances = action_chances(record)
    drawn = random.Random(seed).choices([*chances], [*chances.values()])[0] if chances else None
    return Reading(ANSWERED, drawn)


def _key_of(record: Recorded) -> str:
    if isinstance(record, Reply):
        return _key("", provenance.split_secrets(record.request)[0], record, record.sample)
    return _key(record.source, None, record, record.sample)


def _key(
    source: str, request: Mapping[str, Any] | None, asked: Question | Recorded, sample: int
) -> str:
    if request is None:
        # Probabilities are the same in every sample, so only the draw from them is repeated.
        return digest(source, asked.system, asked.prompt, asked.stub, sorted(asked.options))
    return digest(request, sample, asked.seat)
