"""A claim, and the few rules by which every claim is judged."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any

from subrational.errors import SubrationalError, check_choice
from subrational.stats import Estimate

EVIDENCE = ("archive", "panel", "recorded", "reported", "simulated")

_ROUNDING = 1e-9
_TOO_WIDE = "Our interval holds the paper's figure, but is too wide to confirm it."


@dataclass(frozen=True)
class Claim:
    """One result of a paper beside ours.

    Attributes:
        reported: the paper's figure, or its words where it gives a direction.
        ours, low, high: our figure and its 95% interval, where there is one.
        note: says when the paper's figure is second-hand, when our definition was chosen with it
            in view, and how the calculations differ.
        figure: the name of the chapter's figure that shows the result.
        printed: `reported` as the paper prints it.
        view: the values of that figure's controls, by name, at which it shows the result.
    """

    id: str
    chapter: str
    claim: str
    source: str
    reported: float | str | None
    ours: float | None
    low: float | None
    high: float | None
    evidence: str
    verdict: str
    note: str = ""
    figure: str = ""
    printed: str = ""
    view: Mapping[str, Any] = field(default_factory=dict, hash=False)

    @property
    def estimate(self) -> Estimate:
        return Estimate(*(math.nan if x is None else x for x in (self.ours, self.low, self.high)))


@dataclass(frozen=True)
class Judge:
    """Judges the claims of one `source` in one `chapter` on one kind of `evidence`.

    Each rule takes the claim's name within the chapter, its words, and then `note`, `figure` and
    `view` by keyword. A `note` given here goes on every claim, and a `view` given here goes with
    this `figure`. An archive counts as the authors' own data unless `other_study` is set.
    """

    chapter: str
    source: str
    evidence: str
    note: str = ""
    figure: str = ""
    other_study: bool = False
    view: Mapping[str, Any] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        check_choice("evidence", self.evidence, EVIDENCE)

    def at(self, figure: str, note: str = "", **view: Any) -> "Judge":
        return replace(self, figure=figure, note=note, view=view)

    def printed(
        self, name: str, claim: str, reported: str, ours: float | Estimate, **about: Any
    ) -> Claim:
        """Ours must lie within one unit of the last digit printed, so pass text: "0.50".

        A count has no rounding to allow for, so two whole numbers must be equal.
        """
        ours = _estimate(ours)
        unit = 10.0 ** int(Decimal(reported).as_tuple().exponent)
        if unit == 1 and float(ours.value).is_integer():
            unit = 0
        agrees = abs(ours.value - float(reported)) <= unit * (1 + _ROUNDING)
        return self._claim(name, claim, float(reported), ours, agrees, printed=reported, **about)

    def inside(
        self,
        name: str,
        claim: str,
        reported: float,
        ours: Estimate,
        *,
        null: float = 0.0,
        within: float | None = None,
        **about: Any,
    ) -> Claim:
        """On new data, the paper's value must lie inside our interval, and that must be narrow.

        Neither end may be further from the paper's value than `within`: by default half-way to
        `null`, the value that means no effect. A wider interval is inconclusive. A claim of no
        effect needs `within`.
        """
        within = abs(reported - null) / 2 if within is None else within
        agrees = None
        if not math.isnan(ours.high - ours.low):
            agrees = ours.low - _ROUNDING <= reported <= ours.high + _ROUNDING
        if agrees and max(reported - ours.low, ours.high - reported) > within + _ROUNDING:
            agrees = None
            about["note"] = f"{_TOO_WIDE} {about.get('note', '')}".strip()
        return self._claim(name, claim, reported, ours, agrees, **about)

    def direction(
        self,
        name: str,
        claim: str,
        ours: float | Estimate,
        *,
        above: float | None = None,
        below: float | None = None,
        **about: Any,
    ) -> Claim:
        """Our interval must lie wholly `above`, or wholly `below`, the value that means no effect.

        Wholly on the other side it differs, and across it is inconclusive. A bare number is an
        exact figure, such as a count or an optimum, and differs unless it is on the paper's side.
        """
        null = below if above is None else above
        if null is None or (above is not None and below is not None):
            raise SubrationalError("A direction needs one of `above` and `below`.")
        side, words = (-1, "below") if above is None else (1, "above")
        exact = not isinstance(ours, Estimate)
        ours = _estimate(ours)
        agrees = side * (ours.value - null) > _ROUNDING if exact else clears(ours, null, side)
        return self._claim(name, claim, f"{words} {null:g}", ours, agrees, **about)

    def untestable(
        self, name: str, claim: str, reported: float | str | None = None, **about: Any
    ) -> Claim:
        """The data behind the result were not released. Say which in `note`."""
        unjudged = self._claim(name, claim, reported, Estimate(math.nan), None, **about)
        return replace(unjudged, evidence="reported", verdict="untestable")

    def _claim(
        self, name: str, claim: str, reported: Any, ours: Estimate, agrees: Any, **about: Any
    ) -> Claim:
        """`agrees` is true, false, or None where the data cannot tell."""
        own_data = self.evidence == "archive" and not self.other_study
        verdict = ("reproduced" if own_data else "replicated") if agrees else "differs"
        if agrees is None or math.isnan(ours.value):
            verdict = "inconclusive"
        value, low, high = (float(x) if math.isfinite(x) else None for x in ours)
        notes = [about.pop("note", ""), self.note]
        if low is not None and low == high:
            notes.insert(1, "An interval of no width is not certainty.")
        shown = f"{reported:g}" if isinstance(reported, int | float) else reported or ""
        view = self.view if about.get("figure", self.figure) == self.figure else {}
        view = {**view, **about.get("view", {})}
        about["view"] = {k: v.item() if hasattr(v, "item") else v for k, v in view.items()}
        return Claim(
            id=f"{self.chapter}.{name}",
            chapter=self.chapter,
            claim=claim,
            source=self.source,
            reported=reported,
            ours=value,
            low=low,
            high=high,
            evidence=self.evidence,
            verdict=verdict,
            note=" ".join(filter(None, notes)),
            **{"figure": self.figure, "printed": shown, **about},
        )


def _estimate(ours: float | Estimate) -> Estimate:
    return ours if isinstance(ours, Estimate) else Estimate(float(ours))


def clears(ours: Estimate, bar: float, side: float) -> bool | None:
    """Whether our interval lies wholly on that `side` of `bar`: 1 is above, and -1 below.

    None means that it touches or crosses the bar, or that there is no interval.
    """
    leads = [side * (end - bar) for end in (ours.low, ours.high)]
    if all(lead > _ROUNDING for lead in leads):
        return True
    return False if all(lead < -_ROUNDING for lead in leads) else None
