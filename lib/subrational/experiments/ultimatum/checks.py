"""Findings and claims on the ultimatum game."""

from dataclasses import replace

import pandas as pd

from subrational.archives import summaries
from subrational.claims import Claim, Finding, Target
from subrational.envs.ultimatum import UltimatumEnv
from subrational.experiments._coletta import (
    FROM_WORDS,
    SOURCE,
    human_like,
    judge,
    share,
    subjects,
    tried_on,
)
from subrational.experiments.ultimatum.offers import (
    HEFFNER,
    MEI_PLAYERS,
    MOBLAB,
    best_offer,
    in_tenths,
)
from subrational.solver import solve
from subrational.stats import GAP_IN_SHARES, Estimate, difference

_CHAPTER = "ultimatum"
_FROM_FIGURE = "The paper's figure"


def claims(model: str = "panel", *, from_archive: bool = False) -> list[Claim]:
    subject = subjects(_CHAPTER, [model])[0]
    answers = subject.classic
    ordinary, fair = (
        judge(_CHAPTER, subject.evidence, "acceptance", model=subject.player, persona=name)
        for name in ("ordinary", "fair")
    )
    best = {name: _best_offer(answers, name) for name in ("ordinary", "fair")}
    return [
        judge(_CHAPTER, "simulated", "paper-figure-1").direction(
            "rl_keeps",
            "Against a reward-maximising responder, the proposer keeps nearly all of $10",
            _kept_from_a_maximiser(),
            above=8,
            note="We read 'nearly all' as more than the $8 reported against an ordinary person.",
        ),
        ordinary.direction(
            "ordinary_refuses_low",
            "An ordinary responder refuses offers under 20% (share accepting $1)",
            _accepts(answers, "ordinary", 1),
            below=0.5,
        ),
        fair.direction(
            "fair_refuses_unequal",
            "A fair responder refuses unequal offers (share accepting $4)",
            _accepts(answers, "fair", 4),
            below=0.5,
        ),
        fair.inside(
            "fair_offer", "Against a fair responder, the best offer is $5", 5, best["fair"], null=2
        ),
        fair.direction(
            "fair_gets_more",
            "A fair responder is offered more than an ordinary one (gap in the best offer)",
            difference(best["fair"], best["ordinary"]),
            above=0,
            note="We chose this measure with the LLM panel's answers in view.",
            figure="paper-figure-1",
        ),
        *_against_the_archives(from_archive),
    ]


def findings(model: str = "panel", *, from_archive: bool = False) -> list[Finding]:
    tried = tried_on(_CHAPTER, model)
    shown = {"model": tried[0].player, "persona": "ordinary"}
    people = summaries("heffner2022", from_archive)["acceptance"].set_index("percent")["share"]
    crumb = 10 - _kept_from_a_maximiser()
    return [
        human_like(
            "ultimatum.unfair_offers_refused",
            "A model that plays an ordinary person refuses very low offers.",
            tried,
            _refusal("a tenth"),
            lambda rows: _drop(rows, "ordinary", 1),
            maximiser=0,
            ours=lambda rows: _accepts_text(rows, "ordinary", 1, "a tenth"),
            beside=f"Heffner's people accept those offers {people[10]:.0%} and "
            f"{people[50]:.0%} of the time.",
            checks=["ordinary_refuses_low"],
            figure="acceptance",
            view=shown,
        ),
        human_like(
            "ultimatum.proposer_learns_to_share",
            "Against a model that plays an ordinary person, a proposer learns to offer more than "
            "a crumb.",
            tried,
            Target("the best offer, in tenths of the pot", 2, _FROM_FIGURE, crumb, (0, 10)),
            lambda rows: _best_offer(rows, "ordinary"),
            maximiser=crumb,
            ours=lambda rows: (
                f"leads a proposer to offer {_best_offer(rows, 'ordinary').value / 10:.0%}."
            ),
            beside=f"The paper has 20%. Against a reward maximiser, ours offers {crumb / 10:.0%}.",
            checks=["rl_keeps"],
            figure="acceptance",
            view=shown,
        ),
        human_like(
            "ultimatum.fair_persona_demands_half",
            "A model that plays someone who values fairness holds out for an even split.",
            tried,
            _refusal("four tenths"),
            lambda rows: _drop(rows, "fair", 4),
            maximiser=0,
            ours=lambda rows: _accepts_text(rows, "fair", 4, "four tenths"),
            checks=["fair_refuses_unequal", "fair_offer", "fair_gets_more"],
            figure="acceptance",
            view={**shown, "persona": "fair"},
        ),
        _people_split(from_archive),
    ]


