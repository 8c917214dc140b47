"""Puts a question into a model's chat template, so that the answer comes next, on any day."""

import re
from datetime import datetime
from typing import Any

from jinja2 import TemplateError

from subrational.errors import SubrationalError
from subrational.llm.questions import Question

# What a template is told when it asks for the date. Recordings depend on it, so it cannot change.
_TODAY = datetime(2025, 7, 1)
_DATE_CODES = {f"%{code}": _TODAY.strftime(f"%{code}") for code in "aAbBcdeFHIjmMpSTxXyYzZ"}
_DATE_CODES |= {"%-d": str(_TODAY.day), "%-m": str(_TODAY.month)}
# A template can be given data but no functions, so its only clock is replaced by a macro.
_STOPPED_CLOCK = (
    "{% macro strftime_now(form) %}{% set date = namespace(text=form) %}"
    "{% for code, value in date_codes.items() %}"
    "{% set date.text = date.text.replace(code, value) %}"
    "{% endfor %}{{ date.text }}{% endmacro %}\n"
)
_THOUGHT_TAG = re.compile(r"[<\[◁][^\s<>\[\]◁▷]*(?:think|thought|reason)[^\s<>\[\]◁▷]*[>\]▷]", re.I)
_CLOSING = re.compile(r"/|(?<![a-z])end(?![a-z])", re.I)
_SYSTEM, _USER = "Sample instructions", "Sample question"


class ChatTemplate:
    def __init__(self, source: str, tokenizer: Any) -> None:
        if not tokenizer.chat_template:
            raise SubrationalError(
                f"Cannot load the local model {source!r}: it has no chat template; choose an "
                "instruction-tuned model"
            )
        self._source, self._tokenizer = source, tokenizer
        user = {"role": "user", "content": _USER}
        try:
            sample = self._apply([{"role": "system", "content": _SYSTEM}, user])
        except SubrationalError:
            sample = self._apply([user])
        # Some templates refuse a system message, and some leave it out without a word.
        self._has_system_role = _SYSTEM in sample
        self._end_of_thought = self._closing(sample.rpartition(_USER)[2])

    def render(self, question: Question) -> str:
        turns = question.messages
        if not self._has_system_role:
            turns = [{"role": "user", "content": "\n\n".join(turn["content"] for turn in turns)}]
        return self._apply(turns) + self._end_of_thought

    def _apply(self, turns: list[dict[str, str]]) -> str:
        try:
            return self._tokenizer.apply_chat_template(
                turns,
                chat_template=_STOPPED_CLOCK + self._tokenizer.get_chat_template(),
                add_generation_prompt=True,
                tokenize=False,
                # A model that can think first is asked not to, or the answer would not come next.
                enable_thinking=False,
                date_codes=_DATE_CODES,
            )
        except TemplateError as error:
            raise SubrationalError(
                f"The chat template of {self._source} refuses the question: {error}. Serve the "
                "model and use --base-url."
            ) from None

    def _closing(self, start_of_reply: str) -> str:
        """The text that ends a thought which the template opens, whatever it is asked."""
        tag = ["/", *_THOUGHT_TAG.findall(start_of_reply)][-1]
        # A switch such as <|nothink|> opens nothing.
        if _CLOSING.search(tag) or re.search(r"no_?think", tag, re.I):
            return ""
        if "|" not in tag:
            return f"\n{tag[0]}/{tag[1:]}\n\n"
        raise SubrationalError(
            f"The chat template of {self._source} opens a thought with {tag}, so its answer "
            "cannot be read from its logits. Serve it and use --base-url."
        )
