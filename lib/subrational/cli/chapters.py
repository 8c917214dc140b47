"""Finds the chapters and runs one through Papermill."""

import ast
import json
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import nbformat
from tqdm import tqdm

from subrational._files import NOTEBOOKS, checked_output, write_whole
from subrational.errors import SubrationalError, check_choice
from subrational.tables.yaml_text import parse_yaml

_CELL_TIMEOUT_SECONDS = 1800


class ChapterCrashed(RuntimeError):
    """A cell failed for a reason other than bad input."""


def chapter_names() -> list[str]:
    # A dot in the name marks the output of a run, such as ultimatum.out.ipynb.
    return sorted(path.stem for path in NOTEBOOKS.glob("*.ipynb") if "." not in path.stem)


def notebook_path(chapter: str) -> Path:
    return NOTEBOOKS / f"{check_choice('chapter', chapter, chapter_names())}.ipynb"


def default_parameters(notebook: Path) -> dict[str, Any]:
    """The names and values that the notebook's one parameters cell assigns."""
    from papermill import inspect_notebook

    found = inspect_notebook(notebook)
    return {name: ast.literal_eval(each["default"]) for name, each in found.items()}


def checked_notebook(output: Path) -> Path:
    """`output`, unless it holds anything but an earlier run. Papermill signs what it has run."""

    def is_a_run(file: Path) -> bool:
        try:
            return "papermill" in json.loads(file.read_bytes())["metadata"]
        except (ValueError, KeyError, TypeError):
            return False

    return checked_output(output, "executed chapter", is_a_run)


def read_parameters(notebook: Path, texts: list[tuple[str, str]]) -> dict[str, Any]:
    """Parameters typed on a command line, each read as the type of its default."""
    defaults = default_parameters(notebook)
    values: dict[str, Any] = {}
    for name, text in texts:
        if check_choice("parameter", name, defaults) in values:
            raise SubrationalError(f"The parameter {name} is given twice.")
        values[name] = text if isinstance(defaults[name], str) else _plain_value(text)
    return values


def execute(
    notebook: Path,
    output: Path,
    parameters: Mapping[str, Any] | None = None,
    *,
    progress: bool = False,
) -> None:
    """Run the notebook into `output`, which a failed run leaves as it was."""
    import papermill
    from jupyter_client import AsyncKernelManager
    from jupyter_client.kernelspec import KernelSpecManager
    from nbclient.exceptions import CellTimeoutError, DeadKernelError

    class ThisPython(AsyncKernelManager):
        """Ignores installed kernels, since the user's `python3` may be another environment."""

        def __init__(self, **options: Any) -> None:
            super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)

    report = checked_notebook(output.with_suffix(".failed.ipynb"))
    content = nbformat.read(notebook, as_version=4)
    # Papermill adds a cell for the parameters.
    cells = sum(cell.cell_type == "code" for cell in content.cells) + bool(parameters)
    with (
        tempfile.TemporaryDirectory() as folder,
        _cell_counter(notebook.stem, cells, progress) as count,
    ):
        draft = Path(folder) / notebook.name
        try:
            papermill.execute_notebook(
                content,
                draft,
                dict(parameters or {}),
                kernel_name="python3",
                kernel_manager_class=ThisPython,
                extra_arguments=["--log-level=CRITICAL"],
                progress_bar=False,
                on_cell_executed=count,
                request_save_on_cell_execute=False,
                execution_timeout=_CELL_TIMEOUT_SECONDS,
            )
        except papermill.PapermillExecutionError as error:
            if error.ename == SubrationalError.__name__:
                raise SubrationalError(error.evalue) from None
            write_whole(report, draft.read_bytes())
            raise ChapterCrashed(
                f"{notebook.stem} failed in cell {error.exec_count}: {error.ename}: "
                f"{error.evalue}. The traceback is in {report}."
            ) from None
        except DeadKernelError:
            raise ChapterCrashed(
                f"Python died while running {notebook.stem}, as it does when memory runs out. "
                "Close other programs, or lower a parameter such as seeds."
            ) from None
        except CellTimeoutError:
            minutes = _CELL_TIMEOUT_SECONDS // 60
            raise ChapterCrashed(
                f"A cell of {notebook.stem} took over {minutes} minutes."
            ) from None
        write_whole(output, draft.read_bytes())


@contextmanager
def _cell_counter(name: str, total: int, shown: bool) -> Iterator[Callable[..., None]]:
    """A bar of cells. In a log it starts late, so that a refused parameter prints one line."""
    first = 0 if sys.stderr.isatty() else total // 2
    with ExitStack() as stack:
        bar, done = None, -1

        def count(**_: object) -> None:
            nonlocal bar, done
            done += 1
            if bar is not None:
                bar.update()
            elif shown and done >= first:
                bar = stack.enter_context(tqdm(desc=name, total=total, initial=done, unit="cell"))

        count()
        yield count


def _plain_value(text: str) -> Any:
    """A number, flag or list. Other text is passed on, for the chapter to refuse by name."""
    for read in (int, float, parse_yaml):
        try:
            value = read(text)
        except ValueError:
            continue
        if isinstance(value, int | float | list):
            return value
    return None if text == "None" else text
