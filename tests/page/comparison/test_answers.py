import pytest

from subrational.errors import SubrationalError
from subrational.page import comparison
from support.fake_server import completion


def test_two_models_of_one_short_name_stay_apart(record):
    record("gamble", "accept", model="me/SmolLM2-360M-Instruct", wordings="classic")
    for read in (comparison.load, comparison.gather):
        answers = read("gamble", "me/SmolLM2-360M-Instruct")
        assert answers.groupby("player")["model"].nunique().tolist() == [1, 1, 1, 1]


def test_the_larger_smollm2_can_still_be_shown():
    answers = comparison.gather("gamble", "HuggingFaceTB/SmolLM2-1.7B-Instruct")
    shown = comparison.featured(answers, "HuggingFaceTB/SmolLM2-1.7B-Instruct")
    assert list(comparison.players(shown)) == ["LLM panel", "SmolLM3-3B", "SmolLM2-1.7B"]


def test_a_model_that_was_served_under_another_name_shows_it(record):
    record("gamble", completion("accept", model="gemma"), wordings="classic")
    assert "mine (yours) (served as gemma)" in set(comparison.gather("gamble", "mine")["player"])
    assert "mine (served as gemma)" in set(comparison.load("gamble", "mine")["player"])


def test_a_trait_that_was_not_stored_names_its_flag(record, town):
    record("gamble", "accept", **town | {"traits": None})
    with pytest.raises(SubrationalError, match="--trait"):
        comparison.recording("gamble", "mine", split_by="job")
    record("gamble", "accept", max_requests=0, **town)
    assert comparison.recording("gamble", "mine", split_by="job")["player"].nunique() > 1


def test_a_population_is_pooled_or_split_and_loses_no_answer(record, town):
    record("gamble", "accept", samples=20, **town)

    def sizes(trait):
        return comparison.recording("gamble", "mine", split_by=trait)["player"].value_counts()

    assert sizes("").to_dict() == {"mine (yours), town": 200}
    quarters = {f"mine (yours), town, age {age} to {age + 9}": 50 for age in (20, 30, 40, 50)}
    assert sizes("age").to_dict() == quarters
    jobs = sizes("job")
    assert (len(jobs), jobs["mine (yours), town, job other"], jobs.sum()) == (6, 60, 200)
    with pytest.raises(SubrationalError, match="Did you mean 'age'"):
        sizes("ages")


def test_many_personas_from_a_file_are_pooled_but_the_chosen_one_stands_alone(record, tmp_path):
    names = [f"p{n}" for n in range(13)]
    (tmp_path / "own.yaml").write_text("personas:\n" + "".join(f"  {n}: Be {n}.\n" for n in names))
    design = {"personas": names, "wordings": "classic", "prompts": tmp_path / "own.yaml"}
    record("procrastination", "2", samples=1, **design)
    answers = comparison.recording("procrastination", "mine", persona="p3")
    assert answers.groupby(["player", "persona"]).size().to_dict() == {
        ("mine (yours)", "p3"): 2,
        ("mine (yours), own personas", "everyone"): 26,
    }
    links = comparison.means(answers, "procrastination", "horizon")["link"]
    assert links.notna().tolist() == [True, True, False, False]


def test_a_model_with_no_population_cannot_be_split():
    with pytest.raises(SubrationalError, match="no population to split by 'age'"):
        comparison.gather("marshmallow", "panel", split_by="age")
