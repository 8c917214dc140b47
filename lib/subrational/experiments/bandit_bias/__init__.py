"""The bandit tasks as prompts. Each trial is a fresh call that lists every past payout.

As in Hayes et al. (2024), the history never says which machine was chosen. The words are ours.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from subrational.envs.bandit import SLOTS, TASKS, Task
from subrational.experiments import Chapter, Design, Episode, Persona, Question
from subrational.experiments.bandit_bias import tasks
from subrational.llm.questions import fill

__all__ = ["EXPERIMENT", "Wording"]

# Consonants only: "A" and "I" are also words, which would make a written reply ambiguous.
_LETTERS = list("BCDFGHJKLMNPQRSTVWXZ")


@dataclass(frozen=True)
class Wording:
    """The pieces of a prompt. An empty `comparison` gives the payouts alone.

    `payout` takes {machine} and {amount}; `comparison` takes {first}, {other}, {gap} and
    {direction}; `question` takes {machines}.
    """

    instructions: str
    history: str
    payout: str
    comparison: str
    question: str
    stub: str


_STANDARD = Wording(
    instructions=(
        "You are playing slot machines, each named by a letter. Every round offers some of them "
        "and you pick one. Win as much as you can. "
        'Reply with "I pick machine" and its letter, and nothing else.'
    ),
    history="What the machines paid in past rounds:",
    payout="{machine} paid {amount}",
    comparison="",
    question="This round offers {machines}. Which do you pick?",
    stub="I pick machine",
)
_WORDINGS = {
    "standard": _STANDARD,
    "comparisons": replace(_STANDARD, comparison="{first} paid {gap} {direction} than {other}."),
}
_CONDITIONS = {
    "task1": "gains and losses of 1 or 0.1 euros, won by chance",
    "task2": "four machines that pay a point or nothing",
    "task3": "eight machines with means from 15 to 36 dollars",
    "task4": "ten machines in groups of two and three, with narrow and wide ranges",
    "task5": "sure and risky machines, where winning most rounds need not pay most",
}


def questions(
    task: Task, wording: Wording, rng: np.random.Generator, name: str = ""
) -> list[Question]:
    """One run's questions, in order. Each state is a trial in the archive's columns."""
    schedule = task.draw(1, rng)
    letters = rng.permutation(_LETTERS[: len(task.machines)]).tolist()
    states = schedule.table(np.zeros_like(schedule.contexts)).drop(columns=["id", "choice_idx"])
    asked, lines = [], [wording.history]
    for step, state in enumerate(states.to_dict("records")):
        offered = [letters[option] for option in schedule.options[0, step] if option >= 0]
        listing = f"{', '.join(offered[:-1])} or {offered[-1]}"
        history = ["\n".join(lines)] if step else []
        parts = [wording.instructions, *history, fill(wording.question, {"machines": listing})]
        options = {letter: place for place, letter in enumerate(offered)}
        asked.append(Question("", name, state, "", "\n\n".join(parts), options, stub=wording.stub))
        if step < schedule.training:
            paid = dict(zip(offered, schedule.payouts[0, step].tolist(), strict=False))
            lines.append(f"{step + 1}. {_round_text(paid, wording, task.unit)}")
    return asked


def _round_text(paid: dict[str, float], wording: Wording, unit: str) -> str:
    def written(amount: float) -> str:
        return "-" * (amount < 0) + unit.format(f"{abs(amount):g}")

    payouts = [fill(wording.payout, {"machine": m, "amount": written(x)}) for m, x in paid.items()]
    sentences = [", ".join(payouts) + "."]
    first, *others = paid
    for other in others:
        gap = paid[first] - paid[other]
        size = {"gap": written(abs(gap)), "direction": "less" if gap < 0 else "more"}
        sentences.append(fill(wording.comparison, {"first": first, "other": other, **size}))
    return " ".join(sentences).rstrip()


def _run(asked: list[Question], task: int, **player: Any) -> Episode:
    for question in asked:
        yield replace(question, state={"task": task, **question.state}, **player)


def _episodes(design: Design, sample: int) -> Iterator[Episode]:
    for condition in design.conditions or _CONDITIONS:
        task = int(condition.removeprefix("task"))
        for persona, player in design.personas.items():
            for name, wording in design.wordings.items():
                # Every wording and persona meets the same payouts and letters in a given sample.
                asked = questions(TASKS[task], wording, np.random.default_rng([task, sample]), name)
                yield _run(asked, task, persona=persona, system=player.system, traits=player.traits)


EXPERIMENT = Chapter(
    name="bandit_bias",
    personas={"none": Persona("")},
    wordings=_WORDINGS,
    episodes=_episodes,
    conditions=_CONDITIONS,
    environment="subrational/Bandit-v0",
    tasks=tasks.TASKS,
    # The prompt already says these codes in words.
    hidden_columns=("context", *(f"{s}_{part}" for s in SLOTS for part in ("index", "outcome"))),
)
