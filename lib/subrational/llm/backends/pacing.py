"""Decides when a request may be sent, for all the threads of one run."""

import re
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from email.utils import parsedate_to_datetime

from subrational.errors import SubrationalError

_SECONDS = {"ms": 0.001, "milli": 0.001, "s": 1, "m": 60, "h": 3600}
_SPAN = re.compile(r"(\d{1,9}(?:\.\d+)?) ?(ms|milli|s|m|h)", re.I)
_PAUSE_IN_WORDS = re.compile(
    rf"(?:retry_?delay\W{{1,6}}|(?:retry|try again) (?:in|after) )((?:{_SPAN.pattern})+)", re.I
)
_RESET_HEADER = re.compile(r"rate.?limit.*reset")
# No pause lasts for decades, so a larger number is a time on the Unix clock.
_EARLIEST_UNIX_TIME = 1e9


class StoppedError(Exception):
    """The run is ending or has reached its cap, so nothing more is sent."""


class GaveUpError(SubrationalError):
    """One question failed in every attempt. `of_server`: another would have failed too."""

    def __init__(self, message: str, of_server: bool = False) -> None:
        super().__init__(message)
        self.of_server = of_server


class Pacer:
    """Counts requests against the cap, and holds them back while the server asks for a pause."""

    def __init__(self, cap: int | None = None) -> None:
        self.requests = 0
        self.successes = 0
        # Questions given up on since the last success.
        self.failures_in_a_row = 0
        self.capped = False
        self._cap = cap
        self._changed = threading.Condition()
        self._stopped = False
        self._resume_at = 0.0
        self._busy = 0
        self._scout: int | None = None

    def take_turn(self, delay: float = 0) -> None:
        """Wait `delay` seconds and for any pause, then count one request."""
        own_time, thread = time.monotonic() + delay, threading.get_ident()
        with self._changed:
            while True:
                if self._stopped:
                    raise StoppedError
                if self.requests == self._cap:
                    self.capped = True
                    self._changed.notify_all()
                    raise StoppedError
                # The first question goes alone, so that a bad key or model costs one request.
                self._scout = self._scout or thread
                if not self.successes and self._scout != thread:
                    self._changed.wait()
                elif (left := max(own_time, self._resume_at) - time.monotonic()) > 0:
                    self._changed.wait(left)
                else:
                    self.requests += 1
                    return

    def succeeded(self) -> None:
        with self._changed:
            self.successes += 1
            self.failures_in_a_row = 0
            if self.successes == 1:
                self._changed.notify_all()

    def step_aside(self) -> None:
        """If this thread was going alone and got no reply, let another try its question."""
        with self._changed:
            if self._scout == threading.get_ident():
                self._scout = None
                self._changed.notify_all()

    def pause(self, seconds: float) -> None:
        with self._changed:
            self._resume_at = max(self._resume_at, time.monotonic() + seconds)

    def stop(self) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify_all()

    @contextmanager
    def busy(self) -> Iterator[None]:
        """Marks the time from asking a question to storing its answer."""
        with self._changed:
            if self._stopped:
                raise StoppedError
            self._busy += 1
        try:
            yield
        finally:
            with self._changed:
                self._busy -= 1
                self._changed.notify_all()

    def wait_until_idle(self, seconds: float | None) -> int:
        """The number of questions that are still under way after the wait."""
        with self._changed:
            self._changed.wait_for(lambda: self._busy == 0, seconds)
            return self._busy


def retry_after(headers: Mapping[str, str], body: str = "") -> float:
    """The pause that a response asks for, in seconds; 0 if it asks for none that can be read."""
    said = _PAUSE_IN_WORDS.search(body)
    forms = (headers.get("retry-after-ms", "") + "ms", headers.get("retry-after"), said and said[1])
    return next(filter(None, (_seconds(form) for form in forms if form)), 0)


def until_reset(headers: Mapping[str, str]) -> float:
    """Seconds until a limit that is used up is reset, by headers such as `x-ratelimit-reset`."""
    waits = [
        _seconds(value)
        for name, value in headers.items()
        if _RESET_HEADER.search(name)
        and headers.get(name.replace("reset", "remaining"), "0") == "0"
    ]
    return min(filter(None, waits), default=0)


def _seconds(text: str) -> float:
    """The wait that `text` gives: as seconds, as in 1m30s, or as a Unix, ISO or HTTP date."""
    if re.fullmatch(r"\d{1,13}(?:\.\d+)?", text):
        number = float(text)
        moment = number / 1000 if number > 1000 * _EARLIEST_UNIX_TIME else number
        return number if number < _EARLIEST_UNIX_TIME else max(0, moment - time.time())
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        with suppress(ValueError, OverflowError):
            return max(0, parse(text).timestamp() - time.time())
    spans = _SPAN.findall(text) if _SPAN.match(text) else []
    return sum(float(count) * _SECONDS[unit.lower()] for count, unit in spans)
