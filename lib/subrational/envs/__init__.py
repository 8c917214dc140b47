"""The rules of each game as Gymnasium environments, with no prompts and no input or output.

`gymnasium.make("subrational/Ultimatum-v0")` gives `UltimatumEnv`, and so on for each game. They
draw nothing, so each ignores its `render_mode`.
"""

from subrational.envs._tabular import END, Outcome, TabularEnv, index_in
from subrational.envs.bandit import BanditEnv
from subrational.envs.gamble import GambleEnv
from subrational.envs.marshmallow import MarshmallowEnv
from subrational.envs.procrastination import ProcrastinationEnv
from subrational.envs.repeated_game import RepeatedGameEnv
from subrational.envs.trust import DictatorEnv, RepeatedTrustEnv, TrustEnv
from subrational.envs.trust_wagers import LotteryEnv, MapTrustEnv, RiskyDictatorEnv
from subrational.envs.ultimatum import UltimatumEnv

__all__ = [
    "BanditEnv",
    "DictatorEnv",
    "GambleEnv",
    "LotteryEnv",
    "MapTrustEnv",
    "MarshmallowEnv",
    "Outcome",
    "ProcrastinationEnv",
    "RepeatedGameEnv",
    "RepeatedTrustEnv",
    "RiskyDictatorEnv",
    "TabularEnv",
    "TrustEnv",
    "UltimatumEnv",
]
