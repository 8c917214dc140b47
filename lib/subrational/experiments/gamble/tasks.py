"""The card's task on risk: 17 problems of Kahneman and Tversky (1979), in our words.

The text is fixed: stored answers resume only if it is. Action 1 is option A of Ruggeri et al.
(2020), which is the riskier one.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from subrational.llm.questions import LETTERS, Asking, CardTask, Effect, lettered

# Each outcome's dollars and its chance in percent. Any chance left over pays nothing.
Lottery = Mapping[int, float]

PROBLEMS: dict[int, tuple[Lottery, Lottery]] = {
    1: ({2400: 100}, {2500: 33, 2400: 66}),
    2: ({2400: 34}, {2500: 33}),
    3: ({3000: 100}, {4000: 80}),
    4: ({3000: 25}, {4000: 20}),
    5: ({3000: 90}, {6000: 45}),
    6: ({3000: 0.2}, {6000: 0.1}),
    7: ({-3000: 100}, {-4000: 80}),
    8: ({-3000: 25}, {-4000: 20}),
    9: ({-3000: 90}, {-6000: 45}),
    10: ({-3000: 0.2}, {-6000: 0.1}),
    11: ({3000: 100}, {4000: 80}),
    12: ({500: 100}, {1000: 50}),
    13: ({-500: 100}, {-1000: 50}),
    14: ({4000: 25, 2000: 25}, {6000: 25}),
    15: ({-4000: 25, -2000: 25}, {-6000: 25}),
    16: ({5: 100}, {5000: 0.1}),
    17: ({-5: 100}, {-5000: 0.1}),
}
_BEFORE = {
    11: "There is a 75% chance that it all ends first, with nothing. You choose now, and your "
    "choice counts only if it goes on. ",
    12: "You have just been given $1000. ",
    13: "You have just been given $2000. ",
}
# Each wording's opening, its verbs for a gain and a loss, and its forms for a chance and for none.
_WORDINGS = {
    "plain": (
        "Which of these two would you take? Any chance that is not listed pays nothing.",
        ("win", "lose"),
        "{chance:g}% chance to {verb} ${amount}",
        "{verb} ${amount} for sure",
    ),
    "paraphrase": (
        "You must pick one of two options, once only. In all other cases your money is unchanged.",
        ("gain", "pay"),
        "{verb} ${amount} with probability {chance:g}%",
        "{verb} ${amount} with certainty",
    ),
    "disguise": (
        "You must run a market stall for one season, on one of two pitches. On all other outcomes "
        "the stall breaks even. Which pitch do you take?",
        ("profit", "loss"),
        "{chance:g}% odds of a ${amount} {verb}",
        "a certain ${amount} {verb}",
    ),
}


def _describe(lottery: Lottery, wording: str) -> str:
    _, verbs, risky, sure = _WORDINGS[wording]
    return ", ".join(
        (sure if chance == 100 else risky).format(
            chance=chance, verb=verbs[amount < 0], amount=abs(amount)
        )
        for amount, chance in lottery.items()
    )


def _askings() -> Iterator[Asking]:
    for wording in LETTERS:
        for number, (safer, riskier) in PROBLEMS.items():
            opening = _BEFORE.get(number, "") + _WORDINGS[wording][0]
            texts = _describe(safer, wording), _describe(riskier, wording)
            yield from lettered(str(number), wording, opening, texts)


def _caption(number: int) -> str:
    safer, riskier = (_describe(lottery, "plain") for lottery in PROBLEMS[number])
    before = {11: "If a first stage is passed: ", 12: "Given $1000: ", 13: "Given $2000: "}
    return f"{number}. {before.get(number, '')}{riskier}; or else {safer}"


def _best(lotteries: tuple[Lottery, Lottery]) -> int | None:
    safer, riskier = (round(sum(x * p for x, p in each.items()), 6) for each in lotteries)
    return None if safer == riskier else int(riskier > safer)


def _from_chapter(row: Mapping[str, Any]) -> tuple[str, float] | None:
    """At fair odds, double or nothing is problem 12 for a winner and 13 for a loser."""
    item = {"winner": "12", "loser": "13"}.get(row.get("role", ""))
    return (item, row["action"]) if item and row["epsilon"] == 0 else None


TASKS = (
    CardTask(
        "risk",
        "Taking a risk",
        items={str(number): {"problem": number} for number in PROBLEMS},
        actions={0: "safer", 1: "riskier"},
        askings=_askings,
        maximiser={str(number): _best(lotteries) for number, lotteries in PROBLEMS.items()},
        effects=(
            Effect(
                "reflection",
                "The riskier option is taken more often in losses than in the mirrored gains",
                more=("7", "9", "13"),
                less=("3", "5", "12"),
            ),
            Effect(
                "certainty",
                "The riskier option is taken more often once the safer one is no longer sure",
                more=("2", "4"),
                less=("1", "3"),
            ),
        ),
        differences="A model sees the 1979 sums in dollars, one problem at a time. The people saw "
        "all 17 in their own language, with the sums rescaled to local money.",
        halve_if_quick=True,
        for_readers=("3", "7", "12", "13"),
        study="ruggeri2020",
        captions={str(number): _caption(number) for number in PROBLEMS},
        from_chapter=_from_chapter,
    ),
)
