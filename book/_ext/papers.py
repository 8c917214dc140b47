"""The map from the papers' figures and main results to ours, and the opening page's picture."""

import os
from html import escape
from pathlib import Path
from typing import Any

import nbformat

from book._ext.contents import page_of
from book._ext.notebooks import EXECUTED_VARIABLE, figure_html
from subrational import page
from subrational._files import NOTEBOOKS
from subrational.claims import Finding
from subrational.experiments import ledger

# Each figure of Coletta et al.: its chapter, our figure's name, and the findings that judge it.
FIGURES = {
    "Figure 1. Offers in the ultimatum game": (
        "ultimatum",
        "paper-figure-1",
        ["proposer_learns_to_share", "fair_persona_demands_half"],
    ),
    "Figure 2. Waiting for a sweet": (
        "marshmallow",
        "paper-figure-2",
        ["young_children_take", "patience_grows_with_age", "rl_needs_a_discount"],
    ),
    "Table 1. Chances of a second bet": (
        "gamble",
        "acceptance",
        ["protects_gains_chases_losses", "chases_at_bad_odds"],
    ),
    "Figure 3. Winners and losers": ("gamble", "paper-figure-3", ["resembles_prospect_theory"]),
    "Figure 4. Putting off a report": (
        "procrastination",
        "paper-figure-4",
        ["weak_student_puts_it_off", "lower_gpa_writes_later"],
    ),
    "Figure 5. The same over ten days": (
        "procrastination",
        "paper-figure-5",
        ["order_holds_for_longer"],
    ),
}
MAIN_RESULTS = {
    "trust_games": ["aligned"],
    "repeated_games": ["gpt_4_scores_best", "holds_a_grudge", "takes_no_turns"],
    "bandit_bias": ["relative_value_bias"],
    "prospect_theory": ["loss_aversion"],
}


def figures_html() -> str:
    return "".join(
        _entry(title, chapter, figure, _findings(chapter, names))
        for title, (chapter, figure, names) in FIGURES.items()
    )


def main_results_html() -> str:
    found = {chapter: _findings(chapter, names) for chapter, names in MAIN_RESULTS.items()}
    return "".join(
        _entry(each[0].paper, name, each[0].figure, each) for name, each in found.items()
    )


def method_figure() -> tuple[dict[str, Any], str]:
    """The ultimatum chapter's own picture of the method at work, and what it shows in words."""
    path = Path(os.environ.get(EXECUTED_VARIABLE, NOTEBOOKS), "ultimatum.ipynb")
    outputs = (o for cell in nbformat.read(path, 4).cells for o in cell.get("outputs", []))
    figures = {o.metadata.figure.name: o for o in outputs if "figure" in o.get("metadata", {})}
    shown = figures["paper-figure-1"]
    return shown.data[page.VEGA_LITE], shown.metadata.figure.alt


def method_figure_html() -> str:
    spec, alt = method_figure()
    caption = (
        "An agent learns to split $10. Against another reward maximiser it keeps nearly all. "
        "Against imitations of a model that plays an ordinary or a fair person, it learns to share."
    )
    return figure_html(spec, "method-at-work", caption, alt)


def _findings(chapter: str, names: list[str]) -> list[Finding]:
    by_id = {finding.id: finding for finding in ledger.findings(chapter)}
    return [by_id[f"{chapter}.{name}"] for name in names]


def _entry(title: str, chapter: str, figure: str, findings: list[Finding]) -> str:
    address, name = page_of(chapter)
    verdicts = "".join(
        f"<li>{escape(each.finding)} {page.verdict_badges(each)}<br>"
        f"<small>{escape(each.ours)}</small></li>"
        for each in findings
    )
    link = f'Ours is in <a href="{address}#{figure}">{escape(name)}</a>.'
    return page.boxed(f"<p><b>{escape(title)}.</b> {link}</p><ul>{verdicts}</ul>", "prose")
