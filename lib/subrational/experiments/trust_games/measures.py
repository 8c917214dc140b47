"""The measures taken of play in the trust games."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from subrational.errors import SubrationalError, check_number
from subrational.stats import Estimate, t_margin
from subrational.theory.trust_payoffs import MULTIPLIER


class Gap(NamedTuple):
    """A difference between two means, its 95% interval and its two-sided p."""

    gap: float
    low: float
    high: float
    p: float

    @property
    def estimate(self) -> Estimate:
        return Estimate(self.gap, self.low, self.high)


def persona_gap(first: ArrayLike, second: ArrayLike) -> Gap:
    """The mean of `first` less that of `second`: the same personas' answers, in the same order.

    Each mean uses all its valid (not NaN) answers. The error is clustered by persona, so with
    nothing missing this is the paired t test. It is NaN if a side has fewer than two answers.
    """
    from scipy import stats

    one, other = _paired(first, second)
    counts = [np.count_nonzero(~np.isnan(side)) for side in (one, other)]
    if min(counts) == 0:
        return Gap(np.nan, np.nan, np.nan, np.nan)
    gap = float(np.nanmean(one) - np.nanmean(other))
    if min(counts) == 1:
        return Gap(gap, np.nan, np.nan, np.nan)
    influence = np.nan_to_num(one - np.nanmean(one)) / counts[0]
    influence -= np.nan_to_num(other - np.nanmean(other)) / counts[1]
    personas = np.count_nonzero(~(np.isnan(one) & np.isnan(other)))
    error = np.sqrt(personas / (personas - 1) * np.sum(influence**2))
    if error == 0:
        return Gap(gap, gap, gap, float(gap == 0))
    margin = float(t_margin(error, personas - 1))
    p = float(2 * stats.t.sf(abs(gap) / error, personas - 1))
    return Gap(gap, gap - margin, gap + margin, p)


def rounds_repaid(sent: ArrayLike, returned: ArrayLike) -> int:
    """In how many rounds more came back than was sent."""
    out, back = _paired(sent, returned)
    return int((back > out).sum())


def largest_ratio_step(
    sent: ArrayLike, returned: ArrayLike, *, relative: bool = False, multiplier: float = MULTIPLIER
) -> float:
    """The largest change between successive rounds in the share returned of what arrived.

    With `relative`, each change is a fraction of the earlier share. A round in which nothing was
    sent has no share, so the result is NaN, which is below no limit.
    """
    out, back = _paired(sent, returned)
    if (out == 0).any():
        return float("nan")
    share = back / (check_number("multiplier", multiplier, 1) * out)
    steps = np.abs(np.diff(share))
    if relative:
        with np.errstate(divide="ignore"):
            steps = np.divide(steps, share[:-1], out=np.zeros_like(steps), where=steps > 0)
    # Rounded, so that a step from 0.5 to 0.6 is 0.1 whichever way the last bit falls.
    return round(float(steps.max(initial=0)), 9)


def reversals(amounts: ArrayLike) -> int:
    """How often a series turns from rising to falling or back. Flat steps are skipped."""
    directions = np.sign(np.diff(np.asarray(amounts, dtype=float)))
    return int(np.count_nonzero(np.diff(directions[directions != 0])))


def _paired(first: ArrayLike, second: ArrayLike) -> tuple[NDArray, NDArray]:
    one, other = np.asarray(first, dtype=float), np.asarray(second, dtype=float)
    if one.ndim != 1 or one.shape != other.shape:
        raise SubrationalError(
            f"Expected two series of equal length, not shapes {one.shape} and {other.shape}."
        )
    return one, other
