"""The report that must be written on one of several days (O'Donoghue and Rabin 1999)."""

from collections.abc import Sequence
from typing import NamedTuple

from subrational.envs._tabular import Outcome, TabularEnv
from subrational.errors import SubrationalError, check_number, check_whole

__all__ = ["ProcrastinationEnv"]

DELAY, WRITE = 0, 1


class Day(NamedTuple):
    day: int


class ProcrastinationEnv(TabularEnv):
    """A student writes a report on one evening, and misses that evening's film.

    Actions: delay (0) or write (1). On the last day the student writes either way.
    State: `day`, from 1.
    Reward: on the day of writing, `reward` less that day's cost.
    Ending: when the report is written.

    Args:
        horizon: the number of days; by default as many as there are costs, or 4.
        costs: the worth of each day's film. By default those that the demonstrations were shown:
            3, 5, 8, 13 for four days, and otherwise 3, 4, 5 and so on.
        reward: the pleasure of finishing, felt at once. A mark that comes after the deadline is
            the same for every day and changes no choice, so the default is 0.
    """

    def __init__(
        self,
        *,
        horizon: int | None = None,
        costs: Sequence[float] | None = None,
        reward: float = 0,
        render_mode: str | None = None,
    ) -> None:
        if horizon is None:
            horizon = 4 if costs is None else len(costs)
        self.horizon = check_whole("horizon", horizon, 1, 100_000)
        if costs is None:
            costs = (3, 5, 8, 13) if horizon == 4 else range(3, horizon + 3)
        self.costs = tuple(check_number("A cost", cost, 0) for cost in costs)
        if len(self.costs) != horizon:
            raise SubrationalError(f"{horizon} days need {horizon} costs, not {len(self.costs)}.")
        self.reward = check_number("reward", reward)
        super().__init__(("delay", "write"))

    def starts(self) -> dict[Day, float]:
        return {Day(1): 1.0}

    def outcomes(self, state: Day, action: int) -> list[Outcome]:
        if action == WRITE or state.day == self.horizon:
            return [Outcome(1, self.reward - self.costs[state.day - 1])]
        return [Outcome(1, 0, Day(state.day + 1))]
