"""The responder's seat in the ultimatum game: reject (0) or accept (1) a share of a pot."""

from dataclasses import dataclass

from subrational.experiments import Chapter, Persona
from subrational.experiments._scene import Scene, for_a_sum, in_cents, money
from subrational.experiments.ultimatum import tasks
from subrational.llm.questions import Prompts, two_answers

POT = 10


@dataclass(frozen=True)
class Wording(Scene):
    """The text may use {offer}, {kept} and {pot}. `reject` and `accept` are the answer words."""

    reject: str = "reject"
    accept: str = "accept"


def _prompts(pot: float, persona: Persona, wording: Wording) -> Prompts:
    if pot != POT:
        wording.must_use("pot")
    for tenths in range(11):
        offer = in_cents(pot * tenths / 10)
        state = {"offer": offer} if pot == POT else {"offer": offer, "pot": pot}
        prompt = wording.prompt({"offer": money(offer), "kept": money(pot - offer)}, pot=pot)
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
        "swapped": _CLASSIC.swapped("accept", "reject"),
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
    episodes=for_a_sum(_prompts, "pot", POT, step=0.1),
    environment="subrational/Ultimatum-v0",
    tasks=tasks.TASKS,
    parameters={"pot": POT},
    checks="subrational.experiments.ultimatum.checks",
)
