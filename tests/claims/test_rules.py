import math

import pytest

from subrational import SubrationalError
from subrational.claims import Judge
from subrational.claims.phrases import ours_text
from subrational.stats import Estimate

ARCHIVE, PANEL = Judge("game", "Someone", "archive"), Judge("game", "Someone", "panel")


@pytest.mark.parametrize(
    ("printed", "ours", "verdict"),
    [
        ("6.9", 6.925, "reproduced"),
        ("6.90", 6.925, "differs"),
        ("3.34", -3.34, "differs"),
        ("72", 71.7, "reproduced"),
        (".486", 0.4867, "reproduced"),
        (".486", 0.4871, "differs"),
        ("8", 7, "differs"),
        ("8", 8, "reproduced"),
        ("1", math.nan, "inconclusive"),
    ],
)
def test_printed_precision(printed, ours, verdict):
    assert ARCHIVE.printed("x", "", printed, ours).verdict == verdict


@pytest.mark.parametrize(
    ("ours", "above", "below"),
    [
        (Estimate(2, 1, 3), "replicated", "differs"),
        (Estimate(1, -1, 3), "inconclusive", "inconclusive"),
        (Estimate(1, 0, 3), "inconclusive", "inconclusive"),
        (Estimate(2), "inconclusive", "inconclusive"),
        (2.0, "replicated", "differs"),
        (0.0, "differs", "differs"),
    ],
)
def test_direction(ours, above, below):
    assert PANEL.direction("x", "", ours, above=0).verdict == above
    assert PANEL.direction("x", "", ours, below=0).verdict == below


def test_inside():
    verdicts = [PANEL.inside("x", "", value, Estimate(5, 4, 6)).verdict for value in (4, 6, 6.1)]
    assert verdicts == ["replicated", "replicated", "differs"]
    assert PANEL.inside("x", "", 2, Estimate(2)).verdict == "inconclusive"
    assert "not certainty" in PANEL.inside("x", "", 2, Estimate(2, 2, 2)).note


@pytest.mark.parametrize(
    ("reported", "ours", "options", "verdict"),
    [
        (20, (50, 1, 50), {}, "inconclusive"),
        (20, (20, 9, 21), {}, "inconclusive"),
        (-20, (-20, -30, -10), {}, "replicated"),
        (0.81, (0.9, 0.7, 1.0), {"null": 1}, "inconclusive"),
        (0, (0, -0.1, 0.1), {}, "inconclusive"),
        (0, (0, -0.1, 0.1), {"within": 0.1}, "replicated"),
    ],
)
def test_a_wide_interval_is_never_a_success(reported, ours, options, verdict):
    claim = PANEL.inside("x", "", reported, Estimate(*ours), **options)
    assert claim.verdict == verdict
    assert ("too wide" in claim.note) == (verdict == "inconclusive")


def test_a_judges_view_goes_only_with_its_own_figure():
    judge = Judge("game", "Someone", "panel", figure="one", view={"a": 1})
    assert judge.direction("x", "", 1.0, above=0, view={"b": 2}).view == {"a": 1, "b": 2}
    assert judge.untestable("x", "", figure="two").view == {}
    assert len({judge.untestable("x", ""), judge.untestable("x", "")}) == 1


def test_another_studys_archive_replicates_but_cannot_reproduce():
    judge = Judge("game", "Someone", "archive", other_study=True)
    assert judge.direction("x", "", 1.0, above=0).verdict == "replicated"


def test_an_untestable_claim_has_no_figure_of_ours():
    claim = ARCHIVE.untestable("x", "", 1.26)
    assert (claim.id, claim.ours, claim.evidence) == ("game.x", None, "reported")


def test_ours_is_shown_to_at_least_the_papers_digits():
    assert ours_text(ARCHIVE.printed("x", "", "128.28", 128.2812)) == "128.28"
    assert ours_text(PANEL.inside("x", "", 2, Estimate(1 / 3, 0, 1234.5))) == "0.333 [0, 1,234]"


def test_unknown_evidence_is_refused():
    with pytest.raises(SubrationalError, match="archive, panel"):
        Judge("game", "Someone", "hearsay")
