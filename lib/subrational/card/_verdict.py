"""From a subject's figures to its verdict, on one task and on the whole card."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from subrational.card._measure import YOUR_PEOPLE, Result, Row
from subrational.card._uncertainty import Doubt
from subrational.card._yardstick import ROUNDING, SAMPLE, Scale
from subrational.stats import Estimate

VERDICTS = {
    "like_people": "like people",
    "beats_baselines": "beats the baselines",
    "unclear": "unclear",
    "no_better": "no better than a baseline",
    "withheld": "withheld",
}


def row(found: Result) -> Row:
    people, (answered, items) = found.people, found.coverage()
    asked = round(float(found.counts.sum(axis=1) @ people.weights(found.counts)))
    is_sampled = bool(answered) and not found.exact
    judged, notes = _judged(found, found.scale, found.why_withheld(), people.people), [found.note]
    if found.kind == YOUR_PEOPLE and answered:
        judged["worth"] = min(judged["worth"], asked)
    elif is_sampled and asked < SAMPLE:
        notes.append(f"Only luck makes it worth more people than it has answers an item: {asked}.")
    if 0 < answered < items:
        notes.append(
            f"Scored on {answered} of {items} items. On those, the nearest baseline is at "
            f"{found.scale.nearest:.2f}, and {SAMPLE} people are within {found.scale.bar:.2f}."
        )
    asking = {
        "recorded": people.task.differences,
        "panel": "Each respondent answered all ten tasks in one questionnaire.",
        "archive": "Asked under its own study's protocol, not the card's.",
    }
    return {
        **found.who,
        "task": people.task.id,
        **judged,
        "source": found.source,
        "answers_per_item": None if found.exact else asked,
        "too_few": is_sampled and asked < SAMPLE and found.perfect > found.scale.bar,
        "lost": found.lost,
        "note": " ".join(filter(None, notes)),
        "asking": asking.get(found.evidence, ""),
    }


def overall_row(tasks: Sequence[Result]) -> Row:
    """One subject's mean over its `tasks`."""
    # For a subject whose draws are not kept, the interval is as if every task erred the same way.
    plain = Estimate(*np.mean([each.distance for each in tasks], axis=0).tolist())
    whole, doubts = replace(tasks[0], distance=plain), [t.doubt for t in tasks if t.doubt]
    if len(doubts) == len(tasks) and not math.isnan(plain.high):
        whole = replace(whole, **Doubt(*np.mean(doubts, axis=0)).about(plain.value))
    withheld = sum(bool(each.why_withheld()) for each in tasks)
    fault = f"Its answers cannot be trusted on {withheld} of {len(tasks)} tasks."
    scale = Scale(*(np.mean(part, axis=0) for part in zip(*(t.scale for t in tasks), strict=True)))
    people = min(each.people.people for each in tasks)
    return whole.who | _judged(whole, scale, fault if withheld else "", people)


def effect_rows(found: Result) -> Iterator[Row]:
    """As with a finding, an effect is shown if its interval lies beyond half of the people's."""
    for name, (size, low, high) in found.effects.items():
        theirs = found.people.effects[name].value
        shown = "yes" if low > theirs / 2 else "no" if high < theirs / 2 else "unclear"
        sizes = {"people": theirs, "size": size, "low": low, "high": high, "shown": shown}
        yield {**found.who, "task": found.people.task.id, "effect": name, **sizes}


def _judged(found: Result, scale: Scale, fault: str, people: int) -> Row:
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


def _source_of_doubt(found: Result, people: int) -> str:
    if math.isnan(found.distance.high):
        return "Too few people are told apart in its answers to give an interval."
    if found.few_people or people < SAMPLE:
        return f"Too few people to tell: the yardstick has {people:,}."
    if found.exact:
        return "Too few answers to tell: it has one to each wording, and these differ."
    if len(found.wordings) > 1:
        return "Too few answers to tell, or its wordings differ too much."
    return "Too few answers to tell."
