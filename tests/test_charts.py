import re

import gymnasium
import numpy as np
import pandas as pd
import pytest
import vl_convert

from subrational import SubrationalError, baselines, charts, imitation, solver
from subrational.envs import UltimatumEnv
from subrational.players import Scripted

GAME = UltimatumEnv(seat="responder")
FAIR = imitation.fit(pd.DataFrame({"offer": [3, 4], "action": ["reject", "accept"]}), "offer")


def threshold(least):
    return Scripted(lambda state: [state["offer"] < least, state["offer"] >= least])


@pytest.mark.parametrize("action", ["accept", 1])
def test_chances_match_actions_by_name(action):
    chart = charts.chances({"fair": FAIR, "best": solver.solve(GAME)}, GAME, "offer", action=action)
    drawn = chart.data.pivot(index="offer", columns="player", values="chance")
    assert drawn["fair"].tolist() == [0] * 4 + [1] * 7
    assert drawn["best"].tolist() == [0.5] + [1] * 10


def test_an_index_among_words_of_unknown_order_is_refused():
    with pytest.raises(SubrationalError, match="env="):
        charts.chances({"fair": FAIR}, {"offer": [3, 4]}, "offer")
    for remedy in ({"env": GAME}, {"action": "accept"}):
        chart = charts.chances({"fair": FAIR}, {"offer": [3, 4]}, "offer", **remedy)
        assert chart.data["chance"].tolist() == [0, 1]


def test_every_other_column_needs_a_panel_or_a_control():
    players = {"rule": lambda state: threshold(state["least"])}
    states = {"offer": range(20), "least": [2, 5]}
    with pytest.raises(SubrationalError, match="panels="):
        charts.chances(players, states, "offer")
    for remedy in ({"panels": "least"}, {"control": charts.slider("least", 2, 5, 3, "Least", 2)}):
        chart = charts.chances(players, states, "offer", **remedy)
        assert chart.data.groupby("least")["chance"].sum().tolist() == [18, 15]
        assert "least" in chart.to_json()


def test_a_row_with_no_value_for_a_control_is_always_drawn():
    rows = pd.DataFrame({"player": list("abc"), "x": 0, "y": [0.1, 0.2, 0.3], "age": [3, 4, None]})
    kinds = dict.fromkeys("abc", "rl")
    for control in (charts.menu("age", [3, 4], "Age"), charts.slider("age", 3, 4, 1, "Age", 3)):
        chart = charts.compare(rows, ("x", "X"), ("y", "Y"), kinds, control=control)
        drawn = re.findall(r"player: (\w)", vl_convert.vegalite_to_svg(chart.to_dict()))
        assert set(drawn) == {"a", "c"}


def test_learning_curves_draw_an_optimum_only_where_there_is_one():
    brief = {"seeds": 1, "updates": 1, "episodes": 2, "progress": False}
    pole = baselines.train(gymnasium.make("CartPole-v1"), **brief)
    assert "Optimum" not in charts.learning_curves(pole).to_json()
    both = charts.learning_curves({"pole": pole, "game": baselines.train(GAME, **brief)})
    assert "Optimum" in both.to_json()
    np.testing.assert_allclose(both.data["optimum"], [np.nan, np.nan, 5, 5])


@pytest.mark.parametrize("name", ["chance", "player", "link", "p.win", "a:b", "mean(x)", "x[0]", 0])
def test_a_state_of_any_name_is_drawn(name):
    rule = Scripted(lambda state: [1 - state[name] / 10, state[name] / 10])
    chart = charts.chances({"rule": rule}, {name: [2, 7]}, (name, "X"))
    svg = vl_convert.vegalite_to_svg(chart.to_dict())
    assert set(re.findall(r"X: (\w+); Chance: (\d+%)", svg)) == {("2", "20%"), ("7", "70%")}
    assert "href=" not in svg
    panelled = charts.chances({"rule": rule}, {name: [2, 7], "x": [1]}, "x", panels=name)
    svg = vl_convert.vegalite_to_svg(panelled.to_dict())
    assert set(re.findall(r"X: 1; Chance: (\d+%)", svg)) == {"20%", "70%"}


@pytest.mark.parametrize(("name", "shown"), [("player", "player_"), ("p.win", "p_win")])
def test_a_renamed_state_takes_a_control_by_the_name_in_the_error(name, shown):
    rule = {"rule": Scripted(lambda state: [1 - state[name] / 10, state[name] / 10])}
    states = {name: [2, 7], "x": [1]}
    with pytest.raises(SubrationalError, match=f"'{shown}'.*control="):
        charts.chances(rule, states, "x")
    chart = charts.chances(rule, states, "x", control=charts.menu(shown, [7, 2], "State"))
    assert set(re.findall(r"Chance: (\d+%)", vl_convert.vegalite_to_svg(chart.to_dict()))) == {
        "70%"
    }
