import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import least_squares, minimize
from scipy.special import log_expit

from subrational.errors import SubrationalError
from subrational.experiments.prospect_theory.answers import choices, medians_1992
from subrational.experiments.prospect_theory.lotteries import MIXED_GAMBLES, PRICE_LISTS, Lottery
from subrational.fitting.prospect import fit_prospect, loss_aversion_bounds
from subrational.theory.prospect import ProspectTheory
from support import prospects

MEDIANS = medians_1992()
GAINS, LOSSES, BREAK_EVEN = MEDIANS[:28], MEDIANS[28:56], MEDIANS[56:]
TOSSES = [(Lottery(0, 0, 1), toss) for toss in MIXED_GAMBLES["symmetric"]]
HUMAN = prospects.one_curve(0.7, 0.7, 2)
NAMES = ("alpha", "beta", "lambda", "gamma", "delta")

shapes = st.floats(0.45, 1.4)
agents = st.builds(
    ProspectTheory,
    shapes,
    shapes,
    st.floats(0.6, 4),
    shapes,
    shapes,
    st.sampled_from(["tk", "prelec"]),
)


def values(fit, names=NAMES):
    return [fit[name].value for name in names]


def statuses(fit):
    return {name: parameter.status for name, parameter in fit.parameters.items()}


@pytest.mark.parametrize(
    ("table", "names", "expected", "rmse"),
    [
        (GAINS, ("alpha", "gamma"), (0.8393, 0.6428), 4.35),
        (LOSSES, ("beta", "delta"), (0.9063, 0.7044), 3.30),
    ],
)
def test_the_1992_medians_give_the_known_fit_and_nothing_more(table, names, expected, rmse):
    fit = fit_prospect(table)
    assert values(fit, names) == pytest.approx(expected, abs=5e-5)
    assert fit.quality["rmse"] == pytest.approx(rmse, abs=5e-3)
    assert {name for name in NAMES if fit[name].status != "unidentified"} == set(names)


def test_gains_and_losses_apart_say_nothing_of_loss_aversion():
    found = fit_prospect(MEDIANS[:56]).to_dict()
    assert (found["alpha"], found["beta"]) == pytest.approx((0.8393, 0.9063), abs=5e-5)
    assert "lambda" not in found


@settings(max_examples=12)
@given(agents)
def test_exact_certainty_equivalents_give_back_the_agent(agent):
    fit = fit_prospect(prospects.sure_amounts(agent), weighting=agent.weighting)
    truth = [agent.alpha, agent.beta, agent.loss_aversion, agent.gamma, agent.delta]
    assert values(fit) == pytest.approx(truth, rel=1e-4)
    assert set(statuses(fit).values()) == {"estimated"}


def test_break_even_gains_give_loss_aversion():
    # With the 1992 parameters a loss is made up by 2.741 times its size.
    matched = BREAK_EVEN.assign(outcome_1=-2.741 * BREAK_EVEN["outcome_2"])
    fit = fit_prospect(pd.concat([prospects.sure_amounts(ProspectTheory(), mixed=False), matched]))
    assert fit["lambda"].value == pytest.approx(2.25, abs=1e-3)


@pytest.mark.parametrize("weighting", ["tk", "prelec"])
def test_expected_choices_give_back_the_agent_and_its_noise(weighting):
    agent = prospects.one_curve(0.6, 0.74, 2.63, weighting)
    fit = fit_prospect(prospects.choice_counts(agent, 1.7, 100), weighting=weighting)
    assert values(fit, ("alpha", "gamma", "lambda")) == pytest.approx([0.6, 0.74, 2.63], rel=1e-3)
    assert fit.quality["sensitivity"] == pytest.approx(1.7, rel=1e-2)
    assert fit["beta"].status == fit["delta"].status == "assumed"


def test_choices_between_losses_give_losses_their_own_curves():
    pairs = list(PRICE_LISTS.values())
    pairs += [tuple(Lottery(-x, -y, p) for x, y, p in pair) for pair in pairs[:28]]
    fit = fit_prospect(prospects.choice_counts(ProspectTheory(), 0.5, 100, pairs=pairs))
    assert values(fit) == pytest.approx([0.88, 0.88, 2.25, 0.61, 0.69], rel=2e-3)


def test_fixing_the_noise_passes_it_off_as_curvature():
    table = prospects.choice_counts(prospects.one_curve(1, 1, 1), 0.05, 100)
    assert fit_prospect(table)["alpha"].value == pytest.approx(1, abs=1e-3)
    assert fit_prospect(table, noise=False)["alpha"].high < 0.75


