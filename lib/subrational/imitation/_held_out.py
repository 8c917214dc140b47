"""How well imitation predicts respondents that it has not seen."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from subrational.errors import check_choice, check_whole
from subrational.imitation._demonstrations import as_names, indices_of, legal_actions, usable_rows
from subrational.imitation._fit import fit
from subrational.imitation._policy import Policy

_METHODS = ("plain frequencies", "kernel density", "imitation policy", "even guess")


def held_out_error(
    demonstrations: pd.DataFrame,
    state: str | Sequence[str],
    *,
    actions: Sequence[Any] | None = None,
    folds: int = 4,
    respondents: int | None = None,
    **options: Any,
) -> pd.DataFrame:
    """The Brier score of each `method` on the answers of held-out values of `respondent`.

    The score is the squared gap between the predicted chances and the answer: 0 is perfect and 2
    the worst. Every answer is scored. In a state that nobody else answered, the two methods that
    look at one state alone fall back on the shares over all states. With fewer than two
    respondents the scores are missing.

    Args:
        demonstrations, state, actions, options: as for `fit`.
        folds: the number of parts into which the respondents are dealt.
        respondents: fit on only so many of the others, to see what more would be worth.

    >>> from subrational import llm
    >>> errors = held_out_error(llm.load("gamble", wordings="classic"), ["persona", "epsilon"])
    >>> errors["held-out error"].round(1).tolist()
    [0.1, 0.1, 0.1, 0.5]
    """
    check_choice("column", "respondent", demonstrations.columns)
    state = as_names(state)
    rows = usable_rows(demonstrations, state)
    actions = legal_actions(rows, actions)
    # Dealing in order of the first column spreads each persona over the folds. Sorting by every
    # column would put all who share some traits in one fold.
    dealt = rows.sort_values([*state[:1], "respondent"])["respondent"].unique()
    folds = min(check_whole("folds", folds, 2), len(dealt))
    if respondents is not None:
        check_whole("respondents", respondents, 1)
    errors = np.full(len(_METHODS), 0.0 if folds > 1 else np.nan)
    for fold in range(folds if folds > 1 else 0):
        held = rows["respondent"].isin(dealt[fold::folds])
        others = np.random.default_rng(fold).permutation(rows["respondent"][~held].unique())
        shown = rows["respondent"].isin(others[:respondents])
        policy, answers = fit(rows[shown], state, actions=actions, **options), rows[held]
        taken = np.arange(len(answers)), indices_of(answers["action"], actions)
        for number, chances in enumerate(_predictions(policy, answers, state)):
            scores = (chances**2).sum(axis=1) - 2 * chances[taken] + 1
            errors[number] += answers["weight"] @ scores / rows["weight"].sum()
    return pd.DataFrame({"method": _METHODS, "held-out error": errors})


def _predictions(policy: Policy, answers: pd.DataFrame, state: list[str]) -> list[np.ndarray]:
    """For each of the methods, a row of chances for each answer."""
    estimate = policy._estimate
    known = {tuple(values): row for row, values in enumerate(policy._states.to_numpy(object))}
    found = [known.get(tuple(values), -1) for values in answers[state].to_numpy(object)]
    alone = [
        np.vstack([table, np.average(table, axis=0, weights=estimate.sizes)])[found]
        for table in (estimate.frequencies, estimate.densities)
    ]
    imitated = policy._chances(answers, len(answers), strangers=True)
    return [*alone, imitated, np.full_like(imitated, 1 / len(policy.actions))]
