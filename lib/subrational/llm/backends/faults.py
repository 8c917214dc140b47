"""Tells a server's faults apart: one that passes, one question's own, or one that ends the run."""

import re
import socket
import ssl
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime
from enum import Enum
from typing import Any

from subrational.errors import SubrationalError
from subrational.llm._reading import FILTERED, TOO_LONG

_BAD_REQUEST = (400, 413, 422)
_SPENT = re.compile(r"insufficient_quota|billing_hard_limit|credit balance")
_OVER_QUOTA = re.compile(r"exceeded your current quota|usage limit|spend\w* (?:limit|cap)", re.I)
_PER_MINUTE = re.compile(r"per.?min|\b[RT]PM\b", re.I)
_PER_DAY = re.compile(r"per.?day|\b[RT]PD\b|\bdaily\b", re.I)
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
    *("api.?key", r"\bmodels?\b", r"\brole\b"),
)
_SECONDS = {"ms": 0.001, "milli": 0.001, "s": 1, "m": 60, "h": 3600}
_SPAN = re.compile(r"(\d{1,9}(?:\.\d+)?) ?(ms|milli|s|m|h)", re.I)
_PAUSE_IN_WORDS = re.compile(
    rf"(?:retry_?delay\W{{1,6}}|(?:retry|try again) (?:in|after) )((?:{_SPAN.pattern})+)", re.I
)
_RESET_HEADER = re.compile(r"rate.?limit.*reset")
# No pause lasts for decades, so a larger number is a time on the Unix clock.
_EARLIEST_UNIX_TIME = 1e9


class Limit(Enum):
    """What a server has run out of. The value is what to tell the user."""

    RATE = "Requests are coming too fast."
    QUOTA = "The quota is spent."
    DAY = "The day's quota is spent."
    SIZE = (
        "One request needs more tokens than the account may use in a minute. Set a lower "
        "--max-tokens or --max-completion-tokens."
    )


class PassingFaultError(Exception):
    """A failure that the same request may not meet again.

    Attributes:
        of_server: no other question would have fared better.
    """

    def __init__(self, cause: str, *, limit: Limit | None = None, of_server: bool = False) -> None:
        super().__init__(cause)
        self.limit = limit
        self.of_server = of_server or limit is not None


def limit_met(status: int, body: str, pause: float) -> Limit | None:
    """The limit on the account that a refusal names, if any."""
    per_minute = _PER_MINUTE.search(body)
    if status in (413, 429) and _PER_DAY.search(body):
        return Limit.DAY
    # Gemini words its limit per minute as OpenAI words an empty account.
    lifts = pause or per_minute
    if status == 402 or _SPENT.search(body) or (_OVER_QUOTA.search(body) and not lifts):
        return Limit.QUOTA
    if status == 429 and "request too large" in body.lower():
        return Limit.SIZE
    # Groq sends its limit on tokens per minute as 413.
    return Limit.RATE if status == 429 or (status == 413 and per_minute) else None


def turned_away(status: int, body: str) -> str | None:
    """The `finish_reason` to store, if the server will never take this one prompt."""
    if status not in (*_BAD_REQUEST, 403):
        return None
    named = (reason for reason, sign in _TURNED_AWAY.items() if sign.search(body))
    return next(named, TOO_LONG if status == 413 else None)


def may_be_one_question(status: int, message: str, settings: Iterable[str]) -> bool:
    """Whether a refused request names nothing that every request has."""
    shared = "|".join([*_ABOUT_EVERY_REQUEST, *map(re.escape, settings)])
    return status in _BAD_REQUEST and not re.search(shared, message, re.I)


def message_of(error: Any) -> tuple[str, str]:
    """A server's own words, and those of the provider behind it if it is a router."""
    match error:
        case [inner, *_] | {"error": dict(inner)}:
            return message_of(inner)
        case {"message": message, "metadata": {"raw": raw}}:
            return str(message), str(raw)
        case {"message": message} | {"error": message}:
            return str(message), ""
    return str(error or ""), ""


def advice(status: int, body: str, settings: Mapping[str, object]) -> str:
    if "max_tokens" in settings and "max_completion_tokens" in body:
        return "Use --max-completion-tokens instead of --max-tokens."
    if status in (404, 405):
        return "Check the model's name, and the base URL, which usually ends in /v1."
    return f"The settings sent were {dict(settings)}."


def connection_fault(error: BaseException | None, server: str | None) -> Exception:
    """What the causes of `error` come to. A fault of TLS lasts, unless the line was merely cut."""
    while error is not None:
        if isinstance(error, ssl.SSLCertVerificationError):
            return SubrationalError(
                f"Cannot reach {server}: its TLS certificate is not trusted "
                f"({error.verify_message}). If the certificate is your own, name its file in "
                "SSL_CERT_FILE."
            )
        if type(error) is ssl.SSLError:
            return SubrationalError(
                f"Cannot reach {server}: TLS failed ({error.reason}). If the server has no TLS, "
                "use http://."
            )
        if isinstance(error, ConnectionRefusedError):
            return PassingFaultError("the connection was refused", of_server=True)
        if isinstance(error, socket.gaierror):
            return PassingFaultError("the host's name was not found", of_server=True)
        error = error.__cause__ or error.__context__
    return PassingFaultError("the connection failed or was dropped")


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
