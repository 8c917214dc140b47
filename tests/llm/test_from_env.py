import gymnasium
import numpy as np
import pandas as pd
import pytest
from gymnasium import spaces, wrappers

from benchmarks.trader import TraderEnv
from subrational import SubrationalError, experiments, imitation, llm, solver
from subrational.errors import SubrationalWarning
from subrational.players import Constant
from support.fake_server import FakeServer, prompt_of


def declare(env=None, **changes):
    usual = {
        "name": "mine",
        "state": ["gain", "day"],
        "situation": "A {game}.",
        "describe": lambda state: " ".join(map(repr, state.values())),
        "answers": {"hold": 0, "sell": 1},
    }
    return experiments.from_env(TraderEnv() if env is None else env, **usual | changes)


def questions(experiment):
    design = experiments.Design(experiment.personas, experiment.wordings)
    return [next(episode) for episode in experiment.episodes(design, 0)]


def states(experiment):
    return [question.state for question in questions(experiment)]


def test_the_same_call_draws_the_same_states_and_a_larger_number_adds_to_them():
    few, many = states(declare(states=25)), states(declare(states=200))
    assert few == many[:25] != states(declare(states=25, seed=1))
    table = pd.DataFrame(many)
    assert not table.duplicated().any()
    # Random play alone would reach day 10 in one episode of 500.
    assert set(table["day"]) == set(range(1, 20))
    assert table["day"].mean() == pytest.approx(10, abs=1.5)


def test_a_small_game_is_asked_about_every_state_in_which_one_acts():
    lake = {"env": gymnasium.make("FrozenLake-v1"), "state": "square"}
    squares = {state["square"] for state in states(declare(**lake))}
    assert squares == set(range(16)) - {5, 7, 11, 12, 15}
    with pytest.warns(SubrationalWarning, match="only 11"):
        declare(**lake, states=50)


def test_our_own_games_keep_their_names():
    env = gymnasium.make("subrational/Ultimatum-v0", seat="responder")
    assert sorted(s["offer"] for s in states(declare(env, state=None))) == list(range(11))
    assert states(declare(env, state=None, states=pd.DataFrame({"offer": [3]}))) == [{"offer": 3}]


def test_a_table_or_its_file_gives_the_states(tmp_path):
    table = pd.DataFrame({"day": [3, 3, 4], "gain": np.float32([0.1, 0.1, -2]), "note": "x"})
    table.to_csv(tmp_path / "states.csv", index=False)
    for given in (table, tmp_path / "states.csv"):
        assert states(declare(states=given)) == [{"gain": 0.1, "day": 3}, {"gain": -2, "day": 4}]
    assert questions(declare(states=table))[0].prompt == (
        "A {game}. Answer with hold or sell.\n0.1 3.0"
    )


def reshaped(space, change):
    return wrappers.TransformObservation(TraderEnv(), change, space)


@pytest.mark.parametrize(
    "env",
    [
        reshaped(spaces.MultiDiscrete([2, 21]), lambda o: np.array([o[0] > 0, o[1]], dtype=int)),
        reshaped(
            spaces.Tuple([spaces.Box(-100, 100, (1,)), spaces.Discrete(20, start=1)]),
            lambda o: (o[:1], int(o[1])),
        ),
    ],
)
def test_other_kinds_of_observation(env):
    assert {state["day"] for state in states(declare(env, states=38))} <= set(range(1, 20))


