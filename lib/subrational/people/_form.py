"""What people can be asked in a chapter or a card task, and how they may answer."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Real
from typing import Any

from subrational.errors import SubrationalError, check_choice, check_number
from subrational.llm import questions
from subrational.llm.questions import CardTask, Design, Experiment, Question
from subrational.tables import column_name, folded, is_number, read_number

ITEM = "item"
NUMBER = r"(?<![\d.,])\d{1,9}(?:[.,]\d{1,9}){0,3}"
CURRENCY = "[$€£¥₹]"
TIME = "second|minute|hour|day|week|month|year"

# A quantity that a prompt spells otherwise than its state, as with "2 hours" for 120 minutes.
_QUANTITY = re.compile(rf"(?<![\d.])\d{{1,9}}(?:%| (?:{TIME})s?\b)")
# A grid's row counts as a sentence: Google Forms puts it in brackets, and Qualtrics after a dash.
_BETWEEN_SENTENCES = re.compile(r"[?!\[\]]|\.(?!\d)| [-–—] ")
_SHORT_FORMS = {
    re.compile(r"(?<=\d)[ -]?min(?:ute)?(s?)\b"): r" minute\1",
    re.compile(r"(?<=\d)[ -]?h(?:ou)?r(s?)\b"): r" hour\1",
    re.compile(r"\byou['’]re\b"): "you are",
    re.compile(r"\byou['’]ll\b"): "you will",
}
_OWN_COLUMNS = ("respondent", "action")


@dataclass(frozen=True, eq=False)
class Item:
    """One question.

    Attributes:
        options: each answer word, in any wording, with its action.
        bounds: if given, any number in this range is an action too.
        prompts: its text in each wording, and `stub` the word before a number, as in "Day 3".
    """

    state: Mapping[str, Any]
    options: Mapping[str, float]
    actions: Collection[float]
    bounds: tuple[float, float] | None = None
    prompts: tuple[str, ...] = ()
    stub: str = ""

    @cached_property
    def named(self) -> dict[float, str]:
        """Each action's first word, unless the answers are numbers."""
        named: dict[float, str] = {}
        for word, action in self.options.items():
            if not is_number(word):
                named.setdefault(action, word)
        return named

    @cached_property
    def words(self) -> dict[str, float]:
        return {spelled(word): action for word, action in self.options.items()}

    @cached_property
    def codes(self) -> dict[Any, float]:
        """The answers that are numerals, if any of them is not its own action."""
        numerals = {read.point: a for word, a in self.words.items() if (read := read_number(word))}
        return numerals if any(n != action for n, action in numerals.items()) else {}

    @cached_property
    def units(self) -> set[str]:
        """Words that may stand beside a number, as in "Day 3" or "5 tokens"."""
        plurals = ["dollars", "euros", *re.findall(r"\d ([a-z]{3,}s)\b", " ".join(self.prompts))]
        return {*self.stub.lower().split(), *plurals, *(word[:-1] for word in plurals)}

    def numbers_like(self, pattern: str) -> set[float]:
        """The numbers that its prompts write in this way."""
        readings = filter(None, map(read_number, re.findall(pattern, " ".join(self.prompts))))
        return {number for reading in readings for number in reading.values()}

    def allows(self, action: float) -> bool:
        within = self.bounds is not None and self.bounds[0] <= action <= self.bounds[1]
        return within or action in self.actions


