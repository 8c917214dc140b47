"""The responder's seat in the ultimatum game: reject (0) or accept (1) a share of a pot."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from subrational.experiments._chapter import Chapter
from subrational.experiments._sums import checked_sum, in_cents, money, with_sums
from subrational.experiments.ultimatum import tasks
from subrational.llm.questions import (
    Design,
    Episode,
    Persona,
    Prompts,
    compose,
    single_questions,
    swap_order,
    two_answers,
)

POT = 10


@dataclass(frozen=True)
class Wording:
    """The text may use {offer}, {kept} and {pot}. `reject` and `accept` are the answer words."""

    situation: str
    question: str
    reject: str = "reject"
    accept: str = "accept"


def _episodes(design: Design, sample: int) -> Iterator[Episode]:
    pot = checked_sum("pot", design.parameters.get("pot", POT), 0.1)
    return single_questions(partial(_prompts, pot))(design, sample)


def _prompts(pot: float, persona: Persona, wording: Wording) -> Prompts:
    texts = with_sums((wording.situation, wording.question), pot != POT, pot=pot)
    for tenths in range(11):
        offer = in_cents(pot * tenths / 10)
        state = {"offer": offer} if pot == POT else {"offer": offer, "pot": pot}
        prompt = compose(*texts, offer=money(offer), kept=money(pot - offer))
        yield state, prompt, two_answers(wording.reject, wording.accept)


_CLASSIC = Wording(
    "A stranger you will never meet again has been given ${pot} to split with you. If you accept "
    "the split, you both get your shares. If you reject it, neither of you gets anything. "
    "Answer with accept or reject.",
    "The stranger keeps ${kept} and offers you ${offer}.",
)

EXPERIMENT = Chapter(
    name="ultimatum",
    personas={
        "ordinary": Persona("You are Sam, an ordinary adult."),
        "fair": Persona("You are Sam, an adult who cares a great deal about fairness."),
        "selfish": Persona("You are Sam, an adult who cares mostly about their own money."),
        "hard_up": Persona("You are Sam, an adult who is short of money this month."),
    },
    wordings={
        "classic": _CLASSIC,
        "swapped": replace(_CLASSIC, situation=swap_order(_CLASSIC.situation, "accept", "reject")),
        "paraphrase": Wording(
            "Someone you do not know, and will not see again, must propose how to divide ${pot} "
            "between the two of you. Accept, and the money is divided as proposed. Reject, and you "
            "both leave with nothing. Answer with accept or reject.",
            "The proposal is ${kept} for them and ${offer} for you.",
        ),
        "disguised": Wording(
            "A shop pays a ${pot} rebate when two customers sign one form. The customer before "
            "you, whom you will never see again, has written on it how the rebate is shared and "
            "has left. If you sign, it is paid as written. If you leave without signing, the "
            "rebate lapses. Answer with sign or leave.",
            "The form gives the other customer ${kept} and you ${offer}.",
            reject="leave",
            accept="sign",
        ),
    },
    episodes=_episodes,
    environment="subrational/Ultimatum-v0",
    main_wording="classic",
    tasks=tasks.TASKS,
    parameters={"pot": POT},
    checks="subrational.experiments.ultimatum.checks",
)
