"""Claims and findings in words, for the terminal and the page."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

from subrational.claims import Claim, Finding, Trial

FINDING_VERDICTS = (
    *("holds", "does_not_hold", "generalises", "does_not_generalise"),
    *("inconclusive", "untestable"),
)
_VERDICTS = ("reproduced", "replicated", "differs", *FINDING_VERDICTS)
# What a verdict rests on, and its words. No count mixes two of these.
BASES = {
    "records": "on the authors' records",
    "new_data": "on new data",
    "exploratory": "exploratory",
}
EVIDENCE_WORDS = {
    "archive": "released records",
    "panel": "LLM panel",
    "recorded": "recorded model",
    "reported": "reported figure",
    "simulated": "simulation",
}
_RECORDS_WORDS = {
    "match": "the numbers match",
    "differ": "the numbers differ",
    "not_recoverable": "the numbers cannot be recovered",
    "holds": "the conclusion holds",
    "does_not_hold": "the conclusion does not hold",
    "inconclusive": "the conclusion is left open",
}
_PLURALS = {"holds": "hold", "generalises": "generalise", "differs": "differ", "does not": "do not"}


def figure_text(number: float, decimals: int = 0) -> str:
    """Three significant digits, or `decimals` places if the paper prints more."""
    if abs(number) < 1e-12:
        return "0"
    short = f"{number:,.0f}" if abs(number) >= 999.5 else f"{number:.3g}"
    if "e" in short or decimals <= len(short.partition(".")[2]):
        return short
    return f"{number:.{decimals}f}"


def ours_text(claim: Claim) -> str:
    if claim.ours is None:
        return ""
    decimals = len(claim.printed.partition(".")[2]) if isinstance(claim.reported, float) else 0
    text = figure_text(claim.ours, decimals)
    if claim.low is None or claim.high is None:
        return text
    return f"{text} [{figure_text(claim.low)}, {figure_text(claim.high)}]"


def verdict_words(verdict: str) -> str:
    return verdict.replace("_", " ")


def records_text(finding: Finding) -> str:
    """The two answers on the authors' records, or nothing if there are no records."""
    answers = filter(None, [finding.numbers, finding.conclusion])
    return "; ".join(_RECORDS_WORDS[answer] for answer in answers)


def subject_text(tried: Trial) -> str:
    return EVIDENCE_WORDS["panel"] if tried.subject == "panel" else tried.subject


def trial_text(tried: Trial) -> str:
    """The subject's figure, with its interval."""
    if tried.ours is None:
        return f"{subject_text(tried)}: no figure"
    text = f"{subject_text(tried)}: {_on_scale(tried.ours, tried)}"
    if tried.low is None or tried.high is None:
        return text
    return f"{text} [{_on_scale(tried.low, tried)}, {_on_scale(tried.high, tried)}]"


def uncounted_text(tried: Trial) -> str:
    return f"Not counted: {tried.not_counted.rstrip('.')}." if tried.not_counted else ""


def grounds(finding: Finding) -> list[tuple[str, str, list[Trial]]]:
    """What a verdict rests on, as a label, a sentence and any trials that stand under it."""
    tests: dict[str, list[Trial]] = {}
    for tried in finding.trials:
        side = "above" if tried.paper > tried.smallest else "below"
        paper, smallest = (_on_scale(x, tried) for x in (tried.paper, tried.smallest))
        test = f"{tried.measure}. {tried.source}: {paper}. The interval must lie {side} {smallest}."
        tests.setdefault(test, []).append(tried)
    sentences = {
        "Baseline": finding.baseline,
        "Exploratory": finding.exploratory,
        "On the authors' records": finding.conclusion and f"{records_text(finding)}.",
    }
    return [
        *((label, words, []) for label, words in sentences.items() if words),
        *(("On new data", test, trials) for test, trials in tests.items()),
    ]


def _on_scale(number: float, tried: Trial) -> str:
    """To the decimal place of the third digit of half the paper's effect."""
    decimals = 2 - math.floor(math.log10(abs(tried.paper - tried.smallest)))
    return figure_text(round(number, decimals))


def tags(finding: Finding) -> list[str]:
    """What a reader who sees only the verdict must also know."""
    flags = {
        "exploratory": finding.exploratory,
        "a baseline passes too": finding.baseline,
        "fragile": finding.fragile,
    }
    return [words for words, applies in flags.items() if applies]


def count_findings(findings: Iterable[Finding]) -> dict[str, Counter[str]]:
    """How many findings have each verdict: on `records`, on `new_data`, and `exploratory`."""
    counts: dict[str, Counter[str]] = {basis: Counter() for basis in BASES}
    for finding in findings:
        counts[finding.basis][finding.verdict] += 1
    return counts


def verdicts_text(counts: Counter[str]) -> str:
    """For example "3 hold, 1 does not hold"."""
    parts = []
    for verdict in filter(counts.get, _VERDICTS):
        words = verdict_words(verdict)
        for one, many in _PLURALS.items() if counts[verdict] > 1 else ():
            words = words.replace(one, many)
        parts.append(f"{counts[verdict]} {words}")
    return ", ".join(parts)


def findings_tally(findings: Sequence[Finding]) -> str:
    sentences = [f"{len(findings)} finding{'' if len(findings) == 1 else 's'}."]
    for basis, counts in count_findings(findings).items():
        if counts:
            sentences.append(f"{BASES[basis].capitalize()}: {verdicts_text(counts)}.")
    return " ".join(sentences)
