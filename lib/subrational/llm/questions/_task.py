"""A task of the report card: items that real people answered, and that any subject can be asked."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from subrational.errors import SubrationalError

# Every built-in task is put in these three ways. Each has its own pair of letters for two options.
LETTERS = {"plain": "AB", "paraphrase": "KJ", "disguise": "PQ"}
# The whole card is the mean over these, in this order. An installed experiment's tasks follow them.
BOOK_TASKS = (
    *("ultimatum_response", "ultimatum_offer", "dictator", "trust_sent", "trust_returned"),
    *("risk", "patience", "dilemma", "battle", "bandit"),
)
_FORM = "End your reply with one last line, exactly"


class Asking(NamedTuple):
    """One way to put an item.

    Attributes:
        order: 1 if the options' places and labels are swapped, and else 0.
        version: tells apart the questions that are pooled in one item.
    """

    item: str
    wording: str
    prompt: str
    options: Mapping[str, float]
    order: int = 0
    version: int = 0


@dataclass(frozen=True)
class Effect:
    """A contrast that people show, and that random play does not.

    It is the share of action 1 on the `more` items less that on the `less`; or, for an amount,
    the share of answers among `amounts` less that of random play.
    """

    name: str
    meaning: str
    more: tuple[str, ...] = ()
    less: tuple[str, ...] = ()
    amounts: tuple[float, ...] = ()


@dataclass(frozen=True)
class CardTask:
    """What the card asks and scores. Studies offer people or models to it by its `id`.

    Attributes:
        items: each item's label, and its state as a table of answers names it.
        actions: each action's words, from the lowest action to the highest.
        askings: every question. Their text is fixed, or stored answers could not resume.
        is_amount: whether the actions are a scale, on which a near miss counts for less.
        maximiser: a reward maximiser's action on each item; None where it is indifferent.
        differences: how stakes, format or feedback differ from what the people had.
        repeats, quick_repeats: how often a server is asked each question.
        halve_if_quick: whether a quick card gives each question only one of its two orders.
        weigh_by_visits: whether an item counts by how often people met it, and not equally.
        for_readers: the items that the book asks its reader.
        study: the study whose people are its yardstick, if more than one offers people.
        captions: words for an item on the page, where its label says too little.
        legal: an item's legal actions, where they are fewer than the task's.
        from_chapter: the item and action that a row of the chapter's answers stands for, if any.
    """

    id: str
    title: str
    items: Mapping[str, Mapping[str, Any]]
    actions: Mapping[float, str]
    askings: Callable[[], Iterable[Asking]] = tuple
    is_amount: bool = False
    maximiser: Mapping[str, float | None] = field(default_factory=dict)
    effects: tuple[Effect, ...] = ()
    differences: str = ""
    repeats: int = 5
    quick_repeats: int = 1
    halve_if_quick: bool = False
    weigh_by_visits: bool = False
    for_readers: tuple[str, ...] = ()
    study: str = ""
    captions: Mapping[str, str] = field(default_factory=dict)
    legal: Mapping[str, Collection[float]] = field(default_factory=dict)
    from_chapter: Callable[[Mapping[str, Any]], tuple[str, float] | None] | None = None


def refuse_task_name(name: str) -> None:
    """A game with a task's name would share that task's stored people."""
    if name.lower() in BOOK_TASKS:
        raise SubrationalError(f"{name!r} is a task of the card. Give the game another `name`.")


def last_line(first: str, second: str) -> str:
    return f'{_FORM} "Answer: {first}" or "Answer: {second}".'


def without_last_line(prompt: str) -> str:
    """The question as a person would be asked it, with no rule on the form of the reply."""
    kept = (line.partition(_FORM)[0].rstrip() for line in prompt.splitlines())
    return "\n".join(filter(None, kept))


def lettered(
    item: str, wording: str, opening: str, texts: tuple[str, str], version: int = 0
) -> Iterator[Asking]:
    """A choice between the `texts` of actions 0 and 1, each under each letter and in each place."""
    letters = LETTERS[wording]
    for order, actions in enumerate([(0, 1), (1, 0)]):
        options = dict(zip(letters, actions, strict=True))
        lines = [f"{letter}: {texts[action]}" for letter, action in options.items()]
        prompt = "\n".join([f"{opening} {last_line(*letters)}", *lines])
        yield Asking(item, wording, prompt, options, order, version)


def amount_task(
    id: str, title: str, most: int, prompts: Mapping[str, str], *, maximiser: float, **more: Any
) -> CardTask:
    """A task of one item, whose answer is a number of dollars from 0 to `most`."""
    form = f'{_FORM} "Answer: $N", where N is from 0 to {most}.'
    options = {str(amount): amount for amount in range(most + 1)}
    askings = [Asking(id, name, f"{text} {form}", options) for name, text in prompts.items()]
    actions: dict[float, str] = {amount: f"${amount}" for amount in range(most + 1)}
    asked: dict[str, Any] = {
        "is_amount": True,
        "maximiser": {id: maximiser},
        "repeats": 30,
        "quick_repeats": 8,
        "for_readers": (id,),
    }
    return CardTask(id, title, {id: {}}, actions, askings.copy, **(asked | more))
