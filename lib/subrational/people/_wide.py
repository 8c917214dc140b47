"""Finds the columns of answers in an export that has one for each question."""

import re
from collections.abc import Mapping
from typing import Any

from subrational import tables
from subrational.errors import SubrationalError
from subrational.people._form import NUMBER, described, note
from subrational.people._headings import state_named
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


def columns_of_answers(cells: Cells, reader: CellReader, fixed: Mapping[str, Any]) -> Spread:
    """The state that each column of answers stands for, which a note then tells the user."""
    wanted, headings = reader.form.unsettled([*fixed, *cells.headings]), cells.headings
    filled = {
        name: [c for c in cells.table[name].unique() if not reader.is_blank(c)][:_SAMPLED_CELLS]
        for name, text in headings.items()
        if name not in reader.form.values and not _ABOUT_A_QUESTION.search(text)
    }
    ranks = {
        n: _rank(its, reader, fixed) for n, its in filled.items() if its or reader.hints.ticked
    }
    named = {n: state for n in ranks if (state := state_named(headings[n], reader, fixed, wanted))}
    best = max((ranks[name] for name in named), default=_OTHER_NUMBERS)
    shapes = {_shape(headings[name]) for name in named if ranks[name] == best}
    by_state: dict[str, list[str]] = {}
    for name in sorted(named, key=lambda name: -ranks[name]):
        # A rating or a comment may stand beside an answer, under the same sum.
        if ranks[name] > _OTHER_NUMBERS or _shape(headings[name]) in shapes:
            values = {key: reader.value(key, cell) for key, cell in named[name].items()}
            state = named[name] if None in values.values() else values
            rivals = by_state.setdefault(described(state), [])
            rivals += [name] if not rivals or ranks[name] == ranks[rivals[0]] else []
    spread = {name: named[name] for name in named if [name] in by_state.values()}
    likely = [name for name, rank in ranks.items() if rank >= _LEGAL_NUMBERS]
    unread = [
        name
        for name in likely
        if name not in named
        and (
            _shape(headings[name]) in shapes
            # A lone "Accept", as under a question of consent, is no answer.
            or (ranks[name] == _ANSWER_WORDS and len(filled[name]) > 1)
            or (ranks[name] >= max(best, _YES_OR_NO) and re.search(NUMBER, headings[name]))
        )
    ]
    for text, names in by_state.items():
        if len(names) > 1:
            raise SubrationalError(
                f"The columns {short(headings[names[0]])} and {short(headings[names[1]])} both "
                f"seem to ask about {text}. {_name_each(cells, list(named), wanted)}"
            )
    if unread or not spread:
        surest = [name for name in likely if ranks[name] == max(ranks.values())]
        hint = _hint(cells, [*spread, *unread] or surest, filled, reader, wanted)
        raise SubrationalError(f"{cells.header} has no column 'action'. {hint}")
    note(
        "Read " + "; ".join(f"{short(headings[n])} as {described(spread[n])}" for n in spread) + "."
    )
    return spread


def _rank(cells: list[Any], reader: CellReader, fixed: Mapping[str, Any]) -> int:
    # The question with the most answers stands for all of them.
    item = max(reader.form.matching(fixed) or reader.form.items, key=lambda i: len(i.actions))
    words = [cell for cell in cells if not tables.is_number(cell)]
    if any(reader.is_word(item, cell) and spelled(cell) not in TRUTH for cell in words):
        return _ANSWER_WORDS
    if item.named and any(spelled(cell) in TRUTH for cell in words):
        return _YES_OR_NO
    if 2 * sum(reader.find(item, cell) is not None for cell in cells) >= len(cells):
        return _LEGAL_NUMBERS
    return _OTHER_WORDS if words else _OTHER_NUMBERS


def _hint(
    cells: Cells,
    likely: list[str],
    filled: Mapping[str, list],
    reader: CellReader,
    wanted: list[str],
) -> str:
    """The flags that would read this file, as far as its headings and cells show."""
    fields = dict.fromkeys(m[1] for name in cells.headings if (m := _OTREE_FIELD.fullmatch(name)))
    if fields:
        likes = {"action": "accept|reject|choice|action|decision|answer", **{n: n for n in wanted}}
        flags = []
        for ours, like in likes.items():
            field = next((field for field in fields if re.search(like, field)), "FIELD")
            flags.append(f"--column {ours}={field}")
            fields.pop(field, None)
        others = f"oTree's other fields are {', '.join(fields)}. " * bool(fields)
        return f"{others}If these are the right ones, pass {' '.join(flags)}"
    for name, its in filled.items() if len(wanted) == 1 and reader.form.yes_word else ():
        column = f"--column {as_argument(f'action={_spelling(cells, name)}')}"
        parts = [part for cell in its for part in re.split(";|, ", str(cell))]
        if parts and all(reader.value(wanted[0], part) is not None for part in parts):
            start, said = f"If {short(cells.headings[name])} holds", spelled(cells.headings[name])
            words = reader.form.items[0].named.values()
            word = next((word for word in words if word in said), reader.form.yes_word)
            if re.search("lowest|minimum|smallest|least", said):
                return f"{start} the lowest {wanted[0]} to {word}, pass {column} --lowest {word}"
            if len(parts) > len(its):
                return f"{start} each {wanted[0]} to {word}, pass {column} --ticked {word}"
    asking = [name for name in likely if "?" in cells.headings[name]] or likely
    if wanted and len(asking) > 1:
        return _name_each(cells, asking, wanted)
    own = as_argument(f"action={_spelling(cells, asking[0]) if len(asking) == 1 else 'NAME'}")
    each = f"{_name_each(cells, [], wanted)}\n" if wanted else ""
    return f"{tables.listed(cells)}\n{each}If one column holds the answers, pass --column {own}"


def _name_each(cells: Cells, names: list[str], wanted: list[str]) -> str:
    state = ",".join(f"{name}:VALUE" for name in wanted[:1] or ["STATE"])
    columns = [_spelling(cells, name) for name in names[:_MOST_HINTED]] or ["NAME"]
    flags = " ".join(f"--column {as_argument(f'{state}={column}')}" for column in columns)
    return (
        f"The headings do not plainly give the {', '.join(wanted)}. Name each column of answers, "
        f"with its own in place of VALUE: {flags}"
    )


def _spelling(cells: Cells, name: str) -> str:
    """What to call a column in a flag: its heading, or Qualtrics's short name."""
    return cells.headings[name] if tables.column_name(cells.headings[name]) == name else name


def _shape(heading: str) -> str:
    return re.sub(r"[\d.,]+", "0", heading.casefold())
