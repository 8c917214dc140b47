"""Reads a local model's last hidden layer at the end of prompts that share a long history."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from subrational.errors import SubrationalError


class Reader:
    """A Hugging Face causal language model, given plain text with no chat template."""

    def __init__(self, model: str) -> None:
        from subrational.llm.backends.huggingface import Checkpoint

        checkpoint = Checkpoint(model)
        self._tokenizer, self._model = checkpoint.tokenizer(), checkpoint.network()
        self.revision = checkpoint.revision()

    def read(
        self, prompts: Sequence[str], answers: Sequence[Sequence[str]]
    ) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """Per prompt, the final layer at its last token, and the chance of each answer next.

        All endings follow one copy of the shared beginning, under a mask that hides them from each
        other, so the history's keys and values are computed once and serve every question.
        """
        import torch

        tokens = self._tokenizer(list(prompts))["input_ids"]
        shortest = min(len(ids) for ids in tokens) - 1
        differing = (at for at in range(shortest) if len({ids[at] for ids in tokens}) > 1)
        shared = next(differing, shortest)
        parts = [tokens[0][:shared], *(ids[shared:] for ids in tokens)]
        lengths = torch.tensor([len(part) for part in parts])
        owner = torch.repeat_interleave(lengths)
        visible = ((owner[:, None] == owner) | (owner == 0)).tril()
        with torch.inference_mode():
            states = self._model.base_model(
                torch.tensor([[token for part in parts for token in part]]),
                position_ids=visible.sum(dim=1)[None] - 1,
                attention_mask=torch.where(visible, 0.0, torch.finfo().min)[None, None],
                use_cache=False,
            ).last_hidden_state[0, lengths.cumsum(0)[1:] - 1]
            chances = self._model.get_output_embeddings()(states).softmax(dim=1)
        legal = torch.tensor([[self._token(answer) for answer in row] for row in answers])
        return states.numpy(), chances.gather(1, legal).numpy()

    def _token(self, answer: str) -> int:
        tokens = self._tokenizer(f" {answer}", add_special_tokens=False)["input_ids"]
        if len(tokens) != 1:
            raise SubrationalError(f"This model spells the answer {answer!r} in several tokens.")
        return tokens[0]
