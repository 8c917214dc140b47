"""Decides when a request may be sent, for all the threads of one run."""

import re
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime

from subrational.errors import SubrationalError, check_whole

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
        self.requests = self.successes = 0
        # Questions given up on since the last success, and how many of them were probes.
        self.failures_in_a_row = self.failed_probes = 0
        self.stopped = threading.Event()
        self._cap = None if cap is None else check_whole("max_requests", cap)
        self._resume_at = 0.0
        self._counting = threading.Lock()

    def take_turn(self, delay: float = 0) -> None:
        """Wait `delay` seconds and for any pause, then count one request."""
        own_time = time.monotonic() + delay
        while True:
            with self._counting:
                if self.stopped.is_set() or self.requests == self._cap:
                    self.stopped.set()
                    raise StoppedError
                if (left := max(own_time, self._resume_at) - time.monotonic()) <= 0:
                    self.requests += 1
                    return
            self.stopped.wait(left)

    def succeeded(self) -> None:
        with self._counting:
            self.successes += 1
            self.failures_in_a_row = self.failed_probes = 0

    def pause(self, seconds: float) -> None:
        with self._counting:
            self._resume_at = max(self._resume_at, time.monotonic() + seconds)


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
