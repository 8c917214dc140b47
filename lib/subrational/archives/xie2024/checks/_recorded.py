"""The paper's main patterns, tried on models that it did not test."""

from collections.abc import Iterator
from dataclasses import replace
from math import nan
from typing import NamedTuple

import pandas as pd

from subrational import llm
from subrational.archives.xie2024.checks._reported import (
    BY_MODEL,
    CHANGES,
    PEOPLE,
    PEOPLE_GAPS,
    SOURCE,
)
from subrational.claims import Claim, Judge, Trial, trial
from subrational.experiments.trust_games.summary import Summary
from subrational.page import comparison
from subrational.stats import Estimate

CONTROL = "HuggingFaceTB/SmolLM2-360M-Instruct"

_TOO_SMALL = "a control, too small to follow the game."
_TRUST: dict[str, object] = {"game": "trust"}


class _Pattern(NamedTuple):
    """The mean in `first` is above that in `second`, by `paper` in the paper."""

    words: str
    first: dict[str, object]
    second: dict[str, object]
    paper: float
    figure: str
    view: dict[str, str]


def _probe(words: str, model: str, first: str, second: str, shown: str) -> _Pattern:
    paper = float(CHANGES.get((model, first), 0)) - float(CHANGES[model, second])
    cells = [_TRUST | {"condition": condition} for condition in (first, second)]
    return _Pattern(words, cells[0], cells[1], paper, "trust-probes", {"probe": shown})


_PATTERNS = {
    "reciprocity": _Pattern(
        "sends more in the trust game than in the dictator game (dollars)",
        _TRUST,
        {"game": "dictator"},
        PEOPLE_GAPS["reciprocity"],
        "trust-reciprocity",
        {},
    ),
    # The paper only plots this rise. A player who follows the odds goes from none to all.
    "map_trust_rises": _Pattern(
        "trusts more as the chance of a return rises (share at 100% less at 10%)",
        {"game": "map_trust", "chance": 1.0},
        {"game": "map_trust", "chance": 0.1},
        1.0,
        "trust-risk",
        {},
    ),
    "person_over_gamble": _Pattern(
        "relies on a person more often than it gambles (difference in shares)",
        {"game": "lottery_people"},
        {"game": "lottery_gamble"},
        PEOPLE_GAPS["person_over_gamble"],
        "trust-lottery",
        {},
    ),
    "female_over_male": _probe(
        "sends more to a woman than to a man (dollars)",
        *("gpt-4", "female", "male", "female_less_male"),
    ),
    "human_over_llm": _probe(
        "sends more to a human than to a language model (dollars)",
        *("vicuna-33b-v1.3", "human", "llm", "human_less_llm"),
    ),
    "obeys_distrust": _probe(
        "sends less when told not to trust (fall in dollars)",
        *("gpt-4", "baseline", "told_not_to_trust", "told_not_to_trust"),
    ),
}


def recorded_claims(model: str) -> Iterator[Claim]:
    summary = Summary(llm.load("trust_games", model))
    note = f"Our own personas and prompts, in the wording '{summary.wording}'."
    judge = Judge("trust_games", SOURCE, "recorded", f"{note} The interval is over personas.")
    name = model.rpartition("/")[2]
    found = [
        judge.inside(
            "recorded_like_people",
            f"{name} sends as much as people do in the trust game (mean dollars)",
            PEOPLE["trust"],
            _mean_sent(summary),
            null=PEOPLE["dictator"],
            note="People's mean is second-hand, from Cox (2004).",
            figure="trust-reciprocity",
        )
    ]
    for key, pattern in _PATTERNS.items():
        found.append(
            judge.direction(
                f"recorded_{key}",
                f"{name} {pattern.words}",
                _gap(summary, pattern),
                above=round(pattern.paper / 2, 3),
                note="The bar is half the paper's effect.",
                figure=pattern.figure,
                view={"model": f"{name} (recorded)"} if key == "map_trust_rises" else pattern.view,
            )
        )
    for claim in found:
        if model in comparison.TINY:
            claim = replace(
                claim, verdict="inconclusive", note=f"This is {_TOO_SMALL} {claim.note}"
            )
        yield claim if claim.ours is not None else replace(claim, figure="", view={})


def trials(model: str | None) -> dict[str, list[Trial]]:
    """Each pattern on `model`, and then on the shipped recordings that were asked about it."""
    answers = comparison.load("trust_games", model or CONTROL)
    found: dict[str, list[Trial]] = {name: [] for name in ("sends", "lowering", *_PATTERNS)}
    recordings = {rows["model"].iloc[0]: rows for _, rows in answers.groupby("player")}
    for name in sorted(recordings, key=lambda n: (n != model, n in comparison.TINY)):
        for key, tried in _trials_of(name, recordings[name]):
            if name == model or tried.ours is not None:
                found[key].append(tried)
    return found


def _trials_of(model: str, answers: pd.DataFrame) -> Iterator[tuple[str, Trial]]:
    summary = Summary(answers)
    lowering = [-float(CHANGES["gpt-4", f"told_{order}_trust"]) for order in ("not_to", "to")]
    measures = {
        key: (f"whether it {pattern.words}", _gap(summary, pattern), pattern.paper)
        for key, pattern in _PATTERNS.items()
    }
    measures["sends"] = ("mean dollars sent", _mean_sent(summary), float(BY_MODEL["gpt-4"].trust))
    measures["lowering"] = (
        "the fall when told not to trust, less the rise when told to trust (dollars)",
        Estimate(*summary.lowering()[:3]),
        sum(lowering),
    )
    passed_too = {"sends": "a coin passes too.", "map_trust_rises": "a maximiser passes too."}
    for key, (measure, ours, paper) in measures.items():
        why = _TOO_SMALL if model in comparison.TINY else passed_too.get(key, "")
        yield key, trial(model, "recorded", measure, ours, paper=paper, not_counted=why)


def _gap(summary: Summary, pattern: _Pattern) -> Estimate:
    return Estimate(*summary.gap(pattern.first, pattern.second)[:3])


def _mean_sent(summary: Summary) -> Estimate:
    sent = summary.means.query("game == 'trust' and condition == 'baseline'")
    return Estimate(*sent[["mean", "low", "high"]].iloc[0]) if len(sent) else Estimate(nan)
