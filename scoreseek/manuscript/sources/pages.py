"""Listing and loading the pages of files, folders and IIIF manifests."""

import os
import re
from pathlib import Path
from types import ModuleType

from scoreseek.errors import Failure, InputError
from scoreseek.manuscript.sources import iiif, images, pdf
from scoreseek.manuscript.sources.source import PageSource
from scoreseek.manuscript.staff import Image

_PAGE_SUFFIXES = (*images.SUFFIXES, ".pdf")  # a JSON file that merely lies in a folder is seldom a manifest
SUFFIXES = (*_PAGE_SUFFIXES, iiif.SUFFIX)


def page_sources(path_or_url: str | Path) -> list[PageSource | Failure]:
    """The pages of a file, a manifest, or a folder and those below it in natural order. None is decoded."""
    if iiif.is_address(str(path_or_url)):
        return iiif.manifest_pages(str(path_or_url))
    path = Path(os.path.normpath(Path(path_or_url).absolute()))  # or a book could be called ".."
    try:
        files = _files_under(path) if path.is_dir() else [path]
    except OSError as error:
        return [Failure(str(path), f"cannot be opened ({error.strerror})")]
    if not files:
        return [Failure(str(path), "the folder holds no images or PDFs")]
    return [page for file in files for page in _pages_of(file)]


def load_page(source: PageSource, cache: Path) -> Image:
    """The upright page: (height, width) grey or (height, width, 3) RGB. Only downloads use `cache`."""
    if iiif.is_address(source.location):
        return iiif.load_image(source.location, cache)
    path = Path(source.location)
    return _reader(path).load(path, source.number)


def _files_under(folder: Path) -> list[Path]:
    def wanted(path: Path) -> bool:
        hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        return path.suffix.lower() in _PAGE_SUFFIXES and not hidden and not path.is_dir()

    return sorted(filter(wanted, folder.rglob("*")), key=lambda path: (_natural(path), path))


def _natural(path: Path) -> list[list[int | str]]:
    """A key that puts f2 before f2v, and both before f10."""
    return [
        [int(run) if run.isdecimal() else run.casefold() for run in re.split(r"(\d+)", part)]
        for part in path.with_suffix("").parts
    ]


def _pages_of(path: Path) -> list[PageSource | Failure]:
    if path.suffix.lower() == iiif.SUFFIX:
        return iiif.manifest_pages(str(path))
    try:
        labels = _reader(path).page_labels(path)
    except InputError as error:
        return [Failure(str(path), str(error))]
    if len(labels) == 1:
        return [PageSource(path.stem, str(path), label=labels[0], book=path.parent.name)]
    return [
        PageSource(f"{path.stem}/{number}", str(path), number, label, book=path.stem)
        for number, label in enumerate(labels, 1)
    ]


def _reader(path: Path) -> ModuleType:
    if not path.is_file():
        raise InputError("no such file")
    return pdf if path.suffix.lower() == ".pdf" else images
