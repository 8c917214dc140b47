"""Finds the columns of answers in an export that has one for each question.

A column holds answers if its heading plainly names a state. Anything less clear is a stop.
"""

import re
from typing import Any

from subrational import tables
from subrational.errors import SubrationalError, note
from subrational.people._form import ITEM, described, spelled
from subrational.people._headings import SUM, state_named
from subrational.people._ticks import BETWEEN_TICKS
from subrational.people._values import TRUTH, CellReader, as_argument
from subrational.tables import Cells, Spread, short

# What quizzes and Qualtrics add beside each question, under a copy of its heading.
_ABOUT_A_QUESTION = re.compile(
    r"^(points|feedback) - |\[(score|feedback)\]$|display order|^timing - ", re.IGNORECASE
)
_OTREE_FIELD = re.compile(r"(?:\w+\.\d+\.)?((?:player|group)\.\w+)")
# What a column's cells hold, from the least to the most like answers.
_OTHER, _LEGAL_NUMBERS, _YES_OR_NO, _ANSWER_WORDS = range(4)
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
    spread = {n: state for n in filled if (state := state_named(headings[n], reader, wanted))}
    kinds = {name: _kind(its, reader) for name, its in filled.items()}

    def may_hold_answers(name: str) -> bool:
        sums = SUM.findall(headings[name])
        # A lone "Accept", or a yes to "Are you over 18?", is consent and no answer.
        if kinds[name] == _ANSWER_WORDS:
            return len(filled[name]) > 1 or bool(sums)
        has_state = any(reader.value(key, text) is not None for key in wanted for text in sums)
        is_like_them = kinds[name] != _OTHER and any(kinds[name] >= kinds[n] for n in spread)
        return has_state and is_like_them

    unread = [name for name in filled if spread and name not in spread and may_hold_answers(name)]
    if unread or not spread or _count_questions(spread, reader):
        surest = [n for n in filled if kinds[n] == max(_LEGAL_NUMBERS, *kinds.values())]
        hint = _hint(cells, [*spread, *unread] if spread else surest, filled, reader, wanted)
        raise SubrationalError(f"{cells.header} has no column 'action'. {hint}")
    first: dict[frozenset, str] = {}
    for name, state in spread.items():
        values = {key: reader.value(key, cell) for key, cell in state.items()}
        # A value that the form lacks is refused later, with the file's other problems.
        other = first.setdefault(frozenset(values.items()), name)
        if other != name and None not in values.values():
            raise SubrationalError(
                f"The columns {short(headings[other])} and {short(headings[name])} both seem to "
                f"ask about {described(state)}. {_name_each(cells, list(spread), reader, wanted)}"
            )
    note(f"Read {'; '.join(f'{short(headings[n])} as {described(spread[n])}' for n in spread)}.")
    return spread


def _kind(cells: list[Any], reader: CellReader) -> int:
    # The question with the most answers stands for all of them.
    items = reader.form.matching(reader.fixed) or reader.form.items
    item = max(items, key=lambda item: len(item.actions))
    words = {spelled(cell) for cell in cells if not tables.is_number(cell)}
    if any(reader.is_word(item, word) for word in words - TRUTH.keys()):
        return _ANSWER_WORDS
    if item.named and words & TRUTH.keys():
        return _YES_OR_NO
    legal = sum(reader.find(item, cell) is not None for cell in cells)
    return _LEGAL_NUMBERS if 2 * legal >= len(cells) else _OTHER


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
