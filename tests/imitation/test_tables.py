"""A table gives the same policy however pandas holds it, or a stop that names the cause."""

import numpy as np
import pandas as pd
import pytest

from subrational import SubrationalError, imitation, llm, solver
from subrational.envs import UltimatumEnv

ANSWERS = pd.DataFrame(
    {"offer": [1, 1, 3, 3, 5, 5], "action": [0, 0, 0, 1, 1, 1], "respondent": range(6)}
)
GAME = UltimatumEnv(seat="responder")
# Half of $3 and three quarters of $4 are taken, and a quarter of $2, and all from $5.
EARNED = (0.25 * 2 + 0.5 * 3 + 0.75 * 4 + sum(range(5, 11))) / 11


@pytest.mark.parametrize("actions", [None, [0, 1], [1, 0], [False, True], np.arange(2)], ids=str)
@pytest.mark.parametrize("kind", [bool, "boolean", "Int64", "category", "uint8", "float16", object])
def test_true_is_the_action_1(kind, actions):
    table = ANSWERS.astype({"action": kind})
    policy = imitation.fit(table, "offer", actions=actions)
    assert solver.evaluate(GAME, policy) == pytest.approx(EARNED)
    errors = [imitation.held_out_error(each, "offer", actions=actions) for each in (table, ANSWERS)]
    pd.testing.assert_frame_equal(*errors)
    assert errors[0]["held-out error"].min() > 0


@pytest.mark.parametrize(
    "table",
    [
        ANSWERS.astype(object),
        ANSWERS.convert_dtypes(),
        ANSWERS.set_index("offer", drop=False),
        ANSWERS.set_index(["offer", "respondent"], drop=False),
        ANSWERS.set_axis([0] * 6),
        ANSWERS[["offer", "action", "respondent", "respondent"]],
        ANSWERS.assign(weight=pd.Categorical([1] * 6)),
    ],
)
def test_types_and_indices_change_nothing(table):
    before = table.copy()
    assert solver.evaluate(GAME, imitation.fit(table, "offer")) == pytest.approx(EARNED)
    pd.testing.assert_frame_equal(table, before)


@pytest.mark.parametrize(
    ("table", "actions", "message"),
    [
        (ANSWERS[["offer", "offer", "action"]], None, "more than one column 'offer'"),
        (ANSWERS.assign(offer=[np.ones(2)] * 6), None, "'offer' holds lists or arrays"),
        (ANSWERS.assign(action=[[0]] * 6), None, "'action' holds lists or arrays"),
        (ANSWERS.astype({"action": str}), [0, 1], "text is not equal to a number"),
        (ANSWERS, {0, 1}, "in their order"),
        (ANSWERS, GAME.action_space, "in their order"),
    ],
)
def test_what_cannot_be_read_is_named(table, actions, message):
    with pytest.raises(SubrationalError, match=message):
        imitation.fit(table, "offer", actions=actions)


def test_stored_answers_play_alike_as_flags():
    fair = llm.load("ultimatum", personas="fair", wordings="classic")
    for table, actions in [(fair.astype({"action": bool}), [0, 1]), (fair, [False, True])]:
        assert llm.as_player(table, "offer", actions).probabilities({"offer": 5}).tolist() == [0, 1]
