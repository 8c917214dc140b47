import re

import pytest

from book._ext import papers
from book._ext.overview import overview_spec, shipped_card
from subrational._files import ROOT
from subrational.claims import phrases
from subrational.experiments import ledger


def test_the_library_example_runs():
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "book/library.md").read_text(), re.S)
    names = {}
    exec(code, names)
    assert round(names["best"], 2) == round(names["learned"], 2) == 6


def prose(page):
    return " ".join((ROOT / page).read_text(encoding="utf-8").split())


def test_the_readme_s_example_runs(capsys):
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.S)
    exec(code, {})
    assert capsys.readouterr().out == "The proposer keeps $6 of $10.\n"


def test_the_readme_s_distances_are_the_card_s():
    card = shipped_card()
    far = card.overall.set_index("subject")["distance"]
    assert "like_people" not in set(card.rows.query("kind == 'model'")["verdict"])
    assert "like_people" not in set(card.overall["verdict"])
    assert (
        f"lies {far['panel']:.2f} from them as itself, and {far['panel as personas']:.2f} as 30 "
        f"personas. Random play lies {far['random']:.2f}, and 30 real people "
        f"{card.people['thirty_people'].mean():.3f}."
    ) in prose("README.md")


def test_the_readme_s_tallies_are_computed():
    findings = ledger.findings()
    counts = phrases.count_findings(findings)
    records, new, exploratory = (counts[basis] for basis in ("records", "new_data", "exploratory"))
    for words in (
        f"test {len(findings)} published findings",
        f"Of {records.total()} judged on their authors' records, {records['holds']} hold, "
        f"{records['inconclusive']} stay open and {records['does_not_hold']} fails",
        f"Of {new.total()} left to new data, {new['does_not_generalise']} do not carry over and "
        f"{new['inconclusive'] + new['untestable']} stay open",
        f"The other {exploratory.total()} are exploratory",
        f"Of those, {exploratory['holds'] + exploratory['generalises']} agree",
    ):
        assert words in prose("README.md")
    failed = [finding.id for finding in findings if finding.verdict == "does_not_hold"]
    assert failed == ["repeated_games.gpt_4_scores_best"]


@pytest.mark.parametrize("title", papers.FIGURES)
def test_each_of_the_paper_s_figures_leads_to_ours(title):
    chapter, figure, _ = papers.FIGURES[title]
    assert f'"Figure: {figure}' in (ROOT / f"notebooks/{chapter}.ipynb").read_text()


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


@pytest.mark.parametrize("path", sorted((ROOT / "book").glob("*.md")), ids=lambda path: path.name)
def test_no_sum_of_money_opens_a_formula(path):
    prose = re.sub(r"```.*?```|`[^`]*`", "", path.read_text(encoding="utf-8"), flags=re.DOTALL)
    assert not re.findall(r"(?<!\\)\$\d.*", prose)
