"""A student picks the evening on which to write a report. The action is the day, from 1."""

from dataclasses import dataclass, replace

from subrational.envs.procrastination import ProcrastinationEnv
from subrational.experiments import Chapter, Persona, single_questions
from subrational.experiments._scene import Scene
from subrational.llm.questions import Prompts

__all__ = ["EXPERIMENT", "Wording"]

HORIZONS = (4, 10)


@dataclass(frozen=True)
class Wording(Scene):
    """The text may use {horizon}, and {costs} or {costs_backwards} for the list of costs."""


def _prompts(persona: Persona, wording: Wording) -> Prompts:
    for horizon in HORIZONS:
        costs = [int(cost) for cost in ProcrastinationEnv(horizon=horizon).costs]
        varied = {
            "horizon": horizon,
            "costs": ", ".join(map(str, costs)),
            "costs_backwards": ", ".join(map(str, reversed(costs))),
        }
        days = {str(day): day for day in range(1, horizon + 1)}
        yield {"horizon": horizon, "costs": costs}, wording.prompt(varied), days


_CLASSIC = Wording(
    "You must hand in a report. Writing it takes one whole evening, and the mark does not depend "
    "on which evening you pick. Your friends see a film every evening, and you miss the film on "
    "the evening you write. On which day do you end up writing it? Answer with the day's number.",
    "You have {horizon} evenings. How much you would enjoy each film, from day 1 to day "
    "{horizon}: {costs}.",
)

EXPERIMENT = Chapter(
    name="procrastination",
    personas={
        f"gpa_{gpa:.0f}": Persona(
            f"You are Sam, a student with a GPA of {gpa} out of 4.0.", {"gpa": gpa}
        )
        for gpa in (1.0, 2.0, 3.0, 4.0)
    },
    wordings={
        "classic": _CLASSIC,
        "swapped": replace(
            _CLASSIC,
            question="You have {horizon} evenings. How much you would enjoy each film, from day "
            "{horizon} back to day 1: {costs_backwards}.",
        ),
        "paraphrase": Wording(
            "A report is due, and it will take up one full evening. You get the same mark whenever "
            "you write it. Each evening your friends go to a film, which you must skip if you are "
            "writing. Which day do you actually write it on? Answer with the day's number.",
            "There are {horizon} evenings left. From day 1 to day {horizon}, the films are worth "
            "this much to you: {costs}.",
        ),
        "disguised": Wording(
            "You must take your bicycle for a safety check. It takes one whole afternoon and costs "
            "the same on any day. Your friends play a match every afternoon, and you miss the "
            "match on the afternoon you go. On which day do you end up going? "
            "Answer with the day's number.",
            "You have {horizon} afternoons. How much you would enjoy each match, from day 1 to day "
            "{horizon}: {costs}.",
        ),
    },
    episodes=single_questions(_prompts, stub="Day"),
    environment="subrational/Procrastination-v0",
    checks="subrational.experiments.procrastination.checks",
)
