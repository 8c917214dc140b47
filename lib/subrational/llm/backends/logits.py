"""A Hugging Face chat model in this process, read from its logits."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import torch

from subrational.errors import SubrationalError
from subrational.llm.backends.chat_template import ChatTemplate
from subrational.llm.backends.huggingface import Checkpoint, find_device
from subrational.llm.backends.spelling import Speller, Spelt
from subrational.llm.backends.token_tree import TokenTree, cache_argument
from subrational.llm.questions import Question
from subrational.llm.store.format import Choices, Written

# A longer pass multiplies no faster, and attention costs the square of its length.
_TOKENS_IN_A_PASS = 256
# int8 multiplies so fast that it gains more from staying in the processor's cache.
_TOKENS_IN_AN_INT8_PASS = 128
# int8 is fitted to this text, which is no question of any experiment. Recordings depend on it.
_SAMPLE = Question(
    "",
    "",
    {},
    "",
    "The ferry leaves at 7:45 and costs $12.50, or 30% less for children. Mara wondered whether "
    "to walk instead, since the weather was fine and she had not seen the old harbour for years."
    "\n\nWhich is longer, (A) 3 miles or (B) 4 km? Reply with one letter, then explain.",
    {},
    stub="Answer: A. Three miles is about 4.8 kilometres, so it is the longer of the two.",
)

_Key = tuple[str, ...]


class LocalModel:
    """Gives exact choice probabilities, or writes a reply if the question has a marker.

    Args:
        source: a name on the Hugging Face hub, or a folder.
        temperature, max_tokens: for written replies. Probabilities are always at temperature 1.
    """

    def __init__(
        self,
        source: str,
        *,
        temperature: float = 1.0,
        max_tokens: int = 256,
        precision: str = "float32",
        device: str = "cpu",
        revision: str | None = None,
    ) -> None:
        self._source, self._temperature, self._max_tokens = source, temperature, max_tokens
        self._pass = _TOKENS_IN_AN_INT8_PASS if precision == "int8" else _TOKENS_IN_A_PASS
        processor, checkpoint = find_device(device), Checkpoint(source, revision)
        self._tokenizer = checkpoint.tokenizer()
        self._template = ChatTemplate(source, self._tokenizer)
        self._speller = Speller(self._tokenizer)
        self._how: dict[str, Any] = {"revision": checkpoint.revision()}
        self._how["precision"] = None if precision == "float32" else precision
        network = checkpoint.network("auto")
        self._context = _context_length(source, network)
        sample = self._speller.encode(self._template.render(_SAMPLE) + _SAMPLE.stub)
        checkpoint.convert(network, precision, processor, sample)
        self.tree = TokenTree(network)
        ends = network.generation_config.eos_token_id
        self._ends = {self._tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}
        self._expected: dict[_Key, Question] = {}
        self._answered: dict[_Key, Choices] = {}

    def expect(self, questions: Iterable[Question]) -> None:
        """These will be asked, in this order, so a pass for one can answer the next ones too."""
        self._expected = {_key(each): each for each in questions if not each.marker}

    def ask(self, question: Question, seed: int = 0) -> Choices | Written:
        return self.write(question, seed) if question.marker else self.choose(question)

    def choose(self, question: Question) -> Choices:
        """The probability that the reply, after the stub, is each option as a whole word."""
        if _key(question) not in self._answered:
            batch = {_key(question): self._add(question)}
            was_expected = self._expected.pop(_key(question), None) is not None
            while was_expected and self._expected and self.tree.waiting < self._pass:
                key = next(iter(self._expected))
                # A faulty question raises its error when its own turn comes.
                with suppress(SubrationalError):
                    batch[key] = self._add(self._expected.pop(key))
            for (key, spelt), logits in zip(batch.items(), self.tree.read(), strict=True):
                mass, leftover = self._speller.chances(spelt, logits)
                self._answered[key] = Choices(probabilities=mass, leftover=leftover, **self._how)
        return self._answered.pop(_key(question))

    def write(self, question: Question, seed: int) -> Written:
        """A reply sampled from the whole distribution, with no top-k or top-p cut."""
        prompt = self._speller.encode(self._template.render(question))
        self._check_room(len(prompt) + self._max_tokens)
        generator = torch.Generator().manual_seed(seed)
        tokens, finish_reason = list[int](), "length"
        while len(tokens) < self._max_tokens:
            self.tree.add((*prompt, *tokens))
            logits = self.tree.read()[0][0]
            if self._temperature == 0:
                token = int(logits.argmax())
            else:
                chances = (logits.double() / self._temperature).softmax(-1)
                token = int(torch.multinomial(chances, 1, generator=generator))
            if token in self._ends:
                finish_reason = "stop"
                break
            tokens.append(token)
        usage = {"prompt_tokens": len(prompt), "completion_tokens": len(tokens)}
        reply = self._tokenizer.decode(tokens)
        return Written(reply=reply, finish_reason=finish_reason, usage=usage, **self._how)

    def _add(self, question: Question) -> Spelt:
        if not question.options:
            raise SubrationalError("A question needs options to be read from a model's logits.")
        spelt = self._speller.spell(self._template.render(question), question)
        self._check_room(len(spelt.prompt) + max(map(len, spelt.endings)))
        self.tree.add(spelt.prompt, spelt.branches)
        return spelt

    def _check_room(self, tokens: int) -> None:
        if tokens > self._context:
            raise SubrationalError(
                f"A question and its answer need {tokens} tokens, and {self._source} can attend "
                f"to {self._context}. Use a model with a longer context."
            )


def _key(question: Question) -> _Key:
    return (question.system, question.prompt, question.stub, *question.options)


def _context_length(source: str, network: Any) -> float:
    """The most tokens for which every layer attends to all of them, as the reader assumes."""
    config = network.config.get_text_config()
    layers = set(getattr(config, "layer_types", None) or ())
    if layers - {"full_attention", "sliding_attention"} or cache_argument(network) is None:
        raise SubrationalError(
            f"{source} is not a plain attention model, so it cannot be read from its logits. "
            "Serve it and use --base-url."
        )
    window = None if layers == {"full_attention"} else getattr(config, "sliding_window", None)
    limits = (window, getattr(config, "max_position_embeddings", None))
    return min((limit for limit in limits if limit), default=float("inf"))
