import numpy as np
import pandas as pd
import pytest

from subrational import SubrationalError, imitation, llm
from subrational.envs import UltimatumEnv
from subrational.imitation._across_actions import _BANDWIDTHS, choose_bandwidth, smooth
from subrational.solver import solve


def responders(thresholds):
    rows = [(i, o, int(o >= t)) for i, t in enumerate(thresholds) for o in range(0, 11, 2)]
    return pd.DataFrame(rows, columns=["respondent", "offer", "action"])


def amounts(values, **options):
    return imitation.fit(pd.DataFrame({"action": values}), [], **options)


def test_two_actions_give_back_the_frequencies():
    policy = imitation.fit(responders([2, 4, 4, 6]), ["offer"])
    accepted = policy.fitted.query("action == 1")
    for column in ("frequency", "density", "probability"):
        assert accepted[column].tolist() == pytest.approx([0, 0.25, 0.75, 1, 1, 1], abs=2e-3)


def test_it_answers_between_demonstrated_states_and_takes_a_seat():
    policy = imitation.fit(responders([2, 4, 4, 6]), ["offer"])
    curve = [policy.probabilities({"offer": offer})[1] for offer in np.arange(0, 10.1, 0.5)]
    assert np.diff(curve).min() > -1e-3
    assert 0.25 < policy.probabilities({"offer": 3})[1] < 0.75
    assert solve(UltimatumEnv(partner=policy)).table[0].argmax() in (4, 5)


def test_a_change_of_currency_changes_nothing():
    rng = np.random.default_rng(0)
    dollars = pd.DataFrame({"pot": np.repeat([5, 10], 30), "action": rng.binomial(10, 0.4, 60)})
    first = imitation.fit(dollars, ["pot"], actions=range(11))
    second = imitation.fit(dollars * 100, ["pot"], actions=range(0, 1001, 100))
    assert first.bandwidth > 0
    assert second.bandwidth == pytest.approx(100 * first.bandwidth)
    assert first.probabilities({"pot": 7}) == pytest.approx(
        second.probabilities({"pot": 700}), abs=1e-3
    )


def test_unordered_actions_leak_nothing_to_their_neighbours():
    policy = amounts(["a", "c", "a", "d"], actions=["a", "b", "c", "d"])
    assert policy.probabilities({}) == pytest.approx([0.5, 0, 0.25, 0.25], abs=1e-3)


def test_a_unanimous_state_stays_unanimous():
    policy = amounts([5] * 8, actions=range(11), bandwidth=2)
    assert policy.fitted["density"].tolist() == np.eye(11)[5].tolist()


def test_a_vanishing_bandwidth_gives_the_frequencies():
    assert amounts([1, 1, 2, 3], bandwidth=1e-300).probabilities({}).tolist() == [0.5, 0.25, 0.25]


def test_a_demonstration_at_a_bound_keeps_its_weight():
    density = amounts([0, 10], actions=range(21), bandwidth=1).fitted["density"]
    assert density[:5].sum() == pytest.approx(0.5, abs=1e-4)


def test_two_sharp_peaks_get_no_mass_between_them():
    density = amounts([1] * 12 + [20] * 3 + [25] + [50] * 12, actions=range(101)).fitted["density"]
    assert density[5:16].sum() + density[30:46].sum() < 0.01


@pytest.mark.parametrize("seed", range(4))
def test_the_bandwidth_is_the_one_that_refitting_without_each_answer_picks(seed):
    answers = np.random.default_rng(seed).binomial(10, 0.5, 14)
    positions, one_hot = np.linspace(0, 1, 11), np.eye(11)
    counts = one_hot[answers].sum(axis=0)

    def error(bandwidth):
        gaps = smooth(counts - one_hot[answers], positions, bandwidth) - one_hot[answers]
        return np.sum(np.square(gaps))

    chosen = choose_bandwidth(counts[None], np.zeros((1, 11)), positions)
    assert error(chosen) == pytest.approx(min(map(error, _BANDWIDTHS)))


def test_weights_count_like_repeated_rows_and_unreadable_rows_like_none():
    weighted = pd.DataFrame({"action": [1, 2, 4, np.nan], "weight": [3, 1, 2, 9]})
    assert imitation.fit(weighted, []).probabilities({}) == pytest.approx(
        amounts([1, 1, 1, 2, 4, 4]).probabilities({})
    )


def test_held_out_error_known_answer():
    # The two respondents disagree at two of six offers, where each predicts the other wrongly.
    errors = imitation.held_out_error(responders([2, 6]), ["offer"])["held-out error"]
    assert errors.tolist() == pytest.approx([2 / 3, 2 / 3, 2 / 3, 0.5], abs=1e-3)
    assert imitation.held_out_error(responders([2]), ["offer"])["held-out error"].isna().all()


def test_bad_input_is_named():
    table = responders([2]).assign(persona="fair")
    policy = imitation.fit(table, ["persona", "offer"])
    for call, message in [
        (lambda: policy.given(persona="fare").probabilities({"offer": 1}), "Did you mean 'fair'"),
        (lambda: policy.probabilities({"offer": 1}), "lacks 'persona'"),
        (lambda: imitation.fit(table, ["ofer"]), "Unknown column"),
        (lambda: imitation.fit(table, ["offer"], actions=[1, 2]), "Unknown action 0"),
        (lambda: imitation.fit(table.assign(action=np.nan), ["offer"]), "readable"),
        (lambda: imitation.fit(table.assign(weight=-1), ["offer"]), "at least 0"),
        (lambda: imitation.fit(table, ["offer"], log_scale=["offer"]), "above 0"),
        (lambda: policy.probabilities({"persona": ["fair"], "offer": 1}), "Unknown persona"),
        (lambda: policy.predict(np.array([1])), "table of states"),
        (lambda: imitation.fit(table.assign(weight=1e200), ["offer"]), "too large"),
        (lambda: amounts([1, np.inf]), "finite"),
        (lambda: amounts(range(2002)), "at most 2,001 actions"),
        (lambda: amounts(["a", "b"], bandwidth=1), "Unordered"),
    ]:
        with pytest.raises(SubrationalError, match=message):
            call()


def test_held_out_error_scores_states_and_labels_that_nobody_else_had():
    rng = np.random.default_rng(0)
    coins = pd.DataFrame({"respondent": np.arange(400) % 8, "price": rng.random(400)})
    coins = coins.assign(action=rng.integers(2, size=400), name=coins["respondent"].astype(str))
    shared = pd.DataFrame({"respondent": range(8), "price": 2.0, "action": 1, "name": "all"})
    for state in ("price", ["price", "name"]):
        errors = imitation.held_out_error(pd.concat([coins, shared]), state)["held-out error"]
        assert errors.tolist() == pytest.approx([0.5] * 4, abs=0.06)


def test_the_traders_held_out_error():
    errors = imitation.held_out_error(llm.load("trader"), ["persona", "gain", "day"])
    assert errors.set_index("method")["held-out error"]["imitation policy"] < 0.095 * 1.1
