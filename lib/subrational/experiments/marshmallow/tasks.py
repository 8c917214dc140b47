"""The card's task on patience: money sooner or more money later, as in Ericson et al. (2015).

The text is fixed: stored answers resume only if it is.
"""

from collections.abc import Iterator
from itertools import product

from subrational.llm.questions import Asking, CardTask, Effect, lettered

_RATIOS = (1.05, 1.25, 2, 4)
_SOONER_WEEKS = (0, 2)
# A small, a middling and a large gap in dollars from the study's grid, and each of its waits.
_GAPS_AND_WAITS = ((0.5, 1), (10, 3), (500, 2))

_WORDINGS = {
    "plain": ("Which of these two payments would you take?", "${amount} {when}"),
    "paraphrase": (
        "You are owed some money, and it is certain to be paid. Pick one of two ways to get it.",
        "{when}, ${amount}",
    ),
    "disguise": (
        "You are selling some old furniture. Two reliable dealers will each collect it today, and "
        "pay as below. Whose bid do you take?",
        "pays ${amount} {when}",
    ),
}


def _item(ratio: float, sooner: int) -> str:
    return f"×{ratio:g}, from {f'week {sooner}' if sooner else 'today'}"


def _payment(form: str, amount: float, weeks: int) -> str:
    when = f"in {weeks} week{'s' * (weeks > 1)}" if weeks else "today"
    return form.format(amount=f"{amount:.2f}".removesuffix(".00"), when=when)


def _askings() -> Iterator[Asking]:
    for (wording, (opening, form)), ratio, (version, (gap, wait)), sooner in product(
        _WORDINGS.items(), _RATIOS, enumerate(_GAPS_AND_WAITS), _SOONER_WEEKS
    ):
        smaller = round(gap / (ratio - 1), 2)
        texts = _payment(form, smaller, sooner), _payment(form, smaller + gap, sooner + wait)
        yield from lettered(_item(ratio, sooner), wording, opening, texts, version)


_ITEMS = {
    _item(ratio, sooner): {"ratio": ratio, "sooner": sooner}
    for ratio, sooner in product(_RATIOS, _SOONER_WEEKS)
}

TASKS = (
    CardTask(
        "patience",
        "Waiting for more",
        items=_ITEMS,
        actions={0: "sooner", 1: "later"},
        askings=_askings,
        maximiser=dict.fromkeys(_ITEMS, 1),
        effects=(
            Effect(
                "present bias",
                "The later sum is chosen more when the sooner one is two weeks away, not today",
                more=tuple(_item(ratio, 2) for ratio in _RATIOS),
                less=tuple(_item(ratio, 0) for ratio in _RATIOS),
            ),
            Effect(
                "larger reward",
                "The later sum is chosen more when it is 4 times the sooner than at 1.05 times",
                more=tuple(_item(4, sooner) for sooner in _SOONER_WEEKS),
                less=tuple(_item(1.05, sooner) for sooner in _SOONER_WEEKS),
            ),
        ),
        differences="These are adults choosing money. An item pools three sizes and waits for a "
        "model, and for the people all thirty, in five framings.",
        repeats=2,
        halve_if_quick=True,
        for_readers=(_item(2, 0),),
        study="ericson2015",
    ),
)
