"""The marshmallow test (Mischel and Ebbesen 1970), as one choice made at the start."""

from typing import NamedTuple

from subrational.envs._tabular import Outcome, TabularEnv
from subrational.errors import check_number, check_whole

__all__ = ["MarshmallowEnv"]

TAKE, WAIT = 0, 1


class Clock(NamedTuple):
    delay_minutes: int
    waited: int


class MarshmallowEnv(TabularEnv):
    """Take a small treat now, or wait for a larger one. One step is one minute.

    Actions: take (0) or wait (1). Only the first counts: a child who chose to wait sits it out, as
        the demonstrations answer once for the whole wait.
    State: `delay_minutes`, and the minutes `waited`.
    Reward: `small` at once, or `large` after `delay_minutes` steps.
    Ending: when a treat is eaten.

    Args:
        delay_minutes: the length of the wait.
        small, large: the two treats.
    """

    def __init__(
        self,
        *,
        delay_minutes: int = 1,
        small: float = 1,
        large: float = 2,
        render_mode: str | None = None,
    ) -> None:
        self.delay_minutes = check_whole("delay_minutes", delay_minutes, 1, 1440)
        self.small = check_number("small", small, 0)
        self.large = check_number("large", large, 0)
        super().__init__(("take", "wait"))

    def starts(self) -> dict[Clock, float]:
        return {Clock(self.delay_minutes, 0): 1.0}

    def outcomes(self, state: Clock, action: int) -> list[Outcome]:
        if state.waited == 0 and action == TAKE:
            return [Outcome(1, self.small)]
        if state.waited == self.delay_minutes:
            return [Outcome(1, self.large)]
        return [Outcome(1, 0, state._replace(waited=state.waited + 1))]
