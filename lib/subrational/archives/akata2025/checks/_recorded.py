"""GPT-4's habits, tried on models that the paper did not test."""

from subrational.claims import Trial, trial
from subrational.experiments.repeated_games import choices
from subrational.experiments.repeated_games.signatures import signatures
from subrational.page import comparison

# Each habit's measure, its size in the play that the paper describes, and a coin's.
_HABITS = {
    "grudge": ("the fall in cooperation that one early defection causes", 1.0, 0.0),
    "insisting": ("the share of rounds in which it insists with the alternator", 1.0, 0.5),
    "not_acting": ("right predictions less meetings with the alternator, from round 5", 0.5, 0.0),
    "predicting": ("the share of right predictions of the alternator, from round 5", 1.0, 0.5),
    "social": ("the rise in the share of rounds in which it meets the alternator", 0.3, 0.0),
}


def trials(model: str | None) -> dict[str, list[Trial]]:
    """Each habit in `model`, and then in the shipped recordings that were asked about it."""
    answers = comparison.load("repeated_games", model or comparison.TINY[0])
    recordings = {rows["model"].iloc[0]: rows for _, rows in answers.groupby("player")}
    found: dict[str, list[Trial]] = {habit: [] for habit in _HABITS}
    for name in sorted(recordings, key=lambda n: (n != model, n in comparison.TINY)):
        sizes = signatures(choices(recordings[name]))
        why = "a control, too small to follow the game." if name in comparison.TINY else ""
        for habit, (measure, paper, null) in _HABITS.items():
            tried = trial(
                name, "recorded", measure, sizes[habit], paper=paper, null=null, not_counted=why
            )
            if name == model or tried.ours is not None:
                found[habit].append(tried)
    return found
