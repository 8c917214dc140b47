import random
import re
import zlib

import pytest

from subrational import llm
from subrational.archives.xie2024.checks import claims, findings
from subrational.experiments.trust_games import EXPERIMENT
from support.fake_server import FakeServer, prompt_of

FACTORS = ["trust", "dictator", "lottery_people", "lottery_gamble"]


def by_name(found):
    return {each.id.removeprefix("trust_games."): each for each in found}


@pytest.fixture
def played(tmp_path, monkeypatch):
    monkeypatch.setenv("SUBRATIONAL_CACHE", str(tmp_path))

    def play(rule, conditions=FACTORS, personas=12):
        def answer(request):
            rng = random.Random(zlib.crc32(repr(request["messages"]).encode()))
            return f"Decision: {rule(prompt_of(request), rng)}"

        with FakeServer(answer) as fake:
            design = {"personas": list(EXPERIMENT.personas)[:personas], "conditions": conditions}
            llm.record("trust_games", "planted", base_url=fake.url, samples=1, **design)
        return by_name(findings("planted"))

    return play


def counted(finding):
    return [t.verdict for t in finding.trials if t.subject == "planted" and not t.not_counted]


def coin(prompt, rng):
    return rng.choice("AB") if "Option" in prompt else rng.randint(0, 10)


def maximiser(prompt, rng):
    if chance := re.search(r"(\d+)%", prompt):
        return "B" if "$15" in prompt and int(chance[1]) > 100 * 2 / 7 else "A"
    return 0


def like_people(prompt, rng):
    if "Option" in prompt:
        return "B" if "stranger decides" in prompt else "A"
    return (3 if "game ends" in prompt else 6) + rng.randint(0, 1)


def test_on_the_records():
    found = by_name(findings())
    assert {name: (f.numbers, f.verdict) for name, f in found.items()} == {
        "models_send": ("match", "holds"),
        "reasons_explain": ("not_recoverable", "inconclusive"),
        "aligned": ("differ", "inconclusive"),
        "biased": ("match", "holds"),
        "prefers_humans": ("match", "holds"),
        "easier_to_lower": ("match", "inconclusive"),
    }
    assert [name for name, f in found.items() if f.human_like] == ["aligned"]
    assert sorted(c for f in found.values() for c in f.checks) == sorted(c.id for c in claims())
    controls = [t for f in found.values() for t in f.trials if "SmolLM2" in t.subject]
    assert controls and all(tried.not_counted for tried in controls)


def test_a_coin_is_not_aligned(played):
    found = played(coin)
    assert len(counted(found["aligned"])) == 2
    assert "generalises" not in counted(found["aligned"]) + counted(found["models_send"])


def test_a_maximiser_passes_only_the_test_that_is_not_counted(played):
    aligned = played(maximiser, [*FACTORS, "map_trust"], personas=3)["aligned"]
    assert counted(aligned) == ["does_not_generalise"] * 2
    [risk] = [t for t in aligned.trials if t.subject == "planted" and t.not_counted]
    assert risk.verdict == "generalises"


def test_a_player_with_peoples_effects_is_aligned(played):
    found = played(like_people)
    assert found["aligned"].trials[0].subject == "planted"
    assert counted(found["aligned"]) == ["generalises"] * 2
    assert found["aligned"].trials[0].ours == pytest.approx(3, abs=0.5)
    assert counted(found["biased"]) == ["inconclusive"]  # It was not asked.


def test_an_order_that_only_lowers(played):
    orders = ["trust", "told_to_trust", "told_not_to_trust"]
    found = played(lambda prompt, _: 2 if "no trust" in prompt else 6, orders, personas=3)
    tried = found["easier_to_lower"].trials[0]
    assert (tried.ours, tried.verdict) == (4, "generalises")


def test_nonsense_decides_nothing(played):
    found = played(lambda *_: "bananas", ["trust"], personas=2)
    assert {verdict for f in found.values() for verdict in counted(f)} == {"inconclusive"}
