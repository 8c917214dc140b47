"""The crowd's chart under controls for each trait."""

import pandas as pd
import pytest

from subrational import imitation
from subrational.page import comparison


def test_along_the_actions_it_draws_the_chance_of_each():
    crowd = pd.DataFrame({"gpa": [1, 2, 3, 4], "action": [3, 3, 3, 1], "weight": 1.0})
    crowd["manner"], start = "calm", {"gpa": 3.5, "manner": "calm"}
    policy = imitation.fit(crowd, list(start), actions=[1, 2, 3], bandwidth=0)
    traits = comparison.Traits(crowd, {"gpa": "GPA", "manner": "Manner"}, start, step=0.5)
    rows = traits.chart(policy, ("action", "Day"), "Chance").data.sort_values("action")

    def drawn(where):
        return rows.query(where)["mean"].tolist()

    assert drawn("player == 'the whole crowd'") == [0.25, 0, 0.75]
    assert drawn("player == 'this persona' and gpa == 4") == [1, 0, 0]
    assert drawn("player == 'this persona' and gpa == 3.5") == []
    assert drawn("player == 'imitation' and gpa == 3.5") == pytest.approx([0.5, 0, 0.5], abs=0.01)
