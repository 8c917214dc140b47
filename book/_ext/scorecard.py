"""The scorecard page: every finding, paper by paper, after those that the records contradict."""

from collections.abc import Mapping, Sequence
from html import escape

from book._ext.contents import chapters_in_order, page_of
from subrational import page
from subrational.claims import Claim, Finding, phrases
from subrational.experiments import ledger


def scorecard_html() -> str:
    checked = ledger.checked_chapters()
    chapters = [name for name in chapters_in_order() if name in checked]
    findings = [finding for name in chapters for finding in ledger.findings(name)]
    checks = [claim for name in chapters for claim in ledger.claims(name)]
    pages = {name: page_of(name) for name in chapters}
    verdicts = [v for v in phrases.FINDING_VERDICTS if any(f.verdict == v for f in findings)]
    filters = (
        _menu("chapter", {name: title for name, (_, title) in pages.items()})
        + _menu("verdict", {verdict: phrases.verdict_words(verdict) for verdict in verdicts})
        + '<label>Words <input type="search" name="words" size="10"></label>'
    )
    papers = "".join(
        _paper(paper, [each for each in findings if each.paper == paper], checks, pages)
        for paper in dict.fromkeys(finding.paper for finding in findings)
    )
    return (
        '<div id="score" class="tex2jax_ignore mathjax_ignore">'
        f"{_counts(findings)}{_disagreements(findings, pages)}"
        f'<div class="sr-filters" id="filter">{filters}</div><p role="status"></p>'
        f"{papers}</div>"
    )


Pages = Mapping[str, tuple[str, str]]


def _counts(findings: Sequence[Finding]) -> str:
    items = "".join(
        f"<li><b>{phrases.BASES[basis].capitalize()}</b>: {phrases.verdicts_text(counts)}.</li>"
        for basis, counts in phrases.count_findings(findings).items()
    )
    agreeing = [each for each in findings if each.verdict in ("holds", "generalises")]
    return (
        f"<p>{len(findings)} findings. Of the {len(agreeing)} that agree with their paper, "
        f"{sum(bool(each.baseline) for each in agreeing)} would also be earned by a coin, a "
        "constant or a maximiser.</p>"
        f"<ul>{items}</ul>"
    )


def _disagreements(findings: Sequence[Finding], pages: Pages) -> str:
    """A conclusion that fails comes first, unfolded. Then come numbers that differ."""
    found = [f for f in findings if f.conclusion == "does_not_hold" or f.numbers == "differ"]
    found.sort(key=lambda each: each.conclusion != "does_not_hold")
    items = "".join(
        f"<details{' open' if each.conclusion == 'does_not_hold' else ''}><summary>"
        f"{escape(each.finding)} <small>{escape(each.paper)}: "
        f"<b>{phrases.records_text(each)}.</b></small></summary><p>{escape(each.ours)} "
        f"{page.figure_link('See why', each, pages[each.chapter][0])}.</p></details>"
        for each in found
    )
    heading = "<h2>Where a paper's own records disagree with it</h2>"
    return f'{heading}<div class="sr-disagreements">{items}</div>' if found else ""


def _paper(paper: str, findings: Sequence[Finding], checks: Sequence[Claim], pages: Pages) -> str:
    rows = "".join(
        f'<details class="sr-finding" data-finding="{escape(each.id)}" '
        f'data-verdict="{each.verdict}" data-chapter="{each.chapter}" '
        f'data-words="{escape(pages[each.chapter][1])} {escape(paper)}">'
        f"<summary><span>{escape(each.finding)}</span><span>{page.verdict_badges(each)}</span>"
        f"</summary><div>{page.finding_details(each, checks, pages[each.chapter][0])}</div>"
        "</details>"
        for each in findings
    )
    deciding = (each.deciding_trial for each in findings)
    subjects = dict.fromkeys(phrases.subject_text(tried) for tried in deciding if tried)
    basis = f" The new data are from: {'; '.join(subjects)}." if subjects else ""
    about = escape(phrases.findings_tally(findings) + basis)
    heading = f"<h2>{escape(paper)} <small>{about}</small></h2>"
    return f'<div class="sr-paper">{heading}{rows}</div>'


def _menu(name: str, options: Mapping[str, str]) -> str:
    items = "".join(f'<option value="{v}">{escape(words)}</option>' for v, words in options.items())
    every = '<option value="">All</option>'
    return f'<label>{name.capitalize()} <select name="{name}">{every}{items}</select></label>'
