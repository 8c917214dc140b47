"""Where the shipped files and the user's own recordings are, and how a file is read and written."""

import os
import secrets
import shutil
from collections.abc import Callable
from pathlib import Path

from platformdirs import user_data_path

from subrational.errors import SubrationalError

CACHE_VARIABLE = "SUBRATIONAL_CACHE"

_PACKAGE = Path(__file__).resolve().parent
_INSTALLED = (_PACKAGE / "_shipped").is_dir()

# A wheel carries the notebooks and the cache inside the package; a checkout has them at its top.
ROOT = _PACKAGE / "_shipped" if _INSTALLED else _PACKAGE.parents[1]
NOTEBOOKS = ROOT / "notebooks"
SUMMARIES = ROOT / "cache" / "summaries"
SHIPPED_DEMONSTRATIONS = ROOT / "cache" / "demonstrations"


def user_demonstrations() -> Path:
    """The folder that new recordings go to. It is read together with the shipped one."""
    if chosen := os.environ.get(CACHE_VARIABLE):
        return Path(chosen).expanduser()
    if _INSTALLED:
        return user_data_path("subrational") / "demonstrations"
    return SHIPPED_DEMONSTRATIONS


def use_cache(folder: Path | None, *, may_be_new: bool = False) -> None:
    """Make `folder`, if one is given, the cache of this process and of any chapter that it runs."""
    if folder:
        if not (may_be_new or folder.expanduser().is_dir()):
            raise SubrationalError(f"There is no folder {folder} to read recordings from.")
        os.environ[CACHE_VARIABLE] = str(folder.expanduser().resolve())


def read_within(path: str | os.PathLike[str], megabytes: int) -> bytes:
    """A user's file, unless it is too large. A refusal leaves it to the caller to name the file."""
    try:
        with Path(path).expanduser().open("rb") as file:
            # Reading one byte more finds the excess in a pipe too, which has no size to ask for.
            content = file.read(megabytes * 10**6 + 1)
    except OSError as error:
        raise SubrationalError(f"{error.strerror}.") from None
    if len(content) > megabytes * 10**6:
        raise SubrationalError(
            f"The file is over the limit of {megabytes} MB. Keep only what is needed."
        )
    return content


def checked_output(
    path: str | os.PathLike[str], kind: str, is_kind: Callable[[Path], bool]
) -> Path:
    """The path that a user named for a `kind` of file, unless writing there would lose data.

    Call it before the work starts. `is_kind` says whether an existing file is one that we wrote.
    """
    file = Path(path).expanduser()
    if file.is_dir():
        raise SubrationalError(f"{file} is a folder. Name a file for the {kind}.")
    if file.exists() and not (file.is_file() and (file.stat().st_size == 0 or is_kind(file))):
        raise SubrationalError(
            f"{file} exists and is no {kind}, so it was left alone. Move it, or give another name."
        )
    return file


def write_whole(path: Path, content: str | bytes) -> None:
    """Replace the file whole or not at all. Text is written as UTF-8."""
    target = path.resolve()  # A link keeps pointing at the file.
    draft = target.with_name(f".{secrets.token_hex(8)}.draft")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise SubrationalError(
            f"Cannot write {path}: {error.strerror}. Any earlier file is unchanged."
        ) from None
    finally:
        if os.path.lexists(draft):
            draft.unlink()
