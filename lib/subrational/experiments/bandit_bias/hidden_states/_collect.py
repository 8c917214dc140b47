"""Shows a model Task 3 histories and keeps its state at each transfer question."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from joblib import Memory
from numpy.typing import NDArray
from tqdm import tqdm

from subrational.envs.bandit import TASKS, TRANSFER
from subrational.experiments.bandit_bias import EXPERIMENT, questions
from subrational.experiments.bandit_bias.hidden_states._reader import Reader

# The study's probe shortened training from 60 rounds to 40.
TASK = replace(TASKS[3], rounds=10)


@dataclass(frozen=True, eq=False)
class Activations:
    """Per run and transfer question: the listed `pairs`, the `units`, and both letters' chances."""

    pairs: NDArray[np.int64]
    units: NDArray[np.float32]
    chances: NDArray[np.float32]
    revision: str


def collect(model: str, wording: str, runs: int, seed: int, keep: Path | None) -> Activations:
    """Read `runs` histories. With a folder to `keep` them in, none is read twice."""
    revision = _reader(model).revision
    read = Memory(keep, verbose=0).cache(_read)
    pairs, readings = [], []
    for run in tqdm(range(runs), desc=wording, unit="run", disable=None):
        asked = questions(TASK, EXPERIMENT.wordings[wording], np.random.default_rng([seed, run]))
        asked = [question for question in asked if question.state["context"] == TRANSFER]
        pairs.append([(q.state["left_index"], q.state["right_index"]) for q in asked])
        prompts = [f"{question.prompt}\n{question.stub}" for question in asked]
        readings.append(read(model, revision, prompts, [list(each.options) for each in asked]))
    units, chances = zip(*readings, strict=True)
    return Activations(np.array(pairs), np.array(units), np.array(chances), revision)


_reader = cache(Reader)


def _read(
    model: str, revision: str, prompts: list[str], answers: list[list[str]]
) -> tuple[NDArray, NDArray]:
    """`revision` is part of what a kept reading is found by, so other weights are read afresh."""
    return _reader(model).read(prompts, answers)
