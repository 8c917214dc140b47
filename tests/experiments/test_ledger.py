"""What must be true of the shipped findings, in every chapter."""

import pytest

from subrational.experiments import ledger


@pytest.fixture(scope="module")
def found():
    return {finding.id: finding for finding in ledger.findings()}


@pytest.fixture(scope="module")
def checks():
    return {claim.id: claim for claim in ledger.claims()}


def test_every_check_stands_under_one_finding(found, checks):
    assert sorted(name for each in found.values() for name in each.checks) == sorted(checks)


def test_no_check_judges_a_trials_figure_again(found, checks):
    def figure(result):
        return tuple(round(x, 6) for x in (result.ours, result.low, result.high))

    judged = {(c.chapter, figure(c)) for c in checks.values() if c.low != c.high}
    tried = {
        (finding.chapter, figure(each))
        for finding in found.values()
        for each in finding.trials
        if each.low is not None and each.evidence != "simulated"
    }
    assert len(tried) > 30 and not tried & judged


def test_intervals_stay_within_what_is_possible(found):
    trials = [t for each in found.values() for t in each.trials if t.low is not None]
    shares = [t for t in trials if t.measure.startswith(("share", "the share"))]
    assert len(shares) > 20 and all(-1 <= t.low <= t.high <= 1 for t in shares)
    assert found["marshmallow.young_children_take"].trials[1].high == 1
    assert found["ultimatum.proposer_learns_to_share"].trials[1].low == 0


def test_whatever_the_panel_earns_is_exploratory(found):
    earned = [each for each in found.values() if each.verdict == "generalises"]
    assert earned and {each.basis for each in earned} == {"exploratory"}


def test_what_a_mindless_player_earns_says_so(found):
    assert {name.partition(".")[2] for name, each in found.items() if each.baseline} == {
        *("young_children_take", "weak_student_puts_it_off", "loss_aversion", "unreliable_fit"),
        *("models_send", "holds_a_grudge", "takes_no_turns"),
    }


@pytest.mark.parametrize(
    ("name", "verdict", "figures"),
    [
        ("gamble.resembles_prospect_theory", "inconclusive", ["0.265", "0.055", "0.135"]),
        ("prospect_theory.loss_aversion", "generalises", ["1.10", "1.06 to 1.46"]),
        ("prospect_theory.design", "inconclusive", ["bounds"]),
        ("bandit_bias.relative_value_bias", "inconclusive", ["-4.3 to +18.2", "+1.0 to +13.0"]),
        ("bandit_bias.comparisons_help_training", "inconclusive", ["-4.8 to +18.6"]),
        ("bandit_bias.hidden_states", "inconclusive", ["66.7%", "only payouts"]),
        ("trust_games.prefers_humans", "holds", ["6 of the nine", "fragile", "3 times in 9"]),
        ("trust_games.reasons_explain", "inconclusive", ["-$0.45", "-0.81 to -0.09", "-$1.45"]),
        ("repeated_games.gpt_4_scores_best", "does_not_hold", ["-0.15 (-0.91 to 0.61)"]),
    ],
)
def test_figures_from_a_separate_analysis(found, name, verdict, figures):
    assert found[name].verdict == verdict
    assert [each for each in figures if each not in found[name].ours] == []
