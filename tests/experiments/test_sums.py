"""The ultimatum's pot and the gamble's stake."""

import re
from dataclasses import replace
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from subrational.errors import SubrationalError
from subrational.llm.questions import Design, Persona, get


def questions(chapter, wordings=None, traits=None, **parameters):
    experiment = get(chapter)
    personas = {"someone": Persona("", traits or {})}
    design = Design(personas, wordings or experiment.wordings, parameters=parameters)
    return [next(episode) for episode in experiment.episodes(design, 0)]


def sums(text):
    return [Decimal(x.replace(",", "")) for x in re.findall(r"\$(\d(?:[\d,]*\d)?(?:\.\d+)?)", text)]


@given(st.integers(1, 10**9))
def test_the_shares_always_make_up_the_pot(dimes):
    asked = questions("ultimatum", pot=dimes / 10)
    for number, question in enumerate(asked):
        pot, kept, offer = sums(question.prompt)
        assert pot == kept + offer == Decimal(dimes) / 10
        assert offer == pot * (number % 11) / 10 == Decimal(str(question.state["offer"]))


def test_a_set_sum_has_a_state_of_its_own_and_the_default_has_none():
    assert questions("ultimatum", pot=100.0)[2].state == {"offer": 20, "pot": 100}
    assert questions("ultimatum", pot=10.0) == questions("ultimatum")
    assert questions("gamble", traits={"role": "loser"})[0].state == {"epsilon": 0}


def test_every_story_follows_the_stake_and_a_persona_with_no_role_gets_both():
    asked = questions("gamble", stake=1250.5)
    assert len(asked) == 4 * 2 * 5
    assert asked[5].state == {"epsilon": 0, "role": "loser", "stake": 1250.5}
    assert all(set(sums(q.prompt)) - {0} == {Decimal("1250.5"), 2501} for q in asked)


@pytest.mark.parametrize("pot", [0, -5, 0.25, "ten", True, float("nan"), 1e12])
def test_a_bad_pot_is_refused(pot):
    with pytest.raises(SubrationalError, match="pot must be"):
        questions("ultimatum", pot=pot)


def test_a_wording_that_fixes_the_pot_cannot_be_given_another():
    classic = get("ultimatum").wordings["classic"]
    own = {"own": replace(classic, situation="Split 10 euros, {{pot}}.")}
    assert questions("ultimatum", own)[0].prompt.startswith("Split 10 euros, {pot}.")
    with pytest.raises(SubrationalError, match=r"must use \{pot\}"):
        questions("ultimatum", own, pot=20)
