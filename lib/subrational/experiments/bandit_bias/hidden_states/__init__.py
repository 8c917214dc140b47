"""Whether a model's last hidden layer holds relative value (Hayes, Yax and Palminteri 2024).

The model reads 40 rounds of the third bandit task and is offered each pair of machines. Every unit
is regressed on the pair's difference in absolute value and in relative value.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np

from subrational._files import ROOT
from subrational.errors import check_whole
from subrational.experiments.bandit_bias import EXPERIMENT
from subrational.stats import bootstrap

__all__ = ["probe", "stored"]

_STORED = ROOT / "cache" / "hidden_states" / "SmolLM2-360M.json"


def probe(model: str, *, runs: int = 20, seed: int = 0, keep: Path | None = None) -> dict[str, Any]:
    """Run the analysis under both prompts, on the same `runs` histories, and return its figures.

    Args:
        model: a Hugging Face model or a folder. It is given plain text, with no chat template.
        keep: a folder for the activations, so that a later call reads only new histories.
    """
    from subrational.experiments.bandit_bias.hidden_states._collect import TASK, collect
    from subrational.experiments.bandit_bias.hidden_states.regress import regress

    check_whole("runs", runs, 2)
    check_whole("seed", seed)
    prompts = {}
    for wording in EXPERIMENT.wordings:
        pairs, units, chances, revision = collect(model, wording, runs, seed, keep)
        # What the model would answer, from its chances of the two letters on offer.
        legal = chances.sum(axis=2, dtype=float)
        first = chances[..., 0] / legal
        lead = -np.diff(TASK.relative_values[pairs], axis=2)[..., 0]
        rate = bootstrap(np.where(lead > 0, first, 1 - first).mean(axis=1, where=lead != 0))
        prompts[wording] = {
            "relative_choice_rate": {name: round(x, 4) for name, x in rate._asdict().items()},
            "first_listed": round(float(first.mean()), 4),
            "leftover": round(float(1 - legal.mean()), 4),
            **regress(TASK, pairs, units, seed),
        }
    return {
        "command": f"subrational probe --model {model} --runs {runs} --seed {seed}",
        "model": model,
        "revision": revision,
        "runs": runs,
        "layer_width": units.shape[-1],
        "prompts": prompts,
    }


def stored() -> dict[str, Any]:
    """What `probe` found in SmolLM2-360M, the pretrained model."""
    return json.loads(_STORED.read_text(encoding="utf-8"))