def test_the_optimum_and_its_interval_agree_with_scipy():
    table = prospects.choice_counts(HUMAN, 0.8, 40, np.random.default_rng(1))
    signs = np.where(table["choice"] == "B", 1, -1)

    def deviance(alpha, *logs):
        gamma, loss_aversion, sensitivity = np.exp(logs)
        agent = prospects.one_curve(alpha, gamma, loss_aversion)
        a, b = (agent.evaluate(*table.iloc[:, i : i + 3].to_numpy().T) for i in (0, 3))
        return -2 * table["count"].to_numpy() @ log_expit(signs * sensitivity * (b - a))

    fit = fit_prospect(table)
    best = minimize(lambda x: deviance(np.exp(x[0]), *x[1:]), [-0.3, -0.3, 0.7, 0])
    assert -2 * fit.quality["log_likelihood"] == pytest.approx(best.fun, abs=1e-4)
    for end in (fit["alpha"].low, fit["alpha"].high):
        there = minimize(lambda x, alpha=end: deviance(alpha, *x), best.x[1:])
        assert there.fun - best.fun == pytest.approx(3.841, abs=0.03)


def test_least_squares_agrees_with_scipy_on_mixed_lotteries():
    table = prospects.sure_amounts(ProspectTheory())
    table["certainty_equivalent"] += np.random.default_rng(0).normal(0, 1, len(table))
    *lotteries, amounts = table.to_numpy().T
    best = least_squares(
        lambda x: ProspectTheory(*x).certainty_equivalent(*lotteries) - amounts, [1, 1, 2, 1, 1]
    )
    assert values(fit_prospect(table)) == pytest.approx(best.x, rel=1e-4)


def test_intervals_cover_the_truth_about_as_often_as_they_claim():
    generator = np.random.default_rng(0)
    truth = {"alpha": 0.7, "gamma": 0.7, "lambda": 2}
    fits = [fit_prospect(prospects.choice_counts(HUMAN, 1, 30, generator)) for _ in range(100)]
    covered = [fit[name].low < truth[name] < fit[name].high for fit in fits for name in truth]
    assert 0.91 < np.mean(covered) < 0.99


def test_respondents_who_differ_widen_the_interval():
    people = [
        prospects.sure_amounts(prospects.one_curve(alpha, 0.7, 2)).assign(respondent=f"p{alpha}")
        for alpha in np.linspace(0.6, 1.1, 8)
    ]
    table = pd.concat(people, ignore_index=True)
    alone = fit_prospect(table, shared=True, resamples=0)["alpha"]
    grouped = fit_prospect(table, shared=True)
    assert grouped.respondents == 8
    assert grouped["alpha"].high - grouped["alpha"].low > 2 * (alone.high - alone.low)
    shuffled = fit_prospect(table.sample(frac=1, random_state=0), shared=True)["alpha"]
    assert shuffled.low == pytest.approx(grouped["alpha"].low)


def test_respondents_who_agree_keep_the_width_of_the_grid():
    same = [prospects.flawless_choices(HUMAN).assign(respondent=n) for n in range(10)]
    found = fit_prospect(pd.concat(same))["lambda"]
    assert found.status == "range"
    assert found.low < 1.8 < 2.2 < found.high


@pytest.mark.parametrize("truth", [(0.7, 0.7, 2), (0.59, 0.74, 2.63), (0.9, 0.6, 4)])
def test_one_flawless_price_list_gives_ranges_that_hold_the_truth(truth):
    table = prospects.flawless_choices(prospects.one_curve(*truth, "prelec"))
    fit = fit_prospect(table, weighting="prelec")
    for name, value in zip(("alpha", "gamma", "lambda"), truth, strict=True):
        assert fit[name].status == "range"
        assert value / 1.9 < fit[name].low < value < fit[name].high < value * 1.9


def test_never_switching_gives_only_a_one_sided_bound():
    fit = fit_prospect(prospects.flawless_choices(prospects.one_curve(0.7, 0.7, 30)))
    assert (fit["lambda"].status, fit["lambda"].high) == ("on_bound", np.inf)
    found = json.loads(json.dumps(fit.to_dict(), allow_nan=False))
    assert "lambda" not in found
    assert found["intervals"]["lambda"] == [pytest.approx(9.2, abs=0.5), None]


