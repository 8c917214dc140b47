"""A chapter's claims as a table."""

from collections.abc import Sequence
from html import escape

from subrational.claims import EVIDENCE_WORDS, Claim, Finding, ours_text, tally, verdict_words
from subrational.page._links import view_link
from subrational.page._text import emit, html_table

# A longer list is folded, so that the chapter's ending stays in view.
_LONGEST_OPEN = 16


def claims(found: Sequence[Claim]) -> None:
    """Show claims with their verdicts."""
    html = claims_table(found)
    if len(found) > _LONGEST_OPEN:
        html = f"<details><summary>Show all {len(found)} claims</summary>{html}</details>"
    lines = [f"{c.id} | {c.printed} | {ours_text(c)} | {c.evidence} | {c.verdict}" for c in found]
    emit(f"<p>{tally(found)}</p>{html}", "\n".join([tally(found), *lines]), "claims")


def badge(verdict: str) -> str:
    # JupyterLab has none of the book's styles, so there a border sets it apart from the text.
    style = "border: 1px solid; border-radius: 0.7em; padding: 0 0.5em; white-space: nowrap"
    return f'<span style="{style}" class="sr-verdict sr-{verdict}">{verdict_words(verdict)}</span>'


def figure_link(words: str, result: Claim | Finding, page: str = "") -> str:
    """`words`, linked to the view that shows `result`, on `page` or else in this notebook."""
    if not result.figure:
        return escape(words)
    address = escape(page + view_link(result.figure, result.view))
    # JupyterLab follows only a bare anchor. The book's build puts the whole address in its place.
    target = f'href="{address}"' if page else f'href="#{result.figure}" data-view="{address}"'
    return f"<a {target}>{escape(words)}</a>"


def claims_table(found: Sequence[Claim], page: str = "") -> str:
    rows = []
    for claim in found:
        words = figure_link(claim.claim, claim, page)
        about = f"<br><small>{escape(claim.source)}</small>"
        if claim.note:
            summary = f"<summary><small>{escape(claim.source)}, with a note</small></summary>"
            about = f"<details>{summary}<small>{escape(claim.note)}</small></details>"
        ours, _, interval = ours_text(claim).partition(" ")
        rows.append(
            [
                f'<span data-claim="{escape(claim.id)}">{words}</span>{about}',
                escape(claim.printed or "–"),
                f"{ours or '–'}<br><small>{interval}</small>",
                f"{badge(claim.verdict)}<br><small>{EVIDENCE_WORDS[claim.evidence]}</small>",
            ]
        )
    return html_table(["Claim", "Paper", "Ours [95%]", "Verdict, evidence"], rows, [False] * 4)
