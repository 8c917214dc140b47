"""What the import contracts in pyproject.toml cannot say."""

import subprocess
import sys
from pathlib import Path

import grimp
import pytest


def intrusions(graph):
    """Each import of a private module from outside the package that holds it."""
    for importer in graph.modules:
        for imported in graph.find_modules_directly_imported_by(importer):
            owner, private, _ = imported.rpartition("._")
            if private and not f"{importer}.".startswith(f"{owner}."):
                yield importer, imported


def test_no_package_reaches_into_another_s_private_modules():
    graph = grimp.build_graph("subrational", cache_dir=None)
    assert not list(intrusions(graph))
    planted = ("subrational.solver", "subrational.envs._tabular")
    graph.add_import(importer=planted[0], imported=planted[1])
    assert list(intrusions(graph)) == [planted]


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import subrational", "pandas torch scipy"),
        (
            "from subrational import experiments; experiments.names()",
            "torch subrational.experiments.gamble",
        ),
        (
            "from subrational import archives; archives.studies()",
            "subrational.archives.mei2024",
        ),
    ],
)
def test_nothing_is_imported_before_it_is_needed(code, unwanted):
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert not set(unwanted.split()) & set(imported)


def test_loading_and_fitting_import_neither_the_recorder_nor_over_5000_lines():
    script = """
import sys
from subrational import imitation, llm
imitation.fit(llm.load("ultimatum", personas="fair", wordings="classic"), ["offer"], actions=[0, 1])
print(*(m.__file__ for name, m in sys.modules.items() if name.startswith("subrational")), sep="\\n")
"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    files = [Path(line) for line in done.stdout.splitlines()]
    assert {"backends", "tables"}.isdisjoint(file.parent.name for file in files)
    assert 1000 < sum(len(file.read_bytes().splitlines()) for file in files) <= 5000
