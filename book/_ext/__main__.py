"""`build` runs the chapters and makes the site. `refresh` stores fresh outputs in the notebooks.

`fetch` downloads the few archived files that the site uses, and `address` checks that its buttons
lead to the repository that GitHub Actions is running in.
"""

import argparse
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from book._ext.contents import repository_address
from book._ext.extension import STUDIES_FILES
from book._ext.notebooks import EXECUTED_VARIABLE, method_figure, store_outputs
from subrational._files import ROOT
from subrational.cli.chapters import ChapterCrashed, chapter_names, execute, notebook_path
from subrational.errors import SubrationalError
from subrational.page import NO_PICTURES, picture


def run_chapters(chapters: list[str], folder: Path) -> None:
    """Run the chapters side by side, one to a core."""
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(variable, "1")

    def run(chapter: str) -> None:
        execute(notebook_path(chapter), folder / f"{chapter}.ipynb")
        print(f"Ran {chapter}", flush=True)

    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        list(pool.map(run, chapters))


def build(output: Path) -> int:
    executed = output / "_build" / "executed"
    for stale in (executed, output / "_build" / "html"):
        shutil.rmtree(stale, ignore_errors=True)
    os.environ[NO_PICTURES] = "1"
    run_chapters(chapter_names(), executed)
    command = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()", "build"]
    options = ["--path-output", str(output), "--all", "--warningiserror", "--keep-going", "-q"]
    environment = {**os.environ, EXECUTED_VARIABLE: str(executed)}
    return subprocess.run([*command, str(ROOT), *options], env=environment).returncode


def refresh(chapters: list[str], output: Path) -> int:
    executed = output / "_build" / "refreshed"
    os.environ.pop(NO_PICTURES, None)
    chosen = chapters or chapter_names()
    run_chapters(chosen, executed)
    for chapter in chosen:
        store_outputs(executed / f"{chapter}.ipynb", notebook_path(chapter))
    if "ultimatum" in chosen:
        (ROOT / "book" / "method.png").write_bytes(picture(method_figure()[0], scale=2))
    return 0


def check_address() -> None:
    here = f"https://github.com/{os.environ.get('GITHUB_REPOSITORY', 'OWNER/NAME')}"
    if repository_address().lower() != here.lower():
        raise SubrationalError(
            f"The book's Binder and GitHub buttons would lead to {repository_address()}, which is "
            f"not this repository. In _config.yml, set repository.url to {here}."
        )


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m book._ext", description=__doc__)
    parser.add_argument("action", choices=["build", "refresh", "fetch", "address"])
    parser.add_argument("chapters", nargs="*", help="for refresh; default: all")
    parser.add_argument("--output", type=Path, default=ROOT, help="where _build goes")
    options = parser.parse_args()
    try:
        if options.action == "build":
            return build(options.output.resolve())
        if options.action == "refresh":
            return refresh(options.chapters, options.output)
        if options.action == "address":
            check_address()
        else:
            for module in STUDIES_FILES:
                module.fetch_site_files()
        return 0
    except (ChapterCrashed, SubrationalError) as error:
        print(error, file=sys.stderr)
        return 1


if __name__ == "__main__":
    raise SystemExit(main())
