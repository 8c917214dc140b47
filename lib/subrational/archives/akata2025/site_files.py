"""Adds GPT-4's recorded policies to a built book, where the archive is at hand.

They are other people's records, so they exist only in the build, with their licence.
"""

import json
from pathlib import Path
from typing import Any

from subrational._files import write_whole
from subrational.archives.akata2025._read import (
    FOLDERS,
    POLICIES,
    STUDY,
    policy_path,
    recorded_policy,
)
from subrational.experiments.repeated_games.playable import partner_table

SCRIPTS = ("recorded-policy.js",)

_LICENCE = "LICENSE.md"
_PATHS = [_LICENCE, *(policy_path(game, policy) for game in FOLDERS for policy in POLICIES)]
_PARTNERS = {
    "GPT-4": ("GPT-4, recorded", "GPT-4's own reply to every possible history"),
    "GPT-4 SCoT": (
        "GPT-4 with social chain of thought, recorded",
        "GPT-4's own replies when it first predicts your move",
    ),
}


def fetch_site_files() -> None:
    for path in _PATHS:
        STUDY.fetch(path)


def write_site_files(static: Path) -> None:
    """Write recorded-policy.js in `static`. Without the archive it holds no policy."""
    content: dict[str, Any] = {"notice": "", "partners": {}}
    if all(map(STUDY.is_at_hand, _PATHS)):
        content["notice"] = STUDY.fetch(_LICENCE).read_text(encoding="utf-8")
        content["partners"] = {
            game: [
                partner_table(
                    game, name, recorded_policy(game, policy), f"{about} (Akata et al. 2025)."
                )
                for policy, (name, about) in _PARTNERS.items()
            ]
            for game in FOLDERS
        }
    script = f"window.subrationalRecordedPolicy = {json.dumps(content, separators=(',', ':'))};\n"
    write_whole(static / SCRIPTS[0], script)
