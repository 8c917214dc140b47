"""A player in a seat plays the actions that it means, for the stakes that it was shown."""

import gymnasium
import numpy as np
import pandas as pd
import pytest
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

from benchmarks.trader import TraderEnv
from subrational import SubrationalError, envs, imitation, llm, multiplayer, solver
from subrational.players import Constant, Observing, Scripted, act, choose

RNG = np.random.default_rng(0)


def responder(no, yes, offers=range(11), **options):
    table = pd.DataFrame({"offer": offers, "action": [yes if o >= 3 else no for o in offers]})
    return imitation.fit(table, "offer", **options)


@pytest.mark.parametrize(
    ("no", "yes", "actions"),
    [
        ("reject", "accept", None),
        ("Reject", "Accept", ["Accept", "Reject"]),
        (0, 1, [1, 0]),
        (0.0, 1.0, None),
        (False, True, None),
        ("refuse", "agree", ["refuse", "agree"]),
    ],
)
def test_a_seat_matches_actions_by_name(no, yes, actions):
    policy = responder(no, yes, actions=actions)
    market = imitation.population(
        imitation.fit(
            policy.fitted.query("frequency > 0").assign(who="a"), ["who", "offer"], actions=actions
        ),
        "who",
        2,
    )
    for player in (policy, market):
        assert solver.solve(envs.UltimatumEnv(partner=player)).value == 7
    env = envs.UltimatumEnv(seat="responder")
    assert solver.evaluate(env, policy) == pytest.approx(sum(range(3, 11)) / 11)
    for seed in range(8):
        observation, info = env.reset(seed=seed)
        assert act(policy, info["state"], RNG) == (observation >= 3)
        assert act(Observing(env, policy), observation, RNG) == (observation >= 3)


@pytest.mark.parametrize(
    ("no", "yes", "actions"),
    [("refuse", "agree", None), (1, 2, None), ("refuse", "accept", ["accept", "refuse"])],
)
def test_actions_that_a_seat_cannot_match_stop(no, yes, actions):
    with pytest.raises(SubrationalError, match="reject, accept"):
        envs.UltimatumEnv(partner=responder(no, yes, actions=actions))


def test_dollars_are_not_taken_for_shares():
    dollars = imitation.fit(pd.DataFrame({"action": [15]}), [], actions=range(31))
    with pytest.raises(SubrationalError, match="the seat's are"):
        envs.TrustEnv(partner=dollars)


def test_actions_that_nobody_took_keep_their_places():
    proposer = imitation.fit(pd.DataFrame({"action": [4] * 10 + [5] * 30}), [], bandwidth=0)
    env = envs.UltimatumEnv(seat="responder", partner=proposer)
    assert env.start_chances[3:7].tolist() == [0, 0.25, 0.75, 0]
    game = multiplayer.Ultimatum()
    game.reset()
    assert {act(proposer, game.infos["proposer"]["state"], RNG) for _ in range(40)} == {4, 5}
    assert choose(proposer, game.observe("proposer"), RNG) in (4, 5)
    with pytest.raises(SubrationalError, match="actions="):
        act(proposer, game.observe("proposer"), RNG)


def test_a_policy_stays_out_of_a_game_for_other_stakes(tmp_path):
    imitation.fit(llm.load("ultimatum").assign(pot=10), "offer").save(tmp_path / "ten.jsonl")
    ten = imitation.load(tmp_path / "ten.jsonl")
    for pot in (5, 20, 100):
        with pytest.raises(SubrationalError, match=f"pot of 10, but the game's is {pot}"):
            envs.UltimatumEnv(pot=pot, partner=ten)
    game = multiplayer.Ultimatum(pot=100)
    game.reset()
    with pytest.raises(SubrationalError, match="pot of 10"):
        act(ten, game.infos["responder"]["state"], RNG)
    gambler = imitation.fit(llm.load("gamble").assign(stake=5), "epsilon")
    with pytest.raises(SubrationalError, match="stake of 5"):
        solver.evaluate(envs.GambleEnv(stake=50), gambler)


def test_unstated_stakes_stop_on_doubt_until_they_are_given():
    policy = responder(0, 1)
    with pytest.raises(SubrationalError, match=r"given\(pot=100\)"):
        envs.UltimatumEnv(pot=100, partner=policy)
    assert solver.solve(envs.UltimatumEnv(pot=100, partner=policy.given(pot=100))).value == 97


