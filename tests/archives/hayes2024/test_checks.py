import pytest

from subrational.experiments import ledger


@pytest.fixture(scope="module")
def claims():
    return {claim.id.removeprefix("bandit_bias."): claim for claim in ledger.claims("bandit_bias")}


def test_the_authors_printed_figures_are_reproduced(claims):
    printed = [claim for claim in claims.values() if isinstance(claim.reported, float)]
    assert [claim.verdict for claim in printed] == ["reproduced"] * 16
    assert claims["relative_models_win_cell"].ours == pytest.approx(29 / 40)


def test_the_bias_is_judged_against_the_ideal_rate(claims):
    assert "14 of 20" in claims["bias_standard"].note
    assert "17 of 20" in claims["bias_comparisons"].note
    assert claims["pretrained_bias_standard"].ours == pytest.approx(0.548 - 0.625, abs=0.001)


def test_task_4_differs_when_scored_by_payoff(claims):
    overall = claims["comparisons_transfer_by_payoff"]
    assert overall.verdict == "inconclusive"
    assert "-0.054 to 0.017" in overall.note and overall.low < -0.054
    assert claims["comparisons_task4_transfer_by_payoff"].verdict == "differs"