@pytest.mark.parametrize("took_b", [0, 1])
def test_one_letter_throughout_identifies_nothing(took_b):
    fit = fit_prospect(choices(PRICE_LISTS.values(), [took_b] * 35))
    assert not any(parameter.identified for parameter in fit.parameters.values())


def test_coin_flipping_identifies_nothing():
    fit = fit_prospect(prospects.choice_counts(HUMAN, 0, 10))
    assert not any(parameter.identified for parameter in fit.parameters.values())
    assert fit.to_dict()["alpha"] is None


def test_even_chances_alone_do_not_identify_weighting():
    fit = fit_prospect(prospects.choice_counts(HUMAN, 0.5, 50, pairs=TOSSES))
    assert fit["gamma"].status == "unidentified"
    assert values(fit, ("alpha", "lambda")) == pytest.approx([0.7, 2], rel=1e-2)


def test_one_probability_confounds_curvature_with_weighting_until_one_is_fixed():
    table = prospects.sure_amounts(HUMAN)[:28].query("probability == 0.5 and outcome_2 == 0")
    assert statuses(fit_prospect(table))["alpha"] == "unidentified"
    fit = fit_prospect(table, fixed={"gamma": 0.7})
    assert (fit["alpha"].value, fit["gamma"].status) == (pytest.approx(0.7), "assumed")


def test_the_currency_changes_no_estimate():
    for table in (MEDIANS, prospects.choice_counts(HUMAN, 1, 30, np.random.default_rng(2))):
        money = table.filter(regex="outcome|certainty")
        cents = table.assign(**(money * 100))
        expected = fit_prospect(table, shared=True).table()[["estimate", "low", "high"]]
        found = fit_prospect(cents, shared=True).table()[["estimate", "low", "high"]]
        pd.testing.assert_frame_equal(found, expected, rtol=2e-3)
    assert "this currency only" in fit_prospect(MEDIANS).notes[0]


def test_the_order_of_outcomes_and_the_use_of_counts_change_nothing():
    turned = MEDIANS.rename(columns={"outcome_1": "outcome_2", "outcome_2": "outcome_1"})
    turned["probability"] = 1 - turned["probability"]
    twice = fit_prospect(pd.concat([MEDIANS, turned]))
    counted = fit_prospect(MEDIANS.assign(count=2))
    pd.testing.assert_frame_equal(twice.table(), counted.table(), rtol=1e-4)


@pytest.mark.parametrize(
    ("alpha", "expected"),
    [
        (1, [0.294, 1.529, 1.706, 2.417, 3.625, 4.833, 9.667]),
        (0.6, [0.204, 1.379, 1.710, 2.247, 3.729, 4.819, 9.133]),
    ],
)
def test_each_switch_in_the_third_series_gives_its_known_bounds(alpha, expected):
    pairs = [PRICE_LISTS[3, row] for row in range(1, 8)]
    ends = [0, *expected, np.inf]
    for safe in range(8):
        table = choices(pairs, np.arange(7) >= safe)
        bounds = loss_aversion_bounds(table, prospects.one_curve(alpha, 0.74, 1, "prelec"))
        assert bounds == pytest.approx(ends[safe : safe + 2], abs=5e-4)


@given(agents)
def test_bounds_hold_the_true_loss_aversion(agent):
    low, high = loss_aversion_bounds(prospects.flawless_choices(agent, TOSSES), agent)
    assert low - 1e-9 <= agent.loss_aversion <= high + 1e-9


def changed(table, column, value):
    table = table.astype({column: object})
    table.loc[3, column] = value
    return table


