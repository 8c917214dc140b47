"""The committed notebooks, without running them."""

import json
import re
from functools import cache

import nbformat
import pytest

from subrational import experiments, llm
from subrational._files import ROOT
from subrational.cli.chapters import chapter_names, default_parameters, notebook_path
from subrational.experiments import ledger
from subrational.page import VEGA_LITE

pytestmark = pytest.mark.parametrize("chapter", chapter_names())


@cache
def code_cells(chapter):
    cells = nbformat.read(notebook_path(chapter), as_version=4).cells
    return [cell for cell in cells if cell.cell_type == "code"]


def figures(chapter):
    outputs = [output for cell in code_cells(chapter) for output in cell.outputs]
    return {o.metadata.figure.name: o for o in outputs if "figure" in o.get("metadata", {})}


def test_was_run_whole_in_order_and_quietly(chapter):
    cells = code_cells(chapter)
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    outputs = [output for cell in cells for output in cell.outputs]
    assert not [o for o in outputs if o.output_type == "error" or o.get("name") == "stderr"]


def test_has_the_chapter_form(chapter):
    assert "model" in default_parameters(notebook_path(chapter))
    assert "parameters" in code_cells(chapter)[0].metadata.tags
    assert next(iter(figures(chapter))) == "your-turn"
    assert "solution" in code_cells(chapter)[-1].metadata.tags
    assert f"notebooks/{chapter}" in (ROOT / "_toc.yml").read_text()
    text = notebook_path(chapter).read_text(encoding="utf-8")
    cells = nbformat.reads(text, as_version=4).cells
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    headings = re.findall(r"^## (.+)", prose, re.MULTILINE)
    assert headings[0] == "Your turn" and headings[-1].startswith("Exercise")
    if chapter in experiments.chapters():
        assert headings[-3:-1] == ["Findings", "Departures"]
    assert "**" not in prose.partition("## Your turn")[0]
    assert str(ROOT) not in text
    assert "widgets" not in json.loads(text)["metadata"]


def test_teaches_with_its_method_in_sight(chapter):
    cells = nbformat.read(notebook_path(chapter), as_version=4).cells
    assert "You will learn" in cells[0].source
    unfolded = [cell.source for cell in code_cells(chapter) if not cell.metadata.get("tags")]
    assert sum(bool(line.strip()) for line in "\n".join(unfolded).splitlines()) >= 35
    solutions = [
        cell for cell in code_cells(chapter) if "solution" in cell.metadata.get("tags", [])
    ]
    assert len(solutions) == 3
    for cell in solutions:
        assert all("<details>" in output.data["text/html"] for output in cell.outputs)


def test_has_live_controls_and_a_persona_box_beside_any_crowd(chapter):
    code = "\n".join(cell.source for cell in code_cells(chapter))
    assert "widgets.Explorer(" in code
    if "crowd" in llm.models(chapter):
        assert "widgets.persona_box(" in code and "settings" in figures(chapter)
    if chapter in ("ultimatum", "marshmallow", "gamble", "procrastination"):
        parameters = default_parameters(notebook_path(chapter))
        assert {"state_width", "bandwidth", "demonstrations"} <= set(parameters)


def test_every_figure_has_a_picture_a_caption_and_alt_text(chapter):
    for figure in figures(chapter).values():
        assert figure.data["image/png"].startswith("iVBOR")
        assert min(len(figure.metadata.figure[part]) for part in ("caption", "alt")) > 20


def controls(figure):
    return {p["name"]: p for p in figure.data[VEGA_LITE].get("params", []) if "bind" in p}


def offers(control, value):
    bind = control["bind"]
    if "options" in bind:
        return value in bind["options"]
    steps = (value - bind["min"]) / bind["step"]
    return bind["min"] <= value <= bind["max"] and steps == pytest.approx(round(steps), abs=1e-6)


def test_every_menu_and_slider_starts_at_a_value_that_it_offers(chapter):
    for name, figure in figures(chapter).items():
        for control in controls(figure).values():
            if control["bind"]["input"] in ("select", "range"):
                assert offers(control, control["value"]), (name, control["name"])


def test_every_finding_and_claim_opens_a_view_that_exists(chapter):
    if chapter not in experiments.chapters():
        assert "## Findings" not in notebook_path(chapter).read_text(encoding="utf-8")
        return
    found, shown = ledger.findings(chapter), figures(chapter)
    assert 3 <= len(found) <= 6
    # A check of a count, or of data that were never released, may have nothing to show.
    for result in [
        *found,
        *(claim for claim in ledger.claims(chapter) if claim.figure or claim.view),
    ]:
        assert result.figure in shown, result.id
        offered = controls(shown[result.figure])
        for name, value in result.view.items():
            assert name in offered and offers(offered[name], value), (result.id, name, value)


def test_the_panel_is_named_as_a_language_model(chapter):
    """In each figure's caption, and wherever its legend or its rows name it."""
    bare = re.compile(r"(?<!LLM )\bpanel\b(?!s)", re.IGNORECASE)
    for name, figure in figures(chapter).items():
        rows = [row for rows in figure.data[VEGA_LITE].get("datasets", {}).values() for row in rows]
        players = {str(row.get("player")) for row in rows}
        assert not [player for player in players if bare.search(player)], name
        caption = figure.metadata.figure.caption
        assert "LLM panel" in caption or not re.search(r"[Tt]he panel\b", caption), name
