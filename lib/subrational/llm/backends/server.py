"""A model behind an OpenAI-compatible server, through the official client.

The client's own retries are off. They would repeat a request whose quota is spent, pass on a
malformed body, and escape both the cap on requests and a pause that all threads must keep.
"""

import json
import random
import re
import sys
import threading
import time
from collections.abc import Mapping
from typing import Any

import openai
from tqdm import tqdm

from subrational.errors import SubrationalError, check_number, check_whole, note
from subrational.llm._reading import BROKEN_OFF, ENDED_EARLY, WITHHELD
from subrational.llm.backends import faults
from subrational.llm.backends.address import Address
from subrational.llm.backends.faults import Limit, PassingFaultError
from subrational.llm.backends.interface import Backend, GaveUpError, Pacer
from subrational.llm.questions import Question
from subrational.llm.store import provenance
from subrational.llm.store.format import Written

FIRST_BACKOFF = 0.5
MAX_REPLY_BYTES = 10_000_000
_LONGEST_BACKOFF = 30
_LONGEST_PAUSE = 600
# Alibaba reports a busy moment as a spent quota, so one more try follows this many backoffs.
_QUOTA_BACKOFFS = 20
_PLAIN_HEADER = re.compile(
    r"host|accept|user-agent|content-(?:type|length)|authorization|x-stainless-.*"
)
_NAMES_BOUNDS = re.compile(r"\bm(?:in|ax)imum\b")
_ANSWER_FIELD = re.compile(r'"answer"\s*:')
_VERSION_IN_PATH = re.compile(r"[^/]/v\d")
# Servers limit the length of a schema's list of values.
_MOST_LISTED = 250


