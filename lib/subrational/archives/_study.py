"""A study's source, and its files: fetched or taken from a mirror, and checked by hash."""

import json
import os
import time
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import quote

from platformdirs import user_cache_path

from subrational.errors import SubrationalError, check_choice

FOLDER = Path(__file__).parent
MIRROR_VARIABLE = "SUBRATIONAL_ARCHIVES"

_TIMEOUT_SECONDS = 30
# The seconds between tries. A busy server gets them all, and a broken connection the first few.
_WAITS = (1, 2, 5, 15, 45, 120)
_WAITS_IF_BROKEN = 2
_BUSY = (408, 429, 500, 502, 503, 504)
_LONGEST_WAIT = 600


class Study:
    """Someone else's released records, as `archives/<name>/source.json` describes them.

    Attributes:
        citation, link, licence: whom to credit, and on what terms.
        records: what the files hold.
        caution: what a reader should know of their provenance.
        chapters: those that it serves.
        main_for: the chapter whose name stands for this study in `summaries` and `export`.
        offers: the function that offers people or models to the card, as `module:name`, if any.
        checks: the module whose `claims` and `findings` recompute its results, if any.
        site_files: the module that adds files made from its records to a built book, if any.
    """

    def __init__(self, name: str) -> None:
        self.name = check_choice("study", name, names())
        source = json.loads((FOLDER / name / "source.json").read_text(encoding="utf-8"))
        self.citation: str = source["citation"]
        self.link: str = source["link"]
        self.licence: str = source["licence"]
        self.records: str = source["records"]
        self.caution: str = source.get("caution", "")
        self.chapters: list[str] = source["chapters"]
        self.main_for: str | None = source.get("main_for")
        self.offers: str = source.get("offers", "")
        self.checks: str = source.get("checks", "")
        self.site_files: str = source.get("site_files", "")
        self._folder: str = source["folder"]
        self._hashes: dict[str, str] = source["files"]
        self._base: str = source.get("url", "")
        self._urls: dict[str, str] = source.get("urls", {})
        self.paths = list(self._hashes)

    def is_at_hand(self, path: str) -> bool:
        """Whether `fetch` would give `path` without the network."""
        return bool(os.environ.get(MIRROR_VARIABLE)) or self._is_whole(self._downloaded(path), path)

    def fetch(self, path: str) -> Path:
        """A verified local copy of `path`. Where a mirror is set, the network is never used."""
        if path not in self._hashes:
            raise SubrationalError(f"The study {self.name!r} lists no file {path!r}.")
        if not (mirror := os.environ.get(MIRROR_VARIABLE)):
            return self._download(path)
        file = Path(mirror).expanduser() / self._folder / path
        if self._is_whole(file, path):
            return file
        fault = f"{MIRROR_VARIABLE} names a mirror that lacks {file}."
        if file.is_file():
            fault = f"{file} is not the published file: its SHA-256 should be {self._hashes[path]}."
        raise SubrationalError(f"{fault} Put that there, or unset {MIRROR_VARIABLE} to download.")

    def read_json(self, path: str) -> Any:
        return json.loads(self.fetch(path).read_bytes())

    def _is_whole(self, file: Path, path: str) -> bool:
        return file.is_file() and sha256(file.read_bytes()).hexdigest() == self._hashes[path]

    def _downloaded(self, path: str) -> Path:
        return user_cache_path("subrational") / "archives" / self._folder / path

    def _download(self, path: str) -> Path:
        import pooch
        from requests import exceptions

        url, file = self._urls.get(path) or self._base + quote(path), self._downloaded(path)
        # For any other scheme, such as doi: or ftp:, pooch chooses the downloader.
        downloader = pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS) if url[:4] == "http" else None
        for failures in count():
            try:
                # Pooch moves a temporary file into place, and only if the hash is right.
                known = f"sha256:{self._hashes[path]}"
                pooch.retrieve(url, known, file.name, file.parent, downloader=downloader)
                break
            except (exceptions.RequestException, ValueError) as error:
                cause, wait = _diagnose(error, failures)
            if wait is None:
                raise SubrationalError(
                    f"Could not fetch {url}: {cause}. Nothing was kept of it. Try again, or set "
                    f"{MIRROR_VARIABLE} to a local mirror."
                )
            pooch.get_logger().warning("Trying again in %g seconds, since %s.", wait, cause)
            time.sleep(wait)
        return file


def _diagnose(error: Exception, failures: int) -> tuple[str, float | None]:
    """Why a download failed, and the seconds until the next try, if one could help."""
    from requests import exceptions

    if isinstance(error, exceptions.HTTPError):
        reply = error.response
        cause = f"the server answered {reply.status_code} {reply.reason}"
        asked = reply.headers.get("Retry-After", "")
        seconds = int(asked) if asked.isdecimal() else 0
        if seconds > _LONGEST_WAIT:
            return f"{cause}, and asks for a wait of {seconds} seconds", None
        may_help = reply.status_code in _BUSY and failures < len(_WAITS)
        return cause, max(seconds, _WAITS[failures]) if may_help else None
    if not isinstance(error, exceptions.RequestException):
        return "what arrived is not the published file, whose hash is in source.json", None
    silent = isinstance(error, exceptions.ConnectionError | exceptions.Timeout)
    cause = "no server answered, so the network may be down" if silent else "the download broke off"
    return cause, _WAITS[failures] if failures < _WAITS_IF_BROKEN else None


def names() -> list[str]:
    return sorted(source.parent.name for source in FOLDER.glob("*/source.json"))


def studies(chapter: str | None = None) -> list[Study]:
    """Every study, or those that serve `chapter`. None of their code is imported."""
    every = map(Study, names())
    return [study for study in every if chapter is None or chapter in study.chapters]