LIST = prospects.flawless_choices(HUMAN)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (GAINS.drop(columns="probability"), "no column 'probability'"),
        (LIST.drop(columns="choice"), "no column 'choice'"),
        (LIST.assign(certainty_equivalent=1), "both choice and certainty_equivalent"),
        (changed(GAINS, "probability", 50), "Row 3: 'probability' must be .* at most 1, not 50"),
        (changed(GAINS, "outcome_1", "lots"), "Row 3: 'outcome_1' must be a number, not 'lots'"),
        (
            changed(GAINS, "outcome_1", 1e200),
            "Row 3: 'outcome_1' must be small enough to compute with, not 1e.200",
        ),
        (changed(GAINS, "certainty_equivalent", None), "Row 3 has no value"),
        (changed(GAINS, "certainty_equivalent", 140), "Row 3: .* must be between .* 140"),
        (LOSSES.assign(certainty_equivalent=8), "Row 28: .*negative number"),
        (changed(LIST, "choice", 1), "Row 3: 'choice' must be one of A, B, not 1"),
        (changed(LIST.assign(count=1), "count", -2), "Row 3: 'count' must be .* at least 0"),
        (changed(LIST.assign(respondent=1), "respondent", None), "Row 3 has no value"),
        (GAINS[:2], "at least 3 answers, and the table has 2"),
        (GAINS[:0], "no rows"),
        (GAINS.assign(count=0), "holds no answer"),
        (GAINS.assign(probability=0, certainty_equivalent=GAINS["outcome_2"]), "two possible"),
        ("answers.csv", "Expected a pandas DataFrame"),
    ],
)
def test_a_bad_table_is_refused_with_row_and_cause(table, message):
    with pytest.raises(SubrationalError, match=message):
        fit_prospect(table)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weighting": "linear"}, "Choose from: tk, prelec"),
        ({"noise": False}, "only for choices"),
        ({"shared": "no"}, "True or False"),
        ({"fixed": {"sigma": 1}}, "Unknown parameter 'sigma'"),
        ({"fixed": {"alpha": 0}}, "from 0.01 to 4"),
        ({"fixed": {"alpha": 1, "gamma": 1}}, "is fixed"),
        ({"resamples": 5}, "at least 100"),
    ],
)
def test_a_bad_option_is_refused(options, message):
    with pytest.raises(SubrationalError, match=message):
        fit_prospect(GAINS, **options)


@pytest.mark.parametrize(("on_half", "seed"), [(0.7, 0), (0.5, 1), (0.55, 2), (0.4, 3)])
def test_coin_tosses_alone_are_fitted_to_the_likelihoods_maximum(on_half, seed):
    from scipy.optimize import minimize

    asked = [(0, gain, -gain * ratio) for gain in (4, 8, 12) for ratio in (0.25, 0.5, 1, 2)]
    asked += [(sure, gain, 0) for gain, sure in [(4, 2), (8, 3), (12, 9), (20, 9), (30, 22)]]
    sure, gain, loss = np.array(asked).T

    def lead(alpha, aversion, sharpness, weight):
        return sharpness * (weight * (gain**alpha - aversion * (-loss) ** alpha) - sure**alpha)

    took = np.random.default_rng(seed).binomial(400, 1 / (1 + np.exp(-lead(0.6, 1.5, 2, on_half))))
    pairs = [(Lottery(s, s, 1), Lottery(g, x, 0.5)) for s, g, x in asked]
    table = choices(pairs * 2, np.repeat([1, 0], len(pairs))).assign(count=[*took, *(400 - took)])

    def misfit(logs):
        *rest, gamma = np.exp(logs)
        leads = lead(*rest, 2 ** (1 - gamma - 1 / gamma))
        return took @ np.logaddexp(0, -leads) + (400 - took) @ np.logaddexp(0, leads)

    best = minimize(misfit, [0, 0, 0, -0.2], method="Nelder-Mead", options={"xatol": 1e-6})
    fit = fit_prospect(table)
    assert fit.quality["log_likelihood"] == pytest.approx(-best.fun, abs=1e-3)
    assert fit["lambda"].value == pytest.approx(np.exp(best.x[1]), abs=0.01)
    assert fit["gamma"].status == "unidentified"


def of_three(column):
    parts = [GAINS.assign(**{column: who}) for who in ("x", "y", "z")]
    return pd.concat(parts, ignore_index=True)


@pytest.mark.parametrize("column", ["participant", "subjID", "Worker ID", "model", "Teilnehmer"])
def test_a_column_of_people_under_another_name_is_a_stop(column):
    with pytest.raises(SubrationalError, match=f"--column 'respondent={column}'.*--resamples 0"):
        fit_prospect(of_three(column))
    assert fit_prospect(of_three(column), resamples=0).respondents == 0


def test_other_columns_are_no_stop_unless_they_may_be_counts():
    others = {"id": range(len(GAINS)), "participant": "me", "block": np.arange(len(GAINS)) // 7}
    assert fit_prospect(GAINS.assign(**others))["alpha"].identified
    for name in ("n", "Count", "n_obs"):
        with pytest.raises(SubrationalError, match=f"--column count={name}"):
            fit_prospect(GAINS.assign(**{name: 3}))
