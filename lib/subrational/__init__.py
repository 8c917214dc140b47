"""Describe a person, and get an agent: the library under the book's chapters.

The method, in the order of use:
    experiments   `from_env` turns any Gymnasium environment into questions
    llm           `record` puts them to a model, and `load` gives the stored answers
    imitation     `fit` smooths the answers by KDE, and `Policy.network` trains an agent on them
    baselines     `train` gives the reward maximiser to compare with, by PPO
    solver        `evaluate` scores any player, and `solve` finds a small game's best play
    charts        `chances` and `learning_curves` draw them

The games:
    envs, multiplayer, theory   one seat for Gymnasium, both for PettingZoo, and the pure rules
    players                     the one method that whoever takes a seat must have

Checking against people:
    card, people, archives   a model's report card, your own people, and other studies' figures
    fitting                  prospect theory, bandit learners, discounting and meta-analysis

Import one by name, as in `from subrational import imitation`. Bad input raises `SubrationalError`.
"""

import gymnasium

from subrational.errors import SubrationalError

__all__ = ["SubrationalError"]

gymnasium.register("subrational/Bandit-v0", "subrational.envs:BanditEnv")
gymnasium.register("subrational/Dictator-v0", "subrational.envs:DictatorEnv")
gymnasium.register("subrational/Gamble-v0", "subrational.envs:GambleEnv")
gymnasium.register("subrational/Lottery-v0", "subrational.envs:LotteryEnv")
gymnasium.register("subrational/MapTrust-v0", "subrational.envs:MapTrustEnv")
gymnasium.register("subrational/Marshmallow-v0", "subrational.envs:MarshmallowEnv")
gymnasium.register("subrational/Procrastination-v0", "subrational.envs:ProcrastinationEnv")
gymnasium.register("subrational/RepeatedGame-v0", "subrational.envs:RepeatedGameEnv")
gymnasium.register("subrational/RepeatedTrust-v0", "subrational.envs:RepeatedTrustEnv")
gymnasium.register("subrational/RiskyDictator-v0", "subrational.envs:RiskyDictatorEnv")
gymnasium.register("subrational/Trust-v0", "subrational.envs:TrustEnv")
gymnasium.register("subrational/Ultimatum-v0", "subrational.envs:UltimatumEnv")
