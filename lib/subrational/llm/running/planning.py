"""Plays episodes on paper against a recording, to count what is missing and what it will cost."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice

from subrational.errors import SubrationalError
from subrational.llm.backends.interface import Local
from subrational.llm.questions import Episode, Question, play
from subrational.llm.running.recording import Recording
from subrational.llm.store.format import check_storable, printable

Episodes = Iterator[tuple[Episode, int]]

MAX_ANSWERS = 1_000_000

# Tokenizers keep most words whole, cut numbers into ones or threes, and spend one on any sign.
_TOKEN = re.compile(r"[A-Za-z]{1,9}| ?\d{1,2}|\n+|\S")
_TOKENS_AROUND_A_MESSAGE = 5
_WORDINGS_SHOWN, _VALUES_SHOWN = 4, 12


@dataclass
class Plan:
    stored: int = 0
    missing: int = 0
    requests: int = 0
    prompt_tokens: int = 0
    unfinished_episodes: int = 0
    has_second_seat: bool = False
    option_sets: set[tuple[str, ...]] = field(default_factory=set)
    # The missing questions that no earlier answer can change, in the order of asking.
    foreseen: list[Question] = field(default_factory=list)
    # Of the first sample: each wording's first question, and each state's values.
    examples: dict[str, Question] = field(default_factory=dict)
    states: dict[str, dict[str, None]] = field(default_factory=dict)

    def preview(self) -> str:
        lines = []
        for wording, question in islice(self.examples.items(), _WORDINGS_SHOWN):
            text = f"{question.system}\n\n{question.prompt}".removeprefix("\n\n")
            lines += [f"The first prompt in the wording {wording!r}, as it is sent:"]
            lines += [f"  {line}" for line in text.split("\n")]
        for name, values in self.states.items():
            shown = " | ".join(islice(values, _VALUES_SHOWN))
            more = " | ..." if len(values) > _VALUES_SHOWN else ""
            lines.append(f"Values of {name} ({len(values):,}): {shown}{more}")
        return "\n".join(map(printable, lines))


def plan(recording: Recording, episodes: Episodes, samples: int) -> Plan:
    """Count what is missing. Past a game's first missing answer, play assumes the first option."""
    counts, keys = Plan(), set[str]()

    def walk(episode: Episode, sample: int) -> None:
        supposing = False

        def answer(question: Question) -> float | None:
            nonlocal supposing
            counts.has_second_seat |= question.seat == 1
            counts.option_sets.add(tuple(question.options))
            if sample == 0:
                counts.examples.setdefault(question.wording, question)
                for name, value in question.state.items():
                    counts.states.setdefault(name, {})[str(value)] = None
            shared = False
            if not supposing:
                filled, played = recording.look_up(question, sample)
                if filled:
                    counts.stored += 1
                    return played
                key = recording.key(question, sample)
                shared = key in keys or recording.is_paid_for(key)
                keys.add(key)
                if not shared and isinstance(recording.backend_for(question), Local):
                    counts.foreseen.append(question)
                counts.unfinished_episodes += 1
            if sample == 0 or not supposing:
                check_storable(question)
            supposing = True
            counts.missing += 1
            if not shared:
                counts.requests += 1
                counts.prompt_tokens += _tokens(question)
            return question.first_action

        play(episode, answer)

    for episode, sample in episodes:
        walk(episode, sample)
        if sample == 0 and (counts.stored + counts.missing) * samples > MAX_ANSWERS:
            raise SubrationalError(
                f"{samples:,} samples of these questions are over the limit of {MAX_ANSWERS:,} "
                "answers in one recording. Ask for fewer samples, or fewer parts."
            )
    return counts


def _tokens(question: Question) -> int:
    texts = [text for text in (question.system, question.prompt) if text]
    lines = (line for text in texts for line in text.splitlines(keepends=True))
    return sum(map(_tokens_in, lines)) + _TOKENS_AROUND_A_MESSAGE * (len(texts) + 1)


# A game's history repeats its lines in every round.
@lru_cache(maxsize=4096)
def _tokens_in(line: str) -> int:
    return len(_TOKEN.findall(line))
