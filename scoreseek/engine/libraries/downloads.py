"""Fetching the publishers' own files. What has arrived is kept, so another try fetches only the rest."""

import io
import json
import re
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from scoreseek.errors import InputError
from scoreseek.progress import Progress, tracked
from scoreseek.writing import write_file

ARCHIVES = "https://github.com"
FILES = "https://raw.githubusercontent.com"
LISTINGS = "https://api.github.com"

_MOST_BYTES = 100_000_000  # of one download, and of what it unpacks to
_MOST_LISTING_BYTES = 10_000_000
_JRP, _1520S = "josquin-research-project", "benory/1520s-project-scores"


def josquin_research_project(folder: Path, progress: Progress) -> None:
    """The project keeps a repository for each composer, and lists them in one more."""
    listing = _fetch(f"{FILES}/{_JRP}/jrp-scores/HEAD/.gitmodules", _MOST_LISTING_BYTES).decode("latin-1")
    composers = sorted(set(re.findall(rf"{_JRP}/(\w+)", listing)))
    if not composers:
        raise InputError("the publisher's list of composers is not as expected")
    for composer in tracked(composers, progress, "Downloading"):
        if not (done := folder / f".{composer}").exists():
            _unpack(_fetch(f"{ARCHIVES}/{_JRP}/{composer}/archive/HEAD.zip", _MOST_BYTES), folder)
            write_file(done, b"")


def project_1520s(folder: Path, progress: Progress) -> None:
    """File by file, since the repository's archive also holds every score in three larger formats."""
    listing = _fetch(f"{LISTINGS}/repos/{_1520S}/git/trees/HEAD?recursive=1", _MOST_LISTING_BYTES)
    try:
        files = [entry["path"] for entry in json.loads(listing)["tree"]]
        scores = [path for path in files if path.startswith("humdrum/") and path.endswith(".krn")]
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError("the publisher's list of files is not as expected") from error
    for path in tracked(scores, progress, "Downloading"):
        if not (target := _place(folder, path)).exists():
            write_file(target, _fetch(f"{FILES}/{_1520S}/HEAD/{quote(path)}", _MOST_BYTES))


def _unpack(archive: bytes, folder: Path) -> None:
    try:
        with zipfile.ZipFile(io.BytesIO(archive)) as opened:
            scores = [member for member in opened.infolist() if member.filename.endswith(".krn")]
            if sum(member.file_size for member in scores) > _MOST_BYTES:
                raise InputError(f"a download unpacks to more than {_MOST_BYTES // 10**6} MB")
            for member in scores:
                write_file(_place(folder, member.filename), opened.read(member))
    except (zipfile.BadZipFile, zlib.error, NotImplementedError, RuntimeError) as error:
        raise InputError("a download is not a whole zip file: try again") from error


def _place(folder: Path, path: str) -> Path:
    """Always directly within `folder`, whatever path the server names."""
    return folder / re.sub(r"[^\w.-]|^\.", "_", PurePosixPath(path).name)[-150:]


def _fetch(url: str, most_bytes: int) -> bytes:
    from scoreseek.manuscript.sources.iiif.download import fetch  # its package loads the image libraries

    return fetch(url, most_bytes)
