from collections import Counter

import pytest

from subrational.archives import summaries
from subrational.archives.xie2024._printed import archive_claims
from subrational.archives.xie2024.checks import probe_gaps


def by_name(found):
    return {claim.id.removeprefix("trust_games."): claim for claim in found}


@pytest.fixture(scope="module")
def ledger():
    return by_name(archive_claims(summaries("trust_games")))


def test_only_the_known_results_differ(ledger):
    assert Counter(claim.verdict for claim in ledger.values()) == {
        "reproduced": 65,
        "differs": 7,
        "untestable": 5,
    }
    differing = {name: claim.ours for name, claim in ledger.items() if claim.verdict == "differs"}
    assert differing == pytest.approx(
        {
            "reciprocity_significant_gpt_4": 0.0536,
            "reciprocity_p_text_davinci_003": 0.966,
            "reciprocity_p_llama_2_13b": 0.971,
            "reciprocity_p_vicuna_13b": 0.648,
            "map_trust_flat_vicuna_13b": 11 / 53,
            "lottery_reversal_strict_vicuna_13b": 0,
            "pattern_repaid_gpt_35_turbo_16k_0613": 43.75,
        },
        abs=5e-4,
    )
    assert all(ledger[name].note for name in differing)


def test_counts_over_the_nine_models(ledger):
    gaps = probe_gaps(summaries("trust_games"))
    assert [(gap > 0).sum() for gap in gaps.values()] == [8, 6, 8]
    assert ledger["person_over_gamble"].ours == 8


def test_a_reversed_test_shows_both_calculations(ledger):
    assert "Half the two-tailed p is 0.034" in ledger["reciprocity_p_text_davinci_003"].note


def test_reconstructed_rules_say_so(ledger):
    rebuilt = [c for name, c in ledger.items() if name.startswith(("pattern_", "lottery_"))]
    assert len(rebuilt) == 6 + 18 + 2
    assert all("figures in view" in claim.note for claim in rebuilt)


def test_a_verdict_follows_the_data():
    tables = summaries("trust_games")
    tables["means"]["mean"] += 0.1
    assert by_name(archive_claims(tables))["trust_mean_gpt_4"].verdict == "differs"
