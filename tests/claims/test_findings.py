import pytest

from subrational.claims import Checks, Finding, Judge, Target
from subrational.claims.phrases import findings_tally
from subrational.errors import SubrationalError
from subrational.stats import SHARE, Estimate


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize(
    ("ours", "verdict"),
    [
        ((0.3, 0.21, 0.4), "generalises"),
        ((0.9, 0.8, 1.0), "generalises"),
        ((0.1, 0.05, 0.19), "does_not_generalise"),
        ((-0.3, -0.5, -0.1), "does_not_generalise"),
        ((0.4, 0.01, 5.0), "inconclusive"),
        ((0.3, 0.2 + 1e-12, 0.4), "inconclusive"),
        ((0.4,), "inconclusive"),
    ],
)
def test_a_trial_must_clear_half_of_the_paper_s_effect(ours, verdict, side):
    value, *ends = (1 + side * x for x in ours)
    found = Target("", 1 + side * 0.4, "", null=1).tried(
        "m", "recorded", Estimate(value, *sorted(ends))
    )
    assert (found.verdict, found.smallest) == (verdict, pytest.approx(1 + side * 0.2))


def test_records_come_first_and_a_control_is_never_counted():
    passed = Estimate(1, 0.9, 1.1)
    control = Target("", 1, "").tried("tiny", "recorded", passed, "a control")
    failed = Target("", 1, "").tried("large", "recorded", Estimate(0, -0.1, 0.1))

    def verdict(**parts):
        return Finding("a.b", "", "", "", (), **parts).verdict

    assert verdict(trials=(control,)) == "untestable"
    assert verdict(trials=(control, failed)) == "does_not_generalise"
    assert verdict(trials=(failed,), conclusion="holds") == "holds"


def test_an_interval_is_cut_to_what_is_possible():
    tried = Target("", 1, "", within=SHARE).tried("m", "recorded", Estimate(0.5, -0.1, 1.1))
    assert (tried.low, tried.high) == (0, 1)


def test_exploratory_findings_are_counted_apart():
    passed = (Target("", 1, "").tried("m", "recorded", Estimate(1, 0.9, 1.1)),)
    parts = [
        {"conclusion": "holds"},
        {"conclusion": "holds"},
        {"conclusion": "holds", "exploratory": "We chose the bar."},
        {"trials": passed},
        {"trials": passed, "exploratory": "We chose the measure."},
    ]
    assert findings_tally([Finding("a.b", "", "", "", (), **each) for each in parts]) == (
        "5 findings. On the authors' records: 2 hold. On new data: 1 generalises. "
        "Exploratory: 1 holds, 1 generalises."
    )


@pytest.mark.parametrize(
    ("beneath", "decided_by", "answers"),
    [
        ("same|absent", "same", ("match", "holds")),
        ("same|other", "same", ("differ", "holds")),
        ("absent|wide", "wide", ("not_recoverable", "inconclusive")),
        ("other|wide", "wide|other", ("differ", "does_not_hold")),
        ("same", "", (None, None)),
    ],
)
def test_checks_give_a_findings_two_answers(beneath, decided_by, answers):
    judge = Judge("c", "Someone", "archive")
    claims = [
        judge.printed("same", "", "1.0", 1.0),
        judge.printed("other", "", "1.0", 2.0),
        judge.direction("wide", "", Estimate(1, -1, 3), above=0),
        judge.untestable("absent", "", 1.0),
    ]
    found = Checks("Someone", claims).finding("x", "", "", beneath, decided_by)
    assert (found.numbers, found.conclusion) == answers
    with pytest.raises(SubrationalError, match="No check"):
        Checks("Someone", claims).finding("x", "", "", "misspelt")
