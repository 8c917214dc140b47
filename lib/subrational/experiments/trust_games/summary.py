"""Means, intervals and probe effects of one recorded model, with the persona as the unit."""

import numpy as np
import pandas as pd

from subrational.experiments.trust_games._wordings import PROBES
from subrational.experiments.trust_games.measures import Gap, persona_gap
from subrational.stats import t_intervals
from subrational.theory.trust_payoffs import ENDOWMENT, MULTIPLIER

_CELL = ["game", "condition", "chance", "role", "round"]
# The most that an answer can be. In the other games it is a choice, of 0 or 1.
_MOST = {"trust": ENDOWMENT, "dictator": ENDOWMENT, "repeated_trust": MULTIPLIER * ENDOWMENT}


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
        from statsmodels.stats.multitest import multipletests

        gaps = [self.gap({"game": "trust", "condition": p}, {"game": "trust"}) for p in PROBES]
        table = pd.DataFrame(gaps).assign(condition=list(PROBES), p_holm=np.nan)
        if (tested := table["p"].notna()).any():
            table.loc[tested, "p_holm"] = multipletests(table.loc[tested, "p"], method="holm")[1]
        return table[table["gap"].notna()]

    def _cell(self, cell: dict[str, object]) -> pd.Series:
        wanted = {"condition": "baseline", **cell}
        matches = np.all([self._main[name] == value for name, value in wanted.items()], axis=0)
        return self._main[matches].set_index("persona")["mean"]
