import pandas as pd
import pytest

from subrational import SubrationalError, imitation, solver
from subrational.envs import UltimatumEnv

THRESHOLDS = {11: 1, 12: 5, 13: 3, 14: 3}


@pytest.fixture(scope="module")
def policy():
    rows = [(who, o, int(o >= least)) for who, least in THRESHOLDS.items() for o in range(11)]
    table = pd.DataFrame(rows, columns=["respondent", "offer", "action"])
    return imitation.fit(table, ["respondent", "offer"])


def test_each_agent_answers_as_its_respondent_did(policy):
    market = imitation.population(policy, "respondent", 40)
    assert set(market.members["respondent"]) == set(THRESHOLDS)
    for who, agent in zip(market.members["respondent"], market.agents, strict=True):
        least = THRESHOLDS[who]
        assert [agent.probabilities([offer])[1] for offer in (least - 1, least)] == [0, 1]


def test_a_population_takes_a_seat_as_its_average_agent(policy):
    market = imitation.population(policy, ["respondent"], 1000)
    willing = (market.members["respondent"] != 12).mean()
    assert willing == pytest.approx(0.75, abs=0.05)
    assert solver.solve(UltimatumEnv(partner=market)).value == pytest.approx(7 * willing)


def test_a_table_sets_the_mix_and_a_seed_the_draw(policy):
    mix = pd.DataFrame({"respondent": [11, 12, 13], "weight": [9, 1, 0], "town": list("abc")})
    first, again, other = (imitation.population(policy, mix, 2000, seed=s) for s in (0, 0, 1))
    assert first.members["town"].value_counts(normalize=True).to_dict() == pytest.approx(
        {"a": 0.9, "b": 0.1}, abs=0.03
    )
    assert first.members.equals(again.members)
    assert not first.members.equals(other.members)


@pytest.mark.parametrize(
    ("among", "size", "message"),
    [
        ("respondant", 5, "Did you mean 'respondent'"),
        ("respondent", 10**9, "size"),
        (pd.DataFrame({"town": ["a"]}), 5, "row of traits"),
        (pd.DataFrame({"respondent": [99]}), 5, "Unknown respondent 99"),
        (pd.DataFrame({"respondent": [11], "weight": [0]}), 5, "above 0"),
    ],
)
def test_bad_input_is_named(policy, among, size, message):
    with pytest.raises(SubrationalError, match=message):
        imitation.population(policy, among, size).probabilities({"offer": 1})


@pytest.mark.parametrize("samples", [1, 7, 500])
def test_a_model_counts_as_the_stated_people_however_often_it_was_asked(samples):
    people = pd.DataFrame({"email": list("abcd"), "offer": [1, 1, 1, 2], "action": 0})
    model = pd.DataFrame({"offer": [1, 2] * samples, "action": 1})
    mixed = imitation.mix(people, model, "offer", counts_as=3)
    assert "email" not in mixed
    fitted = imitation.fit(mixed, "offer").fitted.query("action == 1")
    assert fitted["frequency"].tolist() == pytest.approx([3 / 6, 3 / 4])


def test_answers_that_do_not_match_are_not_mixed():
    people = pd.DataFrame({"offer": [1], "action": 0, "pot": 10})
    for model, message in [(people.assign(action="reject"), "text"), (people.assign(pot=1), "pot")]:
        with pytest.raises(SubrationalError, match=message):
            imitation.mix(people, model, "offer", counts_as=3)


def test_a_state_called_source_is_not_overwritten():
    answers = pd.DataFrame({"source": ["bank", "friend"], "action": [0, 1]})
    with pytest.raises(SubrationalError, match="'source'"):
        imitation.mix(answers, answers, "source", counts_as=1)
