"""The four experiments that ask single questions, against the panel that first answered them."""

import re

import pytest

from subrational import experiments, llm
from subrational.llm.running.design import make_design

GRID = {"ultimatum": 176, "marshmallow": 64, "gamble": 40, "procrastination": 32}


def questions(chapter):
    experiment = experiments.get(chapter)
    return [next(episode) for episode in experiment.episodes(make_design(experiment), 0)]


def up_to_name_and_order(system, prompt):
    order = re.compile(r"(?<=Answer with )(\w+) or (\w+)")
    return (
        re.sub(r"^You are \w+,", "You are Sam,", system),
        order.sub(lambda match: " or ".join(sorted(match.groups())), prompt),
    )


@pytest.mark.parametrize("chapter", GRID)
def test_every_text_that_the_panel_saw_is_regenerated_in_its_place(chapter):
    asked = {
        (q.persona, q.wording, *up_to_name_and_order(q.system, q.prompt)): q
        for q in questions(chapter)
    }
    for row in llm.load(chapter).to_dict("records"):
        text = up_to_name_and_order(row["system"], row["prompt"])
        question = asked[row["persona"], row["wording"], *text]
        assert question.options[row["reply"]] == row["action"]
        for name, value in {**question.state, **question.traits}.items():
            assert row[name] == (tuple(value) if isinstance(value, list) else value)


@pytest.mark.parametrize("chapter", GRID)
def test_all_four_wordings_are_asked_and_no_two_questions_read_alike(chapter):
    asked = questions(chapter)
    assert {q.wording for q in asked} == {"classic", "swapped", "paraphrase", "disguised"}
    assert len({(q.system, q.prompt) for q in asked}) == len(asked) == GRID[chapter]


@pytest.mark.parametrize("chapter", ["ultimatum", "marshmallow", "gamble"])
def test_swapping_changes_only_the_order(chapter):
    classic, swapped = (
        [
            (up_to_name_and_order(q.system, q.prompt), q.options)
            for q in questions(chapter)
            if q.wording == wording
        ]
        for wording in ("classic", "swapped")
    )
    assert classic == swapped


def test_swapped_days_run_from_last_to_first():
    first = next(q for q in questions("procrastination") if q.wording == "swapped")
    assert first.prompt.endswith("from day 4 back to day 1: 13, 8, 5, 3.")
    assert first.options == {"1": 1, "2": 2, "3": 3, "4": 4}
