"""One model's recording of one chapter: what is stored, and how a missing answer is obtained."""

import random
import threading
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from subrational import _files
from subrational.errors import SubrationalError
from subrational.llm.backends.interface import Backend, Local
from subrational.llm.backends.pacing import GaveUpError
from subrational.llm.questions import Design, Experiment, Question, refuse_task_name
from subrational.llm.store import files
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
from subrational.llm.store.settings import clash, describe, settings_of, split_secrets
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
        self.files = by_model.get(self.name, [])
        shipped, *own = files.folders(self._cache)
        # In a folder of their own, users may record a shipped model in another way.
        if own and self.files and self.files[0].parent.parent == shipped:
            first = settings_of(next(self.stored()))
            if clash(first, _settings(model, None, first.get("precision"))):
                self.files = self.files[1:]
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
                    self._answers.setdefault(_key_of(held), _answer_of(held))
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

    def keep_held(self) -> None:
        """Set aside the replies that were paid for, but may be another model's."""
        if self._held:
            aside = self.path.with_suffix(".held")
            records = [*files.records_in(aside), *self._held]
            _files.write_whole(aside, b"".join(map(encode, records)))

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
    ) -> tuple[Recorded, bool]:
        """Store an answer in the question's place. Also say whether the model had to be asked."""
        key = self.key(question, sample)
        # The seat is in the seed, or a model playing itself would mirror its own every move.
        seed = int(digest(key, sample, question.seat)[:15], 16)
        with self._turns.setdefault(key, threading.Lock()):
            if asked := key not in self._answers:
                new = self.backend_for(question).ask(question, seed)
                if isinstance(new, Written) and new.is_turned_away and not self._answers:
                    raise TurnedAwayError(f"The server turned the prompt away: {new.refusal}.")
                answer = {**vars(new), "date": datetime.now(UTC).date().isoformat()}
            else:
                answer = self._answers[key]
            record = self._record(question, sample, answer)
            played = _played(record, spellings, seed)
            record = record.model_copy(update={"played": played})
            with self._admitting:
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
        return record, asked

    def _is_here(self, server: str | None, route: str | None) -> bool:
        """Whether a reply came from today's server. Those of the first releases have no route."""
        here = self.backends[0]
        return host_of(server or "") == host_of(here.server or "") and route in (None, here.route)

    def _answered_by(self, question: Question) -> str | None:
        return self.design.opponent if question.seat else None

    def _check_question(self, question: Question) -> None:
        check_column_names(question.state, question.traits)
        # An experiment that sends a persona's text unchanged must have sent the same text before.
        persona, text = self.design.personas.get(question.persona), question.system
        if persona and persona.system == text not in self._systems.get(question.persona, {text}):
            raise edited_text(self.name, question)
        # The settings differ only by seat, and by whether a local model writes its reply.
        if (kind := (question.seat, bool(question.marker))) not in self._checked:
            backend = self.backend_for(question)
            settings = _settings(backend, backend.request_for(question))
            self._check_settings(self._answered_by(question), settings)
            self._checked.add(kind)

    def _check_settings(self, answered_by: str | None, settings: Mapping[str, Any]) -> None:
        if difference := clash(self._settings.setdefault(answered_by, {}), settings):
            raise SubrationalError(
                f"The stored answers of {self.name!r} in {self.experiment.name} were obtained "
                f"differently: {difference}. Use the stored settings, or keep the new answers "
                "apart with --name NEW_NAME."
            )

    def _remember(self, record: Recorded) -> None:
        self._check_settings(record.answered_by, settings_of(record))
        self.served.note(record)
        key = _key_of(record)
        self._places.setdefault(place_of(record, record.sample), (key, record.played))
        self._answers.setdefault(key, _answer_of(record))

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


def _settings(
    backend: Backend, request: Mapping[str, Any] | None, usual_precision: str | None = None
) -> dict[str, Any]:
    if isinstance(backend, Local):
        return describe(backend.source, True, request, backend.precision or usual_precision)
    return describe(backend.source, False, request, None)


def _played(record: Recorded, spellings: Spellings, seed: int) -> float | None:
    """The action that the game goes on with: the one read, or a draw from the probabilities."""
    if isinstance(record, Reply):
        return reading_of(record, spellings).action
    chances = action_chances(record)
    return random.Random(seed).choices([*chances], [*chances.values()])[0] if chances else None


def _answer_of(record: Recorded) -> dict[str, Any]:
    return {name: value for name, value in vars(record).items() if name in _ANSWER_FIELDS}


def _key_of(record: Recorded) -> str:
    if isinstance(record, Reply):
        return _key("", split_secrets(record.request)[0], record, record.sample)
    return _key(record.source, None, record, record.sample)


def _key(
    source: str, request: Mapping[str, Any] | None, asked: Question | Recorded, sample: int
) -> str:
    if request is None:
        # Probabilities are the same in every sample, so only the draw from them is repeated.
        return digest(source, asked.system, asked.prompt, asked.stub, sorted(asked.options))
    return digest(request, sample, asked.seat)
