"""Sets a reader's model and people beside the shipped models, in the one-shot chapters."""

from subrational.page.comparison._answers import (
    CONTROLS,
    EVERYONE,
    FOR_PERSONA,
    TINY,
    at_most,
    featured,
    first_with,
    gather,
    imitate_each,
    load,
    means,
    own_people,
    players,
    recording,
    why_uncounted,
)
from subrational.page.comparison._crowd import Traits, dial, show_settings
from subrational.page.comparison._figures import (
    across_models,
    ask_reader,
    readability,
    show_what_moves,
)
