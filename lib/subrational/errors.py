"""The one error that bad input raises, and the checks that most callers share."""

import warnings
from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any, TypeVar

__all__ = ["SubrationalError", "check_choice", "check_flag", "check_number", "check_whole"]

T = TypeVar("T")


class SubrationalError(ValueError):
    """Bad input. The message names the cause; the command line prints it with no traceback."""


class SubrationalWarning(UserWarning):
    """Something was assumed about the input. The command line prints it as a one-line note."""


def note(text: str) -> None:
    """Tell the user something that does not make the result wrong."""
    warnings.warn(text, SubrationalWarning, stacklevel=2)


def check_choice(what: str, value: T, choices: Iterable[Any]) -> T:
    """Return `value` if it is one of `choices`."""
    choices = list(choices)
    if value in choices:
        return value
    names = [str(choice) for choice in choices]
    close = get_close_matches(str(value), names, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    if str(value) in names:
        hint = " One is written alike, but text is not equal to a number."
    raise SubrationalError(f"Unknown {what} {value!r}.{hint} Choose from: {', '.join(names)}.")


def check_number(
    what: str, value: Any, low: float = float("-inf"), high: float = float("inf")
) -> float:
    """Return `value` as a float if it is a finite number from `low` to `high`."""
    if isinstance(value, Real) and not isinstance(value, bool):
        number = float(value)
        if low <= number <= high and abs(number) != float("inf"):
            return number
    raise SubrationalError(f"{what} must be a number{_range(low, high)}, not {value!r}.")


def check_whole(what: str, value: Any, low: float = 0, high: float = float("inf")) -> int:
    """Return `value` as an int if it is a whole number from `low` to `high`."""
    if isinstance(value, Integral) and not isinstance(value, bool) and low <= int(value) <= high:
        return int(value)
    raise SubrationalError(f"{what} must be a whole number{_range(low, high)}, not {value!r}.")


def check_flag(what: str, value: Any) -> bool:
    """Return `value` if it is True or False, so that the text "no" never counts as true."""
    if isinstance(value, bool):
        return value
    raise SubrationalError(f"{what} must be True or False, not {value!r}.")


def _range(low: float, high: float) -> str:
    if high == float("inf"):
        return "" if low == float("-inf") else f" of at least {low:g}"
    return f" of at most {high:g}" if low == float("-inf") else f" from {low:g} to {high:g}"
