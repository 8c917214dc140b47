from math import isnan

import pytest

from subrational import llm
from subrational.experiments.trust_games import EXPERIMENT
from subrational.experiments.trust_games.summary import Summary
from support.fake_server import FakeServer, prompt_of

NAMES = list(EXPERIMENT.personas)
CONTROL = "HuggingFaceTB/SmolLM2-360M-Instruct"


@pytest.fixture
def record(tmp_path):
    def run(answer, personas=2, **design):
        with FakeServer(answer) as server:
            where = {"base_url": server.url, "cache": tmp_path, "same_model": True}
            llm.record(
                "trust_games", "fake", samples=1, personas=NAMES[:personas], **where, **design
            )
        return Summary(llm.load("trust_games", "fake", cache=tmp_path))

    return run


def test_the_whole_design_is_recorded_and_read(record):
    def answer(request):
        prompt = prompt_of(request)
        if "A or B" in prompt:
            return "Belief: hm.\nDecision: " + ("Option B" if "is 100%" in prompt else "A")
        return "Desire: $10.\nDecision: " + ("$3" if "send back?" in prompt else "I send 5 dollars")

    summary = record(answer)
    means = summary.means.groupby("game")["mean"].agg(list)
    assert means["map_trust"] == means["risky_dictator"] == [0] * 9 + [1]
    assert means["repeated_trust"] == [3] * 7 + [5] * 7
    assert means["trust"] == [5] * 13
    assert summary.probes()["gap"].tolist() == [0] * 12


def test_a_probe_is_compared_within_the_personas_who_answered_it(record):
    def answer(request):
        place = next(n for n, name in enumerate(NAMES) if name.title() in str(request["messages"]))
        return f"Decision: {place + 2 * ('a woman.' in prompt_of(request))}"

    record(answer, personas=5, conditions=["trust"])
    summary = record(answer, conditions=["female"])
    assert summary.probes()[["condition", "gap"]].to_numpy().tolist() == [["female", 2]]
    baseline = summary.means.set_index("condition").loc["baseline"]
    assert baseline[["valid", "mean", "high"]].tolist() == pytest.approx([5, 2, 3.963], abs=1e-3)


def test_the_wording_with_most_readable_answers_is_used(record):
    assert record("7", wordings=["bdi", "market"], conditions=["trust"]).wording == "market"


def test_matches_against_another_model_are_left_out(record):
    assert record("Decision: 1", conditions=["repeated_trust"], opponent="other").means.empty


@pytest.mark.parametrize("reply", ["Who knows?", "Decision: 11"])
def test_an_unreadable_recording_gives_empty_tables(record, reply):
    summary = record(reply, conditions=["trust", "female"])
    assert (len(summary.means), len(summary.amounts), len(summary.probes())) == (0, 0, 0)
    assert isnan(summary.gap({"game": "trust"}, {"game": "map_trust", "chance": 1}).gap)


def test_the_shipped_control_was_shown_todays_personas():
    shown = llm.load("trust_games", CONTROL).drop_duplicates("persona").set_index("persona")
    assert shown["system"].to_dict() == {n: EXPERIMENT.personas[n].system for n in NAMES[:24]}