class Server(Backend):
    def __init__(
        self,
        source: str,
        sampling: Mapping[str, Any],
        pacer: Pacer,
        base_url: str | None,
        timeout: float,
        retries: int,
        api_key_env: str | None = None,
    ) -> None:
        self._timeout = check_number("timeout", timeout, 0.001)
        self._retries = check_whole("retries", retries)
        self._address = Address(base_url, api_key_env)
        public, self._secret_fields = provenance.split_secrets(sampling, self._address.is_secret)
        self._address.hide(self._secret_fields)
        super().__init__(source, public, pacer)
        self.server, self.route = self._address.public, self._address.route
        self._is_structured = public.get(provenance.SCHEMA_FIELD) == provenance.STRUCTURED
        self._client: openai.OpenAI | None = None
        self._turn = threading.Lock()
        self._reported: set[str] = set()
        self._takes_bounds = True

    def close(self) -> None:
        if self._client is not None:
            self._client.close()

    def request_for(self, question: Question, takes_bounds: bool = True) -> dict[str, Any]:
        request = super().request_for(question) or {}
        if self._is_structured:
            request[provenance.SCHEMA_FIELD] = _response_format(question, takes_bounds)
        return request

    def ask(self, question: Question, seed: int) -> Written:
        """One reply. `seed` is not sent: only a recording makes a server's answer repeatable."""
        client = self._connect()
        failures, delay, last_limit = 0, 0.0, None
        while True:
            successes = self.pacer.successes
            self.pacer.take_turn(delay)
            try:
                return self._attempt(client, question)
            except PassingFaultError as fault:
                # Being told to slow down is no failure while other requests get through.
                if not (fault.limit and self.pacer.successes > successes):
                    failures += 1
                    self._give_up_if_due(fault, failures, last_limit)
                self._report(str(fault))
                delay, last_limit = _backoff(failures, fault.limit), fault.limit

    def _give_up_if_due(self, fault: PassingFaultError, failures: int, last: Limit | None) -> None:
        if fault.limit is Limit.QUOTA and (last is Limit.QUOTA or failures > self._retries):
            raise self._refusal(str(fault), Limit.QUOTA.value) from None
        # While every question fails, one attempt at each shows whether the server is down.
        in_doubt = self.pacer.failures_in_a_row and not fault.of_server
        if failures > (0 if in_doubt else self._retries):
            attempts = f"{failures} attempt{'s' * (failures > 1)}"
            message = f"Gave up on {self.server} after {attempts}: {fault}."
            raise GaveUpError(message, fault.of_server) from None

    def _connect(self) -> openai.OpenAI:
        with self._turn:
            key = self._address.key()
            self._client = self._client or openai.OpenAI(
                api_key=key,
                # Overrides an authorization in OPENAI_CUSTOM_HEADERS.
                default_headers={"Authorization": f"Bearer {key}"},
                http_client=_http_client(self._address.has_account),
                base_url=self._address.url,
                default_query=self._address.query,
                timeout=openai.Timeout(self._timeout, connect=min(self._timeout, 10)),
                max_retries=0,
            )
            return self._client

    def _attempt(self, client: openai.OpenAI, question: Question) -> Written:
        sent = self.request_for(question, self._takes_bounds)
        try:
            content = self._post(client, dict(sent))
        except openai.APIStatusError as error:
            about_bounds = error.status_code in (400, 422) and _NAMES_BOUNDS.search(str(error.body))
            too_long = faults.turned_away(error.status_code, str(error.body))
            if about_bounds and not too_long and sent != self.request_for(question, False):
                self._takes_bounds = False
                self.pacer.take_turn()
                return self._attempt(client, question)
            return self._fault(error.status_code, error.body, error.response.headers)
        body = None
        try:
            body = json.loads(content)
            written = self._written(body)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return self._no_completion(body, content.decode(errors="replace"))
        self._check_request_was_obeyed(written)
        self.pacer.succeeded()
        return written

    def _post(self, client: openai.OpenAI, request: dict[str, Any]) -> bytes:
        """The client's time limit starts again at every byte, so the whole reply has its own."""
        deadline, content = time.monotonic() + self._timeout, bytearray()
        try:
            with client.chat.completions.with_streaming_response.create(
                model=request.pop("model"),
                messages=request.pop("messages"),
                extra_body=request | self._secret_fields,
            ) as response:
                for part in response.iter_bytes():
                    content += part
                    if time.monotonic() > deadline or len(content) > MAX_REPLY_BYTES:
                        break
                else:
                    return bytes(content)
        except openai.APIStatusError:
            raise
        # Once the reply has begun, a fault comes in the classes of the client's HTTP library.
        except Exception as error:
            fault = faults.connection_fault(error, self.server)
            timed_out = isinstance(error, openai.APITimeoutError) or time.monotonic() >= deadline
            if isinstance(fault, SubrationalError) or not timed_out:
                raise fault from None
        if len(content) > MAX_REPLY_BYTES:
            raise PassingFaultError(f"the reply was over the limit of {MAX_REPLY_BYTES:,} bytes")
        raise PassingFaultError(f"no reply in {self._timeout:g} seconds")

    def _written(self, body: Any) -> Written:
        choice = body["choices"][0]
        finish_reason = choice.get("finish_reason") or ""
        withheld = WITHHELD.search(finish_reason)
        if BROKEN_OFF.search(finish_reason) and not withheld:
            raise PassingFaultError(f"the server broke off ({self._excerpt(finish_reason)})")
        # A filter may leave out the message altogether.
        message = (choice.get("message") or {}) if withheld else choice["message"]
        content, refusal = message.get("content"), message.get("refusal")
        if isinstance(content, list):
            content = "".join(part["text"] for part in content if part["type"] == "text")
        reasoning = message.get("reasoning_content") or message.get("reasoning")
        if not (content or refusal or reasoning or finish_reason):
            raise ValueError("a failed call is not an answer")

        def text(value: Any) -> str | None:
            return None if value is None else self._address.redact(value)

        return Written(
            reply=text(content) or "",
            finish_reason=text(finish_reason) or "unknown",
            usage=_counts(body.get("usage")),
            refusal=text(refusal) or None,
            reasoning=text(reasoning) if isinstance(reasoning, str) else None,
            server=self.server,
            served_model=text(body.get("model")),
        )

    def _no_completion(self, body: Any, text: str) -> Written:
        """Some servers send a fault, or their home page, with status 200."""
        match body:
            case {"error": {"code": int(status)} as error} if 400 <= status < 600:
                return self._fault(status, error, {})
            case {"error": error} if faults.turned_away(400, str(error)):
                return self._fault(400, error, {})
            case {"error": error} if faults.limit_met(200, str(error), 0):
                return self._fault(402, error, {})
        cause = f"the reply was not a chat completion ({self._excerpt(text)})"
        misdirected = not _VERSION_IN_PATH.search(self._address.url) or "endpoint" in text.lower()
        if misdirected and text.strip() and not self.pacer.successes:
            raise SubrationalError(f"At {self.server}, {cause}. A base URL usually ends in /v1.")
        raise PassingFaultError(cause)

    def _fault(self, status: int, error: Any, headers: Mapping[str, str]) -> Written:
        """Raise the fault, unless it only says that this prompt is turned away."""
        body, (message, relayed) = str(error or ""), faults.message_of(error)
        message = f"{message}: {relayed}" if relayed else message
        cause = f"status {status} ({self._excerpt(message)})"
        pause = faults.retry_after(headers, body)
        if limit := faults.limit_met(status, body, pause):
            pause = pause or faults.until_reset(headers)
            may_lift = limit is Limit.RATE or (limit is Limit.QUOTA and status == 429)
            if not may_lift:
                raise self._refusal(cause, limit.value, pause * (limit is not Limit.SIZE))
        elif reason := faults.turned_away(status, body):
            return Written(reply="", finish_reason=reason, refusal=cause, server=self.server)
        elif status in (401, 403):
            raise self._refusal(cause, self._address.advice_on_key())
        elif status < 400 and "location" in headers:
            # It is not followed, since the questions would go to a server that nobody named.
            moved = self._excerpt(self._address.moved_to(headers["location"]))
            raise self._refusal(cause, f"It redirects to {moved}. Give that as --base-url.")
        elif status < 500 and status not in (408, 409):
            refusal = self._refusal(cause, faults.advice(status, body, self.sampling))
            # What a router's provider says of the first request, it will say of them all.
            may_be_one = self.pacer.successes or not relayed
            if may_be_one and faults.may_be_one_question(status, message, self.sampling):
                raise GaveUpError(str(refusal))
            raise refusal
        if pause > _LONGEST_PAUSE:
            raise self._refusal(cause, limit.value if limit else "It is unavailable.", pause)
        self.pacer.pause(pause)
        raise PassingFaultError(cause, limit=limit)

    def _refusal(self, cause: str, advice: str, pause: float = 0) -> SubrationalError:
        reset = f" It asks for a pause of {pause:,.0f} seconds. Run again after that." * (pause > 0)
        return SubrationalError(
            f"{self.server} refused the request for {self.source!r} with {cause}. {advice}{reset}"
        )

    def _excerpt(self, text: str) -> str:
        """A server's words on one short line, with no secret and no terminal control code."""
        words = "".join(c if c.isprintable() else " " for c in self._address.redact(text)[:300])
        return " ".join(words.split()) or "empty"

    def _report(self, cause: str) -> None:
        kind = cause.partition("(")[0]
        with self._turn:
            if kind not in self._reported:
                self._reported.add(kind)
                tqdm.write(f"Retrying: {cause}.", sys.stderr)

    def _check_request_was_obeyed(self, written: Written) -> None:
        ending = written.finish_reason
        is_whole = not (written.refusal or WITHHELD.search(ending) or ENDED_EARLY.search(ending))
        is_prose = written.reply.strip() and not _ANSWER_FIELD.search(written.reply)
        if self._is_structured and is_whole and is_prose:
            raise SubrationalError(
                f"{self.server} ignored the JSON schema, and replied in prose "
                f"({self._excerpt(written.reply)}). Drop --structured, or use a server that "
                "keeps to a schema."
            )
        used = (written.usage or {}).get("completion_tokens")
        for field in provenance.TOKEN_LIMITS:
            if isinstance(used, int) and used > self.sampling.get(field, used):
                note(f"{self.server} does not keep to {field}.")


