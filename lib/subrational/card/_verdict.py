"""From a subject's figures to its verdict, on one task and on the whole card."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from subrational.card._measure import YOUR_PEOPLE, Measured, weighed
from subrational.card._uncertainty import Doubt
from subrational.card._yardstick import ROUNDING, SAMPLE, Scale, Yardstick
from subrational.stats import Estimate

VERDICTS = {
    "like_people": "like people",
    "beats_baselines": "beats the baselines",
    "unclear": "unclear",
    "no_better": "no better than a baseline",
    "withheld": "withheld",
}

Row = dict[str, Any]


@dataclass(frozen=True)
class Result:
    """One subject on one task, with the replies that its page shows."""

    found: Measured
    people: Yardstick
    examples: list[Row] = field(default_factory=list)

    @cached_property
    def scale(self) -> Scale:
        return self.people.scale(self.found.counts)

    @property
    def who(self) -> Row:
        return {name: getattr(self.found, name) for name in ("subject", "evidence", "way")}

    def coverage(self) -> tuple[int, int]:
        """How many items the subject answered, and how many the people did."""
        answered, items = self.people.weights(self.found.counts), self.people.weights()
        return int(np.count_nonzero(answered)), int(np.count_nonzero(items))

    def fault(self) -> str:
        answered, items = self.coverage()
        if answered < items and (self.found.evidence == "recorded" or not answered):
            return self.found.fault or f"Only {answered} of {items} items have a readable answer."
        return self.found.fault


def row(result: Result) -> Row:
    found, people = result.found, result.people
    answered, items = result.coverage()
    asked = round(float(found.counts.sum(axis=1) @ people.weights(found.counts)))
    is_sampled = bool(answered) and not found.exact
    judged, notes = _judged(found, result.scale, result.fault(), people.people), [found.note]
    if found.kind == YOUR_PEOPLE and answered:
        judged["worth"] = min(judged["worth"], asked)
    elif is_sampled and asked < SAMPLE:
        notes.append(f"Only luck makes it worth more people than it has answers an item: {asked}.")
    if 0 < answered < items:
        notes.append(
            f"Scored on {answered} of {items} items. On those, the nearest baseline is at "
            f"{result.scale.nearest:.2f}, and {SAMPLE} people are within {result.scale.bar:.2f}."
        )
    asking = {
        "recorded": people.task.differences,
        "panel": "Each respondent answered all ten tasks in one questionnaire.",
        "archive": "Asked under its own study's protocol, not the card's.",
    }
    return {
        **result.who,
        "task": people.task.id,
        **judged,
        "source": found.source,
        "answers_per_item": None if found.exact else asked,
        "too_few": is_sampled and asked < SAMPLE and found.perfect > result.scale.bar,
        "lost": found.lost,
        "note": " ".join(filter(None, notes)),
        "asking": asking.get(found.evidence, ""),
    }


def overall_row(tasks: Sequence[Result]) -> Row:
    """One subject's mean over its `tasks`."""
    # For a subject whose draws are not kept, the interval is as if every task erred the same way.
    plain = Estimate(*np.mean([each.found.distance for each in tasks], axis=0).tolist())
    whole = replace(tasks[0].found, distance=plain)
    doubts = [each.found.doubt for each in tasks if each.found.doubt]
    if len(doubts) == len(tasks) and not math.isnan(plain.high):
        joint = Doubt.mean(doubts)
        perfect, few_people = weighed(joint)
        interval = joint.interval(plain.value)
        whole = replace(whole, distance=interval, perfect=perfect, few_people=few_people)
    withheld = sum(bool(each.fault()) for each in tasks)
    fault = (
        f"Its answers cannot be trusted on {withheld} of {len(tasks)} tasks." if withheld else ""
    )
    scale, people = Scale.mean([t.scale for t in tasks]), min(t.people.people for t in tasks)
    return tasks[0].who | _judged(whole, scale, fault, people)


def effect_rows(result: Result) -> Iterator[Row]:
    """As with a finding, an effect is shown if its interval lies beyond half of the people's."""
    for name, (size, low, high) in result.found.effects.items():
        theirs = result.people.effects[name].value
        shown = "yes" if low > theirs / 2 else "no" if high < theirs / 2 else "unclear"
        sizes = {"people": theirs, "size": size, "low": low, "high": high, "shown": shown}
        yield {**result.who, "task": result.people.task.id, "effect": name, **sizes}


def _judged(found: Measured, scale: Scale, fault: str, people: int) -> Row:
    (distance, low, high), bar, nearest = found.distance, scale.bar, scale.nearest - ROUNDING
    is_measured, is_within_bar = not math.isnan(distance), distance <= bar + ROUNDING
    if fault:
        verdict, reason = "withheld", fault
    elif high < nearest:
        verdict, reason = "like_people" if is_within_bar else "beats_baselines", ""
    elif distance >= nearest and distance > max(bar, found.perfect) + ROUNDING:
        verdict, reason = "no_better", ""
    else:
        verdict, causes = "unclear", []
        if nearest <= bar:
            causes.append(f"A mindless player also comes as near as {SAMPLE} people do.")
        if not (causes and is_within_bar) or people < SAMPLE:
            causes.append(_source_of_doubt(found, people))
        reason = " ".join(causes)
    return {
        "distance": distance,
        "low": low,
        "high": high,
        "worth": scale.worth(distance) if is_measured else None,
        "verdict": verdict,
        "reason": reason,
        "kind": found.kind,
        "nearest_baseline": scale.nearest if is_measured else np.nan,
        "people_bar": bar if is_measured else np.nan,
    }


def _source_of_doubt(found: Measured, people: int) -> str:
    if math.isnan(found.distance.high):
        return "Too few people are told apart in its answers to give an interval."
    if found.few_people or people < SAMPLE:
        return f"Too few people to tell: the yardstick has {people:,}."
    if found.exact:
        return "Too few answers to tell: it has one to each wording, and these differ."
    if len(found.wordings) > 1:
        return "Too few answers to tell, or its wordings differ too much."
    return "Too few answers to tell."