@dataclass(frozen=True, eq=False)
class Form:
    """Every question of one target.

    Attributes:
        task: set if the target is a card task of the `experiment`.
        parameters: the sums that can be set, such as the pot, as the people had them.
        scale: what their amounts are multiplied by, if their pot was not the card task's.
    """

    name: str
    items: list[Item] = field(repr=False)
    experiment: Experiment | None = None
    task: CardTask | None = None
    parameters: Mapping[str, Any] = field(default_factory=dict)
    scale: float = 1

    def __post_init__(self) -> None:
        if not self.items:
            raise SubrationalError(f"{self.name} has no single questions for people to answer.")
        for name in self.values:
            if name.lower() in _OWN_COLUMNS:
                raise SubrationalError(f"A state cannot be called {name!r} in a table of people.")

    @property
    def tasks(self) -> tuple[CardTask, ...]:
        """The card tasks that these answers might reach."""
        return (self.task,) if self.task else self.experiment.tasks if self.experiment else ()

    @cached_property
    def _having(self) -> dict[tuple[str, Any], list[Item]]:
        """The items under each value of each state."""
        found = defaultdict(list)
        for item in self.items:
            for pair in item.state.items():
                found[pair].append(item)
        return dict(found)

    @cached_property
    def values(self) -> dict[str, list[Any]]:
        """Each state's values."""
        names = dict.fromkeys(name for name, _ in self._having)
        return {name: [value for its, value in self._having if its == name] for name in names}

    @cached_property
    def usual(self) -> dict[str, Any]:
        """A value that most items share, such as a baseline, goes without saying."""
        return dict(pair for pair, its in self._having.items() if 2 * len(its) > len(self.items))

    @cached_property
    def yes_word(self) -> str | None:
        """If every question is the same choice of two, the word for the higher action."""
        words = self.items[0].named
        is_choice = len(words) == 2 and all(item.named == words for item in self.items)
        return words[max(words)] if is_choice else None

    @cached_property
    def sums_of_money(self) -> set[str]:
        """The states that the prompts, if there are any, always give with a currency's sign."""
        names = set(self.values)
        for item in filter(lambda item: item.prompts, self.items):
            sums = item.numbers_like(rf"{CURRENCY} ?{NUMBER}|{NUMBER} ?€")
            names &= {name for name, value in item.state.items() if value in sums}
        return names

    @cached_property
    def quoting(self) -> dict[str, set[Item]]:
        """The items under each sentence and quantity of the prompts, and under a task's labels."""
        found = defaultdict(set)
        for item in self.items:
            label = [spelled(item.state[ITEM])] if self.task else []
            for prompt in map(spelled, item.prompts):
                own = [part for part in sentences(prompt) if not is_number(part)]
                # Of two quantities, as with the chances of winning and losing, either may be meant.
                quantities = set(_QUANTITY.findall(prompt))
                for text in [*label, *own, *(quantities if len(quantities) == 1 else ())]:
                    found[text].add(item)
        return dict(found)

    def matching(self, state: Mapping[str, Any]) -> list[Item]:
        """The items that have this part of a state."""
        few = min((self._having.get(pair, []) for pair in state.items()), key=len, default=None)
        return self.items if few is None else [i for i in few if state.items() <= i.state.items()]

    def unsettled(self, given: Collection[str]) -> list[str]:
        """The states that vary, and are not among those `given`."""
        return [name for name, its in self.values.items() if len(its) > 1 and name not in given]


def form_of(target: questions.Source, given: Mapping[str, Any] | None = None) -> Form:
    """The questions of a chapter, a card task or an experiment's file.

    Whatever in `given` names one of the experiment's parameters, such as its pot, sets it.
    """
    chapters = questions.names()
    if isinstance(target, str) and not questions.is_file(target) and target not in chapters:
        tasks = {t.id: (owner, t) for owner in map(questions.get, chapters) for t in owner.tasks}
        owner, task = tasks[check_choice("chapter or card task", target, [*chapters, *tasks])]
        most = max(task.actions)
        values = _set({"pot": most} if task.is_amount else {}, given or {})
        scale = most / check_number("The pot", values["pot"], 0.01) if values else 1
        return Form(target, list(_task_items(task)), owner, task, values, scale)
    experiment = questions.get(target)
    values = _set(experiment.parameters, given or {})
    return Form(experiment.name, list(_items(experiment, values)), experiment, None, values)


