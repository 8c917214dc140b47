"""One subject's answers to one task, measured against the people's."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from subrational.card._distance import Array, counts_of, item_distances, shares_of
from subrational.card._uncertainty import distance_interval, draws_for, errors
from subrational.card._yardstick import Yardstick, effect_sizes
from subrational.llm.questions import CardTask
from subrational.stats import Estimate

MODEL, BASELINE, PEOPLE, YOUR_PEOPLE = "model", "baseline", "people", "your people"


@dataclass(frozen=True)
class Offer:
    """What a subject answered on a task.

    Attributes:
        answers: `item`, `action`, and where they apply `unit` (by default each row), `weight`,
            `wording`, `order` and `leftover`.
        exact: whether the weights are probabilities, with no sampling noise.
        note: how the asking differed from the card's.
    """

    task: str
    subject: str
    answers: pd.DataFrame
    kind: str = MODEL
    exact: bool = False
    note: str = ""

    def filled(self) -> pd.DataFrame:
        defaults = {"unit": np.arange(len(self.answers)), "weight": 1.0, "leftover": 0.0}
        return self.answers.assign(**{k: v for k, v in defaults.items() if k not in self.answers})


@dataclass(frozen=True)
class Measured:
    """Figures alone, so that those of an archive can be stored.

    Attributes:
        counts: readable answers, by item and action.
        lost: the share of answers that were unreadable, or of probability on no legal answer.
        by_order, by_item: how far the order of the options moves the answers, beyond what chance
            would, and how far the items do.
    """

    subject: str
    kind: str
    evidence: str
    counts: Array
    distance: Estimate
    effects: dict[str, Estimate] = field(default_factory=dict)
    exact: bool = True
    lost: float = 0.0
    by_order: float = np.nan
    by_item: float = np.nan
    note: str = ""
    source: str = ""


def measure(offer: Offer, people: Yardstick, evidence: str, source: str = "") -> Measured:
    task, answers, rng = people.task, offer.filled(), np.random.default_rng(0)
    counts = counts_of(task, answers)
    weights, shares = people.weights(counts), shares_of(counts)
    error = errors(task, answers, offer.exact, rng)
    distance = distance_interval(task, shares - people.shares, error, weights)
    if not weights.any():
        distance = Estimate(np.nan)
    lost = answers["leftover"].fillna(0).mask(answers["action"].isna(), 1)
    return Measured(
        offer.subject,
        offer.kind,
        evidence,
        counts,
        distance,
        effect_sizes(task, counts, error),
        offer.exact,
        float(np.average(lost, weights=answers["weight"])),
        *_what_moves(task, answers, offer.exact, rng),
        note=offer.note,
        source=source,
    )


def baselines(people: Yardstick, weights: Array) -> Iterator[Measured]:
    task = people.task
    certain = dict(zip(task.actions, np.eye(len(task.actions)), strict=True))
    even = np.full(people.counts.shape, 1 / len(task.actions))
    players = {"random": (even, "Every legal answer is equally likely.")}
    if task.maximiser:
        best = [even[0] if (a := task.maximiser[i]) is None else certain[a] for i in task.items]
        players["maximiser"] = np.array(best), "It takes the most money, and splits ties evenly."
    always = min(certain, key=lambda action: people.distance(certain[action], weights))
    words = f"The one answer that is nearest to people: {task.actions[always]}."
    players["constant"] = np.broadcast_to(certain[always], even.shape), words
    for name, (shares, note) in players.items():
        distance = people.distance(shares, weights)
        sizes = effect_sizes(task, shares, np.zeros((1, *shares.shape)))
        exact = Estimate(distance, distance, distance)
        yield Measured(name, BASELINE, "simulated", shares, exact, sizes, note=note)


def _what_moves(
    task: CardTask, answers: pd.DataFrame, exact: bool, rng: np.random.Generator
) -> tuple[float, float]:
    """The mean distance between an item's two orders, and between two items."""
    if "order" not in answers or task.is_amount:
        return np.nan, np.nan
    orders = np.array([counts_of(task, answers[answers["order"] == order]) for order in (0, 1)])
    orders = orders[:, (orders.sum(axis=2) > 0).all(axis=0)]
    if (items := orders.shape[1]) < 2:
        return np.nan, np.nan
    pooled = shares_of(orders.sum(axis=0))
    by_item = float(item_distances(task, pooled[:, None], pooled).sum() / (items * (items - 1)))
    by_order = float(item_distances(task, *shares_of(orders)).mean())
    if exact:
        return by_order, by_item
    # A coin's two halves differ too, and more than its items do.
    asked = orders.sum(axis=2).round().astype(int)
    halves = shares_of(rng.multinomial(asked, pooled, (draws_for(orders.size), *asked.shape)))
    chance = item_distances(task, halves[:, 0], halves[:, 1]).mean(axis=1)
    is_real = by_order > np.quantile(chance, 0.99)
    return (by_order - float(chance.mean()) if is_real else 0.0), by_item
