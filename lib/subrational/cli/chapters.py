"""Finds the chapters and runs one through Papermill."""

import ast
import hashlib
import json
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from subrational._files import NOTEBOOKS, checked_output, write_whole
from subrational.errors import SubrationalError, check_choice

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
    """`output`, unless it holds anything but an earlier run that nobody has edited."""

    def is_a_run(file: Path) -> bool:
        try:
            run = json.loads(file.read_bytes())
            signed = run["metadata"]["papermill"]
            return "sources" not in signed or signed["sources"] == _digest(run)
        except (ValueError, KeyError, TypeError):
            return False

    return checked_output(output, "unedited run of a chapter", is_a_run)


def execute(
    notebook: Path, output: Path, parameters: Mapping[str, Any] | None = None, bar: bool = False
) -> None:
    """Run the notebook into `output`, which a failed run leaves as it was.

    With `bar`, a terminal shows the progress.
    """
    import papermill
    from jupyter_client import AsyncKernelManager
    from jupyter_client.kernelspec import KernelSpecManager
    from nbclient.exceptions import CellTimeoutError, DeadKernelError

    class ThisPython(AsyncKernelManager):
        """Ignores installed kernels, since the user's `python3` may be another environment."""

        def __init__(self, **options: Any) -> None:
            super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)

    report = checked_notebook(output.with_suffix(".failed.ipynb"))
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder) / notebook.name
        try:
            papermill.execute_notebook(
                notebook,
                draft,
                dict(parameters or {}),
                kernel_name="python3",
                kernel_manager_class=ThisPython,
                extra_arguments=["--log-level=CRITICAL"],
                progress_bar=bar and sys.stderr.isatty(),
                request_save_on_cell_execute=False,
                execution_timeout=_CELL_TIMEOUT_SECONDS,
            )
        except papermill.PapermillExecutionError as error:
            if error.ename == SubrationalError.__name__:
                raise SubrationalError(error.evalue) from None
            _keep(draft, report)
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
            late = f"A cell of {notebook.stem} took over {_CELL_TIMEOUT_SECONDS // 60} minutes."
            raise ChapterCrashed(late) from None
        _keep(draft, output)


def _keep(draft: Path, output: Path) -> None:
    """Save the run with a digest of its cells, by which a later run can tell an edit."""
    run = json.loads(draft.read_bytes())
    run["metadata"]["papermill"]["sources"] = _digest(run)
    write_whole(output, json.dumps(run, indent=1))


def _digest(run: dict[str, Any]) -> str:
    # Running the last cell in JupyterLab adds an empty one, which is no edit.
    text = "".join(line for cell in run["cells"] for line in cell["source"])
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
