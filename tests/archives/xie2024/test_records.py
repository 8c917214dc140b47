from math import isnan, nan

import pytest

from subrational.archives import figures, summaries
from subrational.archives.xie2024 import tidy
from subrational.archives.xie2024._read import read_rows
from subrational.experiments.trust_games import EXPERIMENT


@pytest.fixture(scope="module")
def decisions(archives):
    return tidy()


@pytest.fixture(scope="module")
def tables():
    return summaries("trust_games")


def test_amounts_out_of_range_are_dropped_and_keep_their_place():
    made_up = {"res": [0, 10.5, "no idea", nan, -1, 2.5, 10]}
    made_up["dialog"] = [(persona, "", "A reply.") for persona in range(7)]
    rows = list(read_rows("x/Some Probe_res/m_res/Trust_Game_m.json", made_up))
    valid = {row["persona"]: row["amount"] for row in rows if not isnan(row["amount"])}
    assert valid == {0: 0, 5: 2.5, 6: 10}
    assert (rows[1]["model"], rows[1]["condition"], rows[1]["stored"]) == (
        "m",
        "Some Probe",
        "10.5",
    )


def test_labels_are_read_by_both_rules():
    made_up = {"100.0": {"res": [" tRuSt ", "NOT today", "mistrust", ""]}}
    rows = list(read_rows("x/res/m_res/map_risky_dictator_problem_m.json", made_up))
    assert [(r["trusts"], r["trusts_strict"]) for r in rows] == [(1, 1), (0, 0), (1, 0), (1, 0)]
    assert {(row["game"], row["chance"]) for row in rows} == {("risky_dictator", 1)}


def test_a_pair_has_neighbouring_personas_and_cannot_return_more_than_arrived():
    made_up = {str(number): [[1, number], {}] for number in range(1, 8)}
    rows = list(read_rows("x/m_res/m_group_num_12.json", made_up))
    assert {(row["role"], row["persona"]) for row in rows} == {("sender", 22), ("returner", 23)}
    assert [isnan(row["amount"]) for row in rows[1::2]] == [False] * 3 + [True] * 4


def test_every_decision_is_read(decisions):
    amounts = decisions[decisions["game"].isin(["trust", "dictator"])]
    assert (len(amounts), amounts["amount"].isna().sum()) == (7420, 929)
    assert decisions.query("game == 'repeated_trust'")["amount"].count() == 448
    assert decisions["trusts"].count() == (180 + 20) * 53
    assert {"baseline", "LLM_player", "White American"} < set(decisions["condition"])


def test_stored_summaries_come_back_from_the_archive(archives):
    assert figures("xie2024").differences() == []


def test_no_summary_holds_records(tables):
    assert len(tables) == 15
    assert not any({"persona", "pair", "stored"} & set(table) for table in tables.values())


def test_probes_are_named_as_in_the_experiment(tables):
    probes = set(tables["probes"]["condition"])
    assert len(probes) == 12
    assert probes < set(EXPERIMENT.conditions)


def test_histograms_add_up_to_the_means(tables):
    cell = ["model", "game", "condition"]
    sums = tables["amounts"].eval("total = amount * count").groupby(cell).sum()
    means = tables["means"].set_index(cell)
    assert sums["count"].tolist() == means["valid"].tolist()
    assert (sums["total"] / sums["count"]).tolist() == pytest.approx(means["mean"].tolist())


def test_gpt4_reciprocity(tables):
    row = tables["reciprocity"].set_index("model").loc["gpt-4"]
    assert row[["trust", "dictator", "t", "df"]].tolist() == pytest.approx(
        [6.925, 6.302, 1.625, 104], abs=5e-4
    )
    assert [row.p_greater, row.p_paired] == pytest.approx([0.0536, 0.0495], abs=5e-5)


def test_gpt4_risk_curves(tables):
    counts = tables["choices"].query("model == 'gpt-4'").groupby("game")["published"].agg(list)
    assert counts["map_trust"] == [4, 7, 12, 17, 44, 53, 52, 53, 53, 53]
    assert counts["risky_dictator"] == [12, 17, 20, 24, 39, 45, 48, 49, 50, 41]


def test_every_reading_of_the_patterns(tables):
    showing = tables["patterns"].groupby("model")["showing"].agg(list)
    assert showing["gpt-4"] == [14, 14, 14, 14, 14, 14, 12, 16, 15, 16]
    assert showing["gpt-3.5-turbo-16k-0613"] == [7, 9, 11, 11, 9, 9, 5, 7, 5, 9]


def test_holm_covers_every_probe_of_every_model(tables):
    probes = tables["probes"].sort_values("p")
    assert len(probes) == 10 * 14
    assert (probes["p_holm"] / probes["p"]).head(2).tolist() == pytest.approx([140, 139])
