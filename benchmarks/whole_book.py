"""The time to run every chapter and build the site."""

import subprocess
import sys
import tempfile
import time

from benchmarks._result import Result


def measure() -> list[Result]:
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        command = [sys.executable, "-m", "book._ext", "build", "--output", folder]
        subprocess.run(command, check=True, capture_output=True)
        return [Result("whole book", round(time.perf_counter() - started), "s", at_most=180)]
