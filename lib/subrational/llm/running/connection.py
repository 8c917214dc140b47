"""How a model is reached, and which stored answers a recording made in that way adds to."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from subrational.errors import SubrationalError, check_flag, check_number, check_whole
from subrational.llm._structured import FIELD, STRUCTURED
from subrational.llm.backends.address import Address
from subrational.llm.backends.interface import Backend
from subrational.llm.backends.local import LazyLocal
from subrational.llm.backends.pacing import Pacer
from subrational.llm.store.files import Folder, files_by_model, first_record, folders, records_in
from subrational.llm.store.format import PANELS, PanelAnswer, digest
from subrational.llm.store.settings import clash, settings_of

# The recorder sets these itself, or keeps no more than one whole reply from each request.
_NOT_SETTINGS = ("model", "messages", "n", "stream", "logprobs", "top_logprobs")


@dataclass(frozen=True, kw_only=True)
class Connection:
    """The arguments of `record` that say who answers, and how they are asked."""

    model: str
    name: str
    opponent: str | None
    local: bool
    base_url: str | None
    api_key_env: str | None
    same_model: bool
    settings: Mapping[str, Any]
    structured: bool
    precision: str | None
    device: str | None
    revision: str | None
    concurrency: int
    max_requests: int | None
    timeout: float
    retries: int

    def __post_init__(self) -> None:
        _check_name("name", self.name)
        _check_name("model", self.model)
        if self.opponent is not None:
            _check_name("opponent", self.opponent)
        for flag in ("local", "same_model", "structured"):
            check_flag(flag, getattr(self, flag))
        check_whole("concurrency", self.concurrency, 1, 1000)
        check_whole("max_requests", 0 if self.max_requests is None else self.max_requests)
        check_number("timeout", self.timeout, 0.001)
        check_whole("retries", self.retries)
        if self.local and (self.base_url, self.api_key_env) != (None, None):
            flag = "--api-key-env" if self.base_url is None else "--base-url"
            raise SubrationalError(f"A local model uses no server. Drop --local or {flag}.")
        if self.local and self.structured:
            raise SubrationalError("A local model's logits need no schema. Drop --structured.")
        if not self.local and (self.precision or self.device or self.revision):
            raise SubrationalError("--precision, --device and --revision apply only with --local.")
        if self.opponent == self.name:
            raise SubrationalError(
                f"The opponent's answers are stored as {self.name!r}, so --name must be something "
                "else."
            )
        self._sampling()

    def files_to_resume(self, chapter: str, cache: Folder) -> list[Path]:
        """A shipped recording is among them, unless a user's own folder is to hold another kind."""
        paths, (shipped, *own) = files_by_model(chapter, cache).get(self.name, []), folders(cache)
        first = first_record(paths[0]) if paths else None
        if self.name in PANELS and (first is None or isinstance(first, PanelAnswer)):
            raise SubrationalError(
                f"The name {self.name!r} belongs to a shipped panel, which cannot be asked again. "
                "Choose another model, or another --name."
            )
        if first and own and paths[0].parent.parent == shipped:
            asked = {"model": self.model, "backend": "local" if self.local else "server"}
            asked |= {"precision": self.precision} if self.precision else {}
            return paths[1:] if clash(settings_of(first), asked) else paths
        return paths

    def route(self) -> str | None:
        """A fingerprint of the address's path, which may hold a secret and so is not stored."""
        if self.local:
            return None
        return digest(urlsplit(Address(self.base_url).url).path.rstrip("/"))[:8]

    @contextmanager
    def backend(self, source: str, pacer: Pacer, resumed: list[Path]) -> Iterator[Backend]:
        if not self.local:
            from subrational.llm.backends.server import Server

            reach = (self.base_url, self.timeout, self.retries, self.api_key_env)
            with Server(source, self._sampling(), pacer, *reach) as server:
                yield server
            return
        # A recording resumes at its own commit and precision, even if the model has moved on.
        first = first_record(resumed[0]) if resumed else None
        precision = self.precision or (settings_of(first).get("precision") if first else None)
        stored = (settings_of(record) for path in resumed for record in records_in(path))
        own = next((each for each in stored if each.get("model") == source), {})
        revision = (self.revision if source == self.model else None) or own.get("revision")
        yield LazyLocal(source, self._sampling(), pacer, precision, self.device, revision)

    def _sampling(self) -> dict[str, Any]:
        sampling: dict[str, Any] = {}
        for key, value in self.settings.items():
            if key in _NOT_SETTINGS or (self.structured and key == FIELD):
                raise SubrationalError(f"{key!r} cannot be a setting: the recorder decides it.")
            if key in ("max_tokens", "max_completion_tokens"):
                check_whole(key, value, 1)
            value = check_number(key, value, 0) if key == "temperature" else value
            try:
                # As it will be read back, so that a resumed recording finds it equal.
                text = json.dumps({key: value}, allow_nan=False, ensure_ascii=False)
                sampling |= json.loads(text.encode())
            except (TypeError, ValueError, RecursionError):
                raise SubrationalError(
                    f"The settings must be JSON values. {key!r} is not."
                ) from None
        return sampling | ({FIELD: STRUCTURED} if self.structured else {})


def _check_name(what: str, name: Any) -> None:
    if not (isinstance(name, str) and name and name == name.strip() and name.isprintable()):
        raise SubrationalError(f"A model's {what} must be one line of trimmed text, not {name!r}.")
