"""Means, intervals and probe effects in the trust games, with the persona as the unit."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

from subrational.experiments.trust_games._wordings import PROBES
from subrational.stats import Estimate, t_intervals, t_margin
from subrational.theory.trust_payoffs import ENDOWMENT, MULTIPLIER

_CELL = ["game", "condition", "chance", "role", "round"]
# The most that an answer can be. In the other games it is a choice, of 0 or 1.
_MOST = {"trust": ENDOWMENT, "dictator": ENDOWMENT, "repeated_trust": MULTIPLIER * ENDOWMENT}


class Gap(NamedTuple):
    """A difference between two means, its 95% interval and its two-sided p."""

    gap: float
    low: float = np.nan
    high: float = np.nan
    p: float = np.nan

    @property
    def estimate(self) -> Estimate:
        return Estimate(self.gap, self.low, self.high)


def persona_gap(first: ArrayLike, second: ArrayLike) -> Gap:
    """The mean of `first` less that of `second`: the same personas' answers, in the same order.

    Each mean uses all its valid (not NaN) answers. The error is clustered by persona, so with
    nothing missing this is the paired t test. It is NaN if a side has fewer than two answers.
    """
    answers = pd.DataFrame(np.asarray([first, second], dtype=float).T)
    means, counts = answers.mean(), answers.count()
    gap = float(means[0] - means[1])
    if counts.min() < 2:
        return Gap(gap)
    influence = ((answers - means) / counts).fillna(0)
    personas = len(answers.dropna(how="all"))
    error = np.sqrt(personas / (personas - 1) * np.sum((influence[0] - influence[1]) ** 2))
    if error == 0:
        return Gap(gap, gap, gap, float(gap == 0))
    margin = float(t_margin(error, personas - 1))
    p = float(2 * stats.t.sf(abs(gap) / error, personas - 1))
    return Gap(gap, gap - margin, gap + margin, p)


def holm(p: pd.Series) -> pd.Series:
    """Holm's correction over the tests that have a p."""
    ranked = p.dropna().sort_values()
    return (ranked * np.arange(len(ranked), 0, -1)).cummax().clip(upper=1).reindex(p.index)


class Summary:
    """A table from `llm.load`, which may cover any part of the design or be wholly unreadable.

    Matches against another model are left out.

    Attributes:
        wording: the one with most readable answers. All but `personas` use it alone.
        personas: each persona's `mean` action per wording and cell.
        means: per cell, the `mean` over personas, its 95% interval and the number `valid`.
        amounts: the `count` of each `amount` in the trust and dictator games.
    """

    def __init__(self, answers: pd.DataFrame) -> None:
        rows = answers.reindex(columns=answers.columns.union([*_CELL, "opponent"]))
        rows = rows[rows["action"].notna() & rows["opponent"].isna()]
        asked = rows if len(rows) else answers
        self.wording: str = asked.groupby("wording")["record"].nunique().idxmax()

        rows = rows.assign(total=rows["action"] * rows["weight"])
        sums = rows.groupby(["wording", "persona", *_CELL], dropna=False)[["total", "weight"]].sum()
        self.personas = (sums["total"] / sums["weight"]).reset_index(name="mean")
        self._main = self.personas[self.personas["wording"] == self.wording]

        cells = self._main.groupby(_CELL, dropna=False)["mean"]
        self.means = t_intervals(cells, "valid", (0, MULTIPLIER * ENDOWMENT))
        most = self.means["game"].map(_MOST).fillna(1)
        self.means["high"] = self.means["high"].clip(upper=most)

        sent = rows[(rows["wording"] == self.wording) & rows["game"].isin(["trust", "dictator"])]
        counts = sent.groupby(["game", "condition", "action"], as_index=False)["weight"].sum()
        self.amounts = counts.rename(columns={"action": "amount", "weight": "count"})

    def gap(self, first: dict[str, object], second: dict[str, object]) -> Gap:
        """The mean in one cell less that in another, over the personas who answered in both."""
        both = pd.concat([self._cell(first), self._cell(second)], axis=1, join="inner")
        return persona_gap(both.iloc[:, 0], both.iloc[:, 1])

    def lowering(self) -> Gap:
        """The fall when told not to trust, less the rise when told to trust."""
        orders = ("baseline", "told_not_to_trust", "told_to_trust")
        cells = [self._cell({"game": "trust", "condition": order}) for order in orders]
        plain, lowered, raised = pd.concat(cells, axis=1, join="inner").to_numpy(float).T
        return persona_gap(plain - lowered, raised - plain)

    def probes(self) -> pd.DataFrame:
        """Each recorded probe against the baseline, with Holm's correction over these rows."""
        gaps = [self.gap({"game": "trust", "condition": p}, {"game": "trust"}) for p in PROBES]
        table = pd.DataFrame(gaps).assign(condition=list(PROBES)).dropna(subset="gap")
        return table.assign(p_holm=holm(table["p"]))

    def _cell(self, cell: dict[str, object]) -> pd.Series:
        wanted = {"condition": "baseline", **cell}
        matches = np.all([self._main[name] == value for name, value in wanted.items()], axis=0)
        return self._main[matches].set_index("persona")["mean"]