def test_two_pots_are_never_pooled():
    rows = [(pot, n * pot / 10, int(n >= 3)) for pot in (10, 100) for n in range(11)]
    table = pd.DataFrame(rows, columns=["pot", "offer", "action"])
    with pytest.raises(SubrationalError, match="more than one pot"):
        imitation.fit(table, "offer")
    both = imitation.fit(table, ["pot", "offer"])
    assert solver.solve(envs.UltimatumEnv(partner=both)).value == 7


def test_a_vector_environments_observation_is_a_states_number():
    policy = imitation.fit(pd.DataFrame({"epsilon": [0.2, 0.3], "action": [0, 1]}), "epsilon")
    with pytest.raises(SubrationalError, match="Observing"):
        policy.probabilities(np.array([2]))
    assert act(Observing(envs.GambleEnv(), policy), np.array([2]), RNG) == 0


def test_single_precision_chances_play():
    player = Scripted(lambda _: np.full(11, 1 / 11, dtype=np.float32))
    assert envs.UltimatumEnv(seat="responder", partner=player).reset(seed=0)[0] in range(11)
    assert act(player, {}, RNG) in range(11)


@pytest.mark.parametrize("algorithm", [PPO, DQN])
def test_a_stable_baselines_model_takes_a_seat(algorithm):
    env = envs.UltimatumEnv(seat="responder")
    model = algorithm("MlpPolicy", env, seed=0)
    accepts = np.array([Observing(env, model).probabilities(offer) for offer in range(11)])
    assert (
        accepts.argmax(axis=1).tolist()
        == model.predict(np.arange(11), deterministic=True)[0].tolist()
    )
    assert solver.evaluate(env, model) == pytest.approx(accepts[:, 1] @ np.arange(11) / 11)
    best = solver.solve(envs.UltimatumEnv(partner=model)).value
    assert best == pytest.approx((accepts[:, 1] * np.arange(10, -1, -1)).max())
    with pytest.raises(SubrationalError, match="Observing"):
        envs.UltimatumEnv(partner=model.policy)
    cart = gymnasium.make("CartPole-v1")
    assert 8 < solver.evaluate(cart, algorithm("MlpPolicy", cart, seed=0), episodes=20) < 200


def test_the_solver_takes_a_made_game_but_heeds_a_wrapper_that_changes_it():
    env = gymnasium.make("subrational/Ultimatum-v0", render_mode=None)
    assert solver.solve(env).value == 9
    doubled = gymnasium.wrappers.TransformReward(env, lambda reward: 2 * reward)
    assert solver.evaluate(doubled, solver.solve(env), episodes=5) == 18
    with pytest.raises(SubrationalError, match="unwrapped"):
        solver.solve(doubled)


def test_any_environment_is_judged_by_seeded_episodes():
    stop_loss = Scripted(lambda seen: [seen[0] > -5, seen[0] <= -5])
    gains = solver.returns(TraderEnv(), stop_loss, episodes=3000)
    assert gains.mean() == pytest.approx(5.25, abs=0.9)
    assert solver.evaluate(TraderEnv(), stop_loss, episodes=50) == gains[:50].mean()
    assert solver.evaluate(TraderEnv(), Constant((0, 1)), episodes=3000) == pytest.approx(
        0, abs=0.2
    )
    with pytest.raises(SubrationalError, match="TimeLimit"):
        solver.evaluate(gymnasium.make("CliffWalking-v1"), Constant((1, 0, 0, 0)))


def test_every_game_takes_a_render_mode_of_none():
    for name in [name for name in gymnasium.registry if name.startswith("subrational/")]:
        assert gymnasium.make(name, render_mode=None).render_mode is None
    for name in multiplayer.__all__:
        assert getattr(multiplayer, name)(render_mode=None).render_mode is None


def test_a_model_of_another_game_or_of_scaled_observations_is_refused():
    pole, car = gymnasium.make("CartPole-v1"), gymnasium.make("MountainCar-v0")
    three_actions = gymnasium.wrappers.TransformAction(pole, bool, gymnasium.spaces.Discrete(3))
    for trained_in, message in [
        (car, "The model observes"),
        (three_actions, "has 3 actions, and the game 2"),
        (gymnasium.make("Pendulum-v1"), "must be Discrete"),
        (VecNormalize(DummyVecEnv([lambda: pole])), "VecNormalize"),
    ]:
        with pytest.raises(SubrationalError, match=message):
            solver.evaluate(pole, PPO("MlpPolicy", trained_in), episodes=2)
    rewards_only = PPO("MlpPolicy", VecNormalize(DummyVecEnv([lambda: pole]), norm_obs=False))
    assert solver.evaluate(pole, rewards_only, episodes=2) >= 8
