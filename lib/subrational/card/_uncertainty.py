"""How far a distance would move with other answers, other wordings and other people.

Every error is an array of draws. Draws with the same index belong together across tasks, so the
whole card's error is their mean.
"""

import zlib
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from subrational.card._distance import by_unit, gaps, shares_of
from subrational.llm.questions import CardTask
from subrational.players import Array
from subrational.stats import Estimate, t_margin

_MOST_DRAWS = 2000
_MOST_NUMBERS = 2_000_000
_UNITS_AT_ONCE = 1000
# A gap within this many standard errors of zero may be no gap at all.
_CLEAR_GAP = 2


class Doubt(NamedTuple):
    """Draws of what chance does to a distance.

    Attributes:
        added: what noise adds if every unclear gap is truly zero, which is the most that it can.
        own, people: what each side's noise adds if every gap is real.
        perfect: the distance of a player with the people's true shares, asked as often.
    """

    added: Array
    own: Array
    people: Array
    perfect: Array

    @classmethod
    def of(cls, task: CardTask, weights: Array, *differences: Array) -> "Doubt":
        """From these `differences` in shares, of which all but the first are draws.

        They are the subject's gap from the people, its error, that error's further reach, the
        people's error, and a perfect player's.
        """
        terms = (gaps(task, each) * weights[:, None] for each in differences)
        gap, own, reach, people, perfect = terms
        noise, sign = own - people, np.sign(gap)
        clear = gap * (np.abs(gap) > _CLEAR_GAP * noise.std(axis=0))
        total = partial(np.sum, axis=(1, 2))
        added = total(np.abs(clear + noise)) - np.abs(clear).sum()
        further = total(sign * reach)
        own = np.broadcast_to(total(sign * own) + further, added.shape)
        return cls(added + further, own, -total(sign * people), total(np.abs(perfect - people)))

    def about(self, distance: float) -> dict[str, Any]:
        """The `distance` with its 95% interval, `perfect` and `few_people`, as in a `Result`.

        Noise inflates a small distance, so plain percentiles would sit too high.
        """
        sides = np.abs([self.own, self.people, self.own + self.people, self.perfect])
        own, people, both, perfect = np.quantile(sides, 0.95, axis=1).tolist()
        low = float(np.clip(distance - np.quantile(self.added, 0.975), 0, distance))
        interval = Estimate(distance, low, min(distance + both, 1))
        return {"distance": interval, "perfect": perfect, "few_people": people > own}


def draws_for(cells: int) -> int:
    """As many as fit in a fixed amount of memory."""
    return int(np.clip(_MOST_NUMBERS // cells, 200, _MOST_DRAWS))


def stream(*names: object) -> np.random.Generator:
    """Random numbers that depend on `names` alone, and not on what else is on the card."""
    return np.random.default_rng(zlib.crc32(" ".join(map(str, names)).encode(errors="replace")))


def sampling_error(task: CardTask, counts: Array, answers: pd.DataFrame | None, who: str) -> Array:
    """Draws of the error in the shares, by the Bayesian bootstrap over the units of `answers`.

    One more answer is spread over each item's actions, so that unanimity is not certainty.
    """
    size, prior = (draws_for(counts.size), *counts.shape), 1 / len(task.actions)
    widening = 1.0
    if answers is None or "unit" not in answers:
        totals = stream(who, task.id).gamma(counts + prior, size=size)
    else:
        totals = stream(who, task.id).gamma(prior, size=size)
        table, units = by_unit(task, answers)
        for start in range(0, len(units), _UNITS_AT_ONCE):
            part = slice(start, start + _UNITS_AT_ONCE)
            # A respondent has the same weights on every task that they answered.
            weights = np.array(
                [stream(who, unit).exponential(size=size[0]) for unit in units[part]]
            )
            totals += (table[part].T @ weights).T.reshape(size)
        if (count := len(units)) > 1:
            # A bootstrap of few units is too narrow. This gives it the reach of Student's t.
            widening = t_margin(np.sqrt((count + 1) / (count - 1)), count - 1) / t_margin(1, np.inf)
    redrawn = shares_of(totals)
    return widening * (redrawn - redrawn.mean(axis=0))


def wording_error(
    task: CardTask, wordings: dict[str, Array], sampling: Array
) -> tuple[Array, Array]:
    """The error of a mean over a few wordings' counts, less the part that `sampling` holds.

    It comes in two parts: normal draws, and the further reach of Student's t, since so few
    wordings say little of their own spread.
    """
    none = np.zeros_like(sampling[:1])
    if (count := len(wordings)) < 2:
        return none, none
    each = np.array([wordings[name] for name in sorted(wordings)])
    apart = (shares_of(each) - shares_of(each.sum(axis=0))) * (each.sum(axis=-1, keepdims=True) > 0)
    apart /= np.sqrt(count * (count - 1))
    seen = np.square(gaps(task, apart)).sum()
    expected = np.square(gaps(task, sampling)).sum() / len(sampling)
    if seen <= expected:
        return none, none
    # The draws are the same on every task, since a wording that misleads on one may do so on all.
    rng, draws = stream("wordings"), draws_for(each[0].size)
    normal = np.tensordot(rng.standard_normal((draws, count)), apart, 1)
    normal *= np.sqrt(1 - expected / seen)
    stretch = np.sqrt((count - 1) / rng.chisquare(count - 1, (draws, 1, 1)))
    return normal, normal * (stretch - 1)
