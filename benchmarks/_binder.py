"""Checks that every chapter fits Binder's memory. `make test-binder` runs it."""

import json

import nbformat

from benchmarks.chapters import PROBE, run_with
from subrational.cli.chapters import chapter_names, notebook_path

# Binder stops a session at 2 GB, which JupyterLab's server shares.
_MOST_MEGABYTES = 1500


def main() -> int:
    peaks = []
    for chapter in chapter_names():
        _, report = run_with(nbformat.read(notebook_path(chapter), as_version=4), PROBE)
        peaks.append(json.loads(report)[0] / 1e6)
        print(f"{chapter}: {peaks[-1]:,.0f} MB (target: under {_MOST_MEGABYTES:,})", flush=True)
    return int(max(peaks) >= _MOST_MEGABYTES)


if __name__ == "__main__":
    raise SystemExit(main())
