"""Appends records to a file so that no crash or second writer can lose one."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from io import FileIO
from pathlib import Path

from filelock import FileLock, Timeout

from subrational.llm.store.files import is_torn
from subrational.llm.store.format import Amendment, Record, encode


class Journal:
    """One open file. Any thread may append, and a record is with the system when `append` ends."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._file: FileIO | None = None
        self._closed = False
        self._turn = threading.Lock()

    def append(self, record: Record | Amendment) -> None:
        line = memoryview(encode(record))
        with self._turn:
            if self._closed:
                raise OSError(f"{self._path} is closed.")
            try:
                # Opened late, so that a recording with no answer leaves no file.
                self._file = self._file or FileIO(self._path, "ab")
                while line:
                    line = line[self._file.write(line) :]
            except OSError as error:
                # A full disk may have torn the line. It must stay the last, to be set aside.
                self._closed = True
                raise self._named(error) from None

    def close(self) -> None:
        with self._turn:
            self._closed = True
            if self._file is not None:
                try:
                    with self._file:
                        os.fsync(self._file.fileno())
                except OSError as error:
                    raise self._named(error) from None

    def _named(self, error: OSError) -> OSError:
        cause = f"{error.strerror}. Earlier answers are kept, but no more can be written to"
        return OSError(error.errno, cause, str(self._path))


@contextmanager
def open_journal(path: Path) -> Iterator[Journal]:
    """Be the only writer of `path`. A second one waits, and then finds the first one's answers."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # The system releases this lock when its process dies, so it is never stale.
    lock = FileLock(path.with_suffix(".lock"))
    try:
        lock.acquire(timeout=0)
    except Timeout:
        print(f"Waiting for another recording to finish with {path}.", file=sys.stderr, flush=True)
        lock.acquire()
    with ExitStack() as stack:
        stack.callback(lock.release)
        if path.exists():
            _mend_last_line(path)
        yield stack.enter_context(closing(Journal(path)))


def _mend_last_line(path: Path) -> None:
    with path.open("r+b") as file:
        last = b"\n"
        for line in file:
            last = line
        if is_torn(last):
            aside = path.with_suffix(".torn")
            with aside.open("ab") as fragments:
                fragments.write(last + b"\n")
            file.truncate(file.tell() - len(last))
            print(f"The last line of {path} was cut short. Moved it to {aside}.", file=sys.stderr)
        elif not last.endswith(b"\n"):
            file.write(b"\n")
