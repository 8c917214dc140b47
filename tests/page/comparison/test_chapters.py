"""The one-shot chapters with a reader's model and people beside the shipped ones."""

import nbformat
import pandas as pd
import pytest

from subrational import people
from subrational.cli.chapters import execute, notebook_path
from subrational.llm import questions
from subrational.page import VEGA_LITE

OWN_PARTS = """
personas:
  nurse:
    system: You are a nurse.
    traits: {role: winner}
wordings:
  offer: {like: classic}
"""
# A reply, a class's one question and answer, the main figure, and the sum to set.
CHAPTERS = {
    "ultimatum": ("accept", {"offer": 2, "action": 1}, "acceptance", {"pot": 100}),
    "marshmallow": ("wait", {"delay_minutes": 5, "action": 1}, "waiting", {}),
    "gamble": (
        "decline",
        {"epsilon": 0, "role": "winner", "action": 1},
        "acceptance",
        {"stake": 50},
    ),
    "procrastination": ("2", {"horizon": 4, "action": 4}, "days", {}),
}


def run(chapter, tmp_path, **parameters):
    """The lines of text, and each figure's rows of data."""
    output = tmp_path / "out.ipynb"
    execute(notebook_path(chapter), output, {"seeds": 1, **parameters})
    outputs = [o for cell in nbformat.read(output, 4).cells for o in cell.get("outputs", [])]
    assert not [o.text for o in outputs if o.output_type == "stream"]
    figures = {
        o.metadata.figure.name: pd.concat(map(pd.DataFrame, o.data[VEGA_LITE].datasets.values()))
        for o in outputs
        if "figure" in o.metadata
    }
    return "\n".join(o.data["text/plain"] for o in outputs).splitlines(), figures


@pytest.mark.parametrize(
    ("chapter", "persona", "imitated"),
    [
        ("ultimatum", "nurse", "$30 to the LLM panel's ordinary adult"),
        ("marshmallow", "nurse", "GPT-4 (yours) | – | – | – | – | 2.00 | –"),
        ("gamble", "winner", "imitation of GPT-4 (yours), stake 50, nurse | 50.00 | –"),
        ("procrastination", "nurse", "GPT-4 (yours) | – | – | – | – | – | 5.0"),
    ],
)
def test_a_partial_recording_a_population_and_a_class(
    chapter, persona, imitated, record, town, tmp_path
):
    reply, answer, main, sums = CHAPTERS[chapter]
    (tmp_path / "own.yaml").write_text(OWN_PARTS)
    own = {"personas": "nurse", "wordings": ["classic", "offer"], "prompts": tmp_path / "own.yaml"}
    record(chapter, reply, "GPT-4", parameters=sums, **own)
    record(chapter, reply, "GPT-4", samples=10, **town)
    people.save(chapter, "class", pd.DataFrame([{"respondent": "Ada", **answer}]))
    chosen = {"model": "GPT-4", "persona": persona, "people": "class", "split_by": "age"}
    lines, figures = run(chapter, tmp_path, **chosen, **sums)

    assert any(imitated in line for line in lines)
    assert any(line.endswith("recorded | inconclusive") for line in lines)
    yours = figures["your-turn"].query("kind == 'own_people' and share > 0")
    assert yours[["player", "share"]].values.tolist() == [[people.label("class"), 1]]
    shown = set(figures[main].filter(["player", "source"]).stack().dropna())
    assert people.label("class") in shown
    assert sum(name.startswith("GPT-4 (yours), town, age") for name in shown) == 4
    assert people.label("class") not in set(figures["models"]["player"])
    assert "wording “offer”" in set(figures["what-moves"]["factor"])


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_unreadable_replies_are_counted_and_judge_nothing(chapter, record, tmp_path):
    # No finding of the gamble's needs its first persona alone.
    first = "loser" if chapter == "gamble" else next(iter(questions.get(chapter).personas))
    record(chapter, "Hmm.", samples=1, wordings="classic", personas=first)
    lines, _ = run(chapter, tmp_path, model="mine")
    assert any(x.startswith("mine (yours) | ") and "| 1.00 | 0.00 | 0.00 |" in x for x in lines)
    assert {line.split(" | ")[-1] for line in lines if "| recorded |" in line} == {"inconclusive"}
    assert any("mine (yours) gave too few readable answers" in line for line in lines)
