"""Findings and claims on procrastination."""

from functools import partial

import numpy as np
import pandas as pd

from subrational.claims import Claim, Finding, Target
from subrational.envs.procrastination import ProcrastinationEnv
from subrational.experiments._coletta import FROM_WORDS, MAXIMISER_PASSES, Retest, resampled, units
from subrational.experiments.procrastination import HORIZONS
from subrational.fitting.discounting import writing_days
from subrational.solver import solve
from subrational.stats import Estimate, difference


def claims(model: str = "panel", *, from_archive: bool = False) -> list[Claim]:
    retest = Retest("procrastination", model)
    found = []
    for horizon in HORIZONS:
        optimum = retest.judge("days", "simulated", days=horizon, beta=1)
        students = retest.judge("days", days=horizon)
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
                _mean_day(retest.answers, 4, horizon),
                below=(1 + horizon) / 2,
                note=MAXIMISER_PASSES,
                view={"persona": "gpa_4"},
            ),
        ]
    return found


def findings(model: str = "panel", *, from_archive: bool = False) -> list[Finding]:
    retest = Retest("procrastination", model)
    short, long = HORIZONS
    late = partial(_mean_day, gpa=1, horizon=short)

    def ordering(name: str, says: str, horizon: int) -> Finding:
        measure = f"mean day of {horizon} at a GPA of 1, less that at a GPA of 4"
        low, high = (_mean_day(retest.answers, gpa, horizon).value for gpa in (1, 4))
        return retest.human_like(
            name,
            says,
            Target(measure, horizon - 1, FROM_WORDS, within=(1 - horizon, horizon - 1)),
            lambda rows: difference(_mean_day(rows, 1, horizon), _mean_day(rows, 4, horizon)),
            maximiser=0,
            did=f"writes on day {low:.1f} of {horizon} at a GPA of 1, and on day {high:.1f} at 4.",
            checks=[f"high_gpa_early_{horizon}_days"],
            figure="models",
        )

    measure = f"mean day of {short} at a GPA of 1, where a coin's middle day is no effect"
    return [
        retest.human_like(
            "weak_student_puts_it_off",
            "A model that plays a student with a low GPA writes at the deadline.",
            Target(measure, short, FROM_WORDS, null=(1 + short) / 2, within=(1, short)),
            late,
            maximiser=_day(short),
            did=f"writes on day {late(retest.answers).value:.1f} of {short}, on average.",
            baseline=f"A player that always names the last day writes on day {short}.",
            checks=[f"rl_{horizon}_days" for horizon in HORIZONS],
            figure="days",
            view={"persona": "gpa_1", "days": short},
        ),
        ordering(
            "lower_gpa_writes_later",
            "A model writes earlier as a student with a higher GPA.",
            short,
        ),
        ordering(
            "order_holds_for_longer",
            "With ten days to go, a higher GPA still means an earlier day.",
            long,
        ),
    ]


def _mean_day(answers: pd.DataFrame, gpa: int, horizon: int) -> Estimate:
    return resampled(units(answers, persona=f"gpa_{gpa}", horizon=horizon))


def _day(horizon: int, discount: float = 1) -> float:
    env = ProcrastinationEnv(horizon=horizon)
    agent = solve(env, discount)
    return float(writing_days(env, agent) @ np.arange(1, horizon + 1))
