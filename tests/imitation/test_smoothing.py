import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.neighbors import KernelDensity

from subrational import SubrationalError, imitation

STATE = ["age", "offer"]
RULES = {
    "gentle": lambda age, offer: expit(0.4 * (offer - 5) + age - 0.5),
    "threshold rises with age": lambda age, offer: expit(1.2 * (offer - 2 - 3 * age)),
    "steep": lambda age, offer: expit(3 * (offer - 1 - 7 * age)),
    "middle-aged are strictest": lambda age, offer: expit(offer - 2 - 16 * age * (1 - age)),
}


def grid(ages):
    levels = [np.linspace(0, 1, ages), range(11)]
    return pd.MultiIndex.from_product(levels, names=STATE).to_frame(index=False)


def sampled(states, rule, seed=0, samples=1):
    rows = states.loc[states.index.repeat(samples)]
    draws = np.random.default_rng(seed).random(len(rows))
    return rows.assign(action=(draws < rule(rows["age"], rows["offer"])).astype(int))


def weighted(states, chances, total=1):
    sides = [(0, 1 - chances), (1, chances)]
    return pd.concat([states.assign(action=a, weight=total * share) for a, share in sides])


def accepts(policy, states):
    return policy.predict(states)["probability"].to_numpy()[1::2]


@pytest.mark.parametrize(("seed", "name"), list(enumerate(RULES)))
def test_one_sample_a_state_recovers_the_rule(seed, name):
    states, rule = grid(200), RULES[name]
    answers, truth = sampled(states, rule, seed), rule(states["age"], states["offer"])
    error = np.abs(accepts(imitation.fit(answers, STATE), states) - truth).mean()
    assert error < 0.04
    assert error < np.abs(answers["action"] - truth).mean() / 2.5


def test_cells_that_nobody_was_asked_are_filled_in():
    states, rule = grid(200), RULES["threshold rises with age"]
    policy = imitation.fit(sampled(states, rule).sample(frac=0.3, random_state=0), STATE)
    assert np.abs(accepts(policy, states) - rule(states["age"], states["offer"])).mean() < 0.04


def test_columns_that_do_not_matter_are_ignored():
    rng = np.random.default_rng(0)
    states = pd.DataFrame(rng.random((400, 8))).add_prefix("trait ")
    truth = expit(6 * (states["trait 7"] - 0.5))
    policy = imitation.fit(states.assign(action=1 * (rng.random(400) < truth)), list(states))
    assert np.abs(accepts(policy, states) - truth).mean() < 0.1


def test_labels_learn_from_each_other_and_keep_their_differences():
    states, rule = grid(100), RULES["steep"]
    answers = sampled(states, rule).astype({"age": str})
    truth = rule(states["age"], states["offer"])
    error = np.abs(accepts(imitation.fit(answers, STATE), answers[STATE]) - truth).mean()
    assert error < np.abs(answers.groupby("offer")["action"].transform("mean") - truth).mean() / 2


@pytest.mark.parametrize("lapse", [0, 0.05])
def test_a_sharp_threshold_with_many_samples_stays_sharp(lapse):
    def rule(age, offer):
        return np.where(offer >= np.where(age > 0.5, 6, 3), 1 - lapse, lapse)

    states = grid(20)
    policy = imitation.fit(sampled(states, rule, samples=100), STATE)
    gaps = accepts(policy, states) - rule(states["age"], states["offer"])
    assert np.abs(gaps).max() <= 2 * lapse


def test_a_rule_with_no_noise_is_kept_whole():
    states = grid(20)
    answers = states.assign(action=(states["offer"] > 8 * states["age"]).astype(int))
    assert accepts(imitation.fit(answers, STATE), states).tolist() == answers["action"].tolist()


def test_one_odd_state_with_many_answers_keeps_them():
    states = grid(30)
    odd = pd.DataFrame({"age": 0.0, "offer": 10, "action": [0] * 45 + [1] * 4})
    policy = imitation.fit(pd.concat([sampled(states, RULES["gentle"]), odd]), STATE)
    chances = policy.fitted.query("age == 0 and offer == 10")
    assert chances["probability"].tolist() == pytest.approx([0.9, 0.1], abs=0.01)
    assert 0.02 < policy.probabilities({"age": 1, "offer": 5})[1] < 0.98


@pytest.mark.parametrize("total", [1, 0.9])
def test_exact_chances_are_kept_however_rough(total):
    states = grid(20)
    chances = np.random.default_rng(0).random(len(states))
    chances[7] = 1
    policy = imitation.fit(weighted(states, chances, total), STATE)
    assert accepts(policy, states) == pytest.approx(chances)


def test_a_histogram_keeps_its_peaks():
    counts = np.array([[900, 5, 5, 80, 10], [10, 5, 900, 5, 80]] * 4)
    table = pd.DataFrame(counts).stack().rename_axis(["x", "action"]).reset_index(name="weight")
    fitted = imitation.fit(table, ["x"]).fitted
    assert fitted["probability"].to_numpy() == pytest.approx(counts.ravel() / 1000, abs=0.005)


def test_lone_amounts_are_smoothed_across_states_and_actions():
    ages = np.arange(300)
    amounts = np.random.default_rng(0).normal(30 + ages / 7, 8).round()
    policy = imitation.fit(pd.DataFrame({"age": ages, "action": amounts}), ["age"])
    assert policy.bandwidth > 2
    for age in (70, 210):
        assert policy.probabilities({"age": age}) @ policy.actions == pytest.approx(
            30 + age / 7, abs=3
        )


