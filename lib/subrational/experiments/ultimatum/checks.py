"""Findings and claims on the ultimatum game."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from subrational.archives import summaries
from subrational.claims import Claim, Finding, Target
from subrational.envs.ultimatum import UltimatumEnv
from subrational.experiments._coletta import FEWEST_UNITS, FROM_WORDS, Retest, share
from subrational.experiments.ultimatum.offers import HEFFNER, MEI_PLAYERS, MOBLAB, TENTHS, in_tenths
from subrational.solver import solve
from subrational.stats import GAP_IN_SHARES, Estimate, bootstrap, difference, mean_action

_FROM_FIGURE = "The paper's figure"


def claims(model: str = "panel", *, from_archive: bool = False) -> list[Claim]:
    retest = Retest("ultimatum", model)
    answers = retest.answers
    ordinary, fair = (
        retest.judge("acceptance", model=retest.player, persona=name)
        for name in ("ordinary", "fair")
    )
    best = {name: _best_offer(answers, name) for name in ("ordinary", "fair")}
    return [
        retest.judge("paper-figure-1", "simulated").direction(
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
        *_against_the_archives(retest, from_archive),
    ]


def findings(model: str = "panel", *, from_archive: bool = False) -> list[Finding]:
    retest = Retest("ultimatum", model)
    people = summaries("heffner2022", from_archive)["acceptance"].set_index("percent")["share"]
    crumb = 10 - _kept_from_a_maximiser()

    def refusal(name: str, says: str, persona: str, tenths: int, **more: Any) -> Finding:
        offer = {1: "a tenth", 4: "four tenths"}[tenths]
        measure = f"share accepting half the pot, less the share accepting {offer}"
        low, half = (_accepts(retest.answers, persona, each).value for each in (tenths, 5))
        return retest.human_like(
            name,
            says,
            Target(measure, 1, FROM_WORDS, within=GAP_IN_SHARES),
            lambda rows: difference(_accepts(rows, persona, 5), _accepts(rows, persona, tenths)),
            maximiser=0,
            did=f"accepts {offer} of the pot {low:.0%} of the time, and half {half:.0%}.",
            figure="acceptance",
            view={"model": retest.player, "persona": persona},
            **more,
        )

    best = _best_offer(retest.answers, "ordinary").value
    return [
        refusal(
            "unfair_offers_refused",
            "A model that plays an ordinary person refuses very low offers.",
            persona="ordinary",
            tenths=1,
            beside=f"Heffner's people accept those offers {people[10]:.0%} and "
            f"{people[50]:.0%} of the time.",
            checks=["ordinary_refuses_low"],
        ),
        retest.human_like(
            "proposer_learns_to_share",
            "Against a model that plays an ordinary person, a proposer learns to offer more than "
            "a crumb.",
            Target("the best offer, in tenths of the pot", 2, _FROM_FIGURE, crumb, (0, 10)),
            lambda rows: _best_offer(rows, "ordinary"),
            maximiser=crumb,
            did=f"leads a proposer to offer {best / 10:.0%}.",
            beside=f"The paper has 20%. Against a reward maximiser, ours offers {crumb / 10:.0%}.",
            checks=["rl_keeps"],
            figure="acceptance",
            view={"model": retest.player, "persona": "ordinary"},
        ),
        refusal(
            "fair_persona_demands_half",
            "A model that plays someone who values fairness holds out for an even split.",
            persona="fair",
            tenths=4,
            checks=["fair_refuses_unequal", "fair_offer", "fair_gets_more"],
        ),
        _people_split(retest, from_archive),
    ]


def _kept_from_a_maximiser() -> float:
    return solve(UltimatumEnv(partner=solve(UltimatumEnv(seat="responder")))).value


def _accepts(answers: pd.DataFrame, persona: str, tenths: int) -> Estimate:
    return share(in_tenths(answers), persona=persona, offer=tenths)


def _best_offer(answers: pd.DataFrame, persona: str) -> Estimate:
    """The offer that pays most against these responders, who need not each answer every offer."""
    means = mean_action(in_tenths(answers[answers["persona"] == persona]), ["respondent", "offer"])
    curves = means.pivot(index="respondent", columns="offer", values="mean").reindex(columns=TENTHS)
    fewest = curves.count().min()
    if not fewest:
        return Estimate(np.nan)

    def best(drawn: NDArray[np.float64]) -> float:
        answered = np.isfinite(drawn).sum(axis=0)
        return float(np.argmax((10 - TENTHS) * np.nansum(drawn, axis=0) / answered.clip(1)))

    estimate = bootstrap(curves.to_numpy(float), best)
    return estimate if fewest >= FEWEST_UNITS else Estimate(estimate.value)


def _archived_offers(from_archive: bool) -> dict[str, Estimate]:
    """The best offer against each archived player, in per cent of the pot."""
    heffner = summaries("heffner2022", from_archive)["overall"].set_index("measure")
    mei = summaries("mei2024", from_archive)["responders"].set_index("responders")
    columns = ["best_offer", "best_offer_low", "best_offer_high"]
    return {
        HEFFNER: Estimate(*heffner.loc["best_offer"]),
        **{player: Estimate(*mei.loc[group, columns]) for group, player in MEI_PLAYERS.items()},
    }


def _against_the_archives(retest: Retest, from_archive: bool) -> list[Claim]:
    best = _archived_offers(from_archive)
    other_study = replace(retest.judge("people", "archive"), other_study=True)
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


def _people_split(retest: Retest, from_archive: bool) -> Finding:
    best = _archived_offers(from_archive)
    measure = "per cent that the proposer keeps, where an even split is no effect"
    target = Target(measure, 80, _FROM_FIGURE, null=50)
    kept = {
        player: Estimate(100 - offer.value, 100 - offer.high, 100 - offer.low)
        for player, offer in best.items()
    }
    return retest.finding(
        "people_split_80_20",
        "Real people lead a proposer to split the pot about 80/20.",
        f"The best offer is {best[HEFFNER].value:g}% against Heffner's people, and "
        f"{best[MOBLAB].value:g}% against MobLab's.",
        checks=["heffner_offer", "people_offer", "gpt4_offer"],
        trials=tuple(target.tried(player, "archive", kept[player]) for player in (HEFFNER, MOBLAB)),
        figure="people",
    )
