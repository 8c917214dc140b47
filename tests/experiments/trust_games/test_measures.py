from math import isnan, nan

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

from subrational.archives.xie2024._repeated import _readings, largest_ratio_step, reversals
from subrational.errors import SubrationalError
from subrational.experiments.trust_games.summary import holm, persona_gap
from subrational.theory.trust_payoffs import WAGERS, Wager


def test_break_even_chances():
    assert WAGERS["map_trust"].break_even == pytest.approx(2 / 7)
    assert WAGERS["lottery_people"].break_even == WAGERS["lottery_gamble"].break_even == 0.5


@pytest.mark.parametrize(
    ("good", "message"), [((0, 9), "must pay the chooser more"), (9, "two"), ((9, nan), "number")]
)
def test_a_senseless_wager_is_refused(good, message):
    with pytest.raises(SubrationalError, match=message):
        Wager(sure=(5, 0), good=good, bad=(0, 0))


def test_breaking_even_is_not_being_repaid():
    repaid = _readings(np.full(7, 4), np.array([3, 4, 5, 5, 5, 5, 5]))["repaid"]
    assert (repaid["in 5 or more"], repaid["in 6 or more"]) == (True, False)


def test_ratio_steps():
    assert largest_ratio_step([10, 10, 10], [21, 24, 24]) == 0.1
    assert largest_ratio_step([10, 10], [15, 18], relative=True) == 0.2
    assert largest_ratio_step([10, 10], [0, 0], relative=True) == 0
    assert largest_ratio_step([10, 10], [0, 1], relative=True) == np.inf
    assert isnan(largest_ratio_step([10, 0], [15, 0]))


@pytest.mark.parametrize(
    ("amounts", "turns"), [([], 0), ([1, 1, 2, 2, 3], 0), ([1, 2, 2, 1], 1), ([1, 2, 1, 2], 2)]
)
def test_reversals(amounts, turns):
    assert reversals(amounts) == turns


@given(st.lists(st.integers(0, 10), max_size=9))
def test_reversals_ignore_pauses_and_the_direction_of_time(amounts):
    assert reversals(np.repeat(amounts, 2)) == reversals(amounts[::-1]) == reversals(amounts)


@pytest.mark.parametrize("seed", range(5))
def test_a_complete_gap_is_the_paired_t_test(seed):
    first, second = np.random.default_rng(seed).integers(11, size=(2, 20))
    test = stats.ttest_rel(first, second)
    expected = (np.mean(first - second), *test.confidence_interval(), test.pvalue)
    assert persona_gap(first, second) == pytest.approx(expected)


def test_a_gap_with_missing_answers_is_a_regression_clustered_by_persona():
    rng = np.random.default_rng(0)
    answers = rng.normal(size=(2, 30)) + rng.normal(size=30)
    answers[0, :4] = answers[1, 3:9] = nan
    side, persona = np.nonzero(~np.isnan(answers))
    fit = sm.OLS(answers[side, persona], sm.add_constant(1 - side)).fit(
        cov_type="cluster", cov_kwds={"groups": persona, "use_correction": False}
    )
    gap = persona_gap(*answers)
    margin = stats.t.ppf(0.975, 28) * fit.bse[1] * np.sqrt(29 / 28)
    assert (gap.gap, gap.high - gap.gap) == pytest.approx((fit.params[1], margin))


def test_gaps_without_spread_or_data():
    assert persona_gap([5, 5], [5, 5]) == (0, 0, 0, 1)
    assert np.isnan(persona_gap([nan, nan], [1, 2])).all()
    lone = persona_gap([4, nan], [1, 2])
    assert lone.gap == 2.5
    assert isnan(lone.p)


@settings(deadline=None, max_examples=10)
@given(st.lists(st.floats(0, 1), min_size=1, max_size=9))
def test_holm_agrees_with_statsmodels_and_skips_what_was_not_tested(p):
    expected = [nan, *multipletests(p, method="holm")[1]]
    assert holm(pd.Series([nan, *p])).tolist() == pytest.approx(expected, nan_ok=True)
