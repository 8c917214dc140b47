import re
from collections import Counter

import pytest

from book._ext.overview import overview_spec
from book._ext.report_card import shipped_card
from subrational._files import ROOT
from subrational.experiments import ledger


def test_the_library_example_runs():
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "book/library.md").read_text(), re.S)
    names = {}
    exec(code, names)
    assert round(names["best"], 2) == round(names["learned"], 2) == 6


def prose(page):
    return " ".join((ROOT / page).read_text(encoding="utf-8").split())


@pytest.mark.parametrize("page", ["README.md", "book/intro.md"])
def test_the_headlines_are_the_card_s(page):
    card = shipped_card()
    worth = card.rows.set_index(["task", "subject"])["worth"].sort_index()
    recent = card.rows.query("source == 'econbench'")["worth"]
    (fifth,) = (
        card.shares()
        .query("subject == 'people, by stated thresholds' and item == '20%' and action == 1")
        .itertuples()
    )
    for words in (
        f"GPT-5 tells you as much about people as {worth['ultimatum_response', 'gpt-5']} real",
        f"Of {len(recent)} recent models, {(recent <= 1).sum()} are worth one person or none",
        f"GPT-4o is worth {worth['trust_sent', 'gpt-4o']} person, and random play "
        f"{worth['trust_sent', 'random']}.",
        f"by {fifth.people:.0%} of them in one study, and by {fifth.share:.0%} in another",
    ):
        assert words in prose(page)


@pytest.mark.parametrize("page", ["README.md", "book/intro.md"])
def test_the_successes_are_described_as_they_are(page):
    rows = shipped_card().rows.query("kind == 'model'")
    amounts = rows["task"].isin(["ultimatum_offer", "dictator", "trust_sent", "trust_returned"])
    small, like = rows["evidence"] == "recorded", rows["verdict"] == "like_people"
    assert f"The {like.sum()} results that are like people come from small open" in prose(page)
    assert (small & amounts)[like].all()
    assert (rows["verdict"] == "withheld")[small & ~amounts].mean() > 0.5


def test_the_readme_s_tallies_are_computed():
    results = Counter(shipped_card().rows.query("kind == 'model'")["verdict"])
    findings = {finding.id: finding.verdict for finding in ledger.findings()}
    found = Counter(findings.values())
    for words in (
        f"Of {results.total()} results of a model on a task, {results['like_people']} are like "
        f"people, and {results['beats_baselines']} more beat",
        f"test {found.total()} published findings",
        f"{found['holds']} hold and {found['does_not_hold']} does not",
        f"{found['generalises']} generalise and {found['does_not_generalise']} do not",
        f"The other {found['inconclusive'] + found['untestable']} stay open",
    ):
        assert words in prose("README.md")
    assert findings["repeated_games.gpt_4_scores_best"] == "does_not_hold"


def test_the_opening_chart_holds_the_known_figures():
    words = overview_spec()["description"]
    assert "LLM panel: 0.33, no better than a baseline" in words
    assert "Random play: 0.19" in words


def test_five_open_models_have_whole_cards_at_pinned_revisions():
    card = shipped_card()
    assert card.rows.query("evidence == 'recorded'").groupby("subject").size().tolist() == [10] * 5
    assert (
        card.models.query("not subject.str.startswith('panel')")["settings"]
        .str.contains("revision [0-9a-f]{40}")
        .all()
    )


def test_links_in_the_readme_lead_to_files():
    links = re.findall(r"\]\((?!https?:)([^)#]+)", (ROOT / "README.md").read_text())
    assert links and all((ROOT / link).exists() for link in links)
