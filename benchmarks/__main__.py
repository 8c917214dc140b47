"""Runs the named benchmarks, or all, and fails if one misses its target."""

import sys
from importlib import import_module
from pathlib import Path

from subrational.errors import check_choice


def main(names: list[str]) -> int:
    missed = 0
    known = sorted(file.stem for file in Path(__file__).parent.glob("[!_]*.py"))
    known.remove("trader")  # It holds an environment that the others share.
    for name in [check_choice("benchmark", name, known) for name in names] or known:
        for result in import_module(f"benchmarks.{name}").measure():
            bounds = {"at least": result.at_least, "at most": result.at_most}
            target = " and ".join(f"{side} {x:g}" for side, x in bounds.items() if x is not None)
            status = "" if not target else "met" if result.met else "MISSED"
            line = f"{status:<7}{result.name}: {result.value:,.5g} {result.unit}"
            print(f"{line} (target: {target})" if target else line, flush=True)
            if result.detail:
                print(f"{'':<7}{result.detail}", flush=True)
            missed += not result.met
    return int(missed > 0)


if __name__ == "__main__":
    raise SystemExit(main(sys.argv[1:]))
