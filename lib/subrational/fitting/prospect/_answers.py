"""A table of answers, checked and grouped by question."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from subrational.errors import SubrationalError
from subrational.fitting._rows import Array, check_table, named_like, numbers, refuse
from subrational.tables import label_column, person_columns, require_columns

LOTTERY = ("outcome_1", "outcome_2", "probability")
COLUMNS = [prefix + name for prefix in ("", "a_", "b_") for name in LOTTERY]
COLUMNS += ["certainty_equivalent", "choice", "count", "respondent"]

_LAYOUTS = (
    "Certainty equivalents need outcome_1, outcome_2, probability and certainty_equivalent. "
    "Choices need a_outcome_1, a_outcome_2, a_probability, the same three with b_, and choice."
)

_COUNT = re.compile(r"n([_ ]\w+)?|counts?|weights?|freq(uency)?", re.IGNORECASE)


class TooLittleData(SubrationalError):
    """The table is sound, but holds too few answers to fit."""


@dataclass(frozen=True)
class ProspectAnswers:
    """Answers to distinct questions.

    Attributes:
        lotteries: by question, its one or two lotteries as best outcome, worst, chance of the best.
        break_even: the questions whose answer is the gain that makes a mixed lottery worth nothing.
            Their best outcome is a stand-in of 1, and their answers are that gain times its chance.
        question, answer, count, respondent: by row. A choice is 1 for B and 0 for A.
    """

    lotteries: Array
    break_even: NDArray[np.bool_]
    question: NDArray[np.intp]
    answer: Array
    count: Array
    respondent: NDArray[np.intp]

    @property
    def are_choices(self) -> bool:
        return self.lotteries.shape[1] == 2

    @property
    def respondents(self) -> int:
        return int(self.respondent.max()) + 1

    def totals(self, draws: NDArray | None) -> tuple[Array, Array]:
        """Each question's number of answers and their mean, for each row of respondent weights."""
        from scipy.sparse import csr_array

        draws = np.ones((1, self.respondents)) if draws is None else draws
        cells = (self.respondent, self.question)
        counts, sums = (draws @ csr_array((self.count * x, cells)) for x in (1, self.answer))
        return counts, np.divide(sums, counts, out=np.zeros_like(sums), where=counts > 0)


def read_answers(table: pd.DataFrame) -> ProspectAnswers:
    check_table(table)
    if "choice" in table and "certainty_equivalent" in table:
        raise SubrationalError("There are both choice and certainty_equivalent columns. Keep one.")
    are_choices = "choice" in table or "a_outcome_1" in table
    prefixes = ("a_", "b_") if are_choices else ("",)
    columns = [prefix + name for prefix in prefixes for name in LOTTERY]
    try:
        require_columns(table, [*columns, "choice" if are_choices else "certainty_equivalent"])
    except SubrationalError as error:
        raise SubrationalError(f"{error} {_LAYOUTS}") from None

    lotteries = np.stack([_lottery(table, prefix) for prefix in prefixes], axis=1)
    best, worst, chance = lotteries[:, 0].T
    if are_choices:
        answer = (label_column(table, "choice", ["A", "B"]) == "B").to_numpy(dtype=float)
    else:
        answer = numbers(table, "certainty_equivalent")
        outside = ~np.isclose(answer, answer.clip(worst, best), rtol=1e-9, atol=0)
        rule = "it must lie between its lottery's outcomes (write a loss as a negative number)"
        refuse(table, outside, "certainty_equivalent", rule)
    count = _counts(table)
    names = label_column(table, "respondent") if "respondent" in table else np.zeros(len(table))
    counted = count > 0
    if not counted.any():
        raise TooLittleData("Too little data: the table holds no answer.")

    break_even = (answer == 0) & (best > 0) & (worst < 0) & (not are_choices)
    answer = np.where(break_even, chance * best, answer)
    lotteries[break_even, 0, 0] = 1
    keys = np.column_stack([lotteries.reshape(len(table), -1), break_even])[counted]
    distinct, question = np.unique(keys, axis=0, return_inverse=True)
    return ProspectAnswers(
        lotteries=distinct[:, :-1].reshape(len(distinct), len(prefixes), 3),
        break_even=distinct[:, -1] == 1,
        question=question.ravel(),
        answer=answer[counted],
        count=count[counted],
        # Sorted, so that the order of the rows does not change which respondents are drawn.
        respondent=np.unique(np.asarray(names).astype(str)[counted], return_inverse=True)[1],
    )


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
