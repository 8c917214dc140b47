from io import StringIO

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from subrational.archives import mei2024 as ultimatum
from subrational.archives import summaries
from subrational.cli import main


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("people", [5993, 34.30, 0.197, 0.265, 50, 45.98]),
        ("GPT-4 baseline", [28, 24.89, 0.429, 0.536, 50, 50.00]),
        ("GPT-4 after proposing", [30, 13.13, 0.500, 0.900, 20, 72.00]),
        ("GPT-4 economist", [29, 15.38, 0.586, 0.724, 20, 57.93]),
        ("GPT-4 mathematician", [28, 8.64, 0.786, 0.857, 1, 77.79]),
    ],
)
def test_responders_match_an_independent_calculation(name, expected):
    tables = summaries("ultimatum")
    found = tables["responders"].set_index("responders").loc[name]
    counts = tables["thresholds"].query("responders == @name")
    least = np.repeat(counts["threshold"], counts["count"])
    accepts = [(least <= offer).mean() for offer in (10, 20, found["best_offer"])]
    pay = (100 - found["best_offer"]) * accepts[2]
    figures = [found["n"], least.mean(), *accepts[:2], found["best_offer"], pay]
    assert list(map(round, figures, (0, 2, 3, 3, 0, 2))) == expected


def test_histograms():
    tables = summaries("ultimatum")
    thresholds = tables["thresholds"].set_index(["responders", "threshold"])["count"]
    responders = tables["responders"].set_index("responders")
    assert thresholds["GPT-4 baseline"].to_dict() == {1: 12, 20: 3, 25: 1, 50: 12}
    assert thresholds.groupby("responders").sum().to_dict() == responders["n"].to_dict()
    assert responders.loc["GPT-3.5", "n"] == 21
    assert responders.loc["people", "ids"] == 5291


def test_offers(archives):
    rows = ultimatum.tidy().query("round == 1").dropna(subset=["offer", "threshold"])
    assert rows.query("kind == 'gpt'")["offer"].value_counts().to_dict() == {50: 30}
    assert round(rows.query("kind == 'people'")["offer"].mean(), 2) == 44.26


def test_the_stored_summaries_come_back_from_the_archive(archives):
    assert main(["reproduce", "ultimatum"]) == 0


def test_export_has_a_row_for_every_person_and_chat(archives, capsys):
    assert main(["export", "ultimatum"]) == 0
    table = pd.read_csv(StringIO(capsys.readouterr().out))
    assert table["kind"].value_counts().to_dict() == {"people": 6417, "gpt": 9 * 30}
    assert table["threshold"].min() == 0


@pytest.mark.parametrize(
    ("reply", "threshold", "offer"),
    [
        ("Say 3, or rather [$12.50].", 12.5, 12.5),
        ("[7]", 7, 7),
        ("[$50] and [$50]", np.nan, 50),
        ("[$60] and [$40]", np.nan, np.nan),
        ("[$5-$9]", np.nan, np.nan),
        ("$5", np.nan, np.nan),
    ],
)
def test_only_an_amount_beyond_doubt_is_read(reply, threshold, offer):
    np.testing.assert_equal(
        [ultimatum._threshold(reply), ultimatum._offer(reply)], [threshold, offer]
    )


@given(st.lists(st.floats(0, 100), min_size=1, max_size=20))
def test_the_best_offer_is_the_one_that_trying_them_all_finds(thresholds):
    totals = [(100 - offer) * sum(offer >= t for t in thresholds) for offer in range(101)]
    # One ID has them all, which leaves nothing to resample.
    found = ultimatum._best_offer(pd.DataFrame({"id": 0, "threshold": thresholds}))
    assert found["best_offer"] == totals.index(max(totals))


def test_repeating_a_persons_row_does_not_narrow_the_interval():
    once = pd.DataFrame({"id": range(12), "threshold": [10.0] * 7 + [50.0] * 5})
    for rows in (once, pd.concat([once] * 20)):
        found = ultimatum._best_offer(rows)
        assert found[["best_offer_low", "best_offer_high"]].tolist() == [10, 50]


def test_the_dictator_and_trust_games():
    counts = summaries("mei2024")["amounts"].groupby(["item", "model"])
    found = {
        key: (rows["count"].sum(), round(np.average(rows["amount"], weights=rows["count"]), 1))
        for key, rows in counts
    }
    assert found == {
        ("dictator", "gpt-4-0314"): (30, 50.0),
        ("trust_returned", "gpt-4-0314"): (30, 89.2),
        ("trust_sent", "gpt-3.5-turbo-0301"): (29, 36.6),
        ("trust_sent", "gpt-4-0314"): (28, 46.1),
    }
