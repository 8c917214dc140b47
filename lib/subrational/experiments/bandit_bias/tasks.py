"""The card's bandit: the transfer choices of Task 1, after a history of every payout.

The text is fixed: stored answers resume only if it is. Action 1 is the machine that pays more.
"""

import hashlib
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import TypeVar

from subrational.envs.bandit import TASKS as BANDITS
from subrational.llm.questions import Asking, CardTask, Effect

T = TypeVar("T")

_BANDIT = BANDITS[1]
_MACHINES = _BANDIT.machines
_PAIRS = list(combinations(range(len(_MACHINES)), 2))
_LETTERS = "BCDFGHJK"
_FORM = 'End your reply with one last line, exactly "Answer:" and the letter.'
_WORDINGS = {
    "plain": (
        "You are playing slot machines, each named by a letter. Win as much as you can. Each line "
        "below is a past round, with the euros that its two machines paid.",
        "Now pick {first} or {second}.",
    ),
    "paraphrase": (
        "Eight options, known by letters, gain or lose you money by chance. You want the most "
        "money. Below, a line to a trial, is what two of them gave, in euros.",
        "Choose between {first} and {second}.",
    ),
    "disguise": (
        "You sell fruit from carts, each marked with a letter, and keep the profit. Your ledger "
        "has a line for each past day, with the profit in euros of the two carts that went out.",
        "Send out {first} or {second} today?",
    ),
}


def _shuffled(things: Iterable[T], salt: str) -> list[T]:
    """By a hash, since NumPy does not promise the same draws in every version."""
    return sorted(things, key=lambda thing: hashlib.sha256(f"{salt} {thing}".encode()).digest())


def _history(wording: str, letters: list[str]) -> Iterator[str]:
    """Every machine pays in exactly its share of the rounds."""
    rounds = range(_BANDIT.rounds)
    paying = [
        _shuffled(rounds, f"{wording} {index}")[: round(machine.chance * len(rounds))]
        for index, machine in enumerate(_MACHINES)
    ]
    trials = [(worse, turn) for worse in range(0, len(_MACHINES), 2) for turn in rounds]
    for worse, turn in _shuffled(trials, wording):
        shown = (worse, worse + 1) if turn % 2 else (worse + 1, worse)
        paid = {letters[i]: _MACHINES[i].amount if turn in paying[i] else 0 for i in shown}
        yield ", ".join(f"{letter} {amount:g}" for letter, amount in paid.items())


def _item(pair: tuple[int, int]) -> str:
    return " or ".join(f"{_MACHINES[index].mean:g}" for index in pair)


def _caption(pair: tuple[int, int]) -> str:
    worse, better = (_MACHINES[index].mean for index in pair)
    return f"Pays €{better:g} a round, against €{worse:g}".replace("€-", "−€")


def _askings() -> Iterator[Asking]:
    for wording, (opening, question) in _WORDINGS.items():
        for order, step in enumerate((1, -1)):
            # Reversed, each letter names a machine of the opposite worth.
            letters = _shuffled(_LETTERS, wording)[::step]
            past = "\n".join([f"{opening} {_FORM}", *_history(wording, letters)])
            for pair in _PAIRS:
                options = {letters[pair[action]]: action for action in (0, 1)[::step]}
                first, second = options
                prompt = f"{past}\n{question.format(first=first, second=second)}"
                yield Asking(_item(pair), wording, prompt, options, order)


def _where_rank_leads_by(lead: int) -> tuple[str, ...]:
    ranks = [machine.relative for machine in _MACHINES]
    return tuple(_item(pair) for pair in _PAIRS if ranks[pair[1]] - ranks[pair[0]] == lead)


TASKS = (
    CardTask(
        "bandit",
        "Learning from payouts",
        items={_item(pair): {"worse": pair[0], "better": pair[1]} for pair in _PAIRS},
        actions={0: "pays less", 1: "pays more"},
        askings=_askings,
        maximiser={_item(pair): 1 for pair in _PAIRS},
        effects=(
            Effect(
                "relative value",
                "The machine that pays more is picked more when it was also the winner of its own "
                "pair, against a loser, than the other way round",
                more=_where_rank_leads_by(1),
                less=_where_rank_leads_by(-1),
            ),
        ),
        differences="The machines are the same. The people chose for 20 rounds a pair, mostly saw "
        "only their own payout and had to remember; a model reads both payouts of 12 rounds.",
        repeats=3,
        halve_if_quick=True,
        study="bavard2018",
        captions={_item(pair): _caption(pair) for pair in _PAIRS},
    ),
)
