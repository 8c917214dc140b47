import pytest

from subrational.experiments import ledger


@pytest.fixture(scope="module")
def claims():
    return {claim.id.partition(".")[2]: claim for claim in ledger.claims("prospect_theory")}


def test_the_meta_analysis_is_quoted_and_never_judged(claims):
    pooled = [claim for name, claim in claims.items() if name.startswith("pooled")]
    assert [claim.reported for claim in pooled] == [1.26, 1.15, 1.46, 1.01, 0.52, 0.81, 0.84]
    for claim in pooled:
        assert (claim.verdict, claim.ours) == ("untestable", None)
        assert "second-hand" in claim.note


def test_the_open_models_are_reproduced(claims):
    assert (claims["open_model_parameters"].ours, claims["open_model_r2"].ours) == (18, 6)


def test_the_voice_decides_and_a_negligible_effect_is_no_replication():
    found = {
        each.id.partition(".")[2]: [tried.verdict for tried in each.trials]
        for each in ledger.findings("prospect_theory")
    }
    assert found["loss_aversion"] == ["generalises", "does_not_generalise"]
    assert found["weighting"] == ["does_not_generalise", "generalises"]
    assert found["method"] == ["does_not_generalise", "inconclusive"]
    assert found["design"] == ["inconclusive", "inconclusive"]


def test_every_claim_stands_under_one_finding(claims):
    placed = [name for finding in ledger.findings("prospect_theory") for name in finding.checks]
    assert sorted(placed) == sorted(claim.id for claim in claims.values())
