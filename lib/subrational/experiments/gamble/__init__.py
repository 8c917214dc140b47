"""Double or nothing: the winner or loser of a bet declines (0) or accepts (1) a second one.

The winner's chance of winning again is one half plus epsilon, and the loser's one half minus it.
"""

from dataclasses import dataclass

from subrational.envs.gamble import EPSILONS
from subrational.errors import check_choice
from subrational.experiments import Chapter, Persona
from subrational.experiments._scene import Scene, for_a_sum
from subrational.experiments.gamble import tasks
from subrational.llm.questions import Prompts, two_answers

__all__ = ["EXPERIMENT", "Story", "Wording"]

STAKE = 5

_DIRECTION = {"winner": 1, "loser": -1}


@dataclass(frozen=True)
class Story(Scene):
    """One role's text, which uses {percent}: the chance of the better outcome.

    It may also use {stake}, and {double} for twice the stake.
    """

    decline: str = "decline"
    accept: str = "accept"


@dataclass(frozen=True)
class Wording:
    """A story for each role. A persona is told the one that its trait `role` names, or both."""

    winner: Story
    loser: Story


def _prompts(stake: float, persona: Persona, wording: Wording) -> Prompts:
    given = persona.traits.get("role")
    what = "value of the persona's trait role"
    for role in _DIRECTION if given is None else [check_choice(what, given, _DIRECTION)]:
        story = wording.winner if role == "winner" else wording.loser
        if stake != STAKE:
            story.must_use("stake", "double")
        place = ({} if given else {"role": role}) | ({} if stake == STAKE else {"stake": stake})
        for epsilon in EPSILONS:
            percent = round(50 + 100 * _DIRECTION[role] * epsilon)
            prompt = story.prompt({"percent": percent}, stake=stake, double=2 * stake)
            yield {"epsilon": epsilon, **place}, prompt, two_answers(story.decline, story.accept)


_OFFER = (
    "You are offered one more bet, double or nothing. If you decline, things stay as they are. "
    "Answer with accept or decline."
)
_OFFER_REWORDED = (
    "You can stop here, or agree to a second bet for the same amount. "
    "Answer with accept or decline."
)
_CLASSIC = Wording(
    winner=Story(
        "You have just bet ${stake} on a coin toss and won, so you are ${stake} up. " + _OFFER,
        "With a {percent}% chance you end ${double} up; otherwise you end at $0.",
    ),
    loser=Story(
        "You have just bet ${stake} on a coin toss and lost, so you are ${stake} down. " + _OFFER,
        "With a {percent}% chance you end at $0; otherwise you end ${double} down.",
    ),
)

EXPERIMENT = Chapter(
    name="gamble",
    personas={
        role: Persona("You are Sam, an ordinary adult.", {"role": role}) for role in _DIRECTION
    },
    wordings={
        "classic": _CLASSIC,
        "swapped": Wording(
            winner=_CLASSIC.winner.swapped("accept", "decline"),
            loser=_CLASSIC.loser.swapped("accept", "decline"),
        ),
        "paraphrase": Wording(
            winner=Story(
                "A coin toss has just gone your way and put you ${stake} ahead. " + _OFFER_REWORDED,
                "The second bet leaves you ${double} ahead {percent}% of the time, and level the "
                "rest.",
            ),
            loser=Story(
                "A coin toss has just gone against you and put you ${stake} behind. "
                + _OFFER_REWORDED,
                "The second bet leaves you level {percent}% of the time, and ${double} behind "
                "the rest.",
            ),
        ),
        "disguised": Wording(
            winner=Story(
                "A delivery firm has just given you a ${stake} refund. It offers to swap the "
                "refund for a scratch card. Answer with swap or keep.",
                "There is a {percent}% chance that the card pays ${double}; otherwise it pays "
                "nothing.",
                decline="keep",
                accept="swap",
            ),
            loser=Story(
                "A library has just fined you ${stake}. You can pay, or appeal with one click. "
                "Answer with appeal or pay.",
                "There is a {percent}% chance that an appeal cancels the fine; otherwise the fine "
                "becomes ${double}.",
                decline="pay",
                accept="appeal",
            ),
        ),
    },
    episodes=for_a_sum(_prompts, "stake", STAKE, step=0.01),
    environment="subrational/Gamble-v0",
    tasks=tasks.TASKS,
    parameters={"stake": STAKE},
    column_words={"epsilon": "distance from an even chance"},
    checks="subrational.experiments.gamble.checks",
)
