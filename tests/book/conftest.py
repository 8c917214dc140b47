import os
import subprocess
import sys
import threading
from contextlib import ExitStack
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from support.reader import reading


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The built book: the one that SUBRATIONAL_SITE names, or else a fresh one."""
    if built := os.environ.get("SUBRATIONAL_SITE"):
        return Path(built).resolve()
    folder = tmp_path_factory.mktemp("book")
    command = [sys.executable, "-m", "book._ext", "build", "--output", folder]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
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
