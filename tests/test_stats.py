import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ttest_1samp
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from subrational import stats

counts = st.integers(2, 40).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n)))


def share(successes, n):
    return stats.share(np.arange(n) < successes)


@given(counts, counts)
def test_intervals_agree_with_statsmodels(first, second):
    assert share(*first)[1:] == pytest.approx(proportion_confint(*first, method="wilson"))
    expected = confint_proportions_2indep(*first, *second, method="newcomb")
    assert stats.difference(share(*first), share(*second))[1:] == pytest.approx(expected)


def test_one_respondent_gives_no_interval():
    for estimate in (stats.share(np.array([0.4])), stats.bootstrap(np.array([0.4]))):
        assert estimate.value == 0.4
        assert np.isnan([estimate.low, estimate.high]).all()


def test_the_bootstrap_approaches_the_normal_interval():
    sample = np.random.default_rng(0).normal(size=400)
    estimate = stats.bootstrap(sample)
    assert estimate.high - estimate.low == pytest.approx(2 * 1.96 * sample.std() / 20, rel=0.08)


def test_means_use_weights_and_leave_out_unreadable_replies():
    rows = pd.DataFrame(
        {"respondent": [1, 1, 2, 2], "action": [0, 1, 1, np.nan], "weight": [0.75, 0.25, 1, 1]}
    )
    assert stats.mean_action(rows, ["respondent"])["mean"].tolist() == [0.25, 1]


def test_the_t_interval_agrees_with_scipy_and_leaves_out_missing_units():
    units = [0.2, 0.9, 1.0, 0.7]
    expected = ttest_1samp(units, 0).confidence_interval()
    assert stats.t_interval([*units, np.nan]) == pytest.approx((0.7, *expected))
    assert stats.t_interval(units, stats.SHARE) == pytest.approx((0.7, expected.low, 1))
    assert np.isnan(stats.t_interval([0.4])[1:]).all()


def test_each_group_gets_its_own_t_interval():
    rows = pd.DataFrame({"group": list("aaabbb"), "value": [0.2, 0.9, 1, 0.1, 0.2, np.nan]})
    table = stats.t_intervals(rows.groupby("group")["value"], "people", stats.SHARE)
    assert table["people"].tolist() == [3, 2]
    for (_, units), row in zip(rows.groupby("group")["value"], table.itertuples(), strict=True):
        assert (row.mean, row.low, row.high) == pytest.approx(stats.t_interval(units, stats.SHARE))
