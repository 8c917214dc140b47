"""Whether a model's last hidden layer holds relative value (Hayes, Yax and Palminteri 2024).

The model reads 40 rounds of the third bandit task and is offered each pair of machines. Every unit
is regressed on the pair's difference in absolute value and in relative value.
"""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Memory
from numpy.typing import NDArray
from scipy.special import stdtrit
from tqdm import tqdm

from subrational._files import ROOT
from subrational.envs.bandit import TASKS, TRANSFER
from subrational.errors import SubrationalError, check_whole
from subrational.experiments.bandit_bias import EXPERIMENT, questions
from subrational.stats import bootstrap

__all__ = ["probe"]

# The study's probe shortened training from 60 rounds to 40.
TASK = replace(TASKS[3], rounds=10)
_LEVEL = 0.001
_STORED = ROOT / "cache" / "hidden_states" / "SmolLM2-360M.json"


def probe(model: str, *, runs: int = 20, seed: int = 0, keep: Path | None = None) -> dict[str, Any]:
    """Run the analysis under both prompts, on the same `runs` histories, and return its figures.

    Args:
        model: a Hugging Face model or a folder. It is given plain text, with no chat template.
        keep: a folder for the activations, so that a later call reads only new histories.
    """
    check_whole("runs", runs, 2)
    check_whole("seed", seed)
    reader, read = Reader(model), Memory(keep, verbose=0).cache(_read, ignore=["reader"])
    prompts = {}
    for name, wording in EXPERIMENT.wordings.items():
        listed, readings = [], []
        for run in tqdm(range(runs), desc=name, unit="run", disable=None):
            asked = questions(TASK, wording, np.random.default_rng([seed, run]))
            asked = [question for question in asked if question.state["context"] == TRANSFER]
            listed.append([(q.state["left_index"], q.state["right_index"]) for q in asked])
            texts = [f"{question.prompt}\n{question.stub}" for question in asked]
            letters = [list(question.options) for question in asked]
            readings.append(read(reader, (model, reader.revision), texts, letters))
        pairs, (units, chances) = np.array(listed), map(np.array, zip(*readings, strict=True))
        # What the model would answer, from its chances of the two letters on offer.
        legal = chances.sum(axis=2, dtype=float)
        first = chances[..., 0] / legal
        lead = -np.diff(TASK.relative_values[pairs], axis=2)[..., 0]
        rate = bootstrap(np.where(lead > 0, first, 1 - first).mean(axis=1, where=lead != 0))
        prompts[name] = {
            "relative_choice_rate": {key: round(x, 4) for key, x in rate._asdict().items()},
            "first_listed": round(float(first.mean()), 4),
            "leftover": round(float(1 - legal.mean()), 4),
            **regress(pairs, units, seed),
        }
    return {
        "command": f"subrational probe --model {model} --runs {runs} --seed {seed}",
        "model": model,
        "revision": reader.revision,
        "runs": runs,
        "layer_width": units.shape[-1],
        "prompts": prompts,
    }


def stored() -> dict[str, Any]:
    """What `probe` found in SmolLM2-360M, the pretrained model."""
    return json.loads(_STORED.read_text(encoding="utf-8"))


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


def _read(
    reader: Reader, weights: tuple[str, str], prompts: list[str], answers: list[list[str]]
) -> tuple[NDArray, NDArray]:
    """joblib finds a kept reading by the arguments, so `weights` names the reader's."""
    return reader.read(prompts, answers)


def regress(pairs: NDArray, units: NDArray, seed: int, shuffles: int = 1000) -> dict[str, Any]:
    """How many `units` follow each kind of value, beside the same with shuffled values.

    A run's questions share a history and its letters, so they are not the independent rows that
    the regression's p-values assume. Dealing the values out afresh among each run's machines keeps
    that dependence, and shows how many units it would yield alone.

    Args:
        pairs: per run and question, the first and second machine listed.
        units: per run and question, each unit's activation.
    """
    values = np.column_stack([np.linspace(0, 1, len(TASK.machines)), TASK.relative_values])
    centred = units.reshape(-1, units.shape[-1]).astype(float)
    centred -= centred.mean(axis=0)
    squares = (centred**2).sum(axis=0)
    # Two-sided, with Bonferroni's correction for two slopes in every unit.
    threshold = -stdtrit(len(centred) - 3, _LEVEL / (2 * len(squares)) / 2)

    def count(listed: NDArray[np.int64]) -> dict[str, int]:
        gaps = (values[listed[..., 0]] - values[listed[..., 1]]).reshape(-1, 2)
        slopes = t_statistics(gaps - gaps.mean(axis=0), centred, squares)
        absolute, relative = np.abs(slopes) > threshold
        kinds = {
            "neither": ~absolute & ~relative,
            "absolute only": absolute & ~relative,
            "relative only": relative & ~absolute,
            "both": absolute & relative,
            "any absolute": absolute,
            "any relative": relative,
        }
        return {kind: int(flags.sum()) for kind, flags in kinds.items()}

    shuffled = pd.DataFrame(map(count, redealt(pairs, shuffles, seed)))
    low, high = (shuffled.quantile(share, interpolation="nearest") for share in (0.025, 0.975))
    found = pd.Series(count(pairs))
    p = (1 + (shuffled >= found).sum()) / (1 + shuffles)
    table = pd.DataFrame({"value": found}).assign(
        shuffled_mean=shuffled.mean(), shuffled_low=low, shuffled_high=high, p=p
    )
    return {"threshold_t": round(float(threshold), 2), "units": table.round(3).to_dict("index")}


def redealt(pairs: NDArray[np.int64], times: int, seed: int) -> NDArray[np.int64]:
    """Copies of `pairs`, in each of which every run's machines have swapped values at random."""
    machines = np.tile(np.arange(len(TASK.machines)), (times, len(pairs), 1))
    deals = np.random.default_rng(seed).permuted(machines, axis=2)
    return deals[:, np.arange(len(pairs))[:, None, None], pairs]


def t_statistics(gaps: NDArray, units: NDArray, squares: NDArray) -> NDArray[np.float64]:
    """Per predictor and unit, the t of its least-squares slope, or 0 for a unit that never moves.

    All units share the predictors, so one solve serves them all. Both come centred, which stands
    for the intercept, and `squares` is each unit's sum of squares.
    """
    inverse, products = np.linalg.inv(gaps.T @ gaps), gaps.T @ units
    slopes = inverse @ products
    residual = np.maximum(squares - (slopes * products).sum(axis=0), 1e-30) / (len(gaps) - 3)
    return slopes / np.sqrt(np.outer(inverse.diagonal(), residual))