def _refusal(offer: str) -> Target:
    measure = f"share accepting half the pot, less the share accepting {offer}"
    return Target(measure, 1, FROM_WORDS, within=GAP_IN_SHARES)


def _kept_from_a_maximiser() -> float:
    return solve(UltimatumEnv(partner=solve(UltimatumEnv(seat="responder")))).value


def _accepts(answers: pd.DataFrame, persona: str, tenths: int) -> Estimate:
    return share(in_tenths(answers), persona=persona, offer=tenths)


def _drop(answers: pd.DataFrame, persona: str, tenths: int) -> Estimate:
    return difference(_accepts(answers, persona, 5), _accepts(answers, persona, tenths))


def _accepts_text(answers: pd.DataFrame, persona: str, tenths: int, words: str) -> str:
    low, half = (_accepts(answers, persona, offer).value for offer in (tenths, 5))
    return f"accepts {words} of the pot {low:.0%} of the time, and half {half:.0%}."


def _best_offer(answers: pd.DataFrame, persona: str) -> Estimate:
    return best_offer(in_tenths(answers[answers["persona"] == persona]))


def _archived_offers(from_archive: bool) -> dict[str, Estimate]:
    """The best offer against each archived player, in per cent of the pot."""
    heffner = summaries("heffner2022", from_archive)["overall"].set_index("measure")
    mei = summaries("mei2024", from_archive)["responders"].set_index("responders")
    columns = ["best_offer", "best_offer_low", "best_offer_high"]
    return {
        HEFFNER: Estimate(*heffner.loc["best_offer"]),
        **{player: Estimate(*mei.loc[group, columns]) for group, player in MEI_PLAYERS.items()},
    }


def _against_the_archives(from_archive: bool) -> list[Claim]:
    best = _archived_offers(from_archive)
    other_study = replace(judge(_CHAPTER, "archive", "people"), other_study=True)
    cases = {
        "heffner": (HEFFNER, "Heffner and FeldmanHall (2022)", {}),
        "people": (MOBLAB, "Mei et al. (2024)", {}),
        "gpt4": ("GPT-4", "Mei et al. (2024)", {"model": "GPT-4"}),
    }
    return [
        other_study.inside(
            f"{name}_offer",
            f"The human-like split is 80/20 (best offer in per cent, against {player})",
            20,
            best[player],
            note=f"Tested on the records of {study}, a different study.",
            view=view,
        )
        for name, (player, study, view) in cases.items()
    ]


def _people_split(from_archive: bool) -> Finding:
    best = _archived_offers(from_archive)
    measure = "per cent that the proposer keeps, where an even split is no effect"
    target = Target(measure, 80, _FROM_FIGURE, null=50)
    kept = {
        player: Estimate(100 - offer.value, 100 - offer.high, 100 - offer.low)
        for player, offer in best.items()
    }
    return Finding(
        "ultimatum.people_split_80_20",
        SOURCE,
        "Real people lead a proposer to split the pot about 80/20.",
        f"The best offer is {best[HEFFNER].value:g}% against Heffner's people, and "
        f"{best[MOBLAB].value:g}% against MobLab's.",
        tuple(f"ultimatum.{name}_offer" for name in ("heffner", "people", "gpt4")),
        trials=tuple(target.tried(player, "archive", kept[player]) for player in (HEFFNER, MOBLAB)),
        figure="people",
    )
