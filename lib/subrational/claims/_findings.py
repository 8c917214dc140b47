"""A finding is something that a paper's abstract or conclusion says. Claims are its checks."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from subrational.claims._rules import EVIDENCE, Claim, clears
from subrational.errors import SubrationalError, check_choice
from subrational.stats import ANY, Estimate, Range

_ON_NEW_DATA = {True: "generalises", False: "does_not_generalise", None: "inconclusive"}
# A finding's answer on the authors' records is that of the first verdict that any check has.
_NUMBERS = {"differs": "differ", "reproduced": "match"}
_CONCLUSIONS = {"differs": "does_not_hold", "inconclusive": "inconclusive"}


@dataclass(frozen=True)
class Trial:
    """A finding tried on new data: one subject's effect, beside the smallest that would count.

    Attributes:
        measure, paper, source: as in the `Target`.
        smallest: half-way from no effect to `paper`.
        not_counted: why the trial is shown but decides nothing, if it does not.
    """

    subject: str
    evidence: str
    measure: str
    paper: float
    source: str
    smallest: float
    ours: float | None
    low: float | None
    high: float | None
    verdict: str
    not_counted: str = ""


@dataclass(frozen=True)
class Target:
    """The effect that new data must show for a finding to generalise.

    Attributes:
        measure: what is measured, in words that give its units.
        paper: the effect's size in the paper's account.
        source: where that size comes from, since often the paper does not print it.
        null: the value that means no effect.
        within: the least and the most that the measure can be. Intervals are cut to them.
    """

    measure: str
    paper: float
    source: str
    null: float = 0.0
    within: Range = ANY

    def tried(self, subject: str, evidence: str, ours: Estimate, not_counted: str = "") -> Trial:
        """It generalises if the interval lies beyond half the effect, measured from `null`.

        It does not if the interval lies short of that. Across it, or with none, it is inconclusive.
        """
        if self.paper == self.null:
            raise SubrationalError("The paper's effect must differ from the value that means none.")
        check_choice("evidence", evidence, EVIDENCE)
        smallest, side = (self.null + self.paper) / 2, math.copysign(1, self.paper - self.null)
        verdict = _ON_NEW_DATA[clears(ours, smallest, side)]
        value, low, high = (x if math.isfinite(x) else None for x in ours.cut_to(self.within))
        aim = (self.measure, float(self.paper), self.source, float(smallest))
        return Trial(subject, evidence, *aim, value, low, high, verdict, not_counted)


@dataclass(frozen=True)
class Finding:
    """What a paper says, and what became of it on its authors' records and on new data.

    Attributes:
        id: the chapter, a full stop and a name.
        finding: what the paper says, in plain words.
        ours: what we found, in a few sentences whose numbers are computed.
        checks: the ids of the claims beneath it. None of them judges a trial's figure again.
        numbers, conclusion: on the authors' records. Both are None if there are none.
        trials: on new data. Without records, the first that counts gives the verdict.
        human_like: whether it says that a model behaves as people do. No coin and no reward
            maximiser may earn such a finding.
        exploratory: what we chose with the answers in view, if the verdict rests on such a choice.
        baseline: the coin, constant or maximiser that would earn the finding too, if one would.
        fragile: whether leaving out one model, or one prompt, can change the verdict.
        figure, view: the chapter's figure that shows it, and the values of that figure's controls.
    """

    id: str
    paper: str
    finding: str
    ours: str
    checks: tuple[str, ...]
    numbers: str | None = None
    conclusion: str | None = None
    trials: tuple[Trial, ...] = ()
    human_like: bool = False
    exploratory: str = ""
    baseline: str = ""
    fragile: bool = False
    figure: str = ""
    view: Mapping[str, Any] = field(default_factory=dict, hash=False)

    @property
    def chapter(self) -> str:
        return self.id.partition(".")[0]

    @property
    def deciding_trial(self) -> Trial | None:
        counted = (each for each in self.trials if not each.not_counted)
        return None if self.conclusion else next(counted, None)

    @property
    def verdict(self) -> str:
        tried = self.deciding_trial
        return self.conclusion or (tried.verdict if tried else "untestable")

    @property
    def basis(self) -> str:
        return "exploratory" if self.exploratory else "records" if self.conclusion else "new_data"


class Checks(dict[str, Claim]):
    """A chapter's claims by their names within it, from which a paper's findings are made."""

    def __init__(self, paper: str, claims: Iterable[Claim]) -> None:
        super().__init__({claim.id.partition(".")[2]: claim for claim in claims})
        self.paper, self.chapter = paper, next(iter(self.values())).chapter

    def finding(
        self, name: str, says: str, ours: str, beneath: str, decided_by: str = "", **more: Any
    ) -> Finding:
        """A finding, with its checks chosen by patterns that match the start of their names.

        Args:
            beneath: the checks that stand under it.
            decided_by: those that give its conclusion on the authors' records, if there are any.
                One that differs is enough to fail it.
            more: other fields of `Finding`.
        """
        placed = self._matching(beneath)
        fields: dict[str, Any] = {"paper": self.paper}
        if decided_by:
            deciding = self._matching(decided_by)
            printed = [claim for claim in placed if isinstance(claim.reported, float)]
            fields["numbers"] = _first(_NUMBERS, printed, "not_recoverable")
            fields["conclusion"] = _first(_CONCLUSIONS, deciding, "holds")
            if "figure" not in more:
                fields |= {"figure": deciding[0].figure, "view": deciding[0].view}
        checks = tuple(claim.id for claim in placed)
        return Finding(
            f"{self.chapter}.{name}", finding=says, ours=ours, checks=checks, **fields | more
        )

    def _matching(self, pattern: str) -> list[Claim]:
        found = [claim for name, claim in self.items() if pattern and re.match(pattern, name)]
        if pattern and not found:
            raise SubrationalError(f"No check of {self.chapter} has a name like {pattern!r}.")
        return found


def _first(answers: Mapping[str, str], claims: list[Claim], otherwise: str) -> str:
    verdicts = {claim.verdict for claim in claims}
    return next((answers[verdict] for verdict in answers if verdict in verdicts), otherwise)
