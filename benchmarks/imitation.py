"""Imitation against plain frequencies and logistic regression, on known rules and real people."""

import time
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks._result import Result
from subrational import imitation, llm
from subrational.archives import ericson2015, heffner2022

_SEEDS = 5
_FOLDS = 5
_FEW_PEOPLE = 30
_TARGET = 0.04

# The chance of accepting an offer of 0 to 10, by an age that runs from 0 to 1.
_Rule = Callable[[pd.Series, pd.Series], np.ndarray]
_LOGISTIC: dict[str, _Rule] = {
    "gentle": lambda age, offer: expit(0.4 * (offer - 5) + age - 0.5),
    "moderate": lambda age, offer: expit(1.2 * (offer - 2 - 3 * age)),
    "steep": lambda age, offer: expit(3 * (offer - 1 - 7 * age)),
    "diagonal": lambda age, offer: expit(0.8 * (offer - 9 * age)),
    "humped": lambda age, offer: expit(1.2 * (offer - 2 - 16 * age * (1 - age))),
    "reversing": lambda age, offer: expit(1.5 * (offer - 5) * (age - 0.5)),
}
# The state, the actions, the rows used, and the error at release 0.1, which may grow by a tenth.
_CROWDS = {
    "ultimatum": (["age", "money", "manner", "offer"], range(2), "weight > 0", 0.025),
    "gamble": (["age", "money", "manner", "role", "epsilon"], range(2), "weight > 0", 0.039),
    "marshmallow": (
        ["age", "manner", "hunger", "promise", "delay_minutes"],
        range(2),
        "weight > 0",
        0.105,
    ),
    "procrastination": (["gpa", "year", "manner"], range(1, 5), "horizon == 4", 0.393),
    "trust_games": (["age", "money", "manner"], range(11), "role == 'sender'", 0.431),
}


def measure() -> list[Result]:
    results = [_recovery(name, rule, _TARGET) for name, rule in _LOGISTIC.items()]
    results.append(_recovery("jump with lapses", _jump))
    results.append(_recovery("moderate, ages as labels", _LOGISTIC["moderate"], labels=True))
    offers = heffner2022.tidy().rename(columns={"accept": "action"})
    waits = ericson2015.tidy().rename(columns={"chose_later": "action"})
    delays = ["gap", "ratio", "sooner_week", "wait_weeks"]
    for few in (False, True):
        results.append(_held_out("Heffner", offers, ["percent"], [], few))
        results.append(_held_out("Ericson", waits, delays, ["gap", "ratio"], few))
    return results + [_crowd(game, *plan) for game, plan in _CROWDS.items()]


def _jump(age: pd.Series, offer: pd.Series) -> np.ndarray:
    return np.where(offer >= np.where(age > 0.5, 6, 3), 0.9, 0.1)


def _crowd(game: str, state: list[str], actions: range, rows: str, released: float) -> Result:
    answers, errors = llm.load(game, "crowd").query(rows), []
    for fitted, held in GroupKFold(6).split(answers, groups=answers["respondent"]):
        policy, test = (
            imitation.fit(answers.iloc[fitted], state, actions=actions),
            answers.iloc[held],
        )
        chances = policy.predict(test[state])["probability"].to_numpy().reshape(len(test), -1)
        errors += list(((chances - np.equal.outer(test["action"].to_numpy(), actions)) ** 2).sum(1))
    name, detail = f"Crowd: {game}", f"six folds of personas; release 0.1 scored {released}"
    return Result(name, float(np.mean(errors)), "held-out error", detail, at_most=1.1 * released)


def _recovery(name: str, rule: _Rule, target: float | None = None, labels: bool = False) -> Result:
    levels = [np.linspace(0, 1, 200), range(11)]
    states = pd.MultiIndex.from_product(levels, names=["age", "offer"]).to_frame(index=False)
    truth = np.asarray(rule(states["age"], states["offer"]))
    if labels:
        states = states.astype({"age": str})
    ours, plain, started = [], [], time.process_time()
    for seed in range(_SEEDS):
        answers = (np.random.default_rng(seed).random(len(truth)) < truth).astype(int)
        policy = imitation.fit(states.assign(action=answers), ["age", "offer"])
        ours.append(np.abs(_chances_of_one(policy, states) - truth).mean())
        plain.append(np.abs(answers - truth).mean())
    detail = (
        f"worst of {_SEEDS} seeds; mean {np.mean(ours):.3f}; frequencies {np.mean(plain):.3f}; "
        f"{(time.process_time() - started) / _SEEDS:.1f} CPU-s a fit"
    )
    return Result(f"Rule: {name}", max(ours), "mean error", detail, at_most=target)


def _held_out(
    study: str, answers: pd.DataFrame, state: list[str], logged: Sequence[str], few: bool
) -> Result:
    """Brier scores, as in `held_out_error`, on every answer of people who were not fitted."""
    inputs = answers[state].assign(**{name: _log(answers[name]) for name in logged})
    rng, scored = np.random.default_rng(0), []
    for fitted, held in GroupKFold(_FOLDS).split(answers, groups=answers["person"]):
        train, test = answers.iloc[fitted], answers.iloc[held]
        if few:
            chosen = rng.choice(train["person"].unique(), _FEW_PEOPLE, replace=False)
            train = train[train["person"].isin(chosen)]
        overall = train["action"].mean()
        shares = train.groupby(state)["action"].mean().rename("share")
        logistic = make_pipeline(StandardScaler(), LogisticRegression())
        logistic.fit(inputs.loc[train.index], train["action"])
        chances = {
            "imitation": _chances_of_one(
                imitation.fit(train, state, log_scale=logged), test[state]
            ),
            "frequencies": test.join(shares, on=state)["share"].fillna(overall),
            "logistic": logistic.predict_proba(inputs.loc[test.index])[:, 1],
            "one share for all": overall,
        }
        errors = {name: 2 * (chance - test["action"]) ** 2 for name, chance in chances.items()}
        scored.append(pd.DataFrame(errors).groupby(test["person"]).mean())
    by_person = pd.concat(scored)
    ours = by_person.pop("imitation")
    detail = "; ".join(
        f"{name} {errors.mean():.4f} (ours less theirs {(ours - errors).mean():+.4f}, "
        f"standard error {(ours - errors).sem():.4f})"
        for name, errors in by_person.items()
    )
    fitted_on = f"{_FEW_PEOPLE} people" if few else f"{_FOLDS - 1} folds of {len(ours)} people"
    return Result(f"{study}, fitted on {fitted_on}", ours.mean(), "held-out error", detail)


def _log(amounts: pd.Series) -> pd.Series:
    # Ratios of 1.01 to 4 are evenly spread only as logs of the interest.
    return np.log(amounts - 1 if amounts.name == "ratio" else amounts)


def _chances_of_one(policy: imitation.Policy, states: pd.DataFrame) -> np.ndarray:
    return policy.predict(states).query("action == 1")["probability"].to_numpy()
