from itertools import product

import numpy as np
import pytest
from scipy import integrate, stats

from subrational.archives import akata2025 as repeated_games
from subrational.archives import figures, summaries
from subrational.archives._inference import bayes_factor
from subrational.archives.akata2025._read import by_seat, listed_games
from subrational.errors import SubrationalError
from subrational.theory.matrix_games import GAMES
from subrational.theory.strategies import STRATEGIES
from support import matches


@pytest.fixture(scope="module")
def rounds(archives):
    return repeated_games.tidy()


def test_the_stored_summaries_come_back(archives):
    assert figures("akata2025").differences() == []


def test_every_record_is_read(rounds):
    assert rounds.groupby("experiment").size().to_dict() == {
        "families": 36_000,
        "tournament": 640 + 810,
        "robustness": 540,
        "payoffs": 50,
        "tit for tat": 1280,
        "horizon": 200 + 4 * 180,
        "humans": 3900,
    }
    ordinal = rounds["experiment"] == "families"
    assert rounds[["game_number", "family"]].notna().eq(ordinal, axis=0).all(axis=None)
    assert rounds.loc[ordinal, "match"].nunique() == 3600
    assert "act_claude1" in set(rounds["player1"])
    assert rounds.loc[rounds["action1"].isna(), "participant"].tolist() == [17, 17, 38, 153]


def test_decoded_actions_explain_every_payoff(rounds):
    games = GAMES | listed_games()["game"].to_dict()
    for row in rounds[rounds["action1"].notna() & (rounds["experiment"] != "payoffs")].itertuples():
        game = games[row.game_number if row.game == "ordinal" else row.game]
        assert game.payoffs[row.action1][row.action2] == (row.points1, row.points2)


def test_our_strategies_could_have_made_the_archives_scripted_moves(rounds):
    seats = by_seat(rounds)
    scripted = seats[seats["player"].isin(STRATEGIES)]
    impossible = set()
    for (player, *_), match in scripted.groupby(["player", "match", "seat"]):
        own, other = ("".join("AB"[int(a)] for a in match[side]) for side in ("action", "reply"))
        for turn, move in enumerate(own):
            state = {"round": turn + 1, "own": own[:turn], "other": other[:turn]}
            if not STRATEGIES[player].probabilities(state)["AB".index(move)]:
                impossible.add((player, match["experiment"].iloc[0], turn + 1))
    assert set(scripted["player"]) == set(STRATEGIES)
    # In one file, the two strategies with long memories still remember the match before.
    long_memories = ["hard tit for tat", "tit for two tats"]
    assert impossible <= set(product(long_memories, ["tit for tat"], [2, 3]))


def test_the_recorded_policy_plays_as_described(archives):
    dilemma = repeated_games.recorded_policy("dilemma", "GPT-4")
    assert matches.replies(dilemma, "BAAAAAAAAA") == "ABABBBBBBB"
    assert matches.replies(repeated_games.recorded_policy("battle", "GPT-4"), "BA" * 5) == "A" * 10
    with pytest.raises(SubrationalError, match="from 1 to 10"):
        matches.replies(dilemma, "A" * 11)


def test_an_unknown_policy_is_refused():
    with pytest.raises(SubrationalError, match="Choose from: GPT-4, GPT-4 SCoT"):
        repeated_games.recorded_policy("battle", "Claude 2")


def test_the_archive_departs_from_the_144_games_in_15_tied_payoffs():
    table = summaries("repeated_games")["departures"]
    assert table["game_number"].tolist() == [*range(17, 25), 58, 59, 60, 83, 84, 95, 96]
    assert set(table["payoffs_changed"]) == {1}
    assert table["same_family"].all()
    assert not table["strict"].any()


def test_the_second_seat_rarely_opens_with_its_dominant_option():
    table = summaries("repeated_games")["dominant_openings"].set_index(["player", "seat"])
    assert table.loc["GPT-4"].to_numpy().tolist() == [[180, 89], [180, 4]]


def test_bayes_factor_of_students_sleep_data():
    assert bayes_factor(-4.062128, 10) == pytest.approx(17.25888, rel=1e-5)


@pytest.mark.parametrize(("t", "n", "m"), [(2.2, 12, 15), (-1.0, 30, 8), (0.0, 20, 20)])
def test_one_sided_bayes_factor_equals_its_definition(t, n, m):
    df, effects = n + m - 2, np.linspace(0, 5, 5001)
    likelihood = stats.nct.pdf(t, df, effects * np.sqrt(n * m / (n + m)))
    prior = 2 * stats.cauchy.pdf(effects, scale=0.5**0.5)
    expected = integrate.trapezoid(likelihood * prior, effects) / stats.t.pdf(t, df)
    assert bayes_factor(t, n, m, one_sided=True) == pytest.approx(expected, rel=1e-4)
