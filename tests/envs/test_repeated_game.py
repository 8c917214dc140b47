from itertools import product

import gymnasium
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from subrational import baselines
from subrational.envs import RepeatedGameEnv
from subrational.errors import SubrationalError
from subrational.players import Scripted
from subrational.solver import evaluate, solve
from subrational.theory.matrix_games import as_game
from subrational.theory.strategies import STRATEGIES
from support import matches

SURE_PARTNERS = [name for name in STRATEGIES if "prober" not in name]


def rewards(env, moves):
    env.reset(seed=0)
    steps = [env.step("AB".index(move)) for move in moves]
    assert [step[2] for step in steps] == [False] * (len(moves) - 1) + [True]
    return [step[1] for step in steps]


def test_a_match_against_tit_for_tat():
    env = gymnasium.make("subrational/RepeatedGame-v0", rounds=5)
    assert rewards(env, "ABBAA") == [8, 10, 5, 0, 8]


def test_the_battle_pays_only_when_one_gives_way():
    env = RepeatedGameEnv(game="battle", partner="alternate", rounds=4)
    assert rewards(env, "AABB") == [10, 0, 0, 7]


@given(
    st.integers(1, 144),
    st.sampled_from(SURE_PARTNERS),
    st.sampled_from((1, 2)),
    st.text("AB", min_size=1, max_size=12),
)
def test_rewards_follow_the_matrix_and_the_whole_history(number, partner, seat, moves):
    env = RepeatedGameEnv(game=number, partner=partner, seat=seat, rounds=len(moves))
    pairs = zip(moves, matches.replies(STRATEGIES[partner], moves), strict=True)
    cells = [["AB".index(move) for move in pair][:: 1 if seat == 1 else -1] for pair in pairs]
    assert rewards(env, moves) == [as_game(number).payoffs[a][b][seat - 1] for a, b in cells]


@pytest.mark.parametrize("partner", SURE_PARTNERS)
def test_the_optimum_is_the_best_of_all_sequences(partner):
    env, weights = RepeatedGameEnv(partner=partner, rounds=6), 0.8 ** np.arange(6)
    best = max(weights @ rewards(env, moves) for moves in product("AB", repeat=6))
    assert solve(env, 0.8).value == pytest.approx(best)


@pytest.mark.parametrize(("discount", "opening"), [(0.39, [0, 1]), (0.41, [1, 0])])
def test_grim_trigger_sustains_cooperation_above_the_textbook_discount(discount, opening):
    # (temptation - reward) / (temptation - punishment) = 0.4 in an endless game.
    env = RepeatedGameEnv(partner="grim trigger", rounds=40)
    assert solve(env, discount).table[0].tolist() == opening


def test_any_player_can_be_the_partner():
    env = RepeatedGameEnv(partner=Scripted(lambda state: [0.25, 0.75]))
    assert evaluate(env, STRATEGIES["always defect"]) == pytest.approx(10 * (2.5 + 3.75))


def test_expected_play_follows_both_players():
    env, player = RepeatedGameEnv(partner="naive prober 20%", rounds=3), STRATEGIES["tit for tat"]
    play = env.expected_play(player)
    assert play["player"].tolist() == pytest.approx([1, 1, 0.8])
    assert play["partner"].tolist() == pytest.approx([1, 0.8, 0.8])
    assert play["points"].sum() == pytest.approx(evaluate(env, player))


def test_ppo_learns_to_take_turns_with_the_alternator():
    env = RepeatedGameEnv(game="battle", partner="alternate")
    assert evaluate(env, baselines.train(env, seeds=1)) == 85


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"partner": "tit-for-tat"}, "Did you mean 'tit for tat'"),
        ({"partner": 3}, "Unknown partner 3"),
        ({"partner": Scripted(lambda state: [1, 1])}, "sum to 1"),
        ({"partner": "hard tit for tat", "memory": 2}, "memory must be a whole number from 3"),
        ({"rounds": 0}, "rounds must be"),
        ({"seat": 0}, "seat must be"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(SubrationalError, match=message):
        RepeatedGameEnv(**arguments)


def test_a_game_too_large_to_list_is_refused(monkeypatch):
    monkeypatch.setattr("subrational.envs.repeated_game._MOST_STATES", 500)
    with pytest.raises(SubrationalError, match="Lower memory"):
        RepeatedGameEnv(rounds=30, memory=30)


def test_a_player_is_not_shown_fewer_rounds_than_it_reads():
    patient = STRATEGIES["tit for two tats"]
    with pytest.raises(SubrationalError, match="memory=2"):
        evaluate(RepeatedGameEnv(partner="always defect"), patient)
    # It is the sucker twice, and then both defect for 5 points a round.
    assert evaluate(RepeatedGameEnv(partner="always defect", memory=2), patient) == 8 * 5
