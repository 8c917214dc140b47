"""How the four chapters on Coletta et al. (2024) judge a recorded model."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from subrational import charts, llm, stats
from subrational.claims import Finding, Judge, Target, Trial
from subrational.llm import questions
from subrational.page import comparison
from subrational.stats import Estimate

MAXIMISER_PASSES = "A reward maximiser passes this too."
FROM_WORDS = "Our reading of the paper's words"
# Fewer units agree by luck so often that a bootstrap of them would have no width.
FEWEST_UNITS = 5

_SOURCE = "Coletta et al. (2024)"
_SECOND_HAND = "The paper's result is second-hand, from summaries."
_SOLVER = "it is the exact solver on our own game"
_FEWEST_WORDINGS = 3
_SHIPPED = ("panel", *comparison.CONTROLS)
_ANSWERS_KNOWN = "We wrote this measure with the answers known."
_ONE_MODEL = "The LLM panel is one model, whose name was not recorded."
_UNREADABLE = "gave too few readable answers to the questions that this needs."
_UNASKED = "was never asked what this needs: the chapter's personas, in the classic wording."

Effect = Callable[[pd.DataFrame], Estimate]


class Retest:
    """A chapter's results, tried again on `model`, and with the panel on the shipped controls.

    Each population or parameter that a model was recorded with is a player of its own.

    Attributes:
        player: the name, in the figures, of the first player. The claims and the prose are of it.
        answers: that player's answers to the classic wording.
    """

    def __init__(self, chapter: str, model: str) -> None:
        self._chapter, self._model = chapter, model
        controls = [name for name in comparison.CONTROLS if name in llm.models(chapter)]
        self._players = [
            (name, _cast(rows, chapter))
            for name in ([model, *controls] if model == "panel" else [model])
            for _, rows in comparison.recording(chapter, name).groupby("player", sort=False)
        ]
        _, first = self._players[0]
        self.player, self._evidence = first[["player", "evidence"]].iloc[0]
        self.answers = _classic(first)

    def judge(self, figure: str, evidence: str = "", note: str = "", **view: Any) -> Judge:
        """By default the evidence is that of `answers`."""
        note = f"{note} {_SECOND_HAND}".strip()
        return Judge(self._chapter, _SOURCE, evidence or self._evidence, note, figure, view=view)

    def finding(
        self, name: str, says: str, ours: str, checks: Iterable[str], **more: Any
    ) -> Finding:
        """`name` and `checks` are names within the chapter. `more` are fields of `Finding`."""
        beneath = tuple(f"{self._chapter}.{check}" for check in checks)
        return Finding(f"{self._chapter}.{name}", _SOURCE, says, ours, beneath, **more)

    def human_like(
        self,
        name: str,
        says: str,
        target: Target,
        *effects: Effect,
        maximiser: float,
        did: str,
        beside: str = "",
        **more: Any,
    ) -> Finding:
        """A finding that a model behaves as people do, on each player and on a reward maximiser.

        Args:
            effects: the target's measure of some answers. Give several if the paper leaves it open.
            maximiser: the same measure of the exact solver.
            did: what `answers` show, as the rest of a sentence that starts with the player's name.
            beside: a further sentence, about people or the paper.
            more: as for `finding`.
        """
        exact = Estimate(maximiser, maximiser, maximiser)
        trials = (
            *(_trial(model, answers, target, effects) for model, answers in self._players),
            target.tried("reward maximiser", "simulated", exact, _SOLVER),
        )
        if not np.isfinite(effects[0](self.answers).value):
            if_all_were_read = effects[0](self.answers.assign(action=0.0, weight=1.0))
            did = _UNREADABLE if np.isfinite(if_all_were_read.value) else _UNASKED
        who, exploratory = self.player, _ANSWERS_KNOWN if self._model in _SHIPPED else ""
        if who == charts.PANEL:
            who, exploratory = f"The {who}", f"{exploratory} {_ONE_MODEL}"
        ours = f"{who} {did} {beside}".strip()
        return self.finding(
            name, says, ours, trials=trials, human_like=True, exploratory=exploratory, **more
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


def _trial(model: str, answers: pd.DataFrame, target: Target, effects: Sequence[Effect]) -> Trial:
    """The figure is that of the first of `effects`, and the interval covers those of all."""
    found = np.array([_estimate(answers, effect) for effect in effects])
    ours = Estimate(found[0, 0], found[:, 1].min(), found[:, 2].max())
    player, evidence, is_variant = answers[["player", "evidence", "variant"]].iloc[0]
    control = comparison.why_uncounted(model)
    return target.tried(player if is_variant else model, evidence, ours, control)


def _estimate(answers: pd.DataFrame, effect: Effect) -> Estimate:
    """Logits have no sampling error, so the wordings are their units."""
    if answers["leftover"].notna().all() and answers["respondent"].nunique() == 1:
        values = pd.Series([effect(rows).value for _, rows in answers.groupby("wording")])
        if values.count() >= _FEWEST_WORDINGS:
            return stats.t_interval(values)
    return effect(_classic(answers))


def _classic(answers: pd.DataFrame) -> pd.DataFrame:
    return answers[answers["wording"] == "classic"]


def _cast(answers: pd.DataFrame, chapter: str) -> pd.DataFrame:
    """A population's members stand for the first built-in persona whose traits they have."""
    for name, persona in questions.get(chapter).personas.items():
        fits = answers["persona"] == comparison.EVERYONE
        for trait, value in persona.traits.items():
            fits &= answers.get(trait) == value
        answers = answers.assign(persona=answers["persona"].mask(fits, name))
    return answers
