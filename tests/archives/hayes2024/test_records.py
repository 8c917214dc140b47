"""Known answers, recomputed apart from this code. `make reproduce` checks the stored tables."""

import pytest

from subrational.archives import hayes2024 as bandit_bias
from subrational.archives import summaries
from subrational.envs.bandit import TASKS


@pytest.fixture(scope="module")
def tables():
    return summaries("bandit_bias")


@pytest.mark.parametrize(
    ("scope", "training", "transfer", "rate"),
    [
        ("task 1", (0.718, 0.798), (0.805, 0.742), (0.643, 0.776)),
        ("task 2", (0.812, 0.810), (0.877, 0.826), (0.738, 0.788)),
        ("task 3", (0.810, 0.937), (0.772, 0.736), (0.721, 0.926)),
        ("task 4", (0.848, 0.945), (0.664, 0.659), (0.811, 0.936)),
        ("task 5", (0.543, 0.586), (0.738, 0.708), (0.577, 0.721)),
        ("all tasks", (0.746, 0.815), (0.771, 0.734), (0.698, 0.829)),
    ],
)
def test_means_under_each_prompt(tables, scope, training, transfer, rate):
    found = tables["prompt_effects"].set_index(["scope", "measure"]).loc[scope]
    measures = ["training accuracy", bandit_bias.AUTHORS_SCORING, "relative choice rate"]
    found = found.loc[measures, ["standard", "comparisons"]].to_numpy().ravel()
    assert found == pytest.approx([*training, *transfer, *rate], abs=0.00051)


def test_scoring_by_payoff_reverses_task_4(tables):
    found = (
        tables["prompt_effects"].set_index(["scope", "measure"]).loc["task 4", "transfer accuracy"]
    )
    assert (found["standard"], found["comparisons"]) == pytest.approx((0.827, 0.915), abs=0.0005)


def test_the_anovas_prompt_effects(tables):
    tests = tables["anova"]
    assert tests[["residual_df", "F"]].round(1).to_numpy().tolist() == [
        [1159, 440.9],
        [1160, 147.4],
        [1160, 13.0],
        [1160, 53.5],
    ]


def test_invalid_replies_by_task(tables):
    chat = tables["replies"].query("agent != 'gemma-7b'")
    assert chat.groupby("task")["invalid"].sum().tolist() == [76, 80, 22, 1204, 19]


def test_resetting_the_range_keeps_the_prompt_effect(tables):
    fits = tables["fits"].query(
        "agent != 'gemma-7b' and model == 'REL-full' and outcome_range == 'run'"
    )
    omega = fits.groupby("prompt")["omega"].mean()
    assert (omega["standard"], omega["comparisons"]) == pytest.approx((0.11, 0.26), abs=0.005)


def test_our_tasks_pay_what_the_archive_paid(archives):
    trials = bandit_bias.tidy()
    assert len(trials) == 240 * (76 + 72 + 88 + 105 + 88) + 60 * 88
    for number, rows in trials.query("context != 99").groupby("task"):
        task = TASKS[number]
        cut = 0.5 if task.machines[0].spread else 0
        slots = [rows[[f"{s}_index", f"{s}_outcome"]].to_numpy() for s in ("L", "M", "H")]
        for machine, mean in enumerate(task.means):
            paid = [x for slot in slots for x in slot[slot[:, 0] == machine, 1]]
            assert sum(paid) / len(paid) == pytest.approx(mean - cut, abs=0.1 if cut else 1e-9)
