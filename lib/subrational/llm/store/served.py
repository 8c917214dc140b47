"""Notices when the model that a server says answered is not the one that a recording holds."""

import re
from typing import NamedTuple
from urllib.parse import urlsplit

from subrational.llm.store.format import Record, Reply

# Routers and local servers add these to a name at will: a folder, a usual tag, a file's ending.
_TRIMMINGS = re.compile(r"^.*[/\\]|:(?:latest|free)$|@main$|\.gguf$")
_DATED = re.compile(r"(.*?)(?:[-@](\d{4}-?\d\d-?\d\d|\d{4}))?", re.S)
# Checkpoints in two folders often share a file's name.
_ON_DISK = re.compile(r"[/~]|\.\.?/|.*\\|.*/.*\.gguf$")
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1", "0.0.0.0")


class _Serving(NamedTuple):
    recording: str
    asked: str
    served: str
    server: str


class ServedModels:
    """Which model was served for which asked name, in the order first met."""

    def __init__(self) -> None:
        self._seen: dict[_Serving, None] = {}

    def names(self, recording: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(e.served for e in [*self._seen] if e.recording == recording))

    def renamed(self) -> list[str]:
        """The served names that do not contain the name that was asked for."""
        unlike = (e.served for e in self._seen if _letters(e.asked) not in _letters(e.served))
        return list(dict.fromkeys(unlike))

    def note(self, record: Record) -> None:
        if serving := _serving(record):
            self._seen[serving] = None

    def conflict(self, record: Record) -> str | None:
        """Why `record` may be another model's answer than its name says, if it may be."""
        new = _serving(record)
        if new is None or new in self._seen:
            return None
        for old in self._seen:
            if (old.recording, old.asked) == (new.recording, new.asked):
                if not _could_be_one(old.served, new.served):
                    return f"{new.asked!r} was served as {old.served!r} and then {new.served!r}."
            elif old.asked != new.asked and (old.served, old.server) == (new.served, new.server):
                return (
                    f"The server gave the same model, {new.served!r}, for both {old.asked!r} and "
                    f"{new.asked!r}. Some servers ignore the name asked for."
                )
        return None


def host_of(server: str) -> str:
    """One spelling for each host and port."""
    parts = urlsplit(server)
    host = _THIS_MACHINE[0] if parts.hostname in _THIS_MACHINE else parts.hostname
    return f"{host}:{parts.port or (443 if parts.scheme == 'https' else 80)}"


def _serving(record: Record) -> _Serving | None:
    if not (isinstance(record, Reply) and record.served_model and record.server):
        return None
    return _Serving(record.model, record.source, record.served_model, host_of(record.server))


def _letters(name: str) -> str:
    return re.sub(r"[^\w.]|_", "", _TRIMMINGS.sub("", name.casefold()))


def _could_be_one(first: str, second: str) -> bool:
    """A router gives one model's name with and without its date. Two dates are two models."""
    if _ON_DISK.match(first) and _ON_DISK.match(second):
        return first == second
    found = [_DATED.fullmatch(_TRIMMINGS.sub("", name.casefold())) for name in (first, second)]
    stems = {_letters(each[1]) for each in found if each}
    dates = {_letters(each[2]) for each in found if each and each[2]}
    return len(stems) == 1 and len(dates) <= 1
