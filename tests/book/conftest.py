import os
import subprocess
import sys
import threading
from contextlib import ExitStack
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from filelock import FileLock

from support.reader import reading


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The built book: the one that SUBRATIONAL_SITE names, or else a fresh one."""
    if built := os.environ.get("SUBRATIONAL_SITE"):
        return Path(built).resolve()
    # xdist's workers have folders side by side, and the first to get here builds for all.
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "book"
    folder.mkdir(exist_ok=True)
    errors = folder / "errors.txt"
    with FileLock(folder / "lock"):
        if not errors.exists():
            command = [sys.executable, "-m", "book._ext", "build", "--output", folder]
            result = subprocess.run(command, capture_output=True, text=True)
            errors.write_text(f"The build failed.\n{result.stderr}" if result.returncode else "")
    assert errors.read_text() == ""
    return folder / "_build/html"


@pytest.fixture(scope="session")
def site_address(site):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=site)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture
def visit(browser, site_address):
    """Opens pages for one test, as `reading` does."""
    with ExitStack() as pages:
        yield lambda *a, **k: pages.enter_context(reading(browser, site_address, *a, **k))
