"""A table of answers, checked and grouped by question, and what it shows without a fit."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from subrational.errors import SubrationalError
from subrational.fitting._rows import check_table, named_like, numbers
from subrational.players import Array
from subrational.tables import label_column, person_columns, refuse, require_columns
from subrational.theory.prospect import ProspectTheory

LOTTERY = ("outcome_1", "outcome_2", "probability")
COLUMNS = [prefix + name for prefix in ("", "a_", "b_") for name in LOTTERY]
COLUMNS += ["certainty_equivalent", "choice", "count", "respondent"]

_LAYOUTS = (
    "Certainty equivalents need outcome_1, outcome_2, probability and certainty_equivalent. "
    "Choices need a_outcome_1, a_outcome_2, a_probability, the same three with b_, and choice."
)

_COUNT = re.compile(r"n([_ ]\w+)?|counts?|weights?|freq(uency)?", re.IGNORECASE)
_LINEAR = ProspectTheory(1, 1, 1, 1, 1)


class TooLittleData(SubrationalError):
    """The table is sound, but holds too few answers to fit."""


class ProspectAnswers:
    """A checked table, as answers to distinct questions.

    Attributes:
        lotteries: by question, its one or two lotteries as best outcome, worst, chance of the best.
        break_even: the questions whose answer is the gain that makes a mixed lottery worth nothing.
            Their best outcome is a stand-in of 1, and their answers are that gain times its chance.
        question, answer, count, respondent: by row. A choice is 1 for B and 0 for A.
    """

    def __init__(self, table: pd.DataFrame) -> None:
        check_table(table)
        if "choice" in table and "certainty_equivalent" in table:
            raise SubrationalError("The table has both choice and certainty_equivalent. Keep one.")
        self.are_choices = "choice" in table or "a_outcome_1" in table
        prefixes = ("a_", "b_") if self.are_choices else ("",)
        answered = "choice" if self.are_choices else "certainty_equivalent"
        try:
            require_columns(table, [*(p + name for p in prefixes for name in LOTTERY), answered])
        except SubrationalError as error:
            raise SubrationalError(f"{error} {_LAYOUTS}") from None

        lotteries = np.stack([_lottery(table, prefix) for prefix in prefixes], axis=1)
        best, worst, chance = lotteries[:, 0].T
        if self.are_choices:
            answer = (label_column(table, answered, ["A", "B"]) == "B").to_numpy(dtype=float)
        else:
            answer = numbers(table, answered)
            outside = ~np.isclose(answer, answer.clip(worst, best), rtol=1e-9, atol=0)
            advice = "Write a loss as a negative number."
            refuse(table, answered, outside, "between its lottery's outcomes", advice)
        count = _counts(table)
        names = label_column(table, "respondent") if "respondent" in table else np.zeros(len(table))
        counted = count > 0
        if not counted.any():
            raise TooLittleData("Too little data: the table holds no answer.")

        break_even = (answer == 0) & (best > 0) & (worst < 0) & (not self.are_choices)
        self.answer = np.where(break_even, chance * best, answer)[counted]
        lotteries[break_even, 0, 0] = 1
        keys = np.column_stack([lotteries.reshape(len(table), -1), break_even])[counted]
        distinct, question = np.unique(keys, axis=0, return_inverse=True)
        self.lotteries = distinct[:, :-1].reshape(len(distinct), len(prefixes), 3)
        self.break_even = distinct[:, -1] == 1
        self.question, self.count = question.ravel(), count[counted]
        # Sorted, so that the order of the rows does not change which respondents are drawn.
        people, self.respondent = np.unique(np.asarray(names, str)[counted], return_inverse=True)
        self.respondents = len(people)

    def totals(self, draws: NDArray | None) -> tuple[Array, Array]:
        """Each question's number of answers and their mean, for each row of respondent weights."""
        from scipy.sparse import csr_array

        draws = np.ones((1, self.respondents)) if draws is None else draws
        cells = (self.respondent, self.question)
        counts, sums = (draws @ csr_array((self.count * x, cells)) for x in (1, self.answer))
        return counts, np.divide(sums, counts, out=np.zeros_like(sums), where=counts > 0)


def _lottery(table: pd.DataFrame, prefix: str) -> Array:
    first, second = (numbers(table, prefix + name) for name in LOTTERY[:2])
    chance = numbers(table, prefix + "probability", 0, 1)
    # An outcome that cannot happen must not make a sure amount look like a mixed lottery.
    first, second = np.where(chance == 0, second, first), np.where(chance == 1, first, second)
    of_best = np.where(first == second, 1, np.where(first > second, chance, 1 - chance))
    return np.column_stack([np.maximum(first, second), np.minimum(first, second), of_best])


def _counts(table: pd.DataFrame) -> Array:
    if "count" in table:
        return numbers(table, "count", 0)
    for name in filter(_COUNT.fullmatch, map(str, table)):
        raise SubrationalError(
            f"The column {name!r} may say how many answers a row stands for. If it does, pass "
            f"--column count={name}. If not, rename it."
        )
    return np.ones(len(table))


def check_respondents(table: pd.DataFrame) -> None:
    """Stop if another column seems to say who answered, since ignoring it narrows the intervals.

    That is one named for people, or one whose several values each meet every question.
    """
    if "respondent" in table:
        return
    asked = [name for name in COLUMNS if name in table and name.endswith(LOTTERY)]
    question = table.groupby(asked).ngroup()
    named = [*person_columns(map(str, table)), *named_like(table, "sub|worker|id|run|model")]
    for name in sorted(table.columns.difference(COLUMNS), key=lambda name: name not in named):
        met = question.groupby(pd.factorize(table[name].astype(str))[0]).nunique()
        by_name = name in named and len(met) > 1 and met.max() > 1
        if by_name or (len(met) > 2 and met.min() == question.nunique() > 1):
            raise SubrationalError(
                f"The column {name!r} may say who gave each answer. If it does, pass --column "
                f"'respondent={name}' to fit them together, or --by '{name}' to fit each apart. To "
                "take every answer as independent, pass --resamples 0."
            )


def loss_aversion_bounds(
    table: pd.DataFrame, theory: ProspectTheory = _LINEAR
) -> tuple[float, float]:
    """The least and the greatest lambda under which no choice in `table` is a mistake.

    The other parameters are those of `theory`; by default money and chances count at face value.
    Only choices that trade more gain against more loss say anything. An open end is 0 or infinity,
    and the ends are in the wrong order if no lambda explains every choice.
    """
    answers = ProspectAnswers(table)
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
