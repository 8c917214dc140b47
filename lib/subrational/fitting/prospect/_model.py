"""What prospect theory predicts of each question, for many parameter sets at once."""

from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import expit

from subrational.errors import SubrationalError
from subrational.fitting._rows import Array
from subrational.fitting.prospect._answers import ProspectAnswers, read_answers
from subrational.theory.prospect import ProspectTheory, weight

SENSITIVITY = "sensitivity"
_GAIN_TWINS = {"beta": "alpha", "delta": "gamma"}
Shared = bool | Literal["curvature"] | None
_LINEAR = ProspectTheory(1, 1, 1, 1, 1)
_NUDGE = 1e-7

BOUNDS = {
    **dict.fromkeys(("alpha", "beta", "gamma", "delta"), (0.01, 4.0)),
    "lambda": (0.01, 100.0),
    SENSITIVITY: (1e-4, 1e6),
}


class _Side:
    """The gains of some lotteries, or the sizes of their losses, valued without loss aversion.

    Value is the gains' worth less lambda times the losses' worth. Powers and weights are taken
    once for each distinct amount and chance, which is most of a fit's time.
    """

    def __init__(self, far: Array, near: Array, chance: Array) -> None:
        sizes = np.maximum(np.stack([far, near]), 0)
        self._sizes, (self._far, self._near) = np.unique(sizes, return_inverse=True)
        self._chances, self._chance = np.unique(chance, return_inverse=True)

    def worth(self, exponent: Array, distortion: Array, weighting: str) -> Array:
        felt = self._sizes**exponent
        near = felt[:, self._near]
        on_far = weight(self._chances, distortion, weighting)[:, self._chance]
        return near + on_far * (felt[:, self._far] - near)


class ProspectModel:
    """The fit's free parameters and its deviance. A point holds the logs of the free parameters."""

    def __init__(
        self, answers: ProspectAnswers, weighting: str, noise: bool, shared: Shared, fixed: dict
    ) -> None:
        self.answers, self.weighting, self.fixed = answers, weighting, fixed
        best, worst, chance = np.moveaxis(answers.lotteries, -1, 0)
        self._gains, self._losses = _Side(best, worst, chance), _Side(-worst, -best, 1 - chance)
        self.has_gains, self.has_losses = bool((best > 0).any()), bool((worst < 0).any())
        self.has_trade_offs = bool(((best > 0).any(axis=1) & (worst < 0).any(axis=1)).any())
        both = self.has_gains and self.has_losses
        if shared is None:
            risky = best > worst
            shared = both and not ((risky & (worst >= 0)).any() and (risky & (best <= 0)).any())
        twins = {"beta": "alpha"} if shared == "curvature" else _GAIN_TWINS if shared else {}
        self.tied = {name: twin for name, twin in twins.items() if name not in fixed}
        matters = {
            **{name: self.has_gains or name in twins.values() for name in ("alpha", "gamma")},
            **dict.fromkeys(("beta", "delta"), self.has_losses),
            # Between choices with no trade-off, lambda still lets losses have their own noise.
            "lambda": self.has_trade_offs or (both and answers.are_choices),
            SENSITIVITY: noise and answers.are_choices,
        }
        self.free = [
            name for name in BOUNDS if matters[name] and name not in fixed and name not in self.tied
        ]
        self.low, self.high = np.log([BOUNDS[name] for name in self.free]).reshape(-1, 2).T
        # Errors and sensitivity are measured against a typical stake, so no limit needs a currency.
        stakes = np.abs(answers.lotteries[..., :2])
        self.stake = float(np.median(stakes[stakes > 0])) if stakes.any() else 1.0

    def named(self, points: Array) -> dict[str, Array]:
        """Every parameter as a column, with a row for each point."""
        values = {name: np.full((len(points), 1), self.fixed.get(name, 1.0)) for name in BOUNDS}
        values.update(zip(self.free, np.exp(points).T[..., None], strict=True))
        return values | {name: values[twin] for name, twin in self.tied.items()}

    def predict(self, points: Array) -> Array:
        """By point and question: the log odds of B, or the answer in dollars."""
        at = self.named(points)
        gains = self._gains.worth(at["alpha"], at["gamma"], self.weighting)
        losses = self._losses.worth(at["beta"], at["delta"], self.weighting)
        losses *= at["lambda"][..., None]
        worth = gains - losses
        if self.answers.are_choices:
            scale = at[SENSITIVITY]
            if SENSITIVITY in self.free:
                scale = scale / self.stake ** at["alpha" if self.has_gains else "beta"]
            return scale * (worth[..., 1] - worth[..., 0])
        worth, matched = worth[..., 0], self.answers.break_even
        worth[:, matched] = losses[:, matched, 0] / gains[:, matched, 0]
        good = worth >= 0
        size = np.where(good, worth, -worth / at["lambda"])
        dollars = size ** np.where(good, 1 / at["alpha"], 1 / at["beta"])
        return np.sign(worth) * dollars * np.where(matched, self.answers.lotteries[:, 0, 2], 1)

    def slopes(self, points: Array, predicted: Array) -> Array:
        """The derivative of each prediction, by point, parameter and question."""
        nudged = (points[:, None] + _NUDGE * np.eye(len(self.free))).reshape(-1, len(self.free))
        changes = self.predict(nudged).reshape(*points.shape, -1) - predicted[:, None]
        return np.nan_to_num(changes / _NUDGE, posinf=0, neginf=0)

    def deviance(self, predicted: Array, counts: Array, means: Array) -> Array:
        """Twice the negative log-likelihood, or the squared error of each question's mean."""
        if self.answers.are_choices:
            against = np.maximum(predicted, 0) * (1 - means) + np.maximum(-predicted, 0) * means
            terms = 2 * (against + np.log1p(np.exp(-np.abs(predicted))))
        else:
            terms = ((predicted - means) / self.stake) ** 2
        return np.nan_to_num((counts * terms).sum(axis=1), nan=np.inf, posinf=np.inf)

    def pull(self, predicted: Array, counts: Array, means: Array) -> tuple[Array, Array]:
        """Half the deviance's first and second derivatives in each prediction."""
        if self.answers.are_choices:
            chance = expit(predicted)
            return counts * (chance - means), counts * chance * (1 - chance)
        return counts * (predicted - means) / self.stake**2, counts / self.stake**2


def loss_aversion_bounds(
    table: pd.DataFrame, theory: ProspectTheory = _LINEAR
) -> tuple[float, float]:
    """The least and the greatest lambda under which no choice in `table` is a mistake.

    The other parameters are those of `theory`; by default money and chances count at face value.
    Only choices that trade more gain against more loss say anything. An open end is 0 or infinity,
    and the ends are in the wrong order if no lambda explains every choice.
    """
    answers = read_answers(table)
    if not answers.are_choices:
        raise SubrationalError("Bounds on lambda need choices, not certainty equivalents.")
    best, worst, chance = np.moveaxis(answers.lotteries[answers.question], -1, 0)
    # What the chosen lottery adds to the other's worth, by its gains alone and by its losses alone.
    more_gain, more_loss = (
        np.diff(abs(theory.evaluate(part(best, 0), part(worst, 0), chance)))[:, 0]
        * (2 * answers.answer - 1)
        for part in (np.maximum, np.minimum)
    )
    more_loss /= theory.loss_aversion
    took, passed = (more_gain > 0) & (more_loss > 0), (more_gain < 0) & (more_loss < 0)
    low = (more_gain[passed] / more_loss[passed]).max(initial=0)
    high = (more_gain[took] / more_loss[took]).min(initial=np.inf)
    return float(low), float(high)
