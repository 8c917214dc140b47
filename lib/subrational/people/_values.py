"""Turns a cell into a state or an action, as people write them: in any case, $3, "5 minutes"."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from shlex import quote
from typing import Any

from subrational.errors import SubrationalError, check_choice
from subrational.people._form import Form, Item, described, shown, spelled
from subrational.tables import column_name, means_no_value, read_number

SKIP = "skip"
TRUTH = {"yes": 1, "y": 1, "true": 1, "1": 1, "no": 0, "n": 0, "false": 0, "0": 0}

_ASK_DECIMAL = "could be two numbers. Pass --decimal point or --decimal comma."


class Lacking(SubrationalError):
    """The row does not give the state that this error names."""


@dataclass
class CellReader:
    """Reads the cells of one file against a form, with what the user said about that file.

    Attributes:
        fixed: the states that all the answers share, and that the file does not give.
        meanings: for each other word in the file, the answer that it means, or "skip".
        assume: the doubts to pass over, by the names that their messages give.
    """

    form: Form
    fixed: Mapping[str, Any]
    meanings: Mapping[str, str]
    assume: Collection[str]
    decimal: str | None
    point_by_default: bool = True

    def __post_init__(self) -> None:
        form = self.form
        self.meanings = {spelled(word): str(answer) for word, answer in self.meanings.items()}
        self._spellings = {
            name: {spelled(v) if isinstance(v, str | bool) else round(v, 9): v for v in values}
            for name, values in form.values.items()
        }
        names = [*form.values, *form.parameters]
        self.given = {
            check_choice("state", column_name(name, names), names): cell
            for name, cell in self.fixed.items()
        }
        states = self.given.keys() & form.values
        self.fixed = {name: self.required(name, self.given[name]) for name in states}

    def numbers(self, cell: Any, percent: bool = False) -> set[float]:
        """The numbers that a cell could be."""
        reading = read_number(cell)
        if reading is None or (reading.unit == "%" and not percent):
            return set()
        found = reading.values([self.decimal] if self.decimal else None)
        is_point = self.point_by_default and "." in str(cell) and not reading.unit
        return reading.values(["point"]) if len(found) > 1 and is_point else found

    def value(self, name: str, cell: Any) -> Any:
        """The value of the state `name` that `cell` spells, or None."""
        spellings, text = self._spellings[name], spelled(cell)
        if text in spellings:
            return spellings[text]
        number, _, unit = text.rpartition(" ")
        if not (number and unit.removesuffix("s") in ("dollar", "euro", *stems(name))):
            number = text
        are_shares = "%" in number and all(isinstance(k, str) or abs(k) <= 1 for k in spellings)
        keys = {round(each, 9) for each in self.numbers(number, are_shares)}
        if (key := _settled(keys, spellings.__contains__)) is not None:
            return spellings[key]
        found = {item.state.get(name) for item in self.form.quoting.get(text, ())}
        return found.pop() if len(found) == 1 else None

    def required(self, name: str, cell: Any) -> Any:
        if (value := self.value(name, cell)) is not None:
            return value
        if len(self.numbers(cell)) > 1:
            raise SubrationalError(f"The {name} {cell!r} {_ASK_DECIMAL}")
        stakes = "".join(f" For other sums, see --state {key}=SUM." for key in self.form.parameters)
        has = shown(self.form.values[name])
        raise SubrationalError(f"{self.form.name} has no {name} {cell!r}. It has: {has}.{stakes}")

    def item(self, cells: Mapping[str, Any]) -> Item:
        """The one item with these states. Those that follow from the others may be left out."""
        given = {
            name: self.required(name, cell)
            for name, cell in cells.items()
            if self.value(name, cell) is not None or not means_no_value(cell)
        }
        if not (items := self.form.matching(given)):
            raise SubrationalError(f"{self.form.name} has no question with {described(given)}.")
        usual = {name: value for name, value in self.form.usual.items() if name not in cells}
        for name in self.form.values:
            if name in usual:
                items = [item for item in items if item.state.get(name) == usual[name]] or items
            if len({item.state.get(name) for item in items}) > 1:
                raise Lacking(name)
        return items[0]

    def is_blank(self, cell: Any) -> bool:
        if meant := self.meanings.get(spelled(cell)):
            return meant.lower() == SKIP
        return means_no_value(cell) and self.find(self.form.items[0], cell) is None

    def is_word(self, item: Item, cell: Any) -> bool:
        """Whether `cell` is one of the item's answers in words, or stands for one."""
        return self._meant(cell) in item.words

    def find(self, item: Item, cell: Any) -> float | None:
        if (text := self._meant(cell)) in item.words and self.form.scale == 1:
            return item.words[text]
        bare = " ".join(word for word in text.split() if word not in item.units)
        if item.codes:
            return item.codes.get(_settled(self.numbers(bare), item.codes.__contains__))
        return _settled({round(n * self.form.scale, 9) for n in self.numbers(bare)}, item.allows)

    def action(self, item: Item, cell: Any) -> float:
        if (action := self.find(item, cell)) is not None:
            return float(action)
        legal = shown(item.named.values() or sorted(item.actions))
        if item.bounds:
            legal = " to ".join(f"{end / self.form.scale:g}" for end in item.bounds)
        if meant := self.meanings.get(spelled(cell)):
            raise SubrationalError(f"--answer reads {cell!r} as {meant!r}, not one of {legal}.")
        if len(self.numbers(cell)) > 1:
            raise SubrationalError(f"{cell!r} {_ASK_DECIMAL}")
        raise SubrationalError(f"{cell!r} is not one of the answers ({legal}). {ask_meaning(cell)}")

    def _meant(self, cell: Any) -> str:
        return spelled(self.meanings.get(spelled(cell), cell))


def stems(name: str) -> list[str]:
    words = re.findall(r"[^\W\d_]{3,}", name.lower())
    return [word.removesuffix("s") for word in words] or [name.lower()]


def as_argument(text: str) -> str:
    """Text from a file, safe to print and to paste into a shell."""
    return quote("".join(each if each.isprintable() else "?" for each in text))


def ask_meaning(cell: Any) -> str:
    meaning, skip = (as_argument(f"{cell}={word}") for word in ("ANSWER", SKIP))
    return f"Say which it means with --answer {meaning}, or leave it out with --answer {skip}."


def _settled(numbers: set[float], is_legal: Callable[[float], bool]) -> float | None:
    """The legal one of a cell's `numbers`. "1,000" may be a thousand, but is never taken for 1."""
    legal = list(filter(is_legal, numbers))
    return legal[0] if legal and legal == [max(numbers, key=abs)] else None
