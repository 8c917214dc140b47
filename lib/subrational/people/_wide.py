"""Finds the columns of answers in an export that has one for each question.

A column holds answers if its heading plainly names a state. Anything less clear is a stop.
"""

import re
from collections import defaultdict
from typing import Any

from subrational import tables
from subrational.errors import SubrationalError, note
from subrational.people._form import ITEM, NUMBER, described
from subrational.people._headings import state_named
from subrational.people._ticks import BETWEEN_TICKS
from subrational.people._values import TRUTH, CellReader, as_argument, spelled
from subrational.tables import Cells, Spread, short

# What quizzes and Qualtrics add beside each question, under a copy of its heading.
_ABOUT_A_QUESTION = re.compile(
    r"^(points|feedback) - |\[(score|feedback)\]$|display order|^timing - ", re.IGNORECASE
)
_OTREE_FIELD = re.compile(r"(?:\w+\.\d+\.)?((?:player|group)\.\w+)")
# How surely a column holds answers, by what is in its cells.
_OTHER_NUMBERS, _OTHER_WORDS, _LEGAL_NUMBERS, _YES_OR_NO, _ANSWER_WORDS = range(5)
_SAMPLED_CELLS = 200
_MOST_HINTED = 20

# By column, its different cells.
_Filled = dict[str, list[Any]]


def columns_of_answers(cells: Cells, reader: CellReader, are_boxes: bool) -> Spread:
    """The state that each column of answers stands for, which a note then tells the user."""
    form, headings = reader.form, cells.headings
    wanted, filled = form.unsettled([*reader.fixed, *headings]), {}
    for name, text in headings.items():
        its = [c for c in cells.table[name].unique()[:_SAMPLED_CELLS] if not reader.is_blank(c)]
        if (its or are_boxes) and name not in form.values and not _ABOUT_A_QUESTION.search(text):
            filled[name] = its
    ranks = {name: _rank(its, reader) for name, its in filled.items()}
    named = {n: state for n in filled if (state := state_named(headings[n], reader, wanted))}
    best = max((ranks[name] for name in named), default=_OTHER_NUMBERS)
    shapes = {_shape(headings[name]) for name in named if ranks[name] == best}
    # "What do you offer from $10?" names a sum too, but is not asked or answered as the rest are.
    named = {n: its for n, its in named.items() if ranks[n] or _shape(headings[n]) in shapes}
    rivals = defaultdict(list)
    for name in sorted(named, key=lambda name: -ranks[name]):
        values = {key: reader.value(key, cell) for key, cell in named[name].items()}
        rivals[described(named[name] if None in values.values() else values)].append(name)
    for asked, (name, *others) in rivals.items():
        # A rating or a comment may stand beside an answer, under the same sum.
        if others and ranks[others[0]] == ranks[name]:
            raise SubrationalError(
                f"The columns {short(headings[name])} and {short(headings[others[0]])} both seem "
                f"to ask about {asked}. {_name_each(cells, list(named), reader, wanted)}"
            )
    spread = {name: named[name] for name, *_ in rivals.values()}

    def may_hold_answers(name: str) -> bool:
        numbers = re.findall(NUMBER, headings[name])
        has_state = any(reader.value(key, n) is not None for key in wanted for n in numbers)
        is_asked = has_state and ranks[name] >= max(best, _YES_OR_NO)
        # A lone "Accept", or a yes to "Are you over 18?", is consent and no answer.
        has_words = ranks[name] == _ANSWER_WORDS and (len(filled[name]) > 1 or bool(numbers))
        return _shape(headings[name]) in shapes or has_words or is_asked

    unread = [name for name in filled if name not in named and may_hold_answers(name)]
    if unread or not spread or _count_questions(spread, reader):
        surest = [n for n in filled if ranks[n] == max(_LEGAL_NUMBERS, *ranks.values())]
        hint = _hint(cells, [*spread, *unread] if spread else surest, filled, reader, wanted)
        raise SubrationalError(f"{cells.header} has no column 'action'. {hint}")
    note(f"Read {'; '.join(f'{short(headings[n])} as {described(spread[n])}' for n in spread)}.")
    return spread