def spelled(cell: Any) -> str:
    """One spelling for a cell, less the apostrophe that keeps a spreadsheet from running it."""
    text = folded(str(cell)).removeprefix("'")
    for short, in_full in _SHORT_FORMS.items():
        text = short.sub(in_full, text)
    return text


def sentences(text: str) -> list[str]:
    return list(filter(None, map(str.strip, _BETWEEN_SENTENCES.split(text))))


def shown(values: Iterable[Any]) -> str:
    texts = [f"{value:g}" if isinstance(value, float) else str(value) for value in values]
    return ", ".join(texts if len(texts) <= 20 else [*texts[:10], "…", texts[-1]])


def described(state: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} {shown([value])}" for name, value in state.items())


def _set(parameters: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    values = dict(parameters)
    for name, cell in given.items():
        if (name := column_name(name, list(values))) in values:
            number = read_number(cell)
            values[name] = cell if number is None else number.point or number.comma
    return values


def _task_items(task: CardTask) -> Iterator[Item]:
    askings = list(task.askings())
    words = {word: action for action, word in task.actions.items()}
    bounds = (min(task.actions), max(task.actions)) if task.is_amount else None
    for label, state in task.items.items():
        own = [asking for asking in askings if asking.item == label]
        agreed = _agreed(asking.options for asking in own)
        # The card's letters are its own: a survey's A may be either option.
        options = words | {word: action for word, action in agreed.items() if len(word) > 1}
        prompts = tuple(asking.prompt for asking in own)
        yield Item({**state, ITEM: label}, options, task.actions, bounds, prompts)


def _items(experiment: Experiment, parameters: Mapping[str, Any]) -> Iterator[Item]:
    asked = list(_single_questions(experiment, parameters))
    traits = _traits_in_the_question(asked)
    groups = defaultdict(list)
    for question in asked:
        groups[_key(question, traits)].append(question)
    for key, group in groups.items():
        first, options = group[0], _agreed(each.options for each in group)
        prompts = tuple(dict.fromkeys(each.prompt for each in group))
        yield Item(dict(key), options, first.options.values(), first.bounds, prompts, first.stub)


def _single_questions(experiment: Experiment, parameters: Mapping[str, Any]) -> Iterator[Question]:
    design = Design(experiment.personas, experiment.wordings, parameters=parameters)
    for episode in experiment.episodes(design, 0):
        question = next(episode, None)
        try:
            episode.send(next(iter(question.options.values()), 0) if question else None)
        except StopIteration:
            if question:
                yield question


def _key(question: Question, traits: Iterable[str] = ()) -> tuple[tuple[str, Any], ...]:
    state = {**question.state, **{name: question.traits.get(name) for name in traits}}
    return tuple(plain(state).items())


def plain(state: Mapping[str, Any]) -> dict[str, Any]:
    """The part of a state that a cell can hold."""
    return {name: value for name, value in state.items() if isinstance(value, str | Real)}


def _traits_in_the_question(asked: list[Question]) -> list[str]:
    """The trait that decides which story a persona is told, if the stories differ."""

    def settles(traits: list[str]) -> bool:
        told: dict[Any, str] = {}
        return all(
            told.setdefault((each.wording, _key(each, traits)), each.prompt) == each.prompt
            for each in asked
        )

    names = dict.fromkeys(name for question in asked for name in question.traits)
    return next(filter(settles, [[], *([name] for name in names)]), [])


def _agreed(wordings: Iterable[Mapping[str, float]]) -> Mapping[str, float]:
    """The words that always mean one action. A letter that changes places does not."""
    wordings = list(wordings)
    if all(options is wordings[0] for options in wordings):
        return wordings[0]
    meanings: dict[str, set[float]] = defaultdict(set)
    for options in wordings:
        for word, action in options.items():
            meanings[word].add(action)
    return {word: min(actions) for word, actions in meanings.items() if len(actions) == 1}