class Unseeded(TraderEnv):
    def reset(self, *, seed=None, options=None):
        return super().reset()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"env": gymnasium.make("Pendulum-v1")}, "DiscretizeAction"),
        ({"env": reshaped(spaces.Box(0, 255, (8, 8, 3), np.uint8), id)}, "TransformObservation"),
        ({"env": reshaped(spaces.Dict(a=spaces.Discrete(2)), id)}, "FlattenObservation"),
        ({"env": Unseeded()}, "plays differently with the same seed"),
        ({"state": ["gain"]}, "2 numbers"),
        ({"state": ["gain", "action"]}, "'action'"),
        ({"name": "../elsewhere"}, "name"),
        ({"states": 10_001}, "from 1 to 10000"),
        ({"states": pd.DataFrame({"gain": [1]})}, "'day'"),
        ({"states": pd.DataFrame({"gain": [1], "day": [30]})}, "no observation"),
        ({"states": pd.DataFrame({"gain": [None], "day": [3]})}, "no observation"),
        ({"answers": {"hold": 0, "sell": 2}}, "from 0 to 1"),
        ({"answers": {"hold": 0, "Hold": 1}}, "must differ"),
        ({"answers": {"hold": 0, "keep": 0}}, "two different actions"),
        ({"describe": lambda state: "It is day {day}."}, "in every state"),
        ({"describe": lambda state: state["price"]}, "KeyError: 'price'"),
        ({"personas": ["anxious"]}, "names and texts"),
    ],
)
def test_bad_input_is_named(changes, message):
    with pytest.raises(SubrationalError, match=message):
        declare(**changes)


def test_a_file_records_stops_at_a_cap_and_resumes(tmp_path):
    def write(count):
        (tmp_path / "pole.py").write_text(
            "import gymnasium\nfrom subrational.experiments import from_env\n"
            "EXPERIMENT = from_env(gymnasium.make('CartPole-v1'), name='pole', state=list('abcd'),"
            f" situation='A pole.', describe=str, answers=dict(left=0, right=1), states={count})"
        )

    with FakeServer("left") as server:
        options = {"base_url": server.url, "samples": 1, "cache": tmp_path}
        write(10)
        assert llm.record(tmp_path / "pole.py", "fake", max_requests=4, **options).missing == 6
        assert llm.record(tmp_path / "pole.py", "fake", **options).requests == 6
        write(13)
        assert llm.record(tmp_path / "pole.py", "fake", **options).requests == 3
    assert len({prompt_of(request) for request in server.requests}) == 13


# The shortest safe way across the lake, by square: left, down, right or up.
ROUTE = {0: 1, 1: 2, 2: 1, 3: 0, 4: 1, 6: 1, 8: 2, 9: 1, 10: 1, 13: 2, 14: 2}
WORDS = ["north", "south", "east", "west"]


@pytest.mark.parametrize(
    ("env", "state", "count", "rule", "margin"),
    [
        (
            gymnasium.make("CartPole-v1"),
            ["place", "speed", "angle", "spin"],
            300,
            lambda place, speed, angle, spin: int(angle + 0.3 * spin > 0),
            60,
        ),
        (gymnasium.make("FrozenLake-v1", is_slippery=False), ["square"], 11, ROUTE.get, 0.9),
        (
            gymnasium.make("Blackjack-v1"),
            ["total", "dealer", "ace"],
            150,
            lambda total, dealer, ace: int(total < (17 if dealer > 6 or ace else 13)),
            0.2,
        ),
    ],
    ids=["CartPole", "FrozenLake", "Blackjack"],
)
def test_a_network_recovers_a_servers_rule_and_beats_chance(
    env, state, count, rule, margin, tmp_path
):
    def answer(request):
        numbers = prompt_of(request).splitlines()[-1].split()
        return WORDS[rule(*map(float, numbers))]

    actions = int(env.action_space.n)
    game = {"state": state, "answers": dict(zip(WORDS, range(actions), strict=False))}
    with FakeServer(answer) as server:
        experiment = declare(env, states=count, **game)
        # A square's number says nothing about its neighbours, so its answer must be seen to repeat.
        samples = 2 if isinstance(env.observation_space, spaces.Discrete) else 1
        llm.record(experiment, "fake", base_url=server.url, samples=samples, cache=tmp_path)
    answers = llm.load("mine", "fake", cache=tmp_path)
    agent = imitation.fit(answers, state, actions=range(actions)).network(env)

    fresh = states(declare(env, states=count, seed=1, **game))
    agreed = [agent.probabilities(each).argmax() == rule(*each.values()) for each in fresh]
    assert np.mean(agreed) > 0.9
    coin, episodes = Constant((1 / actions,) * actions), 1000 if margin < 0.5 else 30
    earned = [solver.evaluate(env, player, episodes=episodes) for player in (agent, coin)]
    assert earned[0] > earned[1] + margin
