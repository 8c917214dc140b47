"""Do language models behave like people? The library under the book's notebooks."""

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
