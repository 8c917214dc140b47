"""Real people's answers to a task, and how near to them a few people or a mindless player come."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from subrational.card._distance import by_unit, counts_of, gaps, item_distances, shares_of
from subrational.card._uncertainty import sampling_error, stream
from subrational.llm.questions import CardTask, Effect
from subrational.players import Array
from subrational.stats import Estimate

MOST_WORTH = 200
SAMPLE = 30
ROUNDING = 1e-9

_MOST_DRAWS, _FEWEST_DRAWS, _MOST_NUMBERS = 4000, 100, 640_000
_MANY_PEOPLE = 1000


class Baseline(NamedTuple):
    shares: Array
    distance: float
    note: str


class Scale(NamedTuple):
    """What a distance is read against, on one task or on the whole card.

    Attributes:
        curve: the mean distance from all people of 1, 2, ... of them.
        samples: the distances of many samples of 30 whole people.
        nearest: the distance of the nearest baseline.
    """

    curve: Array
    samples: Array
    nearest: float

    @property
    def bar(self) -> float:
        return float(np.quantile(self.samples, 0.95))

    def worth(self, distance: float) -> int:
        """The most people who lie on average at least as far from all people."""
        (as_far,) = np.nonzero(self.curve >= distance - ROUNDING)
        return int(as_far.max(initial=-1)) + 1


@dataclass(frozen=True)
class Yardstick:
    """All that a card needs of the people. It says nothing of any one of them.

    Attributes:
        counts: the people's answers, by item and action.
        curve: for 1, 2, ... people drawn at random, their mean distance from all, on each item.
        samples: the distances of many samples of 30 whole people.
        error: draws of how far the shares of so many people lie from their population's.
    """

    task: CardTask
    source: str
    people: int
    counts: Array
    curve: Array
    samples: Array
    error: Array
    _fitted: dict[bytes, dict[str, Baseline]] = field(default_factory=dict, init=False)

    @cached_property
    def shares(self) -> Array:
        return shares_of(self.counts)

    @cached_property
    def effects(self) -> dict[str, Estimate]:
        return effect_sizes(self.task, self.counts, self.error)

    def weights(self, answered: Array | None = None) -> Array:
        return _item_weights(self.task, self.counts, self.counts if answered is None else answered)

    def distance(self, shares: Array, weights: Array) -> float:
        return float(item_distances(self.task, shares, self.shares) @ weights)

    def scale(self, answered: Array | None = None) -> Scale:
        """On only some of the items, the samples shrink or grow as the mean distance does."""
        weights, whole = self.weights(answered), self.curve[SAMPLE - 1] @ self.weights()
        ratio = self.curve[SAMPLE - 1] @ weights / whole if whole else 0.0
        nearest = self.baselines(weights)["noisy"].distance
        return Scale(self.curve @ weights, self.samples * ratio, nearest)

    def baselines(self, weights: Array) -> dict[str, Baseline]:
        """Players that follow chance or a fixed rule. None is nearer than `noisy`."""
        if (key := weights.tobytes()) not in self._fitted:
            self._fitted[key] = self._fit_baselines(weights)
        return self._fitted[key]

    def _fit_baselines(self, weights: Array) -> dict[str, Baseline]:
        task, actions = self.task, np.array(list(self.task.actions))

        def player(shares: Array, note: str) -> Baseline:
            return Baseline(shares, self.distance(shares, weights), note)

        legal = (list(task.legal.get(item, actions)) for item in task.items)
        is_legal = np.array([np.isin(actions, each) for each in legal])
        even, rules = shares_of(is_legal.astype(float)), {}

        def always(action: float) -> Array:
            """Where `action` is not legal, the nearest legal one is played."""
            places = np.where(is_legal, np.abs(actions - action), np.inf).argmin(axis=1)
            return (places[:, None] == np.arange(len(actions))).astype(float)

        if task.maximiser:
            best = map(task.maximiser.__getitem__, task.items)
            shares = [even[0] if action is None else actions == action for action in best]
            note = "It takes the most money, and splits ties evenly."
            rules["maximiser"] = player(np.array(shares, dtype=float), note)
        action = min(actions, key=lambda each: self.distance(always(each), weights))
        note = f"The one answer that is nearest to people: {task.actions[action]}."
        rules["constant"] = player(always(action), note)
        mixtures = []
        for name, rule in rules.items():
            part = self._nearest_mixture(even, rule.shares, weights)
            note = f"{part:.0%} the {name} and the rest random: a mix chosen with hindsight."
            mixtures.append(player(even + part * (rule.shares - even), note))
        random = player(even, "Every legal answer is equally likely.")
        return {"random": random, **rules, "noisy": min(mixtures, key=lambda mix: mix.distance)}

    def _nearest_mixture(self, start: Array, end: Array, weights: Array) -> float:
        """How far to go from `start` to `end`. A sum of absolute gaps is least at a median."""
        gap, step = (gaps(self.task, to - start) * weights[:, None] for to in (self.shares, end))
        if not (moves := np.abs(step) > 1e-12).any():
            return 0.0
        closing, pull = gap[moves] / step[moves], np.abs(step[moves])
        return float(np.quantile(closing, 0.5, weights=pull, method="inverted_cdf").clip(0, 1))


def yardstick(task: CardTask, answers: pd.DataFrame, source: str) -> Yardstick:
    """Each `unit` of `answers` is a person."""
    counts, (table, units) = counts_of(task, answers), by_unit(task, answers)
    each = table.toarray().reshape(-1, *counts.shape)
    draws = int(np.clip(_MOST_NUMBERS // counts.size, _FEWEST_DRAWS, _MOST_DRAWS))

    # Tasks that the same people answered get the same samples of them.
    picks = stream(source, len(each)).choice(units.argsort(), (SAMPLE, draws))
    drawn = sum((each[pick] for pick in picks[1:]), start=each[picks[0]])
    apart = item_distances(task, shares_of(drawn), shares_of(counts))
    samples = (apart * _item_weights(task, counts, drawn)).sum(axis=1)

    # Where many people gave one answer each, the counts alone give the same error, and sooner.
    is_plain = len(each) > _MANY_PEOPLE and answers["unit"].is_unique
    error = sampling_error(task, counts, None if is_plain else answers, source)
    return Yardstick(task, source, len(each), counts, _curve(task, each, draws), samples, error)


def _item_weights(task: CardTask, people: Array, answered: Array) -> Array:
    """What each item counts for, among those with answers in both tables of counts."""
    visits = people.sum(axis=-1) * (answered.sum(axis=-1) > 0)
    return shares_of(visits if task.weigh_by_visits else (visits > 0).astype(float))


def _curve(task: CardTask, each: Array, draws: int) -> Array:
    rng, everyone = np.random.default_rng(0), shares_of(each.sum(axis=0))
    met = each.sum(axis=2) > 0
    # On each item, those who answered it come first.
    stand_ins, answering = np.argsort(~met, axis=0, kind="stable"), met.sum(axis=0)
    items, drawn, curve = np.arange(len(everyone)), np.zeros((draws, *everyone.shape)), []
    for _ in range(MOST_WORTH):
        person = rng.integers(len(each), size=(draws, 1))
        # Where that person has no answer, another who has one stands in.
        other = stand_ins[(rng.random((draws, len(items))) * answering).astype(int), items]
        drawn += each[np.where(met[person, items], person, other), items]
        curve.append(item_distances(task, shares_of(drawn), everyone).mean(axis=0))
    return np.array(curve)


def effect_sizes(task: CardTask, counts: Array, error: Array) -> dict[str, Estimate]:
    """Each effect whose items were all answered. Its interval keeps to what shares can give."""
    sizes = {}
    for effect in task.effects:
        weights = contrast(task, effect)
        if counts[weights.any(axis=1)].sum(axis=1).all():
            size = float((shares_of(counts) * weights).sum())
            ends = size + np.quantile((error * weights).sum(axis=(1, 2)), [0.025, 0.975])
            ends = ends.clip(weights.min(axis=1).sum(), weights.max(axis=1).sum())
            sizes[effect.name] = Estimate(size, *ends.tolist())
    return sizes


def contrast(task: CardTask, effect: Effect) -> Array:
    """The weight of each item and action in the effect. Random play sums to zero."""
    weights = np.zeros((len(task.items), len(task.actions)))
    if effect.amounts:
        marked = np.isin(list(task.actions), effect.amounts)
        return weights + (marked - marked.mean()) / len(task.items)
    for sign, items in ((1, effect.more), (-1, effect.less)):
        weights[np.isin(list(task.items), items), 1] = sign / len(items)
    return weights