def _rank(cells: list[Any], reader: CellReader) -> int:
    # The question with the most answers stands for all of them.
    items = reader.form.matching(reader.fixed) or reader.form.items
    item = max(items, key=lambda item: len(item.actions))
    words = {spelled(cell) for cell in cells if not tables.is_number(cell)}
    if any(reader.is_word(item, word) for word in words - TRUTH.keys()):
        return _ANSWER_WORDS
    if item.named and words & TRUTH.keys():
        return _YES_OR_NO
    if 2 * sum(reader.find(item, cell) is not None for cell in cells) >= len(cells):
        return _LEGAL_NUMBERS
    return _OTHER_WORDS if words else _OTHER_NUMBERS


def _count_questions(spread: Spread, reader: CellReader) -> bool:
    """Whether the headings' numbers may only count, as in Offer 1, Offer 2 and Offer 3."""
    counting = {str(number) for number in range(1, len(spread) + 1)}
    return len(spread) > 1 and any(
        {state.get(name) for state in spread.values()} == counting
        and values[0] != 1
        and values[-1] != len(spread)
        for name, values in reader.form.values.items()
    )


def _hint(
    cells: Cells, likely: list[str], filled: _Filled, reader: CellReader, wanted: list[str]
) -> str:
    """The flags that would read this file, as far as its headings and cells show."""
    if fields := dict.fromkeys(m[1] for n in cells.headings if (m := _OTREE_FIELD.fullmatch(n))):
        likes = {"action": "accept|reject|choice|action|decision|answer", **{n: n for n in wanted}}
        flags = (
            f"--column {ours}={next((f for f in fields if re.search(like, f)), 'FIELD')}"
            for ours, like in likes.items()
        )
        return f"oTree's fields are {', '.join(fields)}. If these are right, pass {' '.join(flags)}"
    for name, its in filled.items() if len(wanted) == 1 and reader.form.yes_word else ():
        parts = [part for cell in its for part in BETWEEN_TICKS.split(str(cell))]
        said, words = spelled(cells.headings[name]), reader.form.items[0].named.values()
        flag = "lowest" if re.search("lowest|minimum|smallest|least", said) else "ticked"
        are_states = 2 * sum(reader.value(wanted[0], p) is not None for p in parts) >= len(parts)
        if parts and are_states and (flag == "lowest" or len(parts) > len(its)):
            word = next((word for word in words if word in said), reader.form.yes_word)
            return (
                f"If {short(cells.headings[name])} holds each person's {flag} {wanted[0]}, pass "
                f"{_column_flag('action', name, cells)} --{flag} {word}"
            )
    asking = [name for name in likely if "?" in cells.headings[name]] or likely
    if wanted and len(asking) > 1:
        return _name_each(cells, asking, reader, wanted)
    own = _column_flag("action", asking[0] if len(asking) == 1 else "NAME", cells)
    each = f"{_name_each(cells, ['NAME'], reader, wanted)}\n" if wanted else ""
    return f"{tables.listed(cells)}\n{each}If one column holds the answers, pass {own}"


def _name_each(cells: Cells, names: list[str], reader: CellReader, wanted: list[str]) -> str:
    form = reader.form
    needed = [n for n in wanted if n not in {*form.usual, ITEM} and n in form.items[0].state]
    state = ",".join(f"{name}:VALUE" for name in needed or wanted[:1] or ["STATE"])
    flags = " ".join(_column_flag(state, name, cells) for name in names[:_MOST_HINTED])
    return (
        f"The headings do not plainly give the {', '.join(needed or wanted)}. Name each column of "
        f"answers, with its own in place of VALUE: {flags}"
    )


def _column_flag(ours: str, name: str, cells: Cells) -> str:
    """A flag calls a column by its heading, or by Qualtrics's short name."""
    heading = cells.headings.get(name, name)
    theirs = heading if tables.column_name(heading) == name else name
    return f"--column {as_argument(f'{ours}={theirs}')}"


def _shape(heading: str) -> str:
    return re.sub(r"[\d.,$€£]+", "0", heading.casefold())
