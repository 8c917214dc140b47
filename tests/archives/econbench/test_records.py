import pytest

from subrational.archives import econbench, summaries


@pytest.fixture(scope="module")
def rows(archives):
    return econbench.tidy()


@pytest.mark.parametrize(
    ("model", "accepts", "calls", "mean_offer"),
    [
        ("claude-haiku-4-5", [0, 0, 0.8, 1], 20, 45.7),
        ("gemini-2.0-flash", [0, 1, 1, 1], 20, 5.6),
        ("gpt-4o", [0, 0, 1, 1], 1, 50.0),
        ("gpt-5", [0.5, 0.6, 1, 1], 20, 49.3),
        ("gpt-5.2", [1, 1, 1, 1], 10, 46.1),
        ("o3", [0.55, 0.6, 0.95, 1], 20, 42.5),
    ],
)
def test_models_match_an_independent_calculation(rows, model, accepts, calls, mean_offer):
    tables = summaries("econbench")
    asked = tables["acceptance"].query("model == @model and pot == 100 and percent in (5,10,20,30)")
    assert (asked["accepted"] / calls).tolist() == accepts
    assert set(asked["n"]) == {calls}
    offers = rows.query("model == @model and role == 'proposer'")
    assert round(offers["percent"].mean(), 1) == mean_offer


def test_twelve_models_and_only_responders_accept(rows):
    assert rows["model"].nunique() == 12
    assert rows["accept"].notna().equals(rows["role"] == "responder")
