"""The cost of scoring stored answers, against the first release's code in the same run.

It needs the repository's history. Times are CPU times, with imports.
"""

import os
import subprocess
import sys
from pathlib import Path
from shutil import unpack_archive
from tempfile import TemporaryDirectory

from benchmarks._result import Result

_ROOT = Path(__file__).parents[1]
_RELEASE = "7c130a4"
_CARD = ["-m", "subrational", "card"]


def measure() -> list[Result]:
    with TemporaryDirectory() as name:
        folder, archive = Path(name), Path(name, "release.tar")
        command = ["git", "archive", "-o", str(archive), _RELEASE, "lib", "cache"]
        subprocess.run(command, cwd=_ROOT, check=True)
        unpack_archive(archive, folder)
        released, _ = min(_run(_CARD, folder, folder / "lib") for _ in range(2))
        seconds, gigabytes = min(_run(_CARD, folder) for _ in range(2))
        dry_run = ["--model", "m", "--dry-run"]
        small, large = (_run([*_CARD, *_game(n, folder)], folder)[0] for n in (100, 1000))
        few, many = (_run([*_CARD, *_game(n, folder), *dry_run], folder)[0] for n in (1, 1000))
    shipped = f"{seconds:.1f} s, with the panel; the release takes {released:.1f} s without"
    grown = f"{large:.1f} s for 1,000 states and 30 people, and {small:.1f} s for 100"
    planned = f"{many:.1f} s for 1,000 states, and {few:.1f} s for one"
    return [
        Result("scoring every shipped card", seconds / released, "times", shipped, at_most=2),
        Result("its peak memory", gigabytes, "GB", at_most=1),
        Result("an own game with ten times the states", large / small, "times", grown, at_most=10),
        Result("its dry run", many / few, "times", planned, at_most=2),
    ]


def _game(states: int, folder: Path) -> list[str]:
    pots = list(range(20, 20 + states))
    rows = (f"{who},{pot},{who * pot % 11}\n" for who in range(30) for pot in pots)
    (folder / "people.csv").write_text("respondent,pot,action\n" + "".join(rows))
    (folder / "game.yaml").write_text(
        f"name: gift\nprompt: You have {{pot}}. How much do you give?\nstates: {{pot: {pots}}}\n"
        "answers: {from: 0, to: 10}\npeople: people.csv\n"
    )
    return ["--experiment", "game.yaml"]


def _run(arguments: list[str], folder: Path, library: Path = _ROOT / "lib") -> tuple[float, float]:
    environment = {**os.environ, "PYTHONPATH": str(library), "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, *arguments]
    process = subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(status, arguments)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e6
