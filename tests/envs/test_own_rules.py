"""Slips in a user's own `TabularEnv`, and games too large to list."""

from math import nan
from typing import NamedTuple

import pytest

from subrational import SubrationalError, envs
from subrational.envs import Outcome, TabularEnv


class Offer(NamedTuple):
    amount: int


class Reply(NamedTuple):
    amount: int


class Own(TabularEnv):
    def __init__(self, openings, rule):
        self.openings, self.rule = openings, rule
        super().__init__(("no", "yes"))

    def starts(self):
        return self.openings

    def outcomes(self, state, action):
        return self.rule(state)


def ends(state):
    return [Outcome(1, 0)]


@pytest.mark.parametrize(
    ("openings", "rule", "message"),
    [
        ({Offer(1): 1}, lambda state: [Outcome(1.2, 10), Outcome(1 - 1.2, 0)], "below 0"),
        ({Offer(1): 2, Offer(2): -1}, ends, "below 0"),
        ({Offer(1): 1, Offer(2): 1 - 0.9 - 0.1}, ends, r"below 0: -2.77556e-17.*max\(0, chance\)"),
        ({Offer(1): 1}, lambda state: [Outcome(1, nan)], "not a finite number"),
        ({Offer(1): 1}, lambda state: Outcome(1, 0), "list of Outcome"),
        ({1: 1}, ends, "one NamedTuple class"),
        (
            {Offer(1): 0.5, Offer(2): 0.5},
            lambda state: [Outcome(1, 0, Reply(2) if state.amount == 1 else None)],
            "one NamedTuple class, unlike Reply",
        ),
    ],
)
def test_a_slip_in_the_rules_is_named(openings, rule, message):
    with pytest.raises(SubrationalError, match=message):
        Own(openings, rule)


@pytest.mark.parametrize("limit", ["_MOST_STATES", "_MOST_OUTCOMES"])
def test_a_game_that_never_ends_stops_at_the_limit(monkeypatch, limit):
    monkeypatch.setattr(f"subrational.envs._tabular.{limit}", 100)
    with pytest.raises(SubrationalError, match="every episode ends"):
        Own({Offer(0): 1}, lambda state: [Outcome(1, 0, Offer(state.amount + 1))])


@pytest.mark.parametrize(
    ("game", "size"),
    [
        (envs.TrustEnv, "endowment"),
        (envs.DictatorEnv, "endowment"),
        (envs.ProcrastinationEnv, "horizon"),
    ],
)
def test_a_vast_game_is_refused_at_once(game, size):
    with pytest.raises(SubrationalError, match=f"{size} must be a whole number from 1 to 100000"):
        game(**{size: 10**10})
