"""Which discount factors and present biases explain a choice.

The agents themselves are `subrational.solver.solve`, with `discount` and `beta`.
"""

from collections.abc import Mapping
from itertools import combinations, pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from subrational.envs.procrastination import WRITE, ProcrastinationEnv
from subrational.errors import check_whole
from subrational.players import Player
from subrational.solver import solve

__all__ = ["betas_for_day", "discounts_for_waiting", "hazard", "writing_days"]

Interval = tuple[float, float]


def discounts_for_waiting(waits: Mapping[float, bool], *, ratio: float = 0.5) -> Interval | None:
    """The discount factors per step under which an agent waits at just the delays marked True.

    `ratio` is the small reward over the large one. An agent waits when discount ** delay exceeds
    it. Returns the ends of the interval, or None if no factor gives these choices.
    """
    low = max((ratio ** (1 / delay) for delay, waited in waits.items() if waited), default=0.0)
    high = min((ratio ** (1 / delay) for delay, waited in waits.items() if not waited), default=1.0)
    return (low, high) if low < high else None


def hazard(day_shares: ArrayLike) -> NDArray[np.float64]:
    """The chance of writing on each day if the report is still unwritten.

    A day that nobody reaches gets 1: whoever would have written earlier writes now.
    """
    shares = np.asarray(day_shares, dtype=float)
    remaining = np.cumsum(shares[::-1])[::-1]
    return np.divide(shares, remaining, out=np.ones_like(shares), where=remaining > 0)


def writing_days(env: ProcrastinationEnv, player: Player) -> NDArray[np.float64]:
    """The chance that the player writes on each day. This undoes `hazard`."""
    writes = env.chances_of(player)[:, WRITE]
    writes[-1] = 1
    return writes * np.cumprod([1, *(1 - writes[:-1])])


def betas_for_day(
    env: ProcrastinationEnv, day: int, *, sophisticated: bool = False, discount: float = 1.0
) -> list[Interval]:
    """The open intervals of beta, within 0 to 1, over which a beta-delta agent writes on `day`.

    The list can be empty. Betas at which the agent is exactly indifferent are left out.
    """
    check_whole("day", day, 1, env.horizon)
    payoffs = [(env.reward - cost) * discount**wait for wait, cost in enumerate(env.costs)]
    # Every choice weighs today's payoff against beta times a later one, so choices can change
    # only at their ratios, and one beta from each gap between ratios speaks for the whole gap.
    ratios = (round(now / later, 12) for now, later in combinations(payoffs, 2) if later)
    edges = sorted({0.0, 1.0, *(ratio for ratio in ratios if 0 < ratio < 1)})
    intervals: list[Interval] = []
    for low, high in pairwise(edges):
        agent = solve(env, discount, beta=(low + high) / 2, sophisticated=sophisticated)
        if writing_days(env, agent)[day - 1] > 0:
            joins_last = intervals and intervals[-1][1] == low
            intervals.append((intervals.pop()[0] if joins_last else low, high))
    return intervals
