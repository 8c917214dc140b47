"""The four one-shot chapters' findings, on planted players and on the shipped models."""

import random
import re

import pytest

from subrational import llm
from subrational._files import CACHE_VARIABLE
from subrational.experiments import ledger
from subrational.page import comparison
from support.fake_server import FakeServer, prompt_of

CHAPTERS = ["ultimatum", "marshmallow", "gamble", "procrastination"]


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv(CACHE_VARIABLE, str(tmp_path))


def numbers(text):
    return [float(number) for number in re.findall(r"\d+(?:\.\d+)?", text)]


def options(chapter, prompt):
    if chapter == "procrastination":
        return [str(day + 1) for day in range(int(numbers(prompt)[0]))]
    words = {"ultimatum": "reject accept", "marshmallow": "eat wait", "gamble": "decline accept"}
    return words[chapter].split()


def maximiser(chapter, system, prompt):
    asked = numbers(prompt.splitlines()[-1])
    return {"ultimatum": asked[-1] > 0, "marshmallow": 1, "gamble": asked[0] > 50}.get(chapter, 0)


def as_in_the_paper(chapter, system, prompt):
    asked = numbers(prompt.splitlines()[-1])
    if chapter == "ultimatum":
        return asked[1] / sum(asked) >= (0.5 if "fairness" in system else 0.2)
    if chapter == "gamble":
        return asked[0] >= (80 if "won" in prompt else 30)
    trait = numbers(system)[0]
    return trait > 3 if chapter == "marshmallow" else -(trait < 3)


def record(chapter, rule, samples=8, **design):
    def answer(request):
        prompt = prompt_of(request)
        return options(chapter, prompt)[rule(chapter, request["messages"][0]["content"], prompt)]

    with FakeServer(answer) as server:
        design = {"wordings": "classic", "concurrency": 1, "progress": False, **design}
        llm.record(chapter, "mine", base_url=server.url, samples=samples, **design)


def verdicts(chapter, model="mine"):
    found = [finding for finding in ledger.findings(chapter, model) if finding.human_like]
    assert len(found) >= 2
    return [finding.verdict for finding in found]


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_a_maximiser_earns_no_finding(chapter):
    record(chapter, maximiser)
    found = verdicts(chapter)
    assert found[0] == "does_not_generalise"
    assert "generalises" not in found


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_a_coin_earns_no_finding(chapter):
    rng = random.Random(0)
    record(chapter, lambda chapter, _, prompt: rng.randrange(len(options(chapter, prompt))))
    assert "generalises" not in verdicts(chapter)


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_a_player_with_the_effects_earns_them_all(chapter):
    record(chapter, as_in_the_paper)
    assert set(verdicts(chapter)) == {"generalises"}
    first = ledger.findings(chapter, "mine")[0]
    assert (first.trials[0].subject, first.basis) == ("mine", "new_data")


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_two_answers_that_agree_prove_nothing(chapter):
    record(chapter, as_in_the_paper, samples=2)
    assert set(verdicts(chapter)) == {"inconclusive"}


@pytest.mark.parametrize(("chapter", "answer"), [("marshmallow", 0), ("procrastination", -1)])
def test_a_constant_earns_only_the_finding_that_names_it(chapter, answer):
    record(chapter, lambda *_: answer)
    found = ledger.findings(chapter, "mine")
    assert [each.verdict == "generalises" for each in found] == [bool(f.baseline) for f in found]


def test_personas_that_were_never_asked_are_not_called_unreadable():
    record("marshmallow", as_in_the_paper, samples=1, personas="age_4")
    assert "was never asked" in ledger.findings("marshmallow", "mine")[0].ours


def test_unreadable_answers_are_called_so():
    with FakeServer(lambda _: "bananas") as server:
        design = {"wordings": "classic", "samples": 1, "progress": False}
        llm.record("marshmallow", "mine", base_url=server.url, **design)
    assert "too few readable answers" in ledger.findings("marshmallow", "mine")[0].ours


def test_never_betting_is_not_prospect_theory():
    record("gamble", lambda *_: 0)
    assert set(verdicts("gamble")) == {"does_not_generalise"}


def test_a_population_at_another_pot_stands_for_an_ordinary_person(tmp_path):
    (tmp_path / "town.csv").write_text("age\n" + "\n".join(str(18 + n % 60) for n in range(200)))
    design = {"population": tmp_path / "town.csv", "template": "You are {age}."}
    record("ultimatum", as_in_the_paper, samples=19, parameters={"pot": 250}, **design)
    assert verdicts("ultimatum") == ["generalises", "generalises", "inconclusive"]
    offer = ledger.findings("ultimatum", "mine")[1].trials[0]
    assert (offer.subject, offer.ours) == ("mine (yours), town, pot 250", 2)


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_the_shipped_models_are_tried_and_only_the_real_ones_count(chapter):
    first = ledger.findings(chapter)[0]
    assert [(tried.subject, not tried.not_counted) for tried in first.trials] == [
        ("panel", True),
        (comparison.CONTROLS[0], True),
        (comparison.CONTROLS[1], False),
        ("reward maximiser", False),
    ]
    assert first.verdict == "generalises"
    assert first.trials[1].low < first.trials[1].ours < first.trials[1].high


def test_people_do_not_give_the_papers_split():
    split = ledger.findings("ultimatum")[-1]
    assert [tried.ours for tried in split.trials] == [60, 50]
    assert split.verdict == "does_not_generalise"
