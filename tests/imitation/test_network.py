import copy
import pickle

import gymnasium
import numpy as np
import pandas as pd
import pytest
import torch
from scipy.special import expit
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.policies import ActorCriticPolicy

from benchmarks.trader import TraderEnv
from subrational import SubrationalError, envs, imitation, llm, multiplayer, solver
from subrational.players import act

STATE = ["persona", "gain", "day"]


@pytest.fixture(scope="module")
def answers():
    return llm.load("trader")


@pytest.fixture(scope="module")
def traders(answers):
    return imitation.fit(answers, STATE, actions=[0, 1])


@pytest.fixture(scope="module")
def professional(traders):
    return traders.given(persona="professional").network(TraderEnv())


@pytest.fixture(scope="module")
def responder():
    rows = [(offer, "accept" if offer >= 3 else "reject") for offer in range(11)]
    policy = imitation.fit(pd.DataFrame(rows, columns=["offer", "action"]), "offer")
    return policy.network(gymnasium.make("subrational/Ultimatum-v0", seat="responder"))


def played_states(count):
    rng = np.random.default_rng(5)
    days = rng.integers(1, 20, count)
    return np.column_stack([rng.normal(rng.choice([-1, 1], count) * days, 3 * days**0.5), days])


@pytest.mark.parametrize("persona", ["anxious", "ordinary", "professional"])
def test_it_matches_the_kde_on_fresh_states(traders, persona):
    policy, states = traders.given(persona=persona), played_states(1000)
    agent = policy.network(TraderEnv())
    wanted = policy.chances_for(states)[:, 1]
    gap = np.abs(agent.chances_for(states)[:, 1] - wanted).mean()
    assert gap <= 0.02 < 0.1 < np.abs(wanted - np.median(wanted)).mean()
    assert agent.gap == pytest.approx(gap, abs=0.01)
    assert agent.losses["loss"].iloc[-1] < agent.losses["loss"].iloc[0] / 20


def test_it_earns_what_the_persona_earns(professional):
    assert solver.evaluate(TraderEnv(), professional, episodes=5000) == pytest.approx(5.2, abs=0.7)


@torch.no_grad()
def test_stable_baselines_own_passes_give_the_same_chances(professional, responder):
    for agent, observations in [(professional, played_states(50)), (responder, np.arange(11))]:
        assert isinstance(agent, ActorCriticPolicy)
        theirs = agent.get_distribution(agent.obs_to_tensor(observations)[0]).distribution.probs
        ours = agent.chances_for(observations.reshape(len(observations), -1))
        assert theirs.detach().numpy() == pytest.approx(ours, abs=1e-5)


def test_it_plays_in_evaluate_policy_and_a_vec_env(professional, responder):
    assert (
        len(evaluate_policy(professional, Monitor(TraderEnv()), 3, return_episode_rewards=True)[0])
        == 3
    )
    games = make_vec_env(envs.UltimatumEnv, 4, env_kwargs={"seat": "responder"}, seed=0)
    offers = games.reset()
    assert responder.predict(offers, deterministic=True)[0].tolist() == (offers >= 3).tolist()


def test_its_draws_follow_its_chances(professional):
    states = played_states(300)
    unsure = states[np.abs(professional.chances_for(states)[:, 1] - 0.3).argmin()]
    torch.manual_seed(0)
    draws = professional.predict(np.tile(unsure, (20_000, 1)))[0]
    assert draws.mean() == pytest.approx(professional.probabilities(unsure)[1], abs=0.015)
    assert professional.predict(unsure)[0].shape == ()


def test_it_takes_any_seat(responder):
    assert solver.solve(envs.UltimatumEnv(partner=responder)).value == pytest.approx(7, abs=0.01)
    game = multiplayer.Ultimatum()
    game.reset()
    game.step(3)
    for seen in (game.infos["responder"]["state"], game.observe("responder")):
        assert act(responder, seen, np.random.default_rng(0)) == 1
    with pytest.raises(SubrationalError, match="pot of 10"):
        envs.UltimatumEnv(pot=5, partner=responder)


@pytest.mark.parametrize(
    ("game", "env", "state"),
    [
        ("gamble", envs.GambleEnv(), "epsilon"),
        ("marshmallow", envs.MarshmallowEnv(delay_minutes=5), "delay_minutes"),
        ("ultimatum", envs.UltimatumEnv(seat="responder"), "offer"),
    ],
)
def test_in_our_games_it_earns_what_the_kde_earns(game, env, state):
    policy = imitation.fit(llm.load(game), state, actions=[0, 1])
    value = solver.evaluate(env, policy)
    assert solver.evaluate(env, policy.network(env)) == pytest.approx(value, abs=0.005)


