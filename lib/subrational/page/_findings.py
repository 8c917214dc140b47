"""A chapter's findings in plain words, with their checks folded beneath."""

from collections.abc import Sequence
from html import escape
from urllib.parse import quote, urlencode

import pandas as pd

from subrational.claims import Claim, Finding, Trial, phrases
from subrational.errors import SubrationalError
from subrational.page._text import emit, html_table

# JupyterLab has none of the book's styles, so these set findings and verdicts apart there.
_APART = "padding-top: 0.7rem"
_BADGE = "border: 1px solid; border-radius: 0.7em; padding: 0 0.5em; white-space: nowrap"


def findings(found: Sequence[Finding], claims: Sequence[Claim]) -> None:
    """Show findings with their verdicts. `claims` holds their checks."""
    lines = [phrases.findings_tally(found)]
    html = [f"<p>{lines[0]}</p>"]
    for finding in found:
        html.append(
            f'<div class="sr-finding" data-finding="{escape(finding.id)}" style="{_APART}">'
            f"<p><strong>{escape(finding.finding)}</strong> {verdict_badges(finding)}</p>"
            f"{finding_details(finding, claims)}</div>"
        )
        lines.append(
            f"{finding.id} | {finding.verdict} | {phrases.records_text(finding)} | {finding.ours}"
        )
        lines += [f"  {phrases.trial_text(tried)} | {tried.verdict}" for tried in finding.trials]
    lines += [
        f"{c.id} | {c.printed} | {phrases.ours_text(c)} | {c.evidence} | {c.verdict}"
        for c in claims
    ]
    emit("".join(html), "\n".join(lines), "findings")


def finding_details(finding: Finding, claims: Sequence[Claim], page: str = "") -> str:
    """All that stands under a finding's own words. Its links lead to `page`, if one is given."""
    by_id = {claim.id: claim for claim in claims}
    if missing := [name for name in finding.checks if name not in by_id]:
        raise SubrationalError(f"The finding {finding.id} names no known check: {missing[0]}.")
    link = f" {figure_link('See the figure', finding, page)}." if finding.figure else ""
    html = f"<p>{escape(finding.ours)}{link}</p>"
    for label, words, trials in phrases.grounds(finding):
        html += f'<p class="sr-basis"><b>{label}</b>: {escape(words)}</p>'
        html += f'<ul class="sr-trials">{"".join(map(_trial, trials))}</ul>' if trials else ""
    if count := len(finding.checks):
        table = _checks_table([by_id[name] for name in finding.checks], page)
        summary = f"<summary>{count} check{'s' if count > 1 else ''}</summary>"
        html += f'<details class="sr-claims">{summary}{table}</details>'
    return html


def _trial(tried: Trial) -> str:
    words = f"{escape(phrases.trial_text(tried))} {badge(tried.verdict)}"
    why = escape(phrases.uncounted_text(tried))
    return f'<li class="sr-uncounted">{words} <i>{why}</i></li>' if why else f"<li>{words}</li>"


def badge(verdict: str) -> str:
    words = phrases.verdict_words(verdict)
    return f'<span style="{_BADGE}" class="sr-verdict sr-{verdict}">{words}</span>'


def verdict_badges(finding: Finding) -> str:
    """The verdict, and in small print what qualifies it."""
    words = ", ".join(phrases.tags(finding))
    return badge(finding.verdict) + (f' <small class="sr-tags">({words})</small>' if words else "")


def figure_link(words: str, result: Claim | Finding, page: str = "") -> str:
    """`words`, linked to the view that shows `result`, on `page` or else in this notebook."""
    if not result.figure:
        return escape(words)
    controls = {
        f"{result.figure}.{control}": str(value).lower() if pd.api.types.is_bool(value) else value
        for control, value in result.view.items()
    }
    address = escape(f"{page}?{urlencode(controls, quote_via=quote)}#{result.figure}")
    # JupyterLab follows only a bare anchor. The book's build puts the whole address in its place.
    target = f'href="{address}"' if page else f'href="#{result.figure}" data-view="{address}"'
    return f"<a {target}>{escape(words)}</a>"


def _checks_table(found: Sequence[Claim], page: str) -> str:
    rows = []
    for claim in found:
        words = figure_link(claim.claim, claim, page)
        about = f"<br><small>{escape(claim.source)}</small>"
        if claim.note:
            summary = f"<summary><small>{escape(claim.source)}, with a note</small></summary>"
            about = f"<details>{summary}<small>{escape(claim.note)}</small></details>"
        ours, _, interval = phrases.ours_text(claim).partition(" ")
        evidence = phrases.EVIDENCE_WORDS[claim.evidence]
        rows.append(
            [
                f'<span data-claim="{escape(claim.id)}">{words}</span>{about}',
                escape(claim.printed or "–"),
                f"{ours or '–'}<br><small>{interval}</small>",
                f"{badge(claim.verdict)}<br><small>{evidence}</small>",
            ]
        )
    return html_table(["Claim", "Paper", "Ours [95%]", "Verdict, evidence"], rows, [False] * 4)
