"""Known answers: by hand, from SciPy, and as recomputed from the studies outside this project."""

import hashlib
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom, wasserstein_distance

from subrational import card, llm
from subrational.card._distance import counts_of, item_distances, shares_of
from subrational.card._measure import Offer
from subrational.card._yardstick import contrast, yardstick
from subrational.llm.questions import CardTask
from support.planted import PEOPLE, TASKS

AMOUNTS = st.lists(st.integers(0, 150), min_size=1, max_size=20)


def counted(task, actions):
    return counts_of(
        task, Offer("", "", pd.DataFrame({"item": task.id, "action": actions})).filled()
    )


@pytest.fixture(scope="module")
def shipped():
    return card.score()


@given(AMOUNTS, AMOUNTS)
def test_an_amount_s_distance_is_wasserstein_over_the_range(first, second):
    task = TASKS["trust_returned"]
    (found,) = item_distances(task, *(shares_of(counted(task, each)) for each in (first, second)))
    assert found == pytest.approx(wasserstein_distance(first, second) / 150)


def test_a_fraction_of_a_dollar_keeps_its_mean():
    assert counted(TASKS["dictator"], [33.25, 100])[0] @ np.arange(101) == pytest.approx(133.25)


def test_the_worth_of_a_fair_coin_s_people_is_binomial():
    task = CardTask("toss", "", {"toss": {}}, {0: "heads", 1: "tails"})
    answers = Offer(
        "", "", pd.DataFrame({"item": "toss", "action": [0, 1] * 50, "unit": range(100)})
    ).filled()
    people = yardstick(task, answers, "")
    for n in (1, 4, 30):
        heads = np.arange(n + 1)
        exact = binom.pmf(heads, n, 0.5) @ np.abs(heads / n - 0.5)
        assert people.curve[n - 1, 0] == pytest.approx(exact, rel=0.04)
    assert people.scale().bar == pytest.approx(5 / 30)
    # One person lies at 0.5, two or three at 0.25, and four or five at 0.1875.
    assert [people.scale().worth(d) for d in (0.6, 0.5, 0.22, 0.17, 0)] == [0, 1, 3, 5, 200]


def test_the_people_are_the_studies():
    assert {id: people.people for id, people in PEOPLE.items()} == {
        **{"ultimatum_response": 715, "ultimatum_offer": 5291, "dictator": 10335},
        **{"trust_sent": 16830, "trust_returned": 1570, "risk": 4098, "patience": 939},
        **{"dilemma": 195, "battle": 195, "bandit": 60},
    }
    accepted = PEOPLE["ultimatum_response"].shares[:, 1]
    assert accepted[[0, 3, 9]] == pytest.approx([0.283, 0.585, 0.991], abs=6e-4)
    assert PEOPLE["risk"].shares[[11, 12], 1] == pytest.approx([0.254, 0.612], abs=6e-4)
    sent, returned = PEOPLE["trust_sent"].shares[0], PEOPLE["trust_returned"].shares[0]
    assert (sent[0], sent[100], returned[:50].sum()) == pytest.approx(
        (0.133, 0.206, 0.309), abs=6e-4
    )
    against_rank = contrast(TASKS["bandit"], TASKS["bandit"].effects[0]) < 0
    assert 1 - PEOPLE["bandit"].shares[against_rank].mean() == pytest.approx(0.645, abs=6e-4)


def test_the_archived_models_have_their_recomputed_worth(shipped):
    rows = shipped.rows.set_index(["task", "subject"])
    recent = rows.loc["ultimatum_response"].query("source == 'econbench'")["worth"]
    assert (len(recent), recent["gpt-5"], (recent <= 1).sum()) == (12, 4, 10)
    sent = rows.loc["trust_sent"]
    assert sent.loc[["random", "gpt-4o"], "worth"].tolist() == [8, 1]
    davinci = rows.loc[("risk", "text-davinci-002")]
    assert davinci["verdict"] == "withheld"
    assert "changes 30% of its answers" in davinci["reason"]


def test_moves_count_by_how_often_people_met_them(shipped):
    counts = PEOPLE["dilemma"].counts
    found = shipped.rows.query("task == 'dilemma' and subject == 'maximiser'")["distance"].item()
    assert found == pytest.approx(counts[:, 0].sum() / counts.sum())


def test_the_whole_card_has_its_recomputed_figures(shipped):
    whole = shipped.overall.set_index("subject")
    expected = {
        "panel": (0.327, 0),
        "panel as personas": (0.196, 2),
        "random": (0.192, 2),
        "noisy": (0.143, 4),
    }
    for subject, figures in expected.items():
        assert tuple(whole.loc[subject, ["distance", "worth"]]) == pytest.approx(figures, abs=6e-4)
    panel = whole.query("evidence == 'panel'")
    assert panel[["way", "verdict"]].to_numpy().tolist() == [
        ["itself", "no_better"],
        ["persona", "no_better"],
    ]
    assert shipped.people["thirty_people"].mean() == pytest.approx(0.055, abs=1e-3)
    assert whole.loc["noisy", "people_bar"] == pytest.approx(0.066, abs=1e-3)
    assert set(whole["evidence"]) == {"panel", "recorded", "simulated"}
    assert set(whole.query("evidence == 'recorded'")["verdict"]) == {"withheld"}
    assert card.score("panel", tasks=list(TASKS)[1:]).overall.empty


