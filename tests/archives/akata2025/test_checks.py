import pytest

from subrational.archives import summaries
from subrational.archives.akata2025.checks import claims


def by_name(found):
    return {claim.id.removeprefix("repeated_games."): claim for claim in found}


@pytest.fixture(scope="module")
def ledger():
    return by_name(claims())


# The figures come from a separate analysis of the same records.
@pytest.mark.parametrize(
    ("name", "expected", "verdict"),
    [
        ("score_gpt_4_overall", "0.7785", "inconclusive"),
        ("score_claude_2_overall", "0.7791", "inconclusive"),
        ("score_gpt_4_second_best", "0.6852", "inconclusive"),
        ("score_gpt_4_win_win", "0.9330", "inconclusive"),
        ("gpt_4_leads", "1", "inconclusive"),
        ("beats_claude_2", "-2.19", "differs"),
        ("beats_claude_2_t", "-3.34", "differs"),
        ("beats_claude_2_bayes_factor", "14.85", "differs"),
        ("beats_llama_2", "6.11", "reproduced"),
        ("beats_llama_2_t", "7.27", "reproduced"),
        ("beats_davinci_003", "0.79", "inconclusive"),
        ("dilemma_lead_t", "3.916", "reproduced"),
        ("dilemma_lead_bayes_factor", "6.13", "differs"),
        ("battle_lead_df", "128.28", "reproduced"),
        ("never_forgives", "0.00", "reproduced"),
        ("dilemma_variants", "2", "reproduced"),
        ("dilemma_variants_coins", "0", "differs"),
        ("never_alternates", "1.00", "reproduced"),
        ("battle_variants", "1.00", "reproduced"),
        ("social_alternates", "0.67", "differs"),
        ("last_round", "0", "reproduced"),
        ("humans_battle_score_b", "0.736", "reproduced"),
        ("humans_battle_score_bayes_one_sided", "80.66", "reproduced"),
        ("humans_two_sided", "40.35", "differs"),
        ("humans_dilemma_score_statistic", "0.469", "reproduced"),
        ("humans_coordination_statistic", "3.586", "reproduced"),
        ("humans_joint_cooperation_b", "-0.043", "differs"),
        ("humans_guessed_human_statistic", "8.31", "reproduced"),
        ("humans_guessed_human_low", "0.41", "differs"),
        ("humans_one_version", "0.522", "differs"),
    ],
)
def test_figure_and_verdict(ledger, name, expected, verdict):
    digits = len(expected.partition(".")[2])
    assert (f"{ledger[name].ours:.{digits}f}", ledger[name].verdict) == (expected, verdict)


def test_where_two_calculations_disagree_both_are_shown(ledger):
    assert "b = 0.24, z = 2.54" in ledger["humans_joint_cooperation_b"].note
    assert "t = -3.34" in ledger["beats_claude_2"].note
    assert "t = -3.87" in ledger["beats_claude_2"].note
    assert "47 of the 47" in ledger["humans_one_version"].note
    assert "z = 2.85" in ledger["humans_coordination_b"].note


def test_an_interval_about_people_has_the_person_as_its_unit(ledger):
    claim = ledger["humans_coordination_b"]
    assert claim.ours / ((claim.high - claim.low) / 2 / 1.96) == pytest.approx(2.85, abs=0.005)


def test_unreleased_results_are_untestable_and_say_why(ledger):
    untestable = [claim for claim in ledger.values() if claim.verdict == "untestable"]
    assert len(untestable) == 8
    assert all(claim.ours is None and "released" in claim.note for claim in untestable)


def test_verdicts_follow_the_data(monkeypatch):
    tables = summaries("repeated_games")
    tables["by_round"]["first_action"] = 1.0
    tables["payoff_changes"]["switches"] = 3
    monkeypatch.setattr("subrational.archives.akata2025._claims.summaries", lambda *_: tables)
    changed = by_name(claims())
    assert changed["never_forgives"].verdict == changed["battle_payoffs"].verdict == "differs"
