"""A real JupyterLab on loopback, serving a copy of the chapters and the manual."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

import nbformat
from nbformat.sign import NotebookNotary

from subrational._files import ROOT
from subrational.page import NO_PICTURES

_OPTIONS = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--port=0",
    "--expose-app-in-browser",
    # These three would otherwise call out to the internet.
    "--LabApp.news_url=",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]
_OPEN = """async ([path, shouldStart]) => {
    const panel = await jupyterapp.commands.execute('docmanager:open', {
        path, kernelPreference: {shouldStart, canStart: shouldStart, shutdownOnDispose: true},
    });
    await panel.context.ready;
    await panel.revealed;
}"""


class Lab:
    def __init__(self, page, folder):
        self.page, self.folder, self.root = page, folder, folder / "root"

    def open(self, name, notebook, *, run=False):
        """Open `notebook` as one that the reader has run, or with `run`, run it."""
        path = self.root / "notebooks" / f"{name}.ipynb"
        nbformat.write(notebook, path)
        # Until a notebook is trusted, JupyterLab shows its stored pictures.
        NotebookNotary(data_dir=str(self.folder / "DATA")).sign(nbformat.read(path, as_version=4))
        self.close()
        self.page.evaluate(_OPEN, [f"notebooks/{name}.ipynb", run])
        if run:
            self.wait_for_kernel()
            self.page.evaluate("() => jupyterapp.commands.execute('notebook:run-all-cells')")
        return self.page.locator(".jp-NotebookPanel")

    def wait_for_kernel(self):
        self.page.wait_for_function(
            """() => jupyterapp.shell.currentWidget.sessionContext.session?.kernel?.status
                === 'idle'"""
        )

    def close(self):
        """Close what is open, unsaved."""
        self.page.evaluate(
            "() => [...jupyterapp.shell.widgets('main')].forEach(widget => widget.dispose())"
        )


@contextmanager
def running_lab(browser, folder):
    """JupyterLab in its dark theme, where text that keeps a light page's colour is lost."""
    for name, pattern in {"book": "*.md", "notebooks": "*.ipynb"}.items():
        (folder / "root" / name).mkdir(parents=True)
        for file in (ROOT / name).glob(pattern):
            shutil.copy(file, folder / "root" / name)
    settings = {
        "apputils-extension/themes": {"theme": "JupyterLab Dark"},
        "notebook-extension/tracker": {"windowingMode": "none"},
    }
    for name, values in settings.items():
        file = folder / f"settings/@jupyterlab/{name}.jupyterlab-settings"
        file.parent.mkdir(parents=True)
        file.write_text(json.dumps(values))
    places = {f"JUPYTER_{name}_DIR": str(folder / name) for name in ("RUNTIME", "CONFIG", "DATA")}
    places["JUPYTERLAB_SETTINGS_DIR"] = str(folder / "settings")
    (folder / "DATA").mkdir()
    token = secrets.token_hex()
    command = [sys.executable, "-m", "jupyterlab", *_OPTIONS, f"--IdentityProvider.token={token}"]
    environment = os.environ | places | {NO_PICTURES: "1"}
    with (
        (folder / "server.log").open("w") as log,
        subprocess.Popen(command, cwd=folder / "root", env=environment, stderr=log) as server,
    ):
        try:
            for _ in range(600):
                time.sleep(0.2)
                found = [p.read_text() for p in (folder / "RUNTIME").glob("jpserver-*.json")]
                if any(found) or server.poll() is not None:
                    break
            with browser.new_page(viewport={"width": 1280, "height": 1000}) as page:
                page.set_default_timeout(240_000)
                page.goto(f"http://127.0.0.1:{json.loads(found[0])['port']}/lab?token={token}")
                page.wait_for_selector("body[data-jp-theme-light=false] .jp-Launcher")
                page.evaluate("() => jupyterapp.restored.then(() => null)")
                yield Lab(page, folder)
        finally:
            server.terminate()
