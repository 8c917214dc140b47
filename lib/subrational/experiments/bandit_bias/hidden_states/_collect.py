"""Shows a model Task 3 histories and keeps its state at each transfer question."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from joblib import Memory
from numpy.typing import NDArray
from tqdm import tqdm

from subrational.envs.bandit import TASKS, TRANSFER
from subrational.errors import SubrationalError
from subrational.experiments.bandit_bias import EXPERIMENT, questions

# The study's probe shortened training from 60 rounds to 40.
TASK = replace(TASKS[3], rounds=10)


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


_reader = cache(Reader)


def collect(
    model: str, wording: str, runs: int, seed: int, keep: Path | None
) -> tuple[NDArray[np.int64], NDArray[np.float32], NDArray[np.float32], str]:
    """By run and question: the listed pair, the units and both letters' chances. Then the revision.

    With a folder to `keep` them in, no history is read twice by the same weights.
    """
    reader, read = _reader(model), Memory(keep, verbose=0).cache(_read, ignore=["reader"])
    found = []
    for run in tqdm(range(runs), desc=wording, unit="run", disable=None):
        asked = questions(TASK, EXPERIMENT.wordings[wording], np.random.default_rng([seed, run]))
        asked = [question for question in asked if question.state["context"] == TRANSFER]
        listed = [(q.state["left_index"], q.state["right_index"]) for q in asked]
        prompts = [f"{question.prompt}\n{question.stub}" for question in asked]
        letters = [list(question.options) for question in asked]
        found.append((listed, *read(reader, (model, reader.revision), prompts, letters)))
    pairs, units, chances = map(np.array, zip(*found, strict=True))
    return pairs, units, chances, reader.revision


def _read(
    reader: Reader, weights: tuple[str, str], prompts: list[str], answers: list[list[str]]
) -> tuple[NDArray, NDArray]:
    """joblib finds a kept reading by the arguments, so `weights` names the reader's."""
    return reader.read(prompts, answers)
