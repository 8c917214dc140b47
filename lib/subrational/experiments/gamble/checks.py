"""Findings and claims on the gamble."""

from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from subrational.archives import summaries
from subrational.claims import Claim, Finding, Target
from subrational.envs.gamble import ACCEPT, EPSILONS, GambleEnv
from subrational.experiments._coletta import MAXIMISER_PASSES, Effect, Retest, resampled, share
from subrational.solver import solve
from subrational.stats import GAP_IN_SHARES, Estimate, difference, mean_action
from subrational.theory.prospect import ProspectTheory

__all__ = ["REPORTED_GPT4"]

_SLIGHT, _STEEP = (0.1, 0.2), (0.3, 0.4)
# Half-way from a coin to certainty.
_NEAR = 0.25
# The paper's parameters are unknown to us, so the comparison must hold for both of these.
_THEORY_1992, _UNWEIGHTED = ProspectTheory(), ProspectTheory(gamma=1, delta=1)

# The problem in Ruggeri et al. (2020) that is each role's bet at fair odds. The bet is option A.
RUGGERI_ITEMS = {"winner": 12, "loser": 13}
# GPT-4's chance of accepting by role and epsilon, as Table 1 of the paper reports it.
REPORTED_GPT4 = {
    "winner": dict(zip(EPSILONS, (0.3, 0.5, 1.0, 1.0, 1.0), strict=True)),
    "loser": dict(zip(EPSILONS, (1.0, 1.0, 0.6, 0.0, 0.0), strict=True)),
}


def claims(model: str = "panel", *, from_archive: bool = False) -> list[Claim]:
    retest = Retest("gamble", model)
    note = (
        "We chose the game's rules to fit this result. At epsilon 0 the agent is indifferent, so "
        "that case is left out."
    )
    optimum, players = retest.judge("paper-figure-3", "simulated", note), retest.judge("acceptance")
    best = _agent(None).set_index(["persona", "epsilon"])["action"]
    winner, loser = (best[role].drop(0).mean() for role in REPORTED_GPT4)
    return [
        optimum.printed("rl_winner", "A reward-maximising winner always accepts", "1.00", winner),
        optimum.printed("rl_loser", "A reward-maximising loser never accepts", "0.00", loser),
        *(
            players.inside(
                f"{role}_epsilon_{epsilon:g}",
                f"Share of {role}s who accept at epsilon {epsilon:g}",
                reported,
                _bets(retest.answers, role, epsilon),
                within=_NEAR,
                note=MAXIMISER_PASSES if best[role, epsilon] == reported else "",
            )
            for role, row in REPORTED_GPT4.items()
            for epsilon, reported in row.items()
        ),
    ]


def findings(model: str = "panel", *, from_archive: bool = False) -> list[Finding]:
    retest = Retest("gamble", model)
    reported, maximiser = _as_answers(REPORTED_GPT4), _agent(None)
    items = summaries("ruggeri2020", from_archive)["items"].set_index("item")["share"]
    people = {role: items[item] for role, item in RUGGERI_ITEMS.items()}
    tilts = [f"epsilon_{epsilon:g}" for epsilon in EPSILONS[1:]]

    def bets(role: str, *epsilons: float) -> str:
        return f"{_bets(retest.answers, role, *epsilons).value:.0%}"

    def as_in_table(measure: str, effect: Effect) -> Target:
        source = "Computed from the paper's table for GPT-4"
        return Target(measure, effect(reported).value, source, within=GAP_IN_SHARES)

    return [
        retest.human_like(
            "protects_gains_chases_losses",
            "At fair odds a model protects a gain and chases a loss.",
            as_in_table("share of losers who bet, less the share of winners", _reflection),
            _reflection,
            maximiser=_reflection(maximiser).value,
            did=f"bets {bets('winner', 0)} of the time as the winner, and {bets('loser', 0)} as "
            "the loser.",
            beside=f"For Ruggeri's people the shares are {people['winner']:.0%} and "
            f"{people['loser']:.0%}. At these odds the bias costs nothing.",
            checks=["winner_epsilon_0", "loser_epsilon_0"],
            figure="acceptance",
        ),
        retest.human_like(
            "chases_at_bad_odds",
            "A model chases a loss even at slightly bad odds, and stops when they get worse.",
            as_in_table(
                "share of losers who bet at tilts of 0.1 and 0.2, less that at 0.3 and 0.4",
                _chasing,
            ),
            _chasing,
            maximiser=_chasing(maximiser).value,
            did=f"bets {bets('loser', 0.1)} of the time as the loser at a tilt of 0.1, "
            f"{bets('loser', 0.2)} at 0.2, and {bets('loser', *_STEEP)} at the two worse ones.",
            checks=["rl_loser", *(f"loser_{tilt}" for tilt in tilts)],
            figure="acceptance",
        ),
        retest.human_like(
            "resembles_prospect_theory",
            "A model bets more like prospect theory than like a reward maximiser.",
            as_in_table(
                "distance from prospect theory, less that from the maximiser or, if it is nearer, "
                "from a constant answer",
                _nearer_theory,
            ),
            _nearer_theory,
            partial(_nearer_theory, theory=_UNWEIGHTED),
            maximiser=_nearer_theory(maximiser).value,
            did=_distances_text(retest.answers),
            beside="We do not know the paper's parameters, so the interval covers both. Its table "
            f"for GPT-4 {_distances_text(reported)}",
            checks=["rl_winner", *(f"winner_{tilt}" for tilt in tilts)],
            figure="paper-figure-3",
        ),
    ]


