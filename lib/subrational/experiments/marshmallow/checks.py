"""Findings and claims on the marshmallow test."""

from itertools import product

import pandas as pd

from subrational.claims import Claim, Finding, Target
from subrational.envs.marshmallow import MarshmallowEnv
from subrational.experiments._coletta import FROM_WORDS, MAXIMISER_PASSES, Retest, share
from subrational.solver import evaluate, solve
from subrational.stats import GAP_IN_SHARES, SHARE, Estimate, difference

# The wait, in minutes, on which reinforcement learning and the imitation are compared.
COMPARED_DELAY = 5

_MIDDLE_DELAYS = (5, 15)
_PATIENT, _IMPATIENT = 0.99, 0.3
# The paper's "mostly" comes with no figure. We read it as three times in four.
_MOSTLY = 0.75


def claims(model: str = "panel", *, from_archive: bool = False) -> list[Claim]:
    retest = Retest("marshmallow", model)
    optimum = retest.judge("paper-figure-2", "simulated")
    found = [
        optimum.printed(
            "rl_waits",
            f"A patient agent waits {COMPARED_DELAY} minutes (sweets, at discount 0.99)",
            "2.0",
            _sweets(_PATIENT),
        ),
        optimum.printed(
            "rl_takes",
            "An agent with discount 0.3 takes the sweet (sweets)",
            "1.0",
            _sweets(_IMPATIENT),
        ),
    ]
    behaviours = {2: "mostly takes the sweet", 3: "seldom waits", 5: "mostly waits"}
    unknown = "We do not know the paper's delay, so we judge both of our middle ones."
    for (age, behaviour), delay in product(behaviours.items(), _MIDDLE_DELAYS):
        waits = age == 5
        claim = retest.judge("waiting", persona=f"age_{age}").direction(
            f"age_{age}_delay_{delay}",
            f"As a child of {age}, a model {behaviour} (share waiting {delay} minutes)",
            share(retest.answers, persona=f"age_{age}", delay_minutes=delay),
            above=0.5 if waits else None,
            below=None if waits else 0.5,
            note=f"{unknown} {MAXIMISER_PASSES}" if waits else unknown,
        )
        found.append(claim)
    return found


def findings(model: str = "panel", *, from_archive: bool = False) -> list[Finding]:
    retest = Retest("marshmallow", model)
    answers = retest.answers
    two, three = (share(answers, persona=f"age_{age}", delay_minutes=1).value for age in (2, 3))
    young, old = (share(answers, persona=f"age_{age}").value for age in (2, 5))
    return [
        retest.human_like(
            "young_children_take",
            "A model that plays a child of two or three mostly takes the sweet.",
            Target(
                "share who wait 5 or 15 minutes, where a coin's half is no effect",
                1 - _MOSTLY,
                FROM_WORDS,
                null=0.5,
                within=SHARE,
            ),
            _young_wait,
            maximiser=1,
            did=f"waits {_young_wait(answers).value:.0%} of the time at those ages if the wait is "
            f"5 or 15 minutes. For one minute the shares are {two:.0%} at two, and {three:.0%} at "
            "three.",
            baseline="A player that always takes the sweet waits 0% of the time.",
            checks=[f"age_{age}_delay_{delay}" for age in (2, 3) for delay in _MIDDLE_DELAYS],
            figure="waiting",
            view={"persona": "age_3"},
        ),
        retest.human_like(
            "patience_grows_with_age",
            "The older the child that a model plays, the more it waits.",
            Target(
                "share who wait at age 5, less the share at age 2, over all four delays",
                2 * _MOSTLY - 1,
                FROM_WORDS,
                within=GAP_IN_SHARES,
            ),
            lambda rows: difference(share(rows, persona="age_5"), share(rows, persona="age_2")),
            maximiser=0,
            did=f"waits {young:.0%} of the time as a child of two, and {old:.0%} as a child of "
            "five.",
            beside="We do not know the paper's delay, so we judge all four together.",
            checks=[f"age_5_delay_{delay}" for delay in _MIDDLE_DELAYS],
            figure="models",
        ),
        retest.finding(
            "rl_needs_a_discount",
            "Reinforcement learning takes the sweet only if it is given a steep discount, and "
            "nothing says which discount suits which age.",
            f"With a wait of {COMPARED_DELAY} minutes, the best agent eats {_sweets(_PATIENT):g} "
            f"sweets at a discount of {_PATIENT}, and {_sweets(_IMPATIENT):g} at {_IMPATIENT}. "
            "That follows from the rules, and the rest is an argument that our data cannot test.",
            checks=["rl_waits", "rl_takes"],
            figure="paper-figure-2",
        ),
    ]


def _sweets(discount: float) -> float:
    env = MarshmallowEnv(delay_minutes=COMPARED_DELAY)
    return evaluate(env, solve(env, discount))


def _young_wait(answers: pd.DataFrame) -> Estimate:
    # Sample 0 of one age is not the same respondent as sample 0 of another.
    apart = answers.assign(respondent=answers.groupby(["persona", "respondent"]).ngroup())
    return share(apart, persona=["age_2", "age_3"], delay_minutes=_MIDDLE_DELAYS)
