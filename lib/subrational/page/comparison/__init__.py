"""Sets a reader's model and people beside the shipped models, in the one-shot chapters."""

from subrational.page.comparison._answers import (
    CONTROLS,
    EVERYONE,
    TINY,
    featured,
    first_with,
    gather,
    imitate_each,
    load,
    means,
    own_people,
    players,
    recording,
)
from subrational.page.comparison._controls import FOR_PERSONA, dial
from subrational.page.comparison._crowd import Traits, at_most, show_settings
from subrational.page.comparison._reader import ask_reader
from subrational.page.comparison._robustness import (
    across_models,
    across_wordings,
    readability,
    show_what_moves,
)

__all__ = [
    "Traits",
    "across_models",
    "across_wordings",
    "ask_reader",
    "at_most",
    "first_with",
    "imitate_each",
    "load",
    "means",
    "players",
    "readability",
    "show_settings",
    "show_what_moves",
]