def test_a_tuple_of_categories():
    env, rng = gymnasium.make("Blackjack-v1"), np.random.default_rng(0)
    table = pd.DataFrame(rng.integers([4, 1, 0], [22, 11, 2], (600, 3)), columns=list("abc"))
    table["action"] = 1 * (rng.random(600) < expit(16.5 - table["a"]))
    agent = imitation.fit(table, list("abc")).network(env)
    assert [agent.predict((total, 5, 0), deterministic=True)[0] for total in (12, 20)] == [1, 0]
    env.reset(seed=0)
    assert evaluate_policy(agent, Monitor(env), 500)[0] > -0.25  # A coin loses 0.39 a hand.
    ours = agent.chances_for([[16, 5, 0]])
    theirs = agent.get_distribution(torch.tensor([[16, 5, 0]])).distribution.probs
    assert theirs.detach().numpy() == pytest.approx(ours, abs=1e-5)


def test_saving_copying_and_pickling_change_nothing(tmp_path, professional, responder):
    for agent, states in [(professional, played_states(20)), (responder, np.arange(11)[:, None])]:
        agent.save(tmp_path / "agent.json")
        loaded = imitation.load(tmp_path / "agent.json")
        assert (loaded.observation_space, loaded.gap) == (agent.observation_space, agent.gap)
        assert loaded.losses.equals(agent.losses)
        for other in (loaded, copy.deepcopy(agent), pickle.loads(pickle.dumps(agent))):
            assert other.chances_for(states).tolist() == agent.chances_for(states).tolist()


def test_a_pickle_or_a_damaged_file_is_refused(tmp_path, professional):
    path = tmp_path / "agent.json"
    professional.save(path)
    whole = path.read_bytes()
    edits = [
        (b'"state":["gain",', b'"state":['),
        (b"action_net.bias", b"x"),
        (b'"knots":[[', b'"knots":[[0,'),
    ]
    for content in (pickle.dumps(professional), whole[:-9], *(whole.replace(*e) for e in edits)):
        path.write_bytes(content)
        with pytest.raises(SubrationalError, match="damaged"):
            imitation.Network.load(path)


def test_training_is_seeded_and_leaves_the_callers_random_state(traders, professional):
    before = torch.get_rng_state()
    again = traders.given(persona="professional").network(TraderEnv())
    assert again.losses.equals(professional.losses)
    assert torch.equal(before, torch.get_rng_state())


def test_columns_in_another_order_stop_until_the_order_is_given(answers):
    policy = imitation.fit(answers, ["persona", "day", "gain"]).given(persona="professional")
    with pytest.raises(SubrationalError, match=r"state=\[\.\.\.\]"):
        policy.network(TraderEnv())
    with pytest.raises(SubrationalError, match="'gain' runs from"):
        policy.network(TraderEnv(), state=["day", "gain"])
    agent = policy.network(TraderEnv(), state=["gain", "day"])
    assert agent.probabilities([-15, 8])[1] > 0.9 > 0.1 > agent.probabilities([15, 8])[1]


def test_bad_input_is_named(traders, professional):
    for call, message in [
        (lambda: traders.network(TraderEnv()), "given"),
        (lambda: traders.network(gymnasium.make("Pendulum-v1")), "DiscretizeAction"),
        (lambda: professional.probabilities([1, 2, 3]), "observes Box"),
        (lambda: professional.probabilities([np.nan, 2]), "observes Box"),
        (lambda: professional.probabilities({"gain": 1}), "lacks 'day'"),
    ]:
        with pytest.raises(SubrationalError, match=message):
            call()


def test_an_imitation_too_rough_to_learn_stops(monkeypatch):
    monkeypatch.setattr("subrational.imitation._cloning._TRIES", ((300, 2),))
    noise = pd.DataFrame(played_states(300), columns=["gain", "day"])
    noise["action"] = np.random.default_rng(0).integers(2, size=300)
    with pytest.raises(SubrationalError, match=r"0\.05 is the most allowed.*state_width"):
        imitation.fit(noise, ["gain", "day"], state_width=0.3).network(TraderEnv())
    assert imitation.fit(noise, ["gain", "day"], state_width=50).network(TraderEnv()).gap < 0.05
