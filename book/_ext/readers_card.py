"""The page on which a reader answers some of the card's questions."""

import re
from collections.abc import Iterator
from html import escape
from typing import Any

from book._ext.notebooks import json_script
from book._ext.overview import shipped_card, subject_name
from subrational import archives, card
from subrational.llm.questions import Asking, CardTask, without_last_line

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
    results = sorted(shipped_card().results, key=lambda each: each.subject)
    for chapter, task in card.built_in().values():
        found = [each for each in results if each.people.task.id == task.id]
        # A withheld result says nothing of the model, and so nothing of who resembles it.
        models = [each for each in found if each.kind == "model" and not each.why_withheld()]
        random = next(each for each in found if each.subject == "random")
        for asking in _for_readers(task):
            shares = {subject_name(each.subject): each.shares_on(asking) for each in models}
            yield {
                "title": task.title,
                "link": f"../notebooks/{chapter}.html",
                **_asked(task, asking),
                "people": _people(task, asking, random.people.shares),
                "random": random.shares_on(asking).round(4).tolist(),
                "models": {
                    name: own.round(4).tolist() for name, own in shares.items() if own.any()
                },
            }


def _for_readers(task: CardTask) -> Iterator[Asking]:
    """Where an item pools several questions, the reader gets the middle one."""
    for item in task.for_readers:
        askings = [each for each in task.askings() if each.item == item and not each.order]
        askings = [each for each in askings if each.wording == askings[0].wording]
        yield askings[len(askings) // 2]


def _people(task: CardTask, asking: Asking, shares: Any) -> list[float]:
    if task.id != "patience":
        return shares[list(task.items).index(asking.item)].round(5).tolist()
    # The card's item pools all waits, so the people are looked up for the reader's.
    later = archives.summaries("ericson2015")["doubling"].set_index("wait_weeks")["share"][_WEEKS]
    return [1 - later, later]


def _asked(task: CardTask, asking: Asking) -> dict[str, Any]:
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
