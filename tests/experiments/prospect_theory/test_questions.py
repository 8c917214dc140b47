from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from subrational import llm
from subrational.errors import SubrationalError
from subrational.experiments import Design
from subrational.experiments.prospect_theory import EXPERIMENT, answers, estimates
from subrational.experiments.prospect_theory.lotteries import PRICE_LISTS
from support import prospects

PANEL = llm.load("prospect_theory")
CLASSIC = PANEL[PANEL["wording"] == "classic"]


def questions(wordings, conditions=()):
    chosen = {name: EXPERIMENT.wordings[name] for name in wordings}
    design = Design(EXPERIMENT.personas, chosen, conditions)
    return [next(episode) for episode in EXPERIMENT.episodes(design, 0)]


def test_every_question_of_the_panel_can_be_asked_again_in_the_same_words():
    asked = {question.prompt: question.state for question in questions(EXPERIMENT.wordings)}
    for row in PANEL.drop_duplicates(["prompt", "design"]).to_dict("records"):
        state = asked[row["prompt"]]
        assert all(np.array_equal(row[key], value) for key, value in state.items())
    assert {question.prompt for question in questions(["classic"])} <= set(PANEL["prompt"])


@pytest.mark.parametrize(
    ("condition", "count"),
    [
        ("certainty_equivalent", 56),
        ("break_even_gain", 4),
        ("price_list", 35),
        ("mixed_gamble", 50),
    ],
)
def test_a_condition_asks_only_its_own_questions(condition, count):
    asked = questions(["classic"], (condition,))
    assert len(asked) == 2 * count
    assert {question.state["method"] for question in asked} == {condition}


def test_swapping_the_letters_keeps_the_meaning_of_the_actions():
    first = questions(["swapped"], ("price_list",))[0]
    assert first.prompt.endswith("A: 10% win $68, 90% win $5. B: 30% win $40, 70% win $10.")
    assert first.options == {"B": 0, "A": 1}


@pytest.mark.parametrize(
    ("agent", "rows"),
    [((1, 1, 1), [7, 1, 2]), ((0.7, 0.7, 2), [7, 7, 4]), ((0.59, 0.74, 2.63), [8, 8, 5])],
)
def test_known_agents_switch_at_the_known_rows(agent, rows):
    gaps = prospects.advantages(prospects.one_curve(*agent, "prelec"), PRICE_LISTS.values())
    riskier = [key for key, gap in zip(PRICE_LISTS, gaps, strict=True) if gap > 0]
    assert [min(row for s, row in riskier if s == series) for series in (1, 2, 3)] == rows


def test_no_answer_is_lost_on_the_way_to_a_fit():
    tables = (answers.certainty_equivalents, answers.price_lists, answers.mixed_gambles)
    assert [len(tabulate(PANEL)) for tabulate in tables] == [1120 + 224, 1400, 400]
    matched = answers.certainty_equivalents(CLASSIC.query("persona == 'ordinary'")).query(
        "certainty_equivalent == 0"
    )
    assert (-matched["outcome_1"] / matched["outcome_2"]).mean() == pytest.approx(2.24, abs=5e-3)


def test_the_coin_tosses_bound_loss_aversion():
    bounds = estimates.toss_bounds(PANEL).set_index("respondent")[["low", "high"]]
    assert bounds.loc[41].tolist() == pytest.approx([44 / 28, 20 / 12])
    assert bounds.loc[43].tolist() == pytest.approx([20 / 22, 20 / 18])


def test_the_design_effect_covers_every_gap_that_the_bounds_allow():
    bounds = pd.DataFrame(
        [("smaller_losses", 2, 3), ("symmetric", 1, 1.5)] * 3, columns=["design", "low", "high"]
    )
    assert estimates.design_effect(bounds) == pytest.approx((1.25, 0.5, 2))


def test_a_task_that_was_not_recorded_has_no_fit():
    found = estimates.measure(CLASSIC.query("method == 'mixed_gamble'"))
    assert set(found["status"]) == {"no fit"}
    assert found["estimate"].isna().all()


def test_pooling_leaves_out_what_is_not_an_estimate():
    rows = [
        (model, method, value * size, "estimated")
        for model, size in [("a", 1), ("b", 2), ("c", 4)]
        for method, value in [("one", 0.25), ("two", 0.5)]
    ]
    table = pd.DataFrame(
        [*rows, ("d", "one", 0.01, "on_bound")], columns=["model", "method", "estimate", "status"]
    )
    ends = {"low": table["estimate"] / 1.1, "high": table["estimate"] * 1.1}
    found = estimates.pool(table.assign(parameter="alpha", persona="", **ends), "alpha")
    assert (found.estimates, found.studies, found.levels) == (6, 3, 3)
    assert np.exp([found.at(method=way).estimate for way in ("one", "two")]) == pytest.approx(
        [0.5, 1]
    )


@pytest.mark.parametrize("change", [{"riskier": "A"}, {"accept": "Decline"}])
def test_one_word_cannot_name_both_answers(change):
    design = Design(EXPERIMENT.personas, {"own": replace(EXPERIMENT.wordings["classic"], **change)})
    with pytest.raises(SubrationalError, match="each word must differ"):
        list(EXPERIMENT.episodes(design, 0))
