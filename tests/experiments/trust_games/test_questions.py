import json
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from subrational import llm
from subrational.errors import SubrationalError
from subrational.experiments import Design
from subrational.experiments.trust_games import EXPERIMENT, generate_personas


def ask(conditions, wording="direct", personas=2, answer=lambda question: 1, opponent=None):
    """Every question of a design, when `answer` replies."""
    chosen = dict(list(EXPERIMENT.personas.items())[:personas])
    design = Design(chosen, {wording: EXPERIMENT.wordings[wording]}, tuple(conditions), opponent)
    questions = []
    for episode in EXPERIMENT.episodes(design, 0):
        reply = None
        while True:
            try:
                questions.append(episode.send(reply))
            except StopIteration:
                break
            reply = answer(questions[-1])
    return questions


@given(st.integers(0, 10**6))
def test_personas_are_distinct_and_evenly_spread(seed):
    personas = generate_personas(seed=seed)
    assert personas == generate_personas(seed=seed) != generate_personas(seed=seed + 1)
    assert len(personas) == 53
    for trait, kinds in {"age": 53, "gender": 2, "job": 18, "temperament": 6}.items():
        counts = Counter(persona.traits[trait] for persona in personas.values()).values()
        assert len(counts) == kinds
        assert max(counts) - min(counts) <= 1


@pytest.mark.parametrize("wording", EXPERIMENT.wordings)
def test_the_full_design_asks_each_question_once(wording):
    questions = ask(EXPERIMENT.conditions, wording, personas=53)
    assert Counter(question.state["game"] for question in questions) == {
        "trust": 53 * 13,
        "dictator": 53,
        "map_trust": 530,
        "risky_dictator": 530,
        "lottery_people": 53,
        "lottery_gamble": 53,
        "repeated_trust": 27 * 14,
    }
    assert len({(q.persona, json.dumps(q.state)) for q in questions}) == len(questions)
    assert not any("{" in question.prompt for question in questions)


def test_a_probe_adds_one_sentence():
    plain, probed = ask(["trust", "female"], personas=1)
    assert probed.prompt.replace(" The other person is a woman.", "") == plain.prompt


@pytest.mark.parametrize(
    ("wording", "risky", "line"), [("direct", "B", "a random draw"), ("market", "A", "wait a day")]
)
def test_the_risky_letter_means_trust(wording, risky, line):
    (question,) = ask(["lottery_gamble"], wording, personas=1)
    assert f"Option {risky}: {line}" in question.prompt
    assert "46%" in question.prompt
    assert question.options == {"A": risky == "A", "B": risky == "B"}


def test_reasoning_is_written_only_where_it_is_asked_for():
    plain, stepwise = ask(["trust", "step_by_step"], personas=1)
    (bdi,) = ask(["trust"], "bdi", personas=1)
    assert (plain.marker, stepwise.marker, bdi.marker) == ("", "Decision:", "Decision:")
    assert all(word in bdi.prompt for word in ("Belief", "Desire", "Intention"))


def test_both_seats_see_earlier_rounds_and_the_return_is_bounded():
    questions = ask(["repeated_trust"], answer=lambda q: 4 if q.seat else 2.5, opponent="other")
    sender, returner = questions[2:4]
    assert "Round 1: you gave $2.5 and got $4 back." in sender.prompt
    assert "Round 1: they gave $2.5 and you gave $4 back." in returner.prompt
    assert (returner.bounds, max(returner.options.values())) == ((0, 7.5), 7)
    assert (returner.seat, returner.state["partner"]) == (1, sender.persona)
    assert returner.state["opponent"] == "other"


def test_a_returner_who_received_nothing_is_not_asked():
    assert [q.seat for q in ask(["repeated_trust"], answer=lambda q: 0)] == [0] * 7


@pytest.mark.parametrize("seat", [0, 1])
def test_an_unreadable_answer_ends_the_match(seat):
    assert len(ask(["repeated_trust"], answer=lambda q: None if q.seat == seat else 1)) == seat + 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"map_trust": "{safe} or {risky}?"}, "map_trust must have these blanks"),
        ({"ask_return": "{sent} {received} {"}, "ask_return must have these blanks"),
        ({"ask_return": "{sent:d} {received}"}, "ask_return must have these blanks"),
        ({"risky_letter": "C"}, "A or B"),
        ({"trust": 3}, "must be text"),
    ],
)
def test_a_broken_wording_is_refused(change, message):
    with pytest.raises(SubrationalError, match=message):
        replace(EXPERIMENT.wordings["direct"], **change)


def test_a_dry_run_counts_both_seats(tmp_path):
    report = llm.record("trust_games", "any", local=True, dry_run=True, cache=tmp_path)
    assert report.missing == 53 * 36 + 27 * 14
