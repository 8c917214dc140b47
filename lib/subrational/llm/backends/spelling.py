"""Spells a question's options in a model's tokens, and turns logits into their probabilities."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import torch

from subrational.llm.backends.token_tree import Tokens
from subrational.llm.questions import Question


@dataclass(frozen=True)
class Spelt:
    """A prompt, and the tokens that follow it in each spelling of each option."""

    prompt: Tokens
    endings: dict[Tokens, str]
    options: tuple[str, ...]

    @property
    def branches(self) -> list[Tokens]:
        return sorted({ending[:n] for ending in self.endings for n in range(1, len(ending) + 1)})


class Speller:
    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        self._continues_a_word = _word_continuations(tokenizer)

    def encode(self, text: str) -> Tokens:
        return tuple(self._tokenizer(text, add_special_tokens=False).input_ids)

    def spell(self, chat: str, question: Question) -> Spelt:
        """`chat` is the question as the model's template shows it, up to the reply."""
        stub = question.stub.rstrip()
        attached = stub == question.stub and (not stub or stub[-1] in "$€£([{\"'*-")
        opening = chat + stub
        spellings = _spellings(question.options)
        # Spelt in context, because a tokenizer splits a word by what comes before it.
        texts = [opening + ("" if attached else " ") + spelling for spelling in spellings]
        prompt, *spelt = map(self.encode, [opening, *texts])
        shared = min(min(_shared_length(prompt, tokens), len(tokens) - 1) for tokens in spelt)
        endings = (tokens[shared:] for tokens in spelt)
        options = dict(zip(endings, spellings.values(), strict=True))
        return Spelt(prompt[:shared], options, tuple(question.options))

    def chances(self, spelt: Spelt, logits: torch.Tensor) -> tuple[dict[str, float], float]:
        """Each option's probability, and the rest, given logits after the prompt and branches."""
        endings, branches = spelt.endings, spelt.branches
        after = dict(zip([(), *branches], logits.double().softmax(-1), strict=True))
        reach: dict[Tokens, float] = {(): 1.0}
        for branch in branches:
            reach[branch] = reach[branch[:-1]] * after[branch[:-1]][branch[-1]].item()
        whole: dict[Tokens, float] = {}
        for ending in sorted(endings, key=len, reverse=True):
            # "1" is an answer only if no digit follows, and if it does not go on to another
            # option past a space or a point, as in "1.5".
            goes_on = after[ending][self._continues_a_word].sum().item()
            longer = sum(
                mass
                for other, mass in whole.items()
                if other[: len(ending)] == ending
                and other[len(ending)] not in self._continues_a_word
            )
            whole[ending] = max(0.0, reach[ending] * (1 - goes_on) - longer)
        mass = dict.fromkeys(spelt.options, 0.0)
        for ending, option in endings.items():
            mass[option] += whole[ending]
        leftover = max(0.0, 1 - sum(mass.values()))
        rounded = {option: _significant(value) for option, value in mass.items()}
        return rounded, _significant(leftover)


def _shared_length(first: Tokens, second: Tokens) -> int:
    differing = (i for i, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))


def _spellings(options: Mapping[str, float]) -> dict[str, str]:
    """Each way to write each option. A single letter keeps its case, since "a" is a word."""
    cased = {
        spelling: option
        for option in options
        if len(option) > 1
        for spelling in (option.lower(), option.capitalize())
    }
    return cased | {option: option for option in options}


def _significant(probability: float) -> float:
    """Seven digits, which is all that single precision holds."""
    return float(f"{probability:.7g}")


def _word_continuations(tokenizer: Any) -> torch.Tensor:
    """The tokens that would lengthen a word or a number."""
    # Decoded after a letter, because some tokenizers drop the space that starts a text.
    letter = tokenizer("x", add_special_tokens=False).input_ids
    start = len(tokenizer.decode(letter))
    texts = tokenizer.batch_decode([[*letter, token] for token in range(len(tokenizer))])
    return torch.tensor([i for i, text in enumerate(texts) if text[start : start + 1].isalnum()])
