"""Each chapter's time and memory, and how quickly its live controls redraw."""

import json
import os
import tempfile
import time
from pathlib import Path

import nbformat

from benchmarks._result import Result
from subrational.cli.chapters import chapter_names, execute, notebook_path

# Runs as a last cell: moves every control of every Explorer, and reports the slowest.
PROBE = """
import gc, json, resource, statistics, sys, time
from subrational.widgets import Explorer

_unit = 1 if sys.platform == "darwin" else 1024
_peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * _unit
_started, _medians = time.perf_counter(), []
for _explorer in [found for found in gc.get_objects() if type(found) is Explorer]:
    for _control in _explorer._controls.values():
        _home, _times = _control.value, []
        if hasattr(_control, "options"):
            _values = list(_control._options_values)[:4]
        else:
            _values = [_control.min, (_control.min + _control.max) / 2, _control.max]
        for _value in [*_values, _home] * 2:
            if _value != _control.value:
                _before = time.perf_counter()
                _control.value = _value
                _times.append(time.perf_counter() - _before)
        _medians += [statistics.median(_times)] if _times else []
print(json.dumps([_peak, max(_medians, default=None), time.perf_counter() - _started]))
"""
_BARE = "import altair, pandas, sklearn.neighbors, stable_baselines3"


def measure() -> list[Result]:
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    baseline, _ = run_with(nbformat.v4.new_notebook(), _BARE)
    results = []
    for chapter in chapter_names():
        seconds, report = run_with(nbformat.read(notebook_path(chapter), as_version=4), PROBE)
        peak, redraw, probing = json.loads(report)
        seconds -= probing
        ratio = f"{seconds / baseline:.1f} times a notebook that only imports ({baseline:.1f} s)"
        results += [
            Result(f"{chapter} run", round(seconds, 1), "s", ratio, at_most=45),
            Result(f"{chapter} peak memory", round(peak / 1e6), "MB", at_most=1000),
        ]
        if redraw is not None:
            results.append(
                Result(f"{chapter} slowest control", round(1000 * redraw), "ms", at_most=200)
            )
    return results


def run_with(notebook: nbformat.NotebookNode, last_cell: str) -> tuple[float, str]:
    """The seconds that `notebook` takes with one more cell, and what that cell prints."""
    notebook.cells.append(nbformat.v4.new_code_cell(last_cell))
    notebook.metadata["language_info"] = {"name": "python"}
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder) / "in.ipynb", Path(folder) / "out.ipynb"
        nbformat.write(notebook, source)
        started = time.perf_counter()
        execute(source, output)
        seconds = time.perf_counter() - started
        outputs = nbformat.read(output, as_version=4).cells[-1].outputs
    return seconds, "".join(part.get("text", "") for part in outputs)