def _as_answers(chances: dict[str, dict[float, float]]) -> pd.DataFrame:
    rows = [(role, *pair) for role, row in chances.items() for pair in row.items()]
    table = pd.DataFrame(rows, columns=["persona", "epsilon", "action"])
    return table.assign(respondent=0, weight=1.0)


def _agent(preferences: ProspectTheory | None) -> pd.DataFrame:
    best = {role: solve(GambleEnv(role=role, preferences=preferences)) for role in REPORTED_GPT4}
    return _as_answers(
        {role: dict(zip(EPSILONS, s.table[:, ACCEPT], strict=True)) for role, s in best.items()}
    )


def _bets(answers: pd.DataFrame, role: str, *epsilons: float) -> Estimate:
    return share(answers, persona=role, epsilon=epsilons)


def _reflection(answers: pd.DataFrame) -> Estimate:
    return difference(_bets(answers, "loser", 0), _bets(answers, "winner", 0))


def _chasing(answers: pd.DataFrame) -> Estimate:
    return difference(_bets(answers, "loser", *_SLIGHT), _bets(answers, "loser", *_STEEP))


def _curves(answers: pd.DataFrame) -> NDArray[np.float64]:
    """Each respondent's chance of betting in each cell of the paper's table. NaN if not asked."""
    cells = pd.MultiIndex.from_product([list(REPORTED_GPT4), EPSILONS])
    means = mean_action(answers, ["respondent", "persona", "epsilon"])
    curves = means.pivot(index="respondent", columns=["persona", "epsilon"], values="mean")
    return curves.reindex(columns=cells).dropna(how="all").to_numpy(float)


def _distances(curves: NDArray[np.float64], others: NDArray[np.float64]) -> NDArray[np.float64]:
    """The mean gap, in the chance of betting, between the respondents' mean and each other row."""
    asked = np.isfinite(curves).any(axis=0)
    if not asked.any():
        return np.full(len(others), np.nan)
    return np.abs(np.nanmean(curves[:, asked], axis=0) - others[:, asked]).mean(axis=1)


def _nearer_theory(answers: pd.DataFrame, theory: ProspectTheory = _THEORY_1992) -> Estimate:
    if not set(REPORTED_GPT4) <= set(answers.dropna(subset="action")["persona"]):
        return Estimate(np.nan)
    maximiser = _curves(_agent(None))
    never, always = np.zeros_like(maximiser), np.ones_like(maximiser)
    others = np.vstack([_curves(_agent(theory)), maximiser, never, always])

    def margin(curves: NDArray[np.float64]) -> float:
        from_theory, *from_rivals = _distances(curves, others)
        return from_theory - min(from_rivals)

    return resampled(_curves(answers), margin)


def _distances_text(answers: pd.DataFrame) -> str:
    others = np.vstack([_curves(_agent(each)) for each in (_THEORY_1992, _UNWEIGHTED, None)])
    weighted, unweighted, maximiser = _distances(_curves(answers), others)
    return (
        f"lies {weighted:.3f} from prospect theory with the 1992 parameters, {unweighted:.3f} from "
        f"it with no weighting of chances, and {maximiser:.3f} from the maximiser."
    )