def test_it_equals_scikit_learns_estimate_over_the_joint_space():
    answers = sampled(grid(30), RULES["gentle"])
    policy = imitation.fit(answers, STATE)
    points = (answers[STATE].rank(method="dense") / pd.Series(policy.state_width)).to_numpy()
    masses = [
        len(part) * np.exp(KernelDensity(bandwidth=1).fit(part).score_samples(points))
        for part in (points[answers["action"] == action] for action in (0, 1))
    ]
    assert accepts(policy, answers[STATE]) == pytest.approx(masses[1] / sum(masses), abs=1e-5)


def test_units_and_the_order_of_rows_change_nothing():
    answers = sampled(grid(30), RULES["gentle"])
    other = answers.assign(age=answers["age"] * 365 + 7, offer=answers["offer"] / 1e6)
    first, second = imitation.fit(answers, STATE), imitation.fit(other[::-1], STATE)
    assert first.probabilities({"age": 0.31, "offer": 2.5}) == pytest.approx(
        second.probabilities({"age": 0.31 * 365 + 7, "offer": 2.5e-6})
    )


def test_no_bandwidth_means_plain_frequencies():
    fitted = imitation.fit(sampled(grid(30), RULES["gentle"]), STATE, bandwidth=0).fitted
    assert fitted["probability"].tolist() == fitted["frequency"].tolist()


def test_too_many_states_are_refused():
    with pytest.raises(SubrationalError, match="at most 25,000 different states"):
        imitation.fit(pd.DataFrame({"x": range(25_001), "action": 0}), ["x"])


@pytest.mark.parametrize("labels", [3, 40])
def test_set_widths_give_the_product_kernel_written_out(labels):
    rng = np.random.default_rng(labels)
    table = pd.DataFrame(
        {
            "who": rng.integers(labels, size=200).astype(str),
            "x": rng.permutation(200),
            "action": rng.integers(3, size=200),
        }
    )
    widths = {"who": 0.6, "x": 9.0}
    policy = imitation.fit(table, ["who", "x"], state_width=widths, ordered=False)
    assert policy.state_width == pytest.approx(widths)
    for who, x in table[["who", "x"]].to_numpy()[:5]:
        steps = ((table["who"] != who) / 0.6) ** 2 + ((table["x"] - x) / 9) ** 2
        weights = np.exp(-steps / 2).groupby(table["action"]).sum()
        assert policy.probabilities([who, x]) == pytest.approx(weights / weights.sum())


def test_the_width_across_states_runs_from_frequencies_to_one_share():
    answers = sampled(grid(10), RULES["gentle"])
    narrow, wide = (imitation.fit(answers, STATE, state_width=width) for width in (0, 1e5))
    assert accepts(narrow, answers[STATE]).tolist() == answers["action"].tolist()
    assert accepts(wide, answers[STATE]) == pytest.approx(answers["action"].mean())


def test_the_width_across_actions_holds_between_states_too():
    table = pd.DataFrame({"x": [0, 1], "y": [0, 1], "action": [2, 8]})
    policy = imitation.fit(table, ["x", "y"], actions=range(11), bandwidth=1)
    chances = policy.probabilities({"x": 0, "y": 1})
    assert chances[3] / chances[2] == pytest.approx(np.exp(-0.5), abs=1e-4)


@pytest.mark.parametrize("scale", [1, 1 / 330, 0.4, 52.5])
def test_survey_weights_that_barely_differ_barely_move_a_policy(scale):
    answers = sampled(grid(15), RULES["gentle"], samples=2)
    weights = scale * np.random.default_rng(1).uniform(0.99, 1.01, len(answers))
    plain, weighed = (imitation.fit(t, STATE) for t in (answers, answers.assign(weight=weights)))
    assert accepts(weighed, grid(15)) == pytest.approx(accepts(plain, grid(15)), abs=0.02)


def test_single_precision_states_equal_their_spelling():
    table = pd.DataFrame({"x": [0.1, 0.2, 0.3], "action": [0, 1, 0]})
    for dtype in (np.float32, float):
        policy = imitation.fit(table.astype({"x": dtype}), "x")
        for x in (0.2, np.float32(0.2)):
            assert policy.probabilities({"x": x}).tolist() == [0, 1]


def test_a_crowd_of_agents_gets_the_chances_that_each_would_get_alone():
    rng = np.random.default_rng(0)
    states = pd.DataFrame({"age": rng.random(25_000), "offer": rng.integers(11, size=25_000)})
    policy = imitation.fit(sampled(states[:300], RULES["steep"]), STATE)
    alone = accepts(policy, states[-500:])
    assert accepts(policy, states)[-500:] == pytest.approx(alone, abs=0.001)


def test_a_state_far_from_every_answer_follows_the_nearest():
    table = pd.DataFrame({"x": range(200), "y": range(200), "action": [0] * 100 + [1] * 100})
    policy = imitation.fit(table, ["x", "y"], state_width=1)
    far = pd.DataFrame({"x": [0, 0, 199, 199], "y": [60, 150, 60, 150]})
    assert accepts(policy, far) == pytest.approx([0, 0, 1, 1])
