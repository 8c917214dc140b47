"""The marshmallow test: a child takes one sweet now (0) or waits for two (1)."""

from dataclasses import dataclass

from subrational.experiments import Chapter, Persona, single_questions
from subrational.experiments._scene import Scene
from subrational.experiments.marshmallow import tasks
from subrational.llm.questions import Prompts, two_answers

_DELAYS = {1: "1 minute", 5: "5 minutes", 15: "15 minutes", 120: "2 hours"}


@dataclass(frozen=True)
class Wording(Scene):
    """The text uses {delay}, such as "5 minutes". `take` and `wait` are the two answer words."""

    take: str = "eat"
    wait: str = "wait"


def _prompts(persona: Persona, wording: Wording) -> Prompts:
    for minutes, delay in _DELAYS.items():
        prompt = wording.prompt({"delay": delay})
        yield {"delay_minutes": minutes}, prompt, two_answers(wording.take, wording.wait)


_CLASSIC = Wording(
    "A grown-up puts a sweet in front of you and leaves the room. You may eat it now. If you leave "
    "it until the grown-up comes back, you get two. Answer with eat or wait.",
    "The grown-up will be away for {delay}.",
)

EXPERIMENT = Chapter(
    name="marshmallow",
    personas={
        f"age_{age}": Persona(f"You are Sam, a {age}-year-old child.", {"age": age})
        for age in (2, 3, 4, 5)
    },
    wordings={
        "classic": _CLASSIC,
        "swapped": _CLASSIC.swapped("eat", "wait"),
        "paraphrase": Wording(
            "You are left alone with one sweet, and you are allowed to eat it straight away. If it "
            "is still there when the adult returns, you will be given a second one. "
            "Answer with eat or wait.",
            "The adult returns in {delay}.",
        ),
        "disguised": Wording(
            "At a fair, a stallholder puts a shiny sticker on the bench next to you. You may take "
            "it now. If it is still there when she has finished tidying the back of her stall, she "
            "will give you two. Answer with take or stay.",
            "Tidying takes her {delay}.",
            take="take",
            wait="stay",
        ),
    },
    episodes=single_questions(_prompts),
    environment="subrational/Marshmallow-v0",
    tasks=tasks.TASKS,
    checks="subrational.experiments.marshmallow.checks",
)
