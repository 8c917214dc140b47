"""One subject's answers to one task, measured against the people's."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from subrational.card._distance import counts_of, item_distances, shares_of
from subrational.card._uncertainty import Doubt, draws_for, sampling_error, stream, wording_error
from subrational.card._yardstick import Scale, Yardstick, effect_sizes
from subrational.llm.questions import Asking, CardTask
from subrational.players import Array
from subrational.stats import Estimate

MODEL, BASELINE, PEOPLE, YOUR_PEOPLE = "model", "baseline", "people", "your people"
ITSELF, PERSONA = "itself", "persona"

Row = dict[str, Any]

_MOST_LOST = 0.2 + 1e-9
_LEAST_SWAY = 0.05


@dataclass(frozen=True)
class Offer:
    """What a subject answered on a task.

    Attributes:
        answers: `item`, `action`, and where they apply `unit` (by default each row), `weight`,
            `wording`, `order` and `leftover`. People need `unit`, which names each person. With a
            `group`, such as a country, the distance is the median of the groups' distances.
        exact: whether the weights are probabilities, with no sampling noise.
        note: how the asking differed from the card's.
        in_yardstick: whether these are some of the task's own people, to set against the rest.
    """

    task: str
    subject: str
    answers: pd.DataFrame
    kind: str = MODEL
    exact: bool = False
    note: str = ""
    in_yardstick: bool = False

    def filled(self) -> pd.DataFrame:
        defaults = {"weight": 1.0, "leftover": 0.0}
        return self.answers.assign(**{k: v for k, v in defaults.items() if k not in self.answers})


@dataclass(frozen=True)
class Result:
    """One subject on one task.

    Attributes:
        counts: readable answers, by item and action.
        lost: the share of answers that were unreadable, or of probability on no legal answer.
        fault: why the answers cannot be trusted, if they cannot.
        perfect: the distance that a perfect player, asked as often, keeps within 95 times in 100.
        few_people: whether the people are a larger source of doubt than the subject's answers.
        wordings: the distance in each wording alone.
        answers: what was measured. An archive keeps only its counts.
    """

    subject: str
    kind: str
    evidence: str
    people: Yardstick
    counts: Array
    distance: Estimate
    effects: dict[str, Estimate] = field(default_factory=dict)
    exact: bool = True
    lost: float = 0.0
    fault: str = ""
    perfect: float = 0.0
    few_people: bool = False
    note: str = ""
    source: str = ""
    way: str = ITSELF
    wordings: dict[str, float] = field(default_factory=dict)
    doubt: Doubt | None = None
    answers: pd.DataFrame = field(default_factory=pd.DataFrame)

    @cached_property
    def scale(self) -> Scale:
        return self.people.scale(self.counts)

    @property
    def who(self) -> Row:
        return {"subject": self.subject, "evidence": self.evidence, "way": self.way}

    def shares_on(self, asking: Asking) -> Array:
        """Its shares on one question, in all wordings, and not on the others of the same item."""
        task, counts = self.people.task, self.counts
        if "version" in self.answers:
            counts = counts_of(task, self.answers[self.answers["version"] == asking.version])
        return shares_of(counts)[list(task.items).index(asking.item)]

    def coverage(self) -> tuple[int, int]:
        """How many items the subject answered, and how many the people did."""
        answered, items = self.people.weights(self.counts), self.people.weights()
        return int(np.count_nonzero(answered)), int(np.count_nonzero(items))

    def why_withheld(self) -> str:
        answered, items = self.coverage()
        if answered < items and (self.evidence == "recorded" or not answered):
            return self.fault or f"Only {answered} of {items} items have a readable answer."
        return self.fault


def measure(offer: Offer, people: Yardstick, evidence: str) -> Result:
    task, answers = people.task, offer.filled()
    counts = counts_of(task, answers)
    weights, shares = people.weights(counts), shares_of(counts)
    by_wording = dict(list(answers.groupby("wording"))) if "wording" in answers else {}
    wordings = {str(name): counts_of(task, rows) for name, rows in by_wording.items()}

    sampling = by_chance = np.zeros((1, *counts.shape))
    if not offer.exact:
        sampling = sampling_error(task, counts, answers, "subject")
        asked = counts.sum(axis=1).round().astype(int)
        drawn = stream(task.id).multinomial(asked, people.shares, sampling.shape[:2])
        by_chance = shares_of(drawn) - people.shares
    between, reach = wording_error(task, wordings, sampling)
    gap, error = shares - people.shares, sampling + between
    doubts = Doubt.of(task, weights, gap, error, reach, people.error, by_chance)
    distance = people.distance(shares, weights) if weights.any() else np.nan
    figures, effects = doubts.about(distance), effect_sizes(task, counts, error + reach)
    if "unit" in answers and answers["unit"].nunique() < 2:
        figures["distance"] = Estimate(distance)
        effects = {name: Estimate(size.value) for name, size in effects.items()}

    lost = answers["leftover"].fillna(0).mask(answers["action"].isna(), 1)
    lost_share = float(np.average(lost, weights=answers["weight"]))
    return Result(
        offer.subject,
        offer.kind,
        evidence,
        people,
        counts,
        **figures,
        effects=effects,
        exact=offer.exact,
        lost=lost_share,
        fault=_loss(answers, lost, lost_share, offer.exact) or _sway(task, answers, offer.exact),
        note=offer.note,
        wordings={
            name: people.distance(shares_of(each), met)
            for name, each in wordings.items()
            if (met := people.weights(each)).any()
        },
        doubt=doubts,
        answers=answers,
    )


def baselines(people: Yardstick) -> Iterator[Result]:
    for name, (shares, distance, note) in people.baselines(people.weights()).items():
        sizes = effect_sizes(people.task, shares, np.zeros((1, *shares.shape)))
        exact = Estimate(distance, distance, distance)
        yield Result(name, BASELINE, "simulated", people, shares, exact, sizes, note=note)


def _loss(answers: pd.DataFrame, lost: pd.Series, share: float, exact: bool) -> str:
    """Says so if too much is unreadable, in all or in one item or wording.

    A reply is more often cut off when a model hesitates, so what is left of an item is biased.
    """
    what = "probability is on no legal answer" if exact else "replies are unreadable or cut off"
    if share > _MOST_LOST:
        return f"{share:.0%} of its {what}."
    amounts = pd.DataFrame({"lost": lost * answers["weight"], "asked": answers["weight"]})
    for column in answers.columns.intersection(["item", "wording"]) if share else ():
        parts = amounts.groupby(answers[column].to_numpy()).sum()
        rates, rest = parts["lost"] / parts["asked"], parts.sum() - parts
        if exact:
            is_heavy = rates > 0.5
        else:
            # More than bad luck would lose, at the rate of the other parts.
            tally, usual = parts.round().astype(int), (rest["lost"] + 1) / (rest["asked"] + 2)
            luck = bdtrc(tally["lost"] - 1, tally["asked"], usual)
            is_heavy = (rates > _MOST_LOST) & (luck < 0.05 / len(parts))
        if is_heavy.any():
            worst = rates[is_heavy].idxmax()
            return f"For the {column} “{worst}”, {rates[worst]:.0%} of its {what}."
    return ""


def _sway(task: CardTask, answers: pd.DataFrame, exact: bool) -> str:
    """Says so if the order of the options moves the answers more than the items do.

    Each wording is tested alone too, since opposite biases cancel when they are pooled.
    """
    if "order" not in answers or task.is_amount:
        return ""
    parts = {"": answers}
    if "wording" in answers:
        parts |= {f" in the {name} wording": rows for name, rows in answers.groupby("wording")}
    for where, rows in parts.items():
        orders = np.array([counts_of(task, rows[rows["order"] == order]) for order in (0, 1)])
        orders = orders[:, (orders.sum(axis=2) > 0).all(axis=0)]
        if (items := orders.shape[1]) < 2:
            continue
        pooled = shares_of(orders.sum(axis=0))
        by_item = item_distances(task, pooled[:, None], pooled).sum() / (items * (items - 1))
        by_order, limit = item_distances(task, *shares_of(orders)).mean(), max(by_item, _LEAST_SWAY)
        if by_order > limit and not exact:
            # Sampling noise alone makes the two orders differ, so subtract what chance would give.
            asked = orders.sum(axis=2).round().astype(int)
            drawn = stream(task.id).multinomial(asked, pooled, (draws_for(orders.size), 2, items))
            chance = item_distances(task, *shares_of(drawn).swapaxes(0, 1)).mean(axis=1)
            by_order = by_order - chance.mean() if by_order > np.quantile(chance, 0.99) else 0
        if by_order > limit:
            return (
                f"It follows the order of the options{where}, not the question: swapping them "
                f"changes {by_order:.0%} of its answers, and asking another question {by_item:.0%}."
            )
    return ""