def test_the_panel_is_nearer_as_personas_on_every_task(shipped):
    by_way = shipped.rows.query("evidence == 'panel'").pivot_table("distance", "task", "way")
    assert len(by_way) == 10 and (by_way["persona"] < by_way["itself"]).all()
    answers = llm.load("card", "panel")
    assert answers["action"].notna().sum() == 4800
    assert answers.groupby(answers["persona"] == "none")["respondent"].nunique().tolist() == [
        30,
        18,
    ]


def test_other_people_have_their_recomputed_distances(shipped):
    rows = shipped.rows.query("kind == 'people'").set_index("subject")
    expected = {
        "by stated thresholds": (0.287, 0),
        "other dictator games": (0.075, 8),
        "Bereby-Meyer and Roth": (0.074, 7),
        "Kunreuther": (0.087, 5),
        "Andreoni and Miller": (0.075, 7),
    }
    for name, figures in expected.items():
        found = tuple(rows.loc[f"people, {name}", ["distance", "worth"]])
        assert found == pytest.approx(figures, abs=6e-4)
    parts = rows.loc[["people, one experiment", "people, one framing"], "distance"]
    assert parts.tolist() == pytest.approx([0.117, 0.106], abs=6e-4)
    assert rows.loc["people, one country", "verdict"] == "like_people"
    assert rows.loc["people, Kunreuther", ["low", "high"]].isna().all()


@pytest.mark.parametrize("people", PEOPLE.values(), ids=PEOPLE)
def test_no_mixture_on_a_fine_grid_is_nearer_than_the_noisy_baseline(people):
    players = people.baselines(weights := people.weights())
    nearest = min(
        people.distance(
            part * players[rule].shares + (1 - part) * players["random"].shares, weights
        )
        for rule in ("maximiser", "constant")
        for part in np.linspace(0, 1, 201)
    )
    assert nearest - 0.002 < players["noisy"].distance <= nearest + 1e-12


def test_a_task_s_bar_comes_from_whole_people_with_no_stand_ins():
    task = CardTask("tosses", "", {str(n): {} for n in range(100)}, {0: "heads", 1: "tails"})
    one_each = pd.DataFrame({"item": np.repeat(list(task.items), 2), "action": [0, 1] * 100})
    people = yardstick(task, one_each.assign(unit=range(200), weight=1.0), "")
    # Thirty of them leave nearly every item that they reach with a single answer.
    assert people.scale().bar == pytest.approx(0.5)


def test_every_row_is_coherent(shipped):
    rows = pd.concat([shipped.rows, shipped.overall], ignore_index=True).dropna(subset="high")
    assert rows["low"].between(0, rows["distance"]).all()
    assert rows["high"].between(rows["distance"], 1).all()
    assert (rows.query("kind == 'baseline'").groupby("task").size() == 4).all()
    assert (rows["verdict"].isin(["withheld", "unclear"]) == (rows["reason"] != "")).all()
    passed = rows[rows["verdict"].isin(["like_people", "beats_baselines"])]
    assert (passed["high"] < passed["nearest_baseline"]).all()
    failed = rows.query("verdict == 'no_better'")
    assert (failed["distance"] > failed["people_bar"]).all()
    assert (failed["distance"] >= failed["nearest_baseline"] - 1e-9).all()
    assert shipped.effects[["low", "high"]].abs().max().max() <= 1 + 1e-12
    assert shipped.effects.query("subject == 'random'")["size"].abs().max() < 1e-9
    assert all(low > 0 for people in PEOPLE.values() for _, low, _ in people.effects.values())


@pytest.mark.parametrize("task", TASKS.values(), ids=TASKS)
def test_every_item_is_asked_in_three_wordings_with_order_counterbalanced(task):
    askings = list(task.askings())
    assert len({each.prompt for each in askings}) == len(askings)
    table = pd.DataFrame(askings).assign(first=[next(iter(a.options.values())) for a in askings])
    assert table.groupby("item")["wording"].agg(set).tolist() == [
        {"plain", "paraphrase", "disguise"}
    ] * len(task.items)
    if not task.is_amount:
        assert (table["first"] == table["order"]).all()
        assert set(table.groupby(["item", "wording"])["order"].mean()) == {0.5}


def test_the_questions_of_protocol_1_keep_their_bytes():
    asked = [[task.id, *each] for task in TASKS.values() for each in task.askings()]
    assert hashlib.sha256(json.dumps(asked).encode()).hexdigest()[:16] == "3901d3cbeb96ec68"
