"""Planted players behind a loopback server. Their replies are test data."""

import random
import re

import pytest

from subrational import llm
from subrational.experiments import ledger
from subrational.experiments.prospect_theory import estimates
from subrational.experiments.prospect_theory.predictions import RISK_NEUTRAL
from subrational.theory.prospect import ProspectTheory, weight
from support.fake_server import FakeServer, prompt_of

OUTCOME = r"(\d+)% (nothing|win|lose)(?: \$([\d.]+))?"


def lotteries(line):
    parts = [
        (float(amount or 0) * (-1 if verb == "lose" else 1), int(percent) / 100)
        for percent, verb, amount in re.findall(OUTCOME, line)
    ]
    return [(a, b, p) for (a, p), (b, _) in zip(parts[::2], parts[1::2], strict=True)]


def following(agent):
    def answer(prompt):
        shown = lotteries(prompt.splitlines()[-1])
        if not shown:
            loss = float(re.search(r"\$(\d+)", prompt)[1])
            worth = -agent.evaluate(0, -loss, 0.5) / weight(0.5, agent.gamma)
            return f"{worth ** (1 / agent.alpha):.2f}"
        if "sure amount" in prompt:
            return f"{agent.certainty_equivalent(*shown[0]):.2f}"
        if len(shown) == 2:
            return "B" if agent.evaluate(*shown[1]) > agent.evaluate(*shown[0]) else "A"
        return "accept" if agent.evaluate(*shown[0]) > 0 else "decline"

    return answer


def coin(prompt, toss=random.Random(0)):  # noqa: B008
    shown = lotteries(prompt.splitlines()[-1])
    if not shown:
        return str(round(toss.uniform(0.5, 4) * float(re.search(r"\$(\d+)", prompt)[1])))
    if "sure amount" in prompt:
        return str(round(toss.uniform(*shown[0][:2])))
    return toss.choice(["A", "B"] if len(shown) == 2 else ["accept", "decline"])


@pytest.fixture
def judge(tmp_path, monkeypatch):
    monkeypatch.setenv("SUBRATIONAL_CACHE", str(tmp_path))

    def judge(player, **design):
        design = {"personas": "assistant", "samples": 2, "concurrency": 1, **design}
        with FakeServer(lambda request: player(prompt_of(request))) as server:
            llm.record("prospect_theory", "planted", base_url=server.url, progress=False, **design)
        found = ledger.findings("prospect_theory", "planted")
        return {each.id.partition(".")[2]: each for each in found}

    return judge


@pytest.mark.parametrize("player", [coin, following(RISK_NEUTRAL)], ids=["coin", "maximiser"])
def test_a_baseline_earns_no_finding_that_does_not_name_it(judge, player):
    tried = [each for each in judge(player).values() if each.trials and not each.baseline]
    assert sum(each.human_like for each in tried) == 2
    assert {each.verdict for each in tried} <= {"inconclusive", "does_not_generalise"}


def test_the_1992_parameters_come_back_and_are_judged(judge):
    found = judge(following(ProspectTheory()))
    assert found["loss_aversion"].verdict == "does_not_generalise"  # It is as averse as people.
    assert found["weighting"].verdict == "generalises"
    fit = estimates.measure(estimates.classic("planted"), (estimates.SURE,))
    assert [*fit["estimate"], fit["delta"][0]] == pytest.approx([0.88, 0.61, 2.25, 0.69], abs=0.005)
    assert found["weighting"].trials[0].evidence == "recorded"


@pytest.mark.parametrize(
    ("player", "design"),
    [
        (following(ProspectTheory()), {"conditions": "price_list", "personas": "ordinary"}),
        (lambda prompt: "Who knows?", {"conditions": "break_even_gain", "samples": 1}),
        (lambda prompt: "accept", {"conditions": "mixed_gamble"}),
    ],
    ids=["one task", "unreadable", "constant"],
)
def test_a_recording_that_shows_nothing_is_inconclusive(judge, player, design):
    found = judge(player, **design)
    assert [each.verdict for each in found.values() if each.trials] == ["inconclusive"] * 4
