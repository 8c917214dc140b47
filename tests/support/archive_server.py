"""A made-up archive of two files, and a loopback server that stands in for GitHub."""

import hashlib
import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import unquote

ROOT = "ada/games/0123abc"
FILES = {
    "No repeats/risk 46%_res/a#b?.json": b'{"sent": 5}' * 500,
    "plain/100%25 sure é.csv": b"offer\n4\n",
}


def write_source(folder, url, **more):
    hashes = {path: hashlib.sha256(content).hexdigest() for path, content in FILES.items()}
    source = dict.fromkeys(("citation", "link", "licence", "records"), "made up")
    source |= {"chapters": ["chess"], "url": f"{url}/{ROOT}/", "folder": ROOT, "files": hashes}
    (folder / "games").mkdir(exist_ok=True)
    (folder / "games" / "source.json").write_text(json.dumps(source | more))


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = unquote(self.path.partition("?")[0]).removeprefix(f"/{ROOT}/")
        self.server.requests.append(path)
        fault = self.server.passing.pop(0) if self.server.passing else self.server.fault
        if isinstance(fault, tuple):
            status, retry_after = fault
            self.send_response(status)
            self.send_header("Retry-After", retry_after)
            self.end_headers()
            return
        if path not in FILES or fault == "missing":
            self.send_error(404)
            return
        content = FILES[path] + (b"!" if fault == "altered" else b"")
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[: len(content) // 2] if fault == "cut" else content)

    def log_message(self, *arguments):
        pass


@contextmanager
def serve():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        # `passing` holds the faults of the next requests, and `fault` that of all later ones.
        server.requests, server.passing, server.fault = [], [], None
        server.url = f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
