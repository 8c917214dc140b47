"""Planted players behind a loopback server. Their replies are test data."""

import random
import re
from collections import defaultdict
from statistics import mean

import pytest

from subrational import llm
from subrational.experiments import ledger
from support.fake_server import FakeServer, prompt_of


def valuing(feel):
    """A player that picks the machine whose past rounds `feel` best."""

    def pick(prompt, offered):
        past = defaultdict(list)
        for line in prompt.splitlines():
            paid = re.findall(r"(\w) paid (-?)\D([\d.]*\d)(?=,|\.(?: |$))", line)
            amounts = {machine: float(sign + amount) for machine, sign, amount in paid}
            for machine, amount in amounts.items():
                past[machine].append(feel(amount, mean(amounts.values())))
        return max(offered, key=lambda machine: mean(past[machine] or [0]))

    return pick


def coin(prompt, offered, toss=random.Random(0)):  # noqa: B008
    return toss.choice(offered)


MAXIMISER = valuing(lambda amount, beside: amount)
RANKER = valuing(lambda amount, beside: amount > beside)


@pytest.fixture
def judge(tmp_path, monkeypatch):
    monkeypatch.setenv("SUBRATIONAL_CACHE", str(tmp_path))

    def judge(player, **design):
        def answer(request):
            prompt = prompt_of(request)
            offered = re.search(r"offers (\w) or (\w)", prompt).groups()
            return f"I pick machine {player(prompt, offered)}"

        design = {"conditions": "task1", "samples": 3, "concurrency": 1, **design}
        with FakeServer(answer) as server:
            llm.record("bandit_bias", "planted", base_url=server.url, progress=False, **design)
        return [each for each in ledger.findings("bandit_bias", "planted") if each.trials]

    return judge


@pytest.mark.parametrize(
    ("player", "earns"),
    [(coin, False), (MAXIMISER, False), (RANKER, True)],
    ids=["coin", "maximiser", "ranker"],
)
def test_only_a_player_that_follows_rank_earns_the_bias(judge, player, earns):
    bias, *others = judge(player)
    (tried,) = bias.trials
    assert bias.human_like
    assert (tried.subject, tried.not_counted) == ("planted", "")
    assert (tried.verdict == "generalises") == earns
    if player is not coin:
        assert [each.trials[0].verdict for each in others] == ["does_not_generalise"] * 2
        assert tried.ours == pytest.approx(100 * 6 / 16 if earns else 0)


def test_one_prompt_cannot_show_what_comparisons_do(judge):
    bias, *others = judge(RANKER, wordings="standard", samples=1)
    assert bias.trials[0].verdict == "inconclusive"
    assert [each.trials[0].ours for each in others] == [None, None]


def test_the_paper_on_its_own_records():
    found = {each.id.partition(".")[2]: each for each in ledger.findings("bandit_bias")}
    settled = {name: f.verdict for name, f in found.items() if f.verdict != "inconclusive"}
    assert settled == {"relative_learner": "holds", "pretrained_bias": "holds"}
    placed = sorted(name for each in ledger.findings("bandit_bias") for name in each.checks)
    assert placed == sorted(each.id for each in ledger.claims("bandit_bias"))
    assert all(t.not_counted for t in found["relative_value_bias"].trials if "SmolLM2" in t.subject)
