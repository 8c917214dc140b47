"""Where a server is and the key to it, kept so that no secret reaches a file or a message."""

import os
import re
from collections.abc import Mapping
from urllib.parse import parse_qsl, unquote, urljoin, urlsplit

from subrational.errors import SubrationalError
from subrational.llm.store.format import digest

_OPENAI = "https://api.openai.com/v1"
_OPENAI_OR_A_REGION = re.compile(r"https://(?:\w+\.)?api\.openai\.com(?::443)?", re.I)
_ACCOUNT = ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID")
# Local servers take a stand-in key such as "x" or "anything", which must stay in a reply.
_STAND_IN = re.compile(r".{0,7}|[A-Za-z][a-z]{,11}")
_TOKEN_IN_A_PATH = re.compile(r"\w{20,}")


class Address:
    """A server's address, and the variable that holds its key.

    Attributes:
        public: the scheme, host and port alone, which is all that is stored in the clear.
        route: a fingerprint of the path.
        has_account: the server is OpenAI or `OPENAI_BASE_URL`, so `OPENAI_*` is meant for it.
    """

    def __init__(self, base_url: str | None, api_key_env: str | None = None) -> None:
        usual = os.environ.get("OPENAI_BASE_URL", "").strip() or _OPENAI
        url = usual if base_url is None else base_url.strip()
        try:
            parts = urlsplit(url)
            host = (parts.hostname or "").encode("idna")
            valid = parts.scheme in ("http", "https") and host and parts.port != 0
        except ValueError:
            valid = False
        if not valid or not url.isprintable() or " " in url:
            raise SubrationalError(
                "The base URL must start with http:// or https:// and name a host, as in "
                "http://localhost:8000/v1."
            )
        self.url = parts._replace(query="", fragment="").geturl()
        self.query = dict(parse_qsl(parts.query))
        self.public = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
        self.route = digest(parts.path.rstrip("/"))[:8]
        self._is_openai = bool(_OPENAI_OR_A_REGION.fullmatch(self.public))
        # The paths must agree too, since one gateway may lead to several companies.
        self.has_account = self._is_openai or url.rstrip("/") == usual.rstrip("/")
        self._is_named = api_key_env is not None
        self._variable = api_key_env or ("OPENAI_API_KEY" if self.has_account else "")
        login = [parts.username or "", parts.password or ""]
        self._secrets: list[str] = []
        self.hide([os.environ.get(name, "").strip() for name in (self._variable, *_ACCOUNT)])
        self.hide([*login, *map(unquote, login), *_TOKEN_IN_A_PATH.findall(parts.path)])
        self.hide([value for name, value in self.query.items() if "version" not in name])

    def key(self) -> str:
        key = os.environ.get(self._variable, "").strip()
        if self._is_named and not key:
            # The name is not repeated, since it may be the key itself.
            raise SubrationalError(
                "The variable that --api-key-env names is not set. Export the key, and give the "
                "variable's name with no $, as in --api-key-env GROQ_API_KEY."
            )
        if self._is_openai and not key:
            raise SubrationalError(
                "OPENAI_API_KEY is not set. Set it, name another server with --base-url, or run "
                "a Hugging Face model with --local."
            )
        if not re.fullmatch(r"[!-~]*", key):
            raise SubrationalError(f"{self._variable} holds a character that no key has.")
        # The client insists on a key even for a server that wants none.
        return key or "none"

    def advice_on_key(self) -> str:
        if self._variable:
            return f"Check {self._variable}, or name another variable with --api-key-env NAME."
        return (
            "OPENAI_API_KEY goes only to OpenAI or OPENAI_BASE_URL. Put this server's key in "
            "another variable, and name that with --api-key-env NAME."
        )

    def moved_to(self, location: str) -> str:
        """The base URL that a redirect leads to, without its login or query."""
        parts = urlsplit(urljoin(f"{self.url.rstrip('/')}/chat/completions", location))
        path = parts.path.rstrip("/").removesuffix("/chat/completions")
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}"

    def hide(self, secret: object) -> None:
        """Keep every text in a JSON value out of what is stored or shown."""
        if isinstance(secret, Mapping | list):
            for part in secret.values() if isinstance(secret, Mapping) else secret:
                self.hide(part)
        elif isinstance(secret, str) and not _STAND_IN.fullmatch(secret):
            self._secrets = sorted({*self._secrets, secret.removeprefix("Bearer ")}, key=len)

    def is_secret(self, text: str) -> bool:
        return any(secret in text for secret in self._secrets)

    def redact(self, text: str) -> str:
        """`text` without the secrets that a server may have echoed, and valid as UTF-8."""
        for secret in reversed(self._secrets):
            text = text.replace(secret, "[redacted]")
        return text.encode(errors="replace").decode()
