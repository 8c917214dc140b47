"""The reader's own card: a dozen of the card's items, and everyone's shares of each answer."""

import re
from collections.abc import Iterator
from html import escape
from typing import Any

from book._ext.notebooks import json_script
from book._ext.report_card import shipped_card, subject_name
from subrational import archives, card
from subrational.llm.questions import CardTask, without_last_line

_OPTION = re.compile(r"\n([A-Z]): (.+)")
# The wait in the reader's question on patience.
_WEEKS = 3


def readers_card_html() -> str:
    questions = list(_questions())
    fields = "".join(_field(number, each) for number, each in enumerate(questions))
    return (
        '<div id="readers-card" class="tex2jax_ignore mathjax_ignore">'
        "<noscript>This page needs JavaScript.</noscript>"
        f'<form autocomplete="off" novalidate>{fields}'
        '<p><button type="button" name="show">Show where I stand</button> '
        '<button type="reset">Clear my answers</button></p></form>'
        '<div class="sr-own-result" tabindex="-1" aria-live="polite"></div>'
        f"{json_script(questions)}</div>"
    )


def _questions() -> Iterator[dict[str, Any]]:
    result = shipped_card()
    # A withheld result says nothing of the model, and so nothing of who resembles it.
    usable = result.rows.query("kind == 'model' and verdict != 'withheld' or subject == 'random'")
    shares = result.shares().merge(usable[["subject", "evidence", "task"]])
    # The card's item on patience pools all waits, so its people are looked up for the reader's.
    later = archives.summaries("ericson2015")["doubling"].set_index("wait_weeks")["share"][_WEEKS]
    for chapter, task in card.built_in().values():
        for item in task.for_readers:
            rows = shares[(shares["task"] == task.id) & (shares["item"] == item)]
            others = {name: own["share"].round(4).tolist() for name, own in rows.groupby("subject")}
            people = rows.drop_duplicates("action")["people"].round(5).tolist()
            yield {
                "title": task.title,
                "link": f"../notebooks/{chapter}.html",
                **_asked(task, item),
                "people": [1 - later, later] if task.id == "patience" else people,
                "random": others.pop("random"),
                "models": {subject_name(name): own for name, own in others.items()},
            }


def _asked(task: CardTask, item: str) -> dict[str, Any]:
    """Where an item pools several questions, the reader gets the middle one."""
    askings = [each for each in task.askings() if each.item == item and not each.order]
    askings = [each for each in askings if each.wording == askings[0].wording]
    asking = askings[len(askings) // 2]
    prompt = without_last_line(asking.prompt)
    if task.is_amount:
        return {"prompt": prompt, "most": max(task.actions)}
    words = sorted(asking.options, key=asking.options.__getitem__)
    # An option's own line becomes its button, so that the result can say what was chosen.
    lines = dict(_OPTION.findall(prompt))
    # A bare letter, as in a repeated game, is explained only afterwards.
    meanings = [f"{word} ({task.actions[action]})" for action, word in enumerate(words)]
    options = [lines.get(word, word) for word in words]
    chosen = [m if len(o) == 1 else o for o, m in zip(options, meanings, strict=True)]
    return {"prompt": _OPTION.sub("", prompt), "options": options, "chosen": chosen}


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
        f'{inputs}<button type="button" name="skip" aria-label="Clear question {number + 1}">Clear'
        '</button><p class="sr-own-problem" role="alert"></p></fieldset>'
    )
