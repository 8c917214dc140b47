"""What the recorder needs from any model, and how it reaches one in this process."""

import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from subrational.errors import SubrationalError, check_choice, check_whole
from subrational.llm.questions import Question
from subrational.llm.store.format import Choices, Record, Written
from subrational.llm.store.provenance import describe, settings_of

if TYPE_CHECKING:
    from subrational.llm.backends.logits import LocalModel

_LOCAL_SAMPLING = {"temperature": 1.0, "max_tokens": 256}


class StoppedError(Exception):
    """The run is ending or has reached its cap, so nothing more is sent."""


class GaveUpError(SubrationalError):
    """One question failed in every attempt. `of_server`: another would have failed too."""

    def __init__(self, message: str, of_server: bool = False) -> None:
        super().__init__(message)
        self.of_server = of_server


class Pacer:
    """Counts requests against the cap, and holds them back while the server asks for a pause."""

    def __init__(self, cap: int | None = None) -> None:
        self.requests = self.successes = 0
        # Questions given up on since the last success, and how many of them were probes.
        self.failures_in_a_row = self.failed_probes = 0
        self.stopped = threading.Event()
        self._cap = None if cap is None else check_whole("max_requests", cap)
        self._resume_at = 0.0
        self._counting = threading.Lock()

    def take_turn(self, delay: float = 0) -> None:
        """Wait `delay` seconds and for any pause, then count one request."""
        own_time = time.monotonic() + delay
        while True:
            with self._counting:
                if self.stopped.is_set() or self.requests == self._cap:
                    self.stopped.set()
                    raise StoppedError
                if (left := max(own_time, self._resume_at) - time.monotonic()) <= 0:
                    self.requests += 1
                    return
            self.stopped.wait(left)

    def succeeded(self) -> None:
        with self._counting:
            self.successes += 1
            self.failures_in_a_row = self.failed_probes = 0

    def pause(self, seconds: float) -> None:
        with self._counting:
            self._resume_at = max(self._resume_at, time.monotonic() + seconds)


@dataclass
class Backend:
    """The model `source`, asked with the `sampling` settings whenever the `pacer` allows."""

    source: str
    sampling: Mapping[str, Any]
    pacer: Pacer
    # A server's scheme, host and port, and a fingerprint of its path, which may hold a secret.
    server: str | None = field(default=None, init=False)
    route: str | None = field(default=None, init=False)

    def request_for(self, question: Question) -> dict[str, Any] | None:
        """The full request for a written reply, or None if the answer is read from the logits."""
        return {"model": self.source, "messages": question.messages, **self.sampling}

    def settings(self, request: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """What its answers will have in common, as far as that is known before they are given."""
        return describe(self.source, "server", request)

    def ask(self, question: Question, seed: int) -> Choices | Written:
        raise NotImplementedError

    def close(self) -> None:
        """Let go of any connection."""


@dataclass
class Local(Backend):
    """Loads its model at the first question, so that a dry run needs no torch."""

    precision: str | None
    device: str
    revision: str | None
    # The questions to come, which are cheaper to answer together.
    expected: Sequence[Question] = ()

    def __post_init__(self) -> None:
        for name in self.sampling:
            check_choice("setting for a local model", name, _LOCAL_SAMPLING)
        self.sampling = {**_LOCAL_SAMPLING, **self.sampling}
        check_choice("precision", self.precision or "float32", ("float32", "bfloat16", "int8"))

    def resume(self, stored: Iterable[Record]) -> None:
        """Go on at the recording's own commit and precision, even if the model has moved on."""
        for settings in map(settings_of, stored):
            self.precision = self.precision or settings.get("precision")
            if settings["model"] == self.source:
                self.revision = self.revision or settings.get("revision")
                break
        if self.revision and Path(self.source).is_dir():
            from subrational.llm.backends.huggingface import Checkpoint

            # Stops if the weights were overwritten, even where nothing is left to ask.
            Checkpoint(self.source, self.revision).revision()
        if self.precision == "int8" and self.device != "cpu":
            raise SubrationalError(
                f"int8 runs only on the device 'cpu', not {self.device!r}. Use bfloat16."
            )

    def request_for(self, question: Question) -> dict[str, Any] | None:
        return super().request_for(question) if question.marker else None

    def settings(self, request: Mapping[str, Any] | None = None) -> dict[str, Any]:
        return describe(self.source, "local", request, precision=self.precision)

    def ask(self, question: Question, seed: int) -> Choices | Written:
        self.pacer.take_turn()
        return self._model.ask(question, seed)

    @cached_property
    def _model(self) -> "LocalModel":
        from subrational.llm.backends.logits import LocalModel

        how = {"precision": self.precision or "float32", "device": self.device, **self.sampling}
        model = LocalModel(self.source, revision=self.revision, **how)
        model.expect(self.expected)
        return model
