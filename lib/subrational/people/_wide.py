"""Picks the columns of answers from an export that has one for each question."""

import re
import warnings
from collections import Counter
from collections.abc import Mapping
from typing import Any

from subrational import tables
from subrational.errors import SubrationalError, SubrationalWarning
from subrational.people._answers import AnswerReader
from subrational.people._form import Item
from subrational.people._headings import foreign_amounts, states_named
from subrational.people._states import States, described
from subrational.tables import Cells, Spread

_SAMPLED_CELLS = 200


def columns_of_answers(
    cells: Cells, states: States, reader: AnswerReader, fixed: Mapping[str, Any]
) -> Spread:
    """The state that each column of answers stands for. What was assumed is said in notes."""
    form = states.form
    wanted = [
        name
        for name, values in form.values.items()
        if len(values) > 1 and name not in fixed and name not in cells.columns
    ]
    headings = {
        name: cells.headings.get(name, name)
        for name, column in cells.columns.items()
        if name not in form.values and column.count("") < len(column)
    }
    # The question with the most answers stands for all of them.
    widest = max(states.matching(fixed) or form.items, key=lambda item: len(item.actions))
    likely = [name for name in headings if _holds_answers(cells.columns[name], widest, reader)]
    named = states_named(headings, states, fixed, wanted)
    worded = [name for name in likely if _has_words(cells.columns[name], widest)]
    # A column of unknown words is a fault to report, if its heading is like those of the answers.
    shapes = {_shape(headings[name]) for name in likely}
    asked = [name for name in headings if _shape(headings[name]) in shapes]
    asked = [name for name in asked if name in likely or name in named]
    spread = states_named({name: headings[name] for name in asked}, states, fixed, wanted)
    spread = spread or ({} if worded else named)
    if not spread:
        raise SubrationalError(_no_action(cells, likely, wanted))
    texts = {name: described(state) for name, state in spread.items()}
    text, count = Counter(texts.values()).most_common(1)[0]
    if count > 1:
        first, second, *_ = (headings[name] for name in spread if texts[name] == text)
        raise SubrationalError(
            f"The columns {first!r} and {second!r} both seem to ask about {text}. "
            f"{_how_to_name(cells, list(spread), wanted)}"
        )
    note("Read " + "; ".join(f"{short(headings[n])!r} as {texts[n]}" for n in spread) + ".")
    if left := [
        headings[name] for name in headings if name not in spread and name in [*worded, *named]
    ]:
        note(
            f"Left out {', '.join(repr(short(text)) for text in left)}, for naming no state or "
            "holding no answers. To choose the columns yourself, use --column."
        )
    if foreign := foreign_amounts([headings[name] for name in spread], states):
        remedies = (f" See --state {name}=VALUE." for name in form.parameters)
        note(
            f"The headings name {foreign[0]}, which no question of {form.name} does. They are "
            f"read as if the stakes were the same.{''.join(remedies)}"
        )
    return spread


def _holds_answers(column: list[Any], item: Item, reader: AnswerReader) -> bool:
    filled = [cell for cell in column if not tables.means_no_value(cell)][:_SAMPLED_CELLS]
    legal = {cell for cell in set(filled) if reader.find(item, cell) is not None}
    return _has_words(filled, item) or 2 * sum(cell in legal for cell in filled) > len(filled)


def _has_words(column: list[Any], item: Item) -> bool:
    words = {tables.folded(word) for word in item.options if not tables.is_number(word)}
    return any(tables.folded(cell) in words for cell in set(column))


def _no_action(cells: Cells, likely: list[str], wanted: list[str]) -> str:
    return (
        f"{cells.header} has no column 'action'. If one column holds the answers, name it with "
        f"--column action=NAME. {_how_to_name(cells, likely, wanted)}"
        f"Its columns are: {tables.listed(cells)}."
    )


def _how_to_name(cells: Cells, likely: list[str], wanted: list[str]) -> str:
    if not wanted:
        return ""
    slot = f"{{{wanted[0]}}}"
    patterns = Counter(re.sub(r"\d+(?=\D*$)", slot, name) for name in likely)
    pattern = next((text for text, n in patterns.most_common() if n > 1), f"Q_{slot}")
    return (
        f"If each {wanted[0]} has a column, show where its name holds the {wanted[0]}, as in "
        f"--column 'action={pattern}', or name each as in --column {wanted[0]}:VALUE=NAME. "
    )


def _shape(heading: str) -> str:
    return re.sub(r"[\d.,]+", "0", heading.casefold())


def short(text: str) -> str:
    return text if len(text) <= 60 else f"{text[:20]}…{text[-39:]}"


def note(text: str) -> None:
    warnings.warn(text, SubrationalWarning, stacklevel=1)
