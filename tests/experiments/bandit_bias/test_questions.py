import re
from dataclasses import replace
from statistics import mean

import numpy as np
import pytest

from subrational import llm
from subrational.envs.bandit import TASKS, Machine, Task
from subrational.errors import SubrationalError
from subrational.experiments.bandit_bias import EXPERIMENT, questions
from subrational.fitting import bandit
from support.fake_server import FakeServer, prompt_of


def ask(task, wording):
    return questions(task, EXPERIMENT.wordings[wording], np.random.default_rng(0))


def test_the_comparisons_prompt_only_adds_comparisons():
    for plain, compared in zip(
        ask(TASKS[4], "standard"), ask(TASKS[4], "comparisons"), strict=True
    ):
        assert re.sub(r" \w paid \$\d+ (more|less) than \w\.", "", compared.prompt) == plain.prompt


def test_losses_and_ties_are_written_out():
    task = Task(((Machine(0, -0.1), Machine(1, 1), Machine(1, 1)),), rounds=20, unit="€{}")
    lines = re.findall(r"^\d+\. (.*)", ask(task, "comparisons")[-1].prompt, re.MULTILINE)
    forms = {re.sub("[BCD]", "X", line) for line in lines}
    assert forms == {
        "X paid -€0.1, X paid €1, X paid €1. X paid €1.1 less than X. X paid €1.1 less than X.",
        "X paid €1, X paid -€0.1, X paid €1. X paid €1.1 more than X. X paid €0 more than X.",
        "X paid €1, X paid €1, X paid -€0.1. X paid €0 more than X. X paid €1.1 more than X.",
    }


def test_the_history_grows_in_training_and_stops_in_transfer():
    rounds = [
        len(re.findall(r"^\d+\. ", q.prompt, re.MULTILINE)) for q in ask(TASKS[2], "standard")
    ]
    assert rounds == [*range(60), *[60] * 12]


@pytest.mark.parametrize("part", ["payout", "comparison", "question"])
def test_an_unknown_placeholder_is_named(part):
    wording = replace(EXPERIMENT.wordings["standard"], **{part: "It gave {sum}."})
    with pytest.raises(SubrationalError, match=r"\{sum\} is not one of the placeholders"):
        questions(TASKS[2], wording, np.random.default_rng(0))


def best_average(request):
    text = prompt_of(request)
    offered = re.findall(r"\b[B-Z]\b", text.rpartition("offers")[2])
    paid = {m: [int(x) for x in re.findall(rf"\b{m} paid \$(\d+)", text)] for m in offered}
    if not all(paid.values()):
        return "No idea."
    return f"I pick machine {max(offered, key=lambda machine: mean(paid[machine]))}."


def test_a_recorded_maximiser_is_scored_as_one(tmp_path):
    with FakeServer(best_average) as server:
        llm.record(
            "bandit_bias",
            "fake",
            base_url=server.url,
            cache=tmp_path,
            samples=1,
            conditions=["task4"],
            wordings=["standard"],
        )
    answers = llm.load("bandit_bias", "fake", cache=tmp_path)
    trials = bandit.from_recording(answers.sample(frac=1, random_state=0))
    assert len(trials) == 105
    assert (trials["choice_idx"] == -99).sum() == 4
    scores = bandit.score(trials, 4).set_index("measure")["value"]
    assert scores[["training accuracy", "transfer accuracy"]].tolist() == [1, 1]
    assert bandit.fit(trials, ["ABS"], starts=1)["n_valid"].item() == 101
