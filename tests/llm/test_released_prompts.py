"""Released prompts keep their bytes, so that users' recordings can resume."""

import json
from pathlib import Path

import pytest

from subrational import experiments, llm
from support.fingerprints import prompts_digest

RELEASED = json.loads((Path(__file__).parent / "fixtures" / "released_prompts.json").read_text())
SMALL, LARGER = (f"HuggingFaceTB/SmolLM2-{size}-Instruct" for size in ("360M", "1.7B"))
ONE_SHOT = ("ultimatum", "marshmallow", "gamble", "procrastination")


@pytest.mark.parametrize("chapter", RELEASED)
def test_prompts_keep_their_bytes(chapter):
    design = dict(RELEASED[chapter])
    released = design.pop("sha256")
    assert prompts_digest(experiments.get(chapter), **design) == released


@pytest.mark.parametrize(
    ("chapter", "model", "design"),
    [
        *((chapter, model, {}) for chapter in ONE_SHOT for model in (SMALL, LARGER)),
        ("prospect_theory", SMALL, {}),
        ("repeated_games", SMALL, {}),
        ("bandit_bias", SMALL, {"conditions": "task3", "samples": 4}),
    ],
)
def test_a_released_recording_misses_nothing(chapter, model, design, tmp_path):
    report = llm.record(chapter, model, local=True, dry_run=True, cache=tmp_path, **design)
    assert report.stored and not report.missing
