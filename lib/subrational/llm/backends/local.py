"""Puts off loading a local model, so that a dry run or a complete recording needs no torch."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from subrational.errors import SubrationalError, check_choice
from subrational.llm.backends.interface import Choices, Written
from subrational.llm.backends.pacing import Pacer
from subrational.llm.questions import Question

if TYPE_CHECKING:
    from subrational.llm.backends.logits import LocalModel

PRECISIONS = ("float32", "bfloat16", "int8")
_DEFAULTS = {"temperature": 1.0, "max_tokens": 256}


class LazyLocal:
    local = True
    server: str | None = None

    def __init__(
        self,
        source: str,
        sampling: Mapping[str, Any],
        pacer: Pacer,
        precision: str | None = None,
        device: str | None = None,
        revision: str | None = None,
    ) -> None:
        for name in sampling:
            check_choice("setting for a local model", name, _DEFAULTS)
        precision = "float32" if precision is None else precision
        self._device = "cpu" if device is None else device
        if check_choice("precision", precision, PRECISIONS) == "int8" and self._device != "cpu":
            raise SubrationalError(
                f"int8 runs only on the device 'cpu', not {device!r}. Use --precision bfloat16."
            )
        self.source = source
        self.sampling: Mapping[str, Any] = {**_DEFAULTS, **sampling}
        self.precision = None if precision == "float32" else precision
        self.revision = revision
        self._pacer = pacer
        self._expected: Sequence[Question] = ()

    @cached_property
    def _model(self) -> "LocalModel":
        from subrational.llm.backends.logits import LocalModel

        return LocalModel(
            self.source,
            precision=self.precision or "float32",
            device=self._device,
            revision=self.revision,
            **self.sampling,
        )

    def expect(self, questions: Sequence[Question]) -> None:
        self._expected = questions

    def ask(self, question: Question, seed: int) -> Choices | Written:
        self._pacer.take_turn()
        if self._expected:
            self._model.expect(self._expected)
            self._expected = ()
        return self._model.ask(question, seed)
