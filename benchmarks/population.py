"""What a population of 200 personas, split by a trait, adds to a chapter's time."""

import os
import random
import runpy
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from unittest.mock import patch

from benchmarks._result import Result
from subrational import llm
from subrational._files import CACHE_VARIABLE
from subrational.cli.chapters import execute, notebook_path

_SERVER = Path(__file__).parents[1] / "tests/support/fake_server.py"


def measure() -> list[Result]:
    with TemporaryDirectory() as name, patch.dict(os.environ, {CACHE_VARIABLE: name}):
        folder = Path(name)
        _record(folder / "town.csv")
        plain = _seconds(folder)
        split = _seconds(folder, model="coin", split_by="age")
    detail = f"{split:.1f} s, against {plain:.1f} s for the shipped models alone"
    return [Result("ultimatum with 200 personas", round(split / plain, 2), "x", detail, at_most=2)]


def _record(town: Path) -> None:
    town.write_text("age\n" + "\n".join(str(18 + number % 60) for number in range(200)))
    rng = random.Random(0)
    serve = runpy.run_path(str(_SERVER))["FakeServer"]
    with serve(lambda _: rng.choice(["accept", "reject"])) as server:
        llm.record(
            "ultimatum",
            "coin",
            base_url=server.url,
            samples=20,
            wordings="classic",
            population=town,
            template="You are {age} years old.",
            progress=False,
        )


def _seconds(folder: Path, **parameters: str) -> float:
    started = perf_counter()
    execute(notebook_path("ultimatum"), folder / "out.ipynb", parameters)
    return perf_counter() - started
