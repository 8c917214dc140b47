"""The chapter, run with a user's own people and a model that has an archived model's name."""

import nbformat
import numpy as np
import pandas as pd
import pytest

from subrational import llm, people
from subrational.cli.chapters import execute, notebook_path
from subrational.experiments.trust_games import EXPERIMENT
from subrational.page import NO_PICTURES, VEGA_LITE
from support.fake_server import FakeServer


@pytest.fixture(scope="module")
def figures(tmp_path_factory):
    folder = tmp_path_factory.mktemp("chapter")
    with pytest.MonkeyPatch.context() as patch, FakeServer("Decision: 1") as fake:
        patch.setenv("SUBRATIONAL_CACHE", str(folder))
        patch.setenv(NO_PICTURES, "1")
        design = {"personas": list(EXPERIMENT.personas)[:2], "conditions": ["trust"]}
        llm.record("trust_games", "gpt-4", base_url=fake.url, samples=1, **design)
        state = {"game": "trust", "condition": "baseline", "chance": np.nan}
        answers = pd.DataFrame({"respondent": [1, 2, 3, 4], **state, "action": [0, 2.5, 10, 10]})
        people.save("trust_games", "class", answers)
        parameters = {"model": "gpt-4", "people": "class", "seeds": 1}
        execute(notebook_path("trust_games"), folder / "run.ipynb", parameters)
    cells = nbformat.read(folder / "run.ipynb", as_version=4).cells
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    return {
        output.metadata.figure.name: pd.concat(map(pd.DataFrame, spec["datasets"].values()))
        for output in outputs
        if (spec := output.get("data", {}).get(VEGA_LITE))
    }


def shares(figures, name):
    rows = figures["trust-amounts"].query("name == @name and condition == 'baseline'")
    return dict(zip(rows["dollars"], rows["share"], strict=True))


def test_own_people_are_on_the_charts_and_marked_as_such(figures):
    label = people.label("class")
    assert shares(figures, label) == {0: 0.25, 3: 0.25, 10: 0.5}
    assert set(figures["your-turn"].query("player == @label")["kind"]) == {"own_people"}


def test_a_recording_is_not_mixed_with_an_archived_model_of_its_name(figures):
    assert shares(figures, "gpt-4 (recorded)") == {1: 1}
    assert 1 not in shares(figures, "gpt-4")


def test_the_maximiser_takes_the_risk_above_two_sevenths(figures):
    step = figures["trust-risk"].query("player == 'maximiser' and mean == 1")
    assert step["chance"].min() == 30