def _response_format(question: Question, takes_bounds: bool) -> dict[str, Any]:
    """The JSON schema that holds a server to the question's legal answers."""
    # Sorted, so that the list's order does not tell which answer stands for which action.
    words = sorted(question.options, key=lambda text: (len(text), text))
    answer: dict[str, Any] = {"type": "string", "enum": words}
    if question.bounds is not None:
        low, high = question.bounds
        every_whole_number = len(words) > high - low
        if not every_whole_number or len(words) > _MOST_LISTED:
            answer = {"type": "integer" if every_whole_number else "number"}
            in_words = {"description": f"From {low} to {high}."}
            answer |= {"minimum": low, "maximum": high} if takes_bounds else in_words
    fields = ({"reasoning": {"type": "string"}} if question.marker else {}) | {"answer": answer}
    schema = {"properties": fields, "required": [*fields], "additionalProperties": False}
    named = {"name": provenance.SCHEMA_NAME, "strict": True, "schema": {"type": "object", **schema}}
    return {"type": "json_schema", "json_schema": named}


def _backoff(failures: int, limit: Limit | None) -> float:
    """Seconds before the next attempt. Against a rate limit, six of them outlast a minute."""
    if limit is Limit.QUOTA:
        return FIRST_BACKOFF * _QUOTA_BACKOFFS
    growth = (3 if limit else 2) ** min(max(failures - 1, 0), 10)
    return min(FIRST_BACKOFF * growth, _LONGEST_BACKOFF) * random.uniform(0.8, 1)


def _http_client(has_account: bool) -> Any:
    hooks = [] if has_account else [_keep_plain_headers]
    try:
        return openai.DefaultHttpxClient(follow_redirects=False, event_hooks={"request": hooks})
    except (ImportError, ValueError):
        # The library's own message would repeat a password in the proxy's address.
        raise SubrationalError(
            "The proxy in ALL_PROXY, HTTPS_PROXY or HTTP_PROXY cannot be used. It must start with "
            "http://, https:// or socks5://, and for socks5:// run: pip install socksio"
        ) from None


def _keep_plain_headers(request: Any) -> None:
    """The client adds headers from `OPENAI_*` variables, which are not for another server."""
    for name in [name for name in request.headers if not _PLAIN_HEADER.fullmatch(name)]:
        del request.headers[name]


def _counts(usage: Any) -> dict[str, Any] | None:
    """The whole numbers in a usage object, at any depth."""
    if not isinstance(usage, dict):
        return None
    kept = {key: value if type(value) is int else _counts(value) for key, value in usage.items()}
    return {key: value for key, value in kept.items() if value not in (None, {})}
