"""What the one-shot chapters' questions share: a text to fill in, and a sum that may be set."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

from subrational.errors import SubrationalError, check_number
from subrational.experiments import Design, Episode, single_questions
from subrational.llm.questions import Prompts, fill, placeholders

_LARGEST_SUM = 10**9


@dataclass(frozen=True)
class Scene:
    """A situation, and then a question on its own line. Either may hold names in braces."""

    situation: str
    question: str

    def prompt(self, varied: Mapping[str, object], **sums: float) -> str:
        """The text, which must use something of what is `varied` from one question to the next."""
        texts = {name: str(value) for name, value in varied.items()}
        texts |= {name: money(dollars) for name, dollars in sums.items()}
        prompt = fill(f"{self.situation}\n{self.question}", texts)
        self.must_use(*varied)
        return prompt

    def must_use(self, *names: str) -> None:
        """Refuse a text that has none of these placeholders."""
        text = f"{self.situation} {self.question}"
        if not set(names) & set(placeholders(text)):
            listed = " or ".join(f"{{{name}}}" for name in names)
            raise SubrationalError(
                f"The wording {text!r} must use {listed}, or it cannot follow the {names[0]}."
            )

    def swapped(self, first: str, second: str) -> Self:
        """The same scene, with its two answers named the other way round."""
        situation = self.situation.replace(f"{first} or {second}.", f"{second} or {first}.")
        return replace(self, situation=situation)


def for_a_sum(
    prompts: Callable[..., Prompts], name: str, usual: float, step: float
) -> Callable[[Design, int], Iterator[Episode]]:
    """`single_questions`, whose `prompts` are first given the dollars of the parameter `name`.

    The sum must be a multiple of `step`, so that every amount is in whole cents.
    """

    def episodes(design: Design, sample: int) -> Iterator[Episode]:
        given = design.parameters.get(name, usual)
        dollars = check_number(name, given, step, _LARGEST_SUM)
        if round(round(dollars / step) * step, 2) != dollars:
            raise SubrationalError(f"{name} must be a multiple of {step}, not {given!r}.")
        return single_questions(partial(prompts, in_cents(dollars)))(design, sample)

    return episodes


def in_cents(dollars: float) -> float:
    """Whole dollars come back as an int, so that 20 and 20.0 are one stored state."""
    dollars = round(dollars, 2)
    return int(dollars) if dollars == int(dollars) else dollars


def money(dollars: float) -> str:
    return f"{dollars:,.2f}".removesuffix(".00")
