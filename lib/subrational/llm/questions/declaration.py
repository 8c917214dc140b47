"""What an experiment is to the recorder: episodes that ask questions and hear answers."""

from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

from subrational.errors import SubrationalError, check_choice
from subrational.llm.questions._task import CardTask

USUAL_WORDING = "classic"
# The persona of a model that answers as itself.
NO_PERSONA = "none"
# Stands for a persona's text while an experiment writes a question that many personas share.
SOMEONE = "\x00persona\x00"
# The loaded table's own columns, before and after the traits and the state, which cannot use them.
LEADING_COLUMNS = ("model", "evidence", "persona", "wording", "respondent")
TRAILING_COLUMNS = (
    *("record", "action", "weight", "outcome", "played", "leftover"),
    *("system", "prompt", "reply", "reason"),
)
RESERVED = frozenset((*LEADING_COLUMNS, *TRAILING_COLUMNS))


@dataclass(frozen=True)
class Persona:
    """Who the model is asked to be. `traits` become columns of the loaded table."""

    system: str
    traits: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Question:
    """One fresh call to a model. It holds all that is needed to read the reply later.

    Attributes:
        persona, wording, state: where the answer belongs. Together with the sample number they
            identify the question, so in a game of several rounds `state` names match and round.
            State values are JSON, and become columns of the loaded table.
        system, prompt: the text shown. An empty `system` sends no system message.
        options: each legal answer, and the action that it means.
        bounds: if given, any number in this range is legal too, and is its own action. A model
            read from its logits still picks among `options`.
        stub: how the reply is asked to begin, up to the answer ("Option"). A model read from its
            logits is given the stub; a written reply may repeat it.
        marker: set when the model writes its reasoning first. The answer follows the last marker.
        seat: 0 for the recorded model, 1 for its opponent in model-against-model play.
    """

    persona: str
    wording: str
    state: Mapping[str, Any]
    system: str
    prompt: str
    options: Mapping[str, float]
    bounds: tuple[float, float] | None = None
    stub: str = ""
    marker: str = ""
    seat: int = 0
    traits: Mapping[str, Any] = field(default_factory=dict)

    @property
    def messages(self) -> list[dict[str, str]]:
        system = [{"role": "system", "content": self.system}] if self.system else []
        return [*system, {"role": "user", "content": self.prompt}]

    @property
    def first_action(self) -> float:
        """A legal action, for playing an episode on paper."""
        return next(iter(self.options.values()), (self.bounds or (0,))[0])


# An episode yields a question and is sent the action played, or None if no answer could be read.
Episode = Generator[Question, float | None, None]
# For one persona and wording: each state, with its prompt and its legal answers.
Prompts = Iterable[tuple[Mapping[str, Any], str, Mapping[str, float]]]


@dataclass(frozen=True)
class Design:
    """The part of an experiment to record.

    Attributes:
        personas, wordings: those chosen, by name, the user's own included.
        conditions: the chosen names among the experiment's conditions.
        opponent: the name of the model in seat 1, if it is not the recorded model itself.
        parameters: the experiment's parameters, with the user's values in place of the defaults.
    """

    personas: Mapping[str, Persona]
    wordings: Mapping[str, Any]
    conditions: tuple[str, ...] = ()
    opponent: str | None = None
    parameters: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Experiment:
    """A recordable experiment, named like its chapter.

    Attributes:
        wordings: ways to put the same problem, each a dataclass of text. A user's wording is read
            into the same class.
        episodes: given a design and a sample number, the episodes to play. It must give the same
            questions for the same answers, or a recording could not resume.
        conditions: named parts that can be recorded apart, each with a line of description.
        default_wordings, default_conditions: what is recorded when none is named; empty means all.
        environment: the Gymnasium id of the game that the questions describe, if there is one.
        main_wording: the one that is imitated, and that the others are compared with. By default
            it is the one named `classic`, or else the first.
        tasks: what the report card asks from this experiment.
        people: a table of real people's answers to the questions, for `card --experiment`.
        maximiser: the action that pays most in every state, as that card's baseline.
        parameters: what `record --set` may change, such as a stake, each with its default.
    """

    name: str
    personas: Mapping[str, Persona]
    wordings: Mapping[str, Any]
    episodes: Callable[[Design, int], Iterable[Episode]]
    conditions: Mapping[str, str] = field(default_factory=dict)
    default_wordings: tuple[str, ...] = ()
    default_conditions: tuple[str, ...] = ()
    environment: str | None = None
    main_wording: str = ""
    tasks: tuple[CardTask, ...] = ()
    people: str | Path | None = None
    maximiser: float | None = None
    parameters: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.main_wording:
            check_choice("main wording", self.main_wording, self.wordings)
        else:
            object.__setattr__(self, "main_wording", usual_wording(self.wordings))

    def heeded_traits(self) -> list[str]:
        """The traits of its own personas. Only these can change a population's questions."""
        return sorted({key for each in self.personas.values() for key in each.traits})


def usual_wording(names: Collection[str]) -> str:
    return USUAL_WORDING if USUAL_WORDING in names else next(iter(names), "")


def ask_once(question: Question) -> Episode:
    """The episode that asks one question."""
    yield question


def play(episode: Episode, answer: Callable[[Question], float | None]) -> None:
    question = next(episode, None)
    while question is not None:
        action = answer(question)
        try:
            question = episode.send(action)
        except StopIteration:
            return


def single_questions(
    prompts: Callable[[Persona, Any], Prompts], stub: str = "Answer:"
) -> Callable[[Design, int], Iterator[Episode]]:
    """Episodes that ask every prompt of every persona and wording, each in a fresh call.

    `prompts(persona, wording)` gives each state with its prompt and its legal answers.
    """

    def episodes(design: Design, sample: int) -> Iterator[Episode]:
        for (who, persona), (how, wording) in product(
            design.personas.items(), design.wordings.items()
        ):
            for state, prompt, options in prompts(persona, wording):
                shown = (persona.system, prompt, options)
                yield ask_once(Question(who, how, state, *shown, stub=stub, traits=persona.traits))

    return episodes


def as_personas(given: Any) -> dict[str, Persona]:
    """A user's dict of names, each with a text or a `Persona`."""
    pairs = given.items() if isinstance(given, Mapping) else ()
    personas = {name: Persona(each) if isinstance(each, str) else each for name, each in pairs}
    texts = [*personas, *(getattr(each, "system", None) for each in personas.values())]
    if not (texts and all(isinstance(text, str) for text in texts)):
        raise SubrationalError("personas must give names and texts, as {'calm': 'You are calm.'}.")
    return personas
