import json
import re

import numpy as np
import pytest
import statsmodels.api as sm

from subrational.cli import main
from subrational.experiments.bandit_bias import hidden_states
from subrational.experiments.bandit_bias.hidden_states import TASK, Reader, regress, t_statistics

PAIRS = TASK.draw(20, np.random.default_rng(0)).options[:, 40:]


def gap(values):
    return (values[PAIRS[..., 0]] - values[PAIRS[..., 1]])[..., None]


def test_planted_units_are_found_and_vanish_when_shuffled():
    units = np.random.default_rng(1).normal(size=(20, 28, 40))
    units[..., :8] += 2 * gap(np.linspace(0, 1, 8))
    units[..., 5:12] += gap(TASK.relative_values)
    units[..., -1] = 3
    counts = regress(PAIRS, units, seed=0)["units"]
    assert [found["value"] for found in counts.values()] == [28, 5, 4, 3, 8, 7]
    assert counts["any relative"]["shuffled_mean"] < 1
    assert counts["any relative"]["p"] < 0.05


def test_the_control_exposes_units_that_only_follow_the_letters():
    codes = np.random.default_rng(2).normal(size=(20, 8, 200))
    runs = np.arange(20)[:, None]
    units = codes[runs, PAIRS[..., 0]] - codes[runs, PAIRS[..., 1]]
    found = regress(PAIRS, units, seed=0)["units"]["any relative"]
    assert found["value"] > 0
    assert found["shuffled_low"] <= found["value"] <= found["shuffled_high"]


def test_the_regressions_agree_with_statsmodels():
    rng = np.random.default_rng(3)
    gaps = rng.normal(size=(50, 2))
    units = gaps @ rng.uniform(0, 1.5, size=(2, 60)) + rng.normal(size=(50, 60)) + 4
    expected = [sm.OLS(unit, sm.add_constant(gaps)).fit().tvalues[1:] for unit in units.T]
    centred = units - units.mean(axis=0)
    found = t_statistics(gaps - gaps.mean(axis=0), centred, (centred**2).sum(axis=0))
    assert pytest.approx(np.array(expected)) == found.T


def test_a_shared_history_reads_like_separate_prompts(small_model):
    import torch

    reader = Reader(small_model)
    prompts = [f"B paid $3, C paid $5. {end} I pick machine" for end in ("B or C?", "Now C or B?")]
    units, chances = reader.read(prompts, [["B", "C"], ["C", "B"]])
    for place, prompt in enumerate(prompts):
        with torch.inference_mode():
            alone = reader._model(
                **reader._tokenizer(prompt, return_tensors="pt"), output_hidden_states=True
            )
        assert units[place] == pytest.approx(alone.hidden_states[-1][0, -1].numpy(), abs=1e-3)
        expected = alone.logits[0, -1].softmax(0)[reader._token("BC"[place])].item()
        assert chances[place, 0] == pytest.approx(expected, abs=1e-4)


class Maximiser:
    """Stands in for a model: its one unit is the gap in mean payout, read from the prompt."""

    revision, calls = "r", 0

    def read(self, prompts, answers):
        self.calls += 1
        paid = [
            [np.mean([int(x) for x in re.findall(rf"{m} paid \$(\d+)[,.]", prompt)]) for m in pair]
            for prompt, pair in zip(prompts, answers, strict=True)
        ]
        return -np.diff(paid), 0.8 * np.eye(2)[np.argmax(paid, axis=1)]


def test_the_command_writes_its_figures_and_resumes(tmp_path, monkeypatch):
    model = Maximiser()
    monkeypatch.setattr(hidden_states, "Reader", lambda name: model)
    output = tmp_path / "figures.json"
    for runs in ("2", "3"):
        assert (
            main(["probe", "--runs", runs, "--keep", str(tmp_path), "--output", str(output)]) == 0
        )
    assert model.calls == 6
    found = json.loads(output.read_text())["prompts"]["comparisons"]
    assert (found["relative_choice_rate"]["value"], found["leftover"]) == (0.625, 0.2)
    assert found["units"]["absolute only"]["value"] == 1

    model.revision = "other weights"
    assert main(["probe", "--runs", "2", "--keep", str(tmp_path)]) == 0
    assert model.calls == 10
    output.write_text('{"mine": 1}')
    assert main(["probe", "--output", str(output)]) == 2


def test_the_stored_figures_account_for_every_unit():
    found = hidden_states.stored()
    for figures in found["prompts"].values():
        kinds = ("neither", "absolute only", "relative only", "both")
        assert sum(figures["units"][kind]["value"] for kind in kinds) == found["layer_width"] == 960
