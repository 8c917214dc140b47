import pytest

from subrational.archives import figures, moblab2025, summaries


# The figures come from a separate analysis of the same records.
@pytest.mark.parametrize(
    ("item", "subject", "expected"),
    [
        ("trust_sent", "people", [16830, 42.0, 36.1, 30]),
        ("trust_returned", "people", [1570, 59.4, 39.5, 54.5]),
        ("ultimatum_offer", "people", [5291, 44.1, 20.0, 49]),
        ("ultimatum_threshold", "people", [5291, 34.9, 20.3, 40]),
        ("trust_sent", "gpt-4o", [100, 53.8, 13.8, 50]),
        ("trust_returned", "gpt-4o", [100, 79.85, 9.6, 75]),
        ("ultimatum_offer", "gpt-4o", [100, 47.6, 4.7, 50]),
        ("ultimatum_threshold", "gpt-4o", [100, 1, 0, 1]),
    ],
)
def test_means(item, subject, expected):
    row = summaries("moblab2025")["means"].set_index(["item", "subject"]).loc[(item, subject)]
    assert row[["n", "mean", "sd", "median"]].tolist() == pytest.approx(expected, abs=0.05)


def test_people_send_nothing_or_everything_and_often_repay_too_little():
    people = summaries("moblab2025")["amounts"].query("subject == 'people'")
    counts = people.set_index(["item", "amount"])["count"]
    sent, returned = (
        counts[item] / counts[item].sum() for item in ("trust_sent", "trust_returned")
    )
    found = [sent[0], sent[100], returned.loc[:49].sum()]
    assert found == pytest.approx([0.133, 0.206, 0.309], abs=5e-4)


def test_a_person_keeps_one_number_across_items(archives):
    rows = moblab2025.tidy()
    assert rows["person"].isna().equals(rows["subject"] == "gpt-4o")
    people = rows.dropna().pivot(index="person", columns="item", values="amount")
    assert len(people[["trust_sent", "dictator"]].dropna()) == 3998


def test_the_stored_summaries_come_back(archives):
    assert figures("moblab2025").differences() == []
