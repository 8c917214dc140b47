"""Tells a server's faults apart: one that passes, one question's own, or one that ends the run."""

import re
import socket
import ssl
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum
from typing import Any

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
    return PassingFaultError("the connection failed or was dropped")


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__
