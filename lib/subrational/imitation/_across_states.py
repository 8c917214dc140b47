"""Decides, on held-out answers, what each state borrows from the states like it."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc, rel_entr

from subrational.imitation._features import Feature
from subrational.imitation._kernels import (
    TRACE,
    batches,
    joint_likeness,
    likeness,
    profile,
    shares,
)
from subrational.players import Array

# Past this many pairs of states times features, a sample of the states chooses the widths.
_MOST_COMPARISONS = 10_000_000
# What a neighbour's answer may count for, on top of its kernel, beside a state's own answers.
_TRUSTS = np.geomspace(1e-3, 1, 13)
_CLEAR_GAIN = 2  # standard errors
_MANY_ANSWERS = 10
_SURPRISE = 0.01


def choose_widths(
    features: Sequence[Feature],
    places: Array,
    counts: Array,
    *,
    fixed: Mapping[str, float],
    ordered: bool,
    seed: int,
) -> list[float]:
    """Per feature, its `fixed` width, or the one that best predicts each state from the others."""
    limits = [(fixed[f.name],) * 2 if f.name in fixed else _limits(f) for f in features]
    # With many features the search starts wider, or no state would have a neighbour to learn from.
    start = 1 - 2 / max(4, len(features))
    widths = [low * (high / low) ** start for low, high in limits]
    profiles = [profile(*pair) for pair in zip(features, widths, strict=True)]
    # Each feature's search multiplies all the others' kernels, so many features cost their square.
    most = _MOST_COMPARISONS // (len(places) * max(2, len(features), len(features) ** 2 // 8))
    held = np.random.default_rng(seed).permutation(len(places))[: max(most, 50)]
    sizes = counts.sum(axis=1, keepdims=True)
    # Running totals score a near miss among ordered actions above a far one.
    scored = np.hstack([counts.cumsum(axis=1)[:, :-1] if ordered else counts, sizes])
    answers = scored[held] / sizes[held]

    def best(number: int, candidates: Array) -> float:
        errors = np.zeros(len(candidates))
        tried = [profile(features[number], width) for width in candidates]
        others = [np.ones(1) if n == number else weights for n, weights in enumerate(profiles)]
        for batch in batches(len(held), len(places)):
            rows = held[batch]
            rest = _without_self(rows, places, others)
            for candidate, weights in enumerate(tried):
                near = likeness(places[rows, number], places[:, number], weights)
                near *= rest
                pooled = near @ scored + TRACE * scored.sum(axis=0)
                gaps = pooled / pooled[:, -1:] - answers[batch]
                errors[candidate] += (_say(sizes[rows]) * gaps**2).sum()
        # Rounding sends a tie to the narrowest.
        return float(candidates[(errors / _say(sizes[held]).sum()).round(9).argmin()])

    # First the whole range of each feature in turn, then ever nearer to the best so far.
    for reach in (None, 2, 1.3):
        for number, (low, high) in enumerate(limits):
            if low == high:
                continue
            if reach is None:
                candidates = np.geomspace(low, high, 8)
            else:
                candidates = (widths[number] * reach ** np.linspace(-1, 1, 5)).clip(low, high)
            widths[number] = best(number, np.unique(candidates))
            profiles[number] = profile(features[number], widths[number])
    return widths


def choose_trusts(
    features: Sequence[Feature],
    widths: Sequence[float],
    places: Array,
    counts: Array,
    exact: NDArray[np.bool_],
) -> Array:
    """Per state, what the others' answers count for beside its own: 0 without a clear gain."""
    nothing = np.zeros(len(counts))
    if exact.all():
        return nothing
    sizes = counts.sum(axis=1)
    repeated = sizes >= 2
    lent = _neighbours(features, widths, places, counts)

    def errors(trust: float) -> Array:
        return _left_out(counts, np.where(repeated[:, None], counts + trust * lent, 0), lent)

    trust = min(_TRUSTS, key=lambda trust: errors(trust)[~exact].sum().round(9))
    plain = _left_out(counts, counts * repeated[:, None], lent)
    if not repeated.all():
        # A lone answer cannot be asked for twice, so one from a nearest state stands in for it.
        nearest = shares(_neighbours(features, [_limits(f)[0] for f in features], places, counts))
        plain = np.where(repeated, plain, 2 * (counts * (1 - nearest)).sum(axis=1))
    gains = ((plain - errors(trust)) * _say(sizes) / sizes)[~exact]
    if gains.sum() <= _CLEAR_GAIN * np.sqrt(gains @ gains) + 1e-9:
        return nothing
    trusts = np.where(repeated, trust, 1.0)
    trusts[exact | _speaks_for_itself(counts, trusts[:, None] * lent)] = 0
    # If no answer anywhere is outvoted, the rule has no noise, and smoothing would only blur it.
    favourites = (counts + trusts[:, None] * lent).argmax(axis=1, keepdims=True)
    return trusts if counts[np.arange(counts.shape[1]) != favourites].any() else nothing


def _say(sizes: Array) -> Array:
    """Each state's weight in a choice. It is capped, so that one crowded state cannot decide."""
    return np.minimum(sizes, _MANY_ANSWERS)


def _limits(feature: Feature) -> tuple[float, float]:
    """The widths at which a kernel takes in next to nothing else, and next to everything."""
    levels = len(feature.levels)
    return (0.01 / levels, 1.0) if feature.scale == "label" else (0.25, 2.0 * levels)


def _without_self(rows: NDArray[np.intp], places: Array, profiles: Sequence[Array]) -> Array:
    near = joint_likeness(places[rows], places, profiles)
    near[np.arange(len(rows)), rows] = 0
    return near


def _neighbours(
    features: Sequence[Feature], widths: Sequence[float], places: Array, counts: Array
) -> Array:
    profiles = [profile(*pair) for pair in zip(features, widths, strict=True)]
    groups = batches(len(places), len(places))
    pooled = np.vstack([_without_self(rows, places, profiles) @ counts for rows in groups])
    return pooled + TRACE * counts.sum(axis=0)


def _left_out(counts: Array, including: Array, excluding: Array) -> Array:
    """Per state, the summed Brier score of its answers, each predicted without itself.

    The prediction comes from `including`, less that answer, or where that is empty, `excluding`.
    """
    own = including.any(axis=1, keepdims=True)
    pool = np.where(own, including, shares(excluding))
    size = pool.sum(axis=1, keepdims=True) - own
    square = (pool**2).sum(axis=1, keepdims=True) - own * (2 * pool - 1)
    return (counts * (square / size**2 - 2 * (pool - own) / size + 1)).sum(axis=1)


def _speaks_for_itself(counts: Array, lent: Array) -> NDArray[np.bool_]:
    """The states with many answers that all agree, or that a G-test sets against the blend."""
    sizes = counts.sum(axis=1)
    statistic = 2 * sizes * rel_entr(shares(counts), shares(counts + lent)).sum(axis=1)
    freedom = max(1, counts.any(axis=0).sum() - 1)
    unanimous = (counts > 0).sum(axis=1) == 1
    return (sizes >= _MANY_ANSWERS) & (unanimous | (chdtrc(freedom, statistic) < _SURPRISE))
