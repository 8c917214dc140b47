"""A study's source, and its files: fetched or taken from a mirror, and checked by hash."""

import json
import os
from pathlib import Path
from urllib.parse import quote

from platformdirs import user_cache_path

from subrational.errors import SubrationalError, check_choice

PACKAGE = "subrational.archives"
FOLDER = Path(__file__).parent
MIRROR_VARIABLE = "SUBRATIONAL_ARCHIVES"

_TIMEOUT_SECONDS = 30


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

    @property
    def paths(self) -> list[str]:
        return list(self._hashes)

    def url(self, path: str) -> str:
        return self._urls.get(path) or self._base + quote(path)

    def is_at_hand(self, path: str) -> bool:
        """Whether `fetch` would give `path` without the network."""
        import pooch

        if os.environ.get(MIRROR_VARIABLE):
            return True
        file = self._downloaded(path)
        return file.is_file() and pooch.file_hash(str(file)) == self._hashes[path]

    def fetch(self, path: str) -> Path:
        """A verified local copy of `path`. Where a mirror is set, the network is never used."""
        if path not in self._hashes:
            raise SubrationalError(f"The study {self.name!r} lists no file {path!r}.")
        if mirror := os.environ.get(MIRROR_VARIABLE):
            return self._from_mirror(Path(mirror).expanduser(), path)
        return self._download(path)

    def _downloaded(self, path: str) -> Path:
        return user_cache_path("subrational") / "archives" / self._folder / path

    def _from_mirror(self, mirror: Path, path: str) -> Path:
        import pooch

        file = mirror / self._folder / path
        if not file.is_file():
            raise SubrationalError(
                f"{MIRROR_VARIABLE} names a mirror that lacks {file}. Put it there, or unset "
                f"{MIRROR_VARIABLE} to download."
            )
        if pooch.file_hash(str(file)) != self._hashes[path]:
            raise SubrationalError(
                f"{file} is not the published file: its SHA-256 should be {self._hashes[path]}. "
                f"Replace it, or unset {MIRROR_VARIABLE} to download."
            )
        return file

    def _download(self, path: str) -> Path:
        import pooch
        from requests import exceptions

        url, file = self.url(path), self._downloaded(path)
        # For any other scheme, such as doi: or ftp:, pooch chooses the downloader.
        downloader = pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS) if url[:4] == "http" else None
        try:
            # Pooch writes to a temporary file, and moves it into place only if the hash is right.
            pooch.retrieve(
                url,
                known_hash=f"sha256:{self._hashes[path]}",
                fname=file.name,
                path=file.parent,
                downloader=downloader,
            )
            return file
        except exceptions.HTTPError as error:
            cause = f"the server answered {error.response.status_code} {error.response.reason}"
        except (exceptions.ConnectionError, exceptions.Timeout):
            cause = "the server did not answer, so the network may be down"
        except exceptions.RequestException:
            cause = "the download broke off"
        except ValueError:
            cause = f"what arrived is not the published file (SHA-256 {self._hashes[path]})"
        raise SubrationalError(
            f"Could not fetch {url}: {cause}. Nothing was kept of it. Try again, or set "
            f"{MIRROR_VARIABLE} to a local mirror."
        )


def names() -> list[str]:
    return sorted(source.parent.name for source in FOLDER.glob("*/source.json"))


def studies(chapter: str | None = None) -> list[Study]:
    """Every study, or those that serve `chapter`. None of their code is imported."""
    every = map(Study, names())
    return [study for study in every if chapter is None or chapter in study.chapters]
