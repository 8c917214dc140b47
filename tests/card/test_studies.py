"""What studies offer to the card: slips are named, and their own people pass."""

from dataclasses import replace
from pkgutil import resolve_name

import numpy as np
import pandas as pd
import pytest

from subrational import SubrationalError, card
from subrational.archives import Study
from subrational.card import PEOPLE, Offer, _archived
from subrational.card._measure import measure
from subrational.card._verdict import overall_row
from subrational.llm import questions
from support import planted

TASK = planted.TASKS["ultimatum_response"]
ANSWERS = pd.DataFrame(
    [(unit, item, unit % 2) for unit in range(6) for item in TASK.items],
    columns=["unit", "item", "action"],
)


@pytest.fixture
def offering(monkeypatch):
    def figures(study, answers, task=TASK.id):
        monkeypatch.setattr(
            _archived, "resolve_name", lambda _: lambda: [Offer(task, PEOPLE, answers)]
        )
        return card.figures(study)[0].fresh()

    return figures


def test_a_second_study_s_people_are_a_row_and_not_the_yardstick(offering):
    tables = offering("econbench", ANSWERS)
    assert tables["people"].empty and f"curve_{TASK.id}" not in tables
    (found,) = tables["scores"].itertuples()
    assert (found.subject, found.kind) == ("people, econbench", PEOPLE)
    assert found.value == pytest.approx(np.abs(planted.PEOPLE[TASK.id].shares[:, 1] - 0.5).mean())


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        (ANSWERS.assign(action=ANSWERS["action"] + 1), "the action 2 is not one of"),
        (ANSWERS.rename(columns={"unit": "person"}), "no column `unit`"),
        (ANSWERS.replace({"item": {"5%": "5 %"}}), "'5 %' is not one of its items"),
        (ANSWERS.query("item != '50%'"), r"no one answered the items \['50%'\]"),
    ],
)
def test_a_slip_in_an_offer_is_named(offering, answers, message):
    with pytest.raises(SubrationalError, match=message):
        offering(TASK.study, answers)


def test_a_mistyped_task_is_named(offering):
    with pytest.raises(SubrationalError, match="Did you mean 'ultimatum_response'"):
        offering(TASK.study, ANSWERS, "ultimatum_responses")


def test_two_tasks_cannot_share_an_id(monkeypatch):
    get = questions.get
    monkeypatch.setattr(questions, "get", lambda name: replace(get(name), tasks=(TASK,)))
    with pytest.raises(SubrationalError, match="both have a card task with the id"):
        card.built_in.__wrapped__()


def test_samples_of_30_real_people_pass_the_whole_card_about_95_times_in_100(archives, monkeypatch):
    monkeypatch.setenv("SUBRATIONAL_ARCHIVES", str(archives))
    studies = {task.study for task in planted.TASKS.values()}
    offers = [each for study in studies for each in resolve_name(Study(study).offers)()]
    real = {
        o.task: o.answers.set_index("unit")[["item", "action"]]
        for o in offers
        if o.subject == PEOPLE
    }

    def sample(task, seed):
        answers, people = real[task], planted.PEOPLE[task]
        # Tasks with the same people get the same sample.
        rng = np.random.default_rng([seed, people.people])
        picks = pd.Series(rng.choice(np.unique(answers.index), 30), name="unit").reset_index()
        rows = picks.join(answers, on="unit").assign(
            unit=lambda rows: rows["index"] + 30 * people.people
        )
        return measure(Offer(task, "", rows), people, "archive")

    verdicts = [overall_row([sample(task, seed) for task in real])["verdict"] for seed in range(40)]
    assert verdicts.count("like_people") >= 35
    assert set(verdicts) <= {"like_people", "beats_baselines"}
