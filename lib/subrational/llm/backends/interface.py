"""What the recorder needs from any model, and how it reaches one in this process."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from subrational.errors import SubrationalError, check_choice, check_number, check_whole
from subrational.llm.backends.pacing import Pacer
from subrational.llm.questions import Question
from subrational.llm.store.format import Choices, Record, Written
from subrational.llm.store.settings import SCHEMA_FIELD, STRUCTURED, settings_of

if TYPE_CHECKING:
    from subrational.llm.backends.logits import LocalModel

# The recorder sets these itself, or keeps no more than one whole reply from each request.
_NOT_SETTINGS = ("model", "messages", "n", "stream", "logprobs", "top_logprobs")
TOKEN_LIMITS = ("max_tokens", "max_completion_tokens")
_LOCAL_SAMPLING = {"temperature": 1.0, "max_tokens": 256}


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


def checked_sampling(settings: Mapping[str, Any], structured: bool) -> dict[str, Any]:
    """The user's settings as they will be read back, so that a resumed run finds them equal."""
    sampling: dict[str, Any] = {}
    for key, value in settings.items():
        if key in _NOT_SETTINGS or (structured and key == SCHEMA_FIELD):
            raise SubrationalError(f"{key!r} cannot be a setting: the recorder decides it.")
        if key in TOKEN_LIMITS:
            check_whole(key, value, 1)
        value = check_number(key, value, 0) if key == "temperature" else value
        try:
            text = json.dumps({key: value}, allow_nan=False, ensure_ascii=False)
            sampling |= json.loads(text.encode())
        except (TypeError, ValueError, RecursionError):
            raise SubrationalError(f"The settings must be JSON values. {key!r} is not.") from None
    return sampling | ({SCHEMA_FIELD: STRUCTURED} if structured else {})
