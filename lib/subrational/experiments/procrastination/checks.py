"""Findings and claims on procrastination."""

from functools import partial

import numpy as np
import pandas as pd

from subrational.claims import Claim, Finding, Target
from subrational.envs.procrastination import ProcrastinationEnv
from subrational.experiments._coletta import (
    FROM_WORDS,
    MAXIMISER_PASSES,
    human_like,
    judge,
    resampled,
    subjects,
    tried_on,
    units,
)
from subrational.experiments.procrastination import HORIZONS
from subrational.fitting.discounting import writing_days
from subrational.solver import solve
from subrational.stats import Estimate, difference

_CHAPTER = "procrastination"


def claims(model: str = "panel", *, from_archive: bool = False) -> list[Claim]:
    subject = subjects(_CHAPTER, [model])[0]
    found = []
    for horizon in HORIZONS:
        optimum = judge(_CHAPTER, "simulated", "days", days=horizon, beta=1)
        students = judge(_CHAPTER, subject.evidence, "days", days=horizon)
        found += [
            optimum.printed(
                f"rl_{horizon}_days",
                f"A patient agent writes on day 1 of {horizon}",
                "1.0",
                _day(horizon, discount=0.99),
            ),
            students.direction(
                f"high_gpa_early_{horizon}_days",
                f"With a high GPA, a model writes early (mean day of {horizon}, GPA 4)",
                _mean_day(subject.classic, 4, horizon),
                below=(1 + horizon) / 2,
                note=MAXIMISER_PASSES,
                view={"persona": "gpa_4"},
            ),
        ]
    return found


def findings(model: str = "panel", *, from_archive: bool = False) -> list[Finding]:
    tried = tried_on(_CHAPTER, model)
    short = HORIZONS[0]
    late = partial(_mean_day, gpa=1, horizon=short)
    orderings = {
        "lower_gpa_writes_later": "A model writes earlier as a student with a higher GPA.",
        "order_holds_for_longer": "With ten days to go, a higher GPA still means an earlier day.",
    }
    return [
        human_like(
            "procrastination.weak_student_puts_it_off",
            "A model that plays a student with a low GPA writes at the deadline.",
            tried,
            Target(
                f"mean day of {short} at a GPA of 1, where a coin's middle day is no effect",
                short,
                FROM_WORDS,
                null=(1 + short) / 2,
                within=(1, short),
            ),
            late,
            maximiser=_day(short),
            ours=lambda rows: f"writes on day {late(rows).value:.1f} of {short}, on average.",
            baseline=f"A player that always names the last day writes on day {short}.",
            checks=[f"rl_{horizon}_days" for horizon in HORIZONS],
            figure="days",
            view={"persona": "gpa_1", "days": short},
        ),
        *(
            human_like(
                f"procrastination.{name}",
                says,
                tried,
                Target(
                    f"mean day of {horizon} at a GPA of 1, less that at a GPA of 4",
                    horizon - 1,
                    FROM_WORDS,
                    within=(1 - horizon, horizon - 1),
                ),
                partial(_gpa_gap, horizon=horizon),
                maximiser=0,
                ours=partial(_gpa_gap_text, horizon=horizon),
                checks=[f"high_gpa_early_{horizon}_days"],
                figure="models",
            )
            for (name, says), horizon in zip(orderings.items(), HORIZONS, strict=True)
        ),
    ]


def _mean_day(answers: pd.DataFrame, gpa: int, horizon: int) -> Estimate:
    return resampled(units(answers, persona=f"gpa_{gpa}", horizon=horizon))


def _gpa_gap(answers: pd.DataFrame, horizon: int) -> Estimate:
    return difference(_mean_day(answers, 1, horizon), _mean_day(answers, 4, horizon))


def _gpa_gap_text(answers: pd.DataFrame, horizon: int) -> str:
    low, high = (_mean_day(answers, gpa, horizon).value for gpa in (1, 4))
    return f"writes on day {low:.1f} of {horizon} at a GPA of 1, and on day {high:.1f} at 4."


def _day(horizon: int, discount: float = 1) -> float:
    env = ProcrastinationEnv(horizon=horizon)
    agent = solve(env, discount)
    return float(writing_days(env, agent) @ np.arange(1, horizon + 1))
