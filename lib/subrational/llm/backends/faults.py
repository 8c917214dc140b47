"""Tells a server's faults apart: one that passes, one question's own, or one that ends the run."""

import re
import socket
import ssl
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

from subrational.llm._endings import FILTERED, TOO_LONG

CHECK_ADDRESS = "Check the base URL, which usually ends in /v1."

_PASSING_STATUSES = (408, 409, 429)
_BAD_REQUEST_STATUSES = (400, 413, 422)
_ADVICE = {
    402: "The quota is spent.",
    404: "Check the model's name, and the base URL, which usually ends in /v1.",
}
_SPENT = re.compile(r"insufficient_quota|billing_hard_limit|credit balance|PerDay")
_OVER_QUOTA = re.compile(r"exceeded your current quota", re.I)
_PER_MINUTE = re.compile(r"per.?min|\b[RT]PM\b", re.I)
_PAUSE = re.compile(
    r"(?:retry_?delay\W{1,6}|(?:retry|try again) (?:in|after) )"
    r"(?:(?P<hours>\d{1,9})h)?(?:(?P<minutes>\d{1,9})m(?=\d))?"
    r"(?P<count>\d{1,9}(?:\.\d+)?) ?(?P<unit>ms|milli|s|m)",
    re.I,
)
_SECONDS = {"ms": 0.001, "milli": 0.001, "s": 1, "m": 60}
_TURNED_AWAY = {
    FILTERED: re.compile(
        r"content.?(?:filter|policy|management)|moderation|flagged|invalid_prompt|"
        r"data.?inspection|prohibited.content|exists risk|safety (?:system|filter|reason)",
        re.I,
    ),
    TOO_LONG: re.compile(
        r"context.?(?:length|size|window)|(?:prompt|input|message|request)s? (?:is |are )?too "
        r"(?:long|large)|input token count|maximum (?:model|prompt|input) length",
        re.I,
    ),
}
_ABOUT_EVERY_REQUEST = (
    *("temperature", r"max_\w*tokens", "parameter", "unsupported", "not supported", "schema"),
    *("api.?key", r"\bmodel\b", r"\brole\b"),
)


class PassingFaultError(Exception):
    """A failure that the same request may not meet again.

    Attributes:
        of_server: no other question would have fared better.
        per_minute: a limit per minute was met, and the server did not say when it lifts.
    """

    def __init__(
        self,
        cause: str,
        *,
        rate_limited: bool = False,
        of_server: bool = False,
        per_minute: bool = False,
    ) -> None:
        super().__init__(cause)
        self.rate_limited, self.per_minute = rate_limited, per_minute
        self.of_server = of_server or rate_limited


def turned_away(status: int, body: str) -> str | None:
    """The `finish_reason` to store, if the server will never take this one prompt."""
    if status not in (*_BAD_REQUEST_STATUSES, 403):
        return None
    named = (reason for reason, sign in _TURNED_AWAY.items() if sign.search(body))
    return next(named, TOO_LONG if status == 413 else None)


def is_per_minute(body: str) -> bool:
    return bool(_PER_MINUTE.search(body))


def is_spent(body: str, pause: float) -> bool:
    # Gemini words its limit per minute as OpenAI words an empty account.
    lifts = pause or is_per_minute(body)
    return bool(_SPENT.search(body) or (_OVER_QUOTA.search(body) and not lifts))


def passes(status: int) -> bool:
    return status in _PASSING_STATUSES or status >= 500


def may_be_one_question(status: int, body: str, settings: Iterable[str]) -> bool:
    """Whether a refused request names nothing that every request has."""
    shared = "|".join([*_ABOUT_EVERY_REQUEST, *map(re.escape, settings)])
    return status in _BAD_REQUEST_STATUSES and not re.search(shared, body, re.I)


def advice(status: int, body: str, settings: Mapping[str, object]) -> str:
    if "max_tokens" in settings and "max_completion_tokens" in body:
        return "Use --max-completion-tokens instead of --max-tokens."
    return _ADVICE.get(status, f"The settings sent were {dict(settings)}.")


def retry_after(headers: Mapping[str, str], body: str = "") -> float:
    """The pause that a response asks for, in seconds; 0 if it asks for none that can be read."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            return max(0.0, float(headers[name]) * unit)
    with suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    if said := _PAUSE.search(body):
        longer = 3600 * int(said["hours"] or 0) + 60 * int(said["minutes"] or 0)
        return longer + float(said["count"]) * _SECONDS[said["unit"].lower()]
    return 0.0


def tls_fault(error: BaseException) -> str | None:
    """What is wrong with a secure connection, unless it was merely cut."""
    for cause in _causes(error):
        if isinstance(cause, ssl.SSLCertVerificationError):
            return (
                f"its TLS certificate is not trusted ({cause.verify_message}). If the certificate "
                "is your own, name its file in SSL_CERT_FILE"
            )
        if type(cause) is ssl.SSLError:
            return f"TLS failed ({cause.reason}). If the server has no TLS, use http://"
    return None


def connection_fault(error: BaseException) -> PassingFaultError:
    for cause in _causes(error):
        if isinstance(cause, ConnectionRefusedError):
            return PassingFaultError("the connection was refused", of_server=True)
        if isinstance(cause, socket.gaierror):
            return PassingFaultError("the host's name was not found", of_server=True)
        if isinstance(cause, ssl.SSLEOFError):
            return PassingFaultError("the TLS connection was cut")
    return PassingFaultError("the connection failed or was dropped")


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__
