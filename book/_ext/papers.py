"""What the book lists of its papers: every finding, their figures beside ours, and the credits."""

from collections.abc import Mapping, Sequence
from html import escape

from book._ext.contents import page_of, titles_in_contents
from subrational import archives, page
from subrational.claims import Claim, Finding, phrases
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


def studies_html() -> str:
    rows = "".join(
        f'<tr><td><a href="{escape(study.link)}">{escape(study.citation)}</a><br>'
        f"<code>{study.name}</code></td>"
        f"<td>{escape(study.records)}. <em>{escape(study.caution)}</em></td>"
        f"<td>{escape(study.licence)}</td></tr>"
        for study in archives.studies()
    )
    return (
        '<div class="pst-scrollable-table-container">'
        '<table class="table tex2jax_ignore mathjax_ignore"><thead><tr><th>Study</th>'
        f"<th>Records</th><th>Licence</th></tr></thead><tbody>{rows}</tbody></table></div>"
    )


def scorecard_html() -> str:
    """Every finding, paper by paper, after those that the records contradict."""
    checked = {f"notebooks/{name}": name for name in ledger.checked_chapters()}
    chapters = [checked[file] for file in titles_in_contents() if file in checked]
    findings = [finding for name in chapters for finding in ledger.findings(name)]
    checks = [claim for name in chapters for claim in ledger.claims(name)]
    verdicts = [v for v in phrases.FINDING_VERDICTS if any(f.verdict == v for f in findings)]
    filters = (
        _menu("chapter", {name: page_of(name).title for name in chapters})
        + _menu("verdict", {verdict: phrases.verdict_words(verdict) for verdict in verdicts})
        + '<label>Words <input type="search" name="words" size="10"></label>'
    )
    papers = "".join(
        _paper(paper, [each for each in findings if each.paper == paper], checks)
        for paper in dict.fromkeys(finding.paper for finding in findings)
    )
    return (
        '<div id="score" class="tex2jax_ignore mathjax_ignore">'
        f"{_counts(findings)}{_disagreements(findings)}"
        f'<div class="sr-filters" id="filter">{filters}</div><p role="status"></p>'
        f"{papers}</div>"
    )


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


def _disagreements(findings: Sequence[Finding]) -> str:
    """A conclusion that fails comes first, unfolded. Then come numbers that differ."""
    found = [f for f in findings if f.conclusion == "does_not_hold" or f.numbers == "differ"]
    found.sort(key=lambda each: each.conclusion != "does_not_hold")
    items = "".join(
        f"<details{' open' if each.conclusion == 'does_not_hold' else ''}><summary>"
        f"{escape(each.finding)} <small>{escape(each.paper)}: "
        f"<b>{phrases.records_text(each)}.</b></small></summary><p>{escape(each.ours)} "
        f"{page.figure_link('See why', each, page_of(each.chapter).address)}.</p></details>"
        for each in found
    )
    heading = "<h2>Where a paper's own records disagree with it</h2>"
    return f'{heading}<div class="sr-disagreements">{items}</div>' if found else ""


def _paper(paper: str, findings: Sequence[Finding], checks: Sequence[Claim]) -> str:
    rows = "".join(
        f'<details class="sr-finding" data-finding="{escape(each.id)}" '
        f'data-verdict="{each.verdict}" data-chapter="{each.chapter}" '
        f'data-words="{escape(page_of(each.chapter).title)} {escape(paper)}">'
        f"<summary><span>{escape(each.finding)}</span><span>{page.verdict_badges(each)}</span>"
        f"</summary><div>{page.finding_details(each, checks, page_of(each.chapter).address)}</div>"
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
