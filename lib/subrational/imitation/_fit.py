"""Fits an imitation policy to a table of demonstrations."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from subrational.errors import SubrationalError, check_choice, check_number
from subrational.imitation._across_actions import choose_bandwidth, positions_of, smooth
from subrational.imitation._across_states import choose_trusts, choose_widths
from subrational.imitation._demonstrations import (
    as_names,
    legal_actions,
    stakes_of,
    tally,
    usable_rows,
)
from subrational.imitation._density import Estimate, StateDensity
from subrational.imitation._features import Feature, features_of, places_of
from subrational.imitation._kernels import gaussian, shares
from subrational.imitation._policy import Policy


def fit(
    demonstrations: pd.DataFrame,
    state: str | Sequence[str],
    *,
    actions: Sequence[Any] | None = None,
    ordered: bool | None = None,
    state_width: float | Mapping[str, float] | None = None,
    bandwidth: float | None = None,
    log_scale: str | Sequence[str] = (),
    seed: int = 0,
) -> Policy:
    """Estimate the chance of each action in each state, by KDE across states and actions.

    Args:
        demonstrations: a column `action`, the state columns, and optionally `weight`: a count, a
            survey weight or a chance. Rows with no action are unreadable replies, and are left out.
        state: the columns that the policy sees. Text, flags and `respondent` are labels.
        actions: every legal action, in the order of the environment's. By default those shown.
        ordered: whether near actions are alike, so that a kernel may spread between them. By
            default numbers are ordered and text is not.
        state_width: the kernel's width across states, for every column or by column. Its unit is a
            step from one demonstrated value to the next, or from a label to any other. By default
            the widths are those that best predict held-out answers, and a state borrows from its
            neighbours only if that clearly helps. With a width given, every state borrows.
        bandwidth: the kernel's width across actions, in their unit. By default the one that best
            predicts each answer from the rest; with two actions or unordered ones, none. 0 gives
            plain frequencies, with no smoothing across states either unless `state_width` asks.
        log_scale: state columns that span orders of magnitude.
        seed: picks the states to hold out, where there are thousands.

    >>> answers = pd.DataFrame({"offer": [1, 1, 3, 3, 5, 5], "action": [0, 0, 0, 1, 1, 1]})
    >>> fit(answers, ["offer"], actions=[0, 1]).probabilities({"offer": 4})
    array([0.25, 0.75])
    """
    state, guessed = as_names(state), actions is None
    rows = usable_rows(demonstrations, state)
    actions, stakes = legal_actions(rows, actions), stakes_of(rows, state)
    states, weights, counts, exact = tally(rows, state, actions)

    if ordered is None:
        ordered = all(isinstance(action, Real) for action in actions)
    if bandwidth is not None and check_number("bandwidth", bandwidth, 0) and not ordered:
        raise SubrationalError("Unordered actions have no distances, so they take no bandwidth.")
    positions = positions_of(actions)
    if ordered and not np.isfinite(positions).all():
        raise SubrationalError("Ordered actions must be finite numbers.")

    features = features_of(states, as_names(log_scale))
    places = places_of(features, states, len(states))
    in_order, fixed = counts[:, positions.argsort()], _fixed_widths(features, state_width)
    widths = choose_widths(features, places, in_order, fixed=fixed, ordered=ordered, seed=seed)
    if fixed:
        trusts = np.full(len(states), float(state_width != 0))
    else:
        trusts = choose_trusts(features, widths, places, counts, exact | (bandwidth == 0))

    borrowed, lent_to = np.zeros_like(weights), trusts > 0
    if lent_to.any():
        everyone = StateDensity(features, widths, places, weights).log_weights(places[lent_to])
        borrowed[lent_to] = trusts[lent_to, None] * (np.exp(everyone) - weights[lent_to]).clip(0)

    kept = exact & (bandwidth is None)
    if bandwidth is None:
        bandwidth = choose_bandwidth(counts[~exact], borrowed[~exact], positions) if ordered else 0
    densities = smooth(weights, positions, bandwidth)
    chances = smooth(weights + borrowed, positions, bandwidth)
    densities[kept], chances[kept] = shares(weights[kept]), shares((weights + borrowed)[kept])
    estimate = Estimate(
        features,
        widths,
        places,
        sizes=weights.sum(axis=1),
        frequencies=shares(weights),
        densities=densities,
        chances=chances,
        anchors=np.ones(len(states)),
        positions=positions,
        bandwidth=float(bandwidth),
    )
    table_order = tuple(name for name in rows if name in state)
    return Policy(actions, guessed, states, estimate, stakes, table_order)


def _fixed_widths(
    features: Sequence[Feature], asked: float | Mapping[str, float] | None
) -> dict[str, float]:
    """The widths that the user set, with a label's as the weight of any other label."""
    scales = {feature.name: feature.scale for feature in features}
    if not isinstance(asked, Mapping):
        asked = {} if asked is None else dict.fromkeys(scales, asked)
    widths = {}
    for name, steps in asked.items():
        width = max(check_number("state_width", steps, 0, 1e6), 1e-3)
        if scales[check_choice("state column", name, scales)] == "label":
            width = max(float(gaussian(np.ones(1), width)[0]), 1e-9)
        widths[name] = width
    return widths
