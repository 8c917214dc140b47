"""The reader's own card: a dozen of the card's items, and everyone's shares of each answer."""

import json
from collections.abc import Iterator
from html import escape
from typing import Any

from book._ext.report_card import chapter_link, shipped_card
from subrational import card
from subrational.llm.questions import CardTask, without_last_line


def readers_card_html() -> str:
    questions = list(_questions())
    fields = "".join(_field(number, each) for number, each in enumerate(questions))
    # With no "<" left in the JSON, no name in it can close the script element.
    payload = json.dumps(questions, separators=(",", ":")).replace("<", "\\u003c")
    return (
        '<div id="readers-card" class="tex2jax_ignore mathjax_ignore">'
        "<noscript>This page needs JavaScript.</noscript>"
        f'<form autocomplete="off">{fields}'
        '<p><button type="submit" disabled>Show where I stand</button> '
        '<button type="reset">Clear my answers</button></p></form>'
        '<div class="sr-own-result" tabindex="-1" aria-live="polite"></div>'
        f'<script type="application/json">{payload}</script></div>'
    )


def _questions() -> Iterator[dict[str, Any]]:
    result = shipped_card()
    # A withheld result says nothing of the model, and so nothing of who resembles it.
    usable = result.rows.query("kind == 'model' and verdict != 'withheld' or subject == 'random'")
    shares = result.shares().merge(usable[["subject", "evidence", "task"]])
    for chapter, task in card.built_in().values():
        for item in task.for_readers:
            rows = shares[(shares["task"] == task.id) & (shares["item"] == item)]
            others = {name: own["share"].round(4).tolist() for name, own in rows.groupby("subject")}
            yield {
                "title": task.title,
                "link": chapter_link(chapter),
                **_asked(task, item),
                "people": rows.drop_duplicates("action")["people"].round(5).tolist(),
                "random": others.pop("random"),
                "models": {name.rpartition("/")[2]: own for name, own in others.items()},
            }


def _asked(task: CardTask, item: str) -> dict[str, Any]:
    """Where an item pools several questions, the reader gets the middle one."""
    askings = [each for each in task.askings() if each.item == item and not each.order]
    askings = [each for each in askings if each.wording == askings[0].wording]
    asking = askings[len(askings) // 2]
    if task.is_amount:
        return {"prompt": without_last_line(asking.prompt), "most": max(task.actions)}
    words = sorted(asking.options, key=asking.options.__getitem__)
    return {"prompt": without_last_line(asking.prompt), "options": words}


def _field(number: int, question: dict[str, Any]) -> str:
    if "options" in question:
        inputs = "".join(
            f'<label><input type="radio" name="q{number}" value="{action}"> {escape(word)}</label>'
            for action, word in enumerate(question["options"])
        )
    else:
        most = question["most"]
        inputs = (
            f'<label>Dollars, from 0 to {most} <input type="number" name="q{number}" min="0" '
            f'max="{most}" step="1" inputmode="numeric"></label>'
        )
    return (
        f"<fieldset><legend>Question {number + 1}</legend><p>{escape(question['prompt'])}</p>"
        f"{inputs}</fieldset>"
    )
