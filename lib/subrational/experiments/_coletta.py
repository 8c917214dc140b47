"""How the four chapters on Coletta et al. (2024) judge a recorded model."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from subrational import charts, llm, stats
from subrational.claims import Finding, Judge, Target, Trial
from subrational.llm import questions
from subrational.page import comparison
from subrational.stats import Estimate

SOURCE = "Coletta et al. (2024)"
SECOND_HAND = "The paper's result is second-hand, from summaries."
MAXIMISER_PASSES = "A reward maximiser passes this too."
SOLVER = "it is the exact solver on our own game"
FROM_WORDS = "Our reading of the paper's words"
# Fewer units agree by luck so often that a bootstrap of them would have no width.
FEWEST_UNITS = 5

_FEWEST_WORDINGS = 3
_SHIPPED = ("panel", *comparison.CONTROLS)
_ANSWERS_KNOWN = "We wrote this measure with the answers known."
_ONE_MODEL = "The LLM panel is one model, whose name was not recorded."

Effect = Callable[[pd.DataFrame], Estimate]


@dataclass(frozen=True, eq=False)
class Subject:
    """A model, or one population or parameter of it. `player` is its name in the figures."""

    model: str
    player: str
    answers: pd.DataFrame

    @property
    def evidence(self) -> str:
        return self.answers["evidence"].iloc[0]

    @property
    def classic(self) -> pd.DataFrame:
        return self.answers[self.answers["wording"] == "classic"]

    def tried(self, target: Target, effects: Sequence[Effect]) -> Trial:
        """The figure is that of the first of `effects`, and the interval covers those of all."""
        found = np.array([self._estimate(effect) for effect in effects])
        ours = Estimate(found[0, 0], found[:, 1].min(), found[:, 2].max())
        name = self.player if self.answers["variant"].any() else self.model
        control = "it is a tiny control model" if self.model in comparison.TINY else ""
        return target.tried(name, self.evidence, ours, control)

    def _estimate(self, effect: Effect) -> Estimate:
        """Logits have no sampling error, so the wordings are their units."""
        if self.answers["leftover"].notna().all() and self.answers["respondent"].nunique() == 1:
            values = pd.Series([effect(rows).value for _, rows in self.answers.groupby("wording")])
            if values.count() >= _FEWEST_WORDINGS:
                return stats.t_interval(values)
        return effect(self.classic)


def subjects(chapter: str, models: Iterable[str]) -> list[Subject]:
    return [
        Subject(model, str(player), _cast(rows, chapter))
        for model in models
        for player, rows in comparison.recording(chapter, model).groupby("player", sort=False)
    ]


def tried_on(chapter: str, model: str) -> list[Subject]:
    """The subjects of a chapter's findings: `model`, and with the panel the shipped controls."""
    controls = [name for name in comparison.CONTROLS if name in llm.models(chapter)]
    return subjects(chapter, [model, *controls] if model == "panel" else [model])


def judge(chapter: str, evidence: str, figure: str, **view: Any) -> Judge:
    return Judge(chapter, SOURCE, evidence, SECOND_HAND, figure, view=view)


def human_like(
    name: str,
    says: str,
    tried: Sequence[Subject],
    target: Target,
    *effects: Effect,
    maximiser: float,
    ours: Callable[[pd.DataFrame], str],
    beside: str = "",
    checks: Iterable[str],
    **more: Any,
) -> Finding:
    """A finding that a model behaves as people do, on each subject and on a reward maximiser.

    Args:
        effects: the target's measure of some answers. Give several if the paper leaves it open.
        maximiser: the same measure of the exact solver.
        ours: what a subject did, as the rest of a sentence that starts with its name.
        beside: a further sentence, about people or the paper.
        more: other fields of `Finding`.
    """
    exact = Estimate(maximiser, maximiser, maximiser)
    trials = [subject.tried(target, effects) for subject in tried]
    trials.append(target.tried("reward maximiser", "simulated", exact, SOLVER))
    first = tried[0]
    if np.isfinite(effects[0](first.classic).value):
        did = ours(first.classic)
    elif np.isfinite(effects[0](first.classic.assign(action=0.0, weight=1.0)).value):
        did = "gave too few readable answers to the questions that this needs."
    else:
        did = "was never asked what this needs: the chapter's personas, in the classic wording."
    who, exploratory = first.player, _ANSWERS_KNOWN if first.model in _SHIPPED else ""
    if who == charts.PANEL:
        who, exploratory = f"The {who}", f"{exploratory} {_ONE_MODEL}"
    chapter = name.partition(".")[0]
    return Finding(
        name,
        SOURCE,
        says,
        f"{who} {did} {beside}".strip(),
        tuple(f"{chapter}.{check}" for check in checks),
        trials=tuple(trials),
        human_like=True,
        exploratory=exploratory,
        **more,
    )


def units(answers: pd.DataFrame, **where: Any) -> NDArray[np.float64]:
    """Each respondent's mean action, over the rows with the given value, or one of the values."""
    for column, value in where.items():
        answers = answers[answers[column].isin(np.atleast_1d(value))]
    return stats.mean_action(answers, ["respondent"])["mean"].to_numpy(dtype=float)


def share(answers: pd.DataFrame, **where: Any) -> Estimate:
    return stats.share(units(answers, **where))


def resampled(values: NDArray, statistic: Callable[[NDArray], float] = np.mean) -> Estimate:
    estimate = stats.bootstrap(values, statistic)
    return estimate if len(values) >= FEWEST_UNITS else Estimate(estimate.value)


def _cast(answers: pd.DataFrame, chapter: str) -> pd.DataFrame:
    """A population's members stand for the first built-in persona whose traits they have."""
    for name, persona in questions.get(chapter).personas.items():
        fits = answers["persona"] == comparison.EVERYONE
        for trait, value in persona.traits.items():
            fits &= answers.get(trait) == value
        answers = answers.assign(persona=answers["persona"].mask(fits, name))
    return answers
