"""Where a page's image is, whether it is still the image that was added, and its pixels."""

import hashlib
import os
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from scoreseek.engine.folders import cache_folder
from scoreseek.errors import InputError
from scoreseek.manuscript.sources import PageSource, load_page
from scoreseek.manuscript.sources.iiif import is_address
from scoreseek.manuscript.sources.source import check_size
from scoreseek.manuscript.staff import Image, resized

THUMBNAIL = 160  # pixels on the longer side


def is_file(source: PageSource) -> bool:
    return not is_address(source.location)


def is_missing(source: PageSource) -> bool:
    return is_file(source) and not Path(source.location).exists()


def digest_of(source: PageSource) -> str | None:
    """What tells the source's present content from any other. None if its file cannot be opened."""
    return file_digest(Path(source.location)) if is_file(source) else f"{source.canvas} {source.location}"


def file_digest(path: Path) -> str | None:
    try:
        status = path.stat()
        version = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        return _digest(path, version) if path.is_file() else None
    except OSError:
        return None


@lru_cache(maxsize=1024)  # a large PDF is asked about once for each of its pages
def _digest(path: Path, version: tuple[int, ...]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def nearby_path(source: PageSource, folder: Path) -> str | None:
    """The way from a project's folder to the file, if there is one."""
    same_drive = is_file(source) and Path(source.location).drive == folder.drive
    return Path(os.path.relpath(source.location, folder)).as_posix() if same_drive else None


def beside(source: PageSource, nearby: str | None, folder: Path) -> PageSource:
    """The source as it would be, had it moved with the project."""
    return replace(source, location=os.path.normpath(folder / nearby)) if nearby else source


def located(source: PageSource, nearby: str | None, folder: Path) -> PageSource:
    """A file that has left its place is looked for beside the project."""
    if is_missing(source) and not is_missing(moved := beside(source, nearby, folder)):
        return moved
    return source


def thumbnail(source: PageSource, digest: str, turns: int) -> Image:
    page = turned_page(source, digest, turns, None, None)
    height, width = (max(round(side * THUMBNAIL / max(page.shape[:2])), 1) for side in page.shape[:2])
    return resized(page, width, height)


def turned_page(source: PageSource, digest: str, turns: int, width: int | None, height: int | None) -> Image:
    """At the size that its staves were found at, if they have been: a server may send another size later."""
    check_size(width or 0, height or 0)
    if is_missing(source):
        raise InputError(f"the image {source.location} is missing: relink it")
    if digest_of(source) not in (digest, None):  # the staves would lie on other music
        raise InputError(f"{source.location} has changed since it was added: add it, or its folder, again")
    page = np.ascontiguousarray(np.rot90(load_page(source, cache_folder()), -turns))
    return resized(page, width, height) if width and height else page
