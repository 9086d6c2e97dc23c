"""Listing and loading the pages of files, folders, zips and IIIF manifests."""

import io
import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from functools import partial
from itertools import takewhile
from pathlib import Path, PurePath
from types import ModuleType
from typing import IO

from scoreseek.errors import Failure, InputError
from scoreseek.manuscript.sources import archive, iiif, images, pdf
from scoreseek.manuscript.sources.names import is_address, is_hidden, natural_path
from scoreseek.manuscript.sources.source import PageSource
from scoreseek.manuscript.sources.transcriptions import is_transcription, locate
from scoreseek.manuscript.sources.unread import advice_on
from scoreseek.manuscript.staff import Image

_PAGE_SUFFIXES = (*images.SUFFIXES, pdf.SUFFIX)
SUFFIXES = (*_PAGE_SUFFIXES, *archive.SUFFIXES, iiif.SUFFIX)

_UNUSED = "this transcription is not used: no page has its name, or the page has another"

Listed = list[PageSource | Failure]


def page_sources(path_or_url: str | Path) -> Listed:
    """The pages of a file, a zip, a manifest, or a folder and those below it, in natural order.

    None is decoded. A file that may hold pages and is not read gives a `Failure`.
    """
    if is_address(address := str(path_or_url).strip()):
        return iiif.manifest_pages(address)
    path = Path(os.path.normpath(Path(path_or_url).absolute()))  # or a book could be called ".."
    try:
        return _in_folder(path) if path.is_dir() else _in_file(path)
    except OSError as error:
        return [Failure(str(path), f"cannot be opened ({error.strerror})")]


def load_page(source: PageSource, cache: Path) -> Image:
    """The upright page: (height, width) grey or (height, width, 3) RGB. Only downloads use `cache`."""
    if is_address(source.location):
        return iiif.load_image(source, cache)
    path = _existing(Path(source.location))
    if not source.member:
        return _reader(path).load(path, source.number)
    with archive.opened(path) as zipped, archive.opened_member(zipped, source.member) as file:
        unpacked = io.BytesIO(file.read())
    return _reader(PurePath(source.member)).load(unpacked, source.member_number)


def _in_folder(folder: Path) -> Listed:
    listed: Listed = []
    files = sorted(_files_under(folder, listed, set()), key=natural_path)
    for file in files:
        if file.suffix.lower() in archive.SUFFIXES and archive.is_unpacked(file, files):
            continue
        if file.suffix.lower() in (*_PAGE_SUFFIXES, *archive.SUFFIXES):
            listed += _in_file(file)
        elif file.is_file() and (cause := _why_unread(file, partial(io.FileIO, file))):
            listed.append(Failure(str(file), cause))
    listed += _unused([(file, "") for file in files if is_transcription(file)], listed)
    return listed or [Failure(str(folder), "the folder holds no images or PDFs")]


def _files_under(folder: Path, listed: Listed, seen: set[Path]) -> Iterator[Path]:
    """Links to folders are followed once each. A folder that cannot be opened is added to `listed`."""
    seen.add(folder.resolve())
    try:
        paths = [path for path in folder.iterdir() if not is_hidden(path.name)]
        for path in sorted(paths, key=lambda path: (path.is_symlink(), path)):
            if not path.is_dir():
                yield path
            elif path.resolve() not in seen and not folder.resolve().is_relative_to(path.resolve()):
                yield from _files_under(path, listed, seen)
    except OSError as error:
        listed.append(Failure(str(folder), f"cannot be opened ({error.strerror})"))


def _in_file(path: Path) -> Listed:
    if path.suffix.lower() == iiif.SUFFIX:
        return iiif.manifest_pages(str(path))
    try:
        if _existing(path).suffix.lower() in archive.SUFFIXES:
            return _in_zip(path)
        if is_transcription(path):
            raise InputError("this is a transcription: add its page, which takes it along")
        labels = _reader(path).page_labels(path)
    except InputError as error:
        return [Failure(str(path), str(error))]
    if len(labels) == 1:
        return [PageSource(path.stem, str(path), label=labels[0], book=path.parent.name)]
    return [
        PageSource(f"{path.stem}/{number}", str(path), number, label, book=path.stem)
        for number, label in enumerate(labels, 1)
    ]


def _in_zip(path: Path) -> Listed:
    """One book. Its pages are named by their paths below the folder that holds them all."""
    failures: Listed = []
    pages = []
    with archive.opened(path) as zipped:
        members = archive.members(zipped)
        for inner in sorted(members, key=natural_path):
            opening = partial(archive.opened_member, zipped, members[inner])
            try:
                if inner.suffix.lower() in _PAGE_SUFFIXES:
                    with opening() as file:
                        pages.append((inner, _reader(inner).page_labels(file)))
                elif cause := _why_unread(inner, opening):
                    raise InputError(cause)
            except InputError as error:
                failures.append(Failure(str(path / inner), str(error)))
    levels = zip(*(inner.parent.parts for inner, _ in pages), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    listed: Listed = []
    for inner, labels in pages:
        for number, label in enumerate(labels, 1):
            name = "/".join([*inner.parent.parts[shared:], inner.stem]) + f"/{number}" * (len(labels) > 1)
            place = f"{path.stem}/{name}", str(path), len(listed) + 1, label or name, path.stem
            listed.append(PageSource(*place, member=members[inner], member_number=number))
    listed += _unused([(path, name) for inner, name in members.items() if is_transcription(inner)], listed)
    return listed + failures or [Failure(str(path), "the zip holds no images or PDFs")]


def _why_unread(path: PurePath, opening: Callable[[], AbstractContextManager[IO[bytes]]]) -> str:
    """For a file that lies among pages under another suffix. Empty if it is unlikely to hold any."""
    if path.suffix.lower() in archive.SUFFIXES:
        return "a zip inside a zip is not read: unpack it"
    if advice_on(path) or is_transcription(path):
        return advice_on(path)
    with suppress(OSError, InputError), opening() as file:
        start = file.read(4096)
        if iiif.looks_like_manifest(start):  # its images may be the very ones that lie beside it
            return "this IIIF manifest is not read along with other files: add it by itself"
        if pdf.looks_like_pdf(start) or images.looks_like_image(start):
            return "this seems to be an image or a PDF, but its name does not say so: give it its suffix"
    return ""


def _unused(transcriptions: list[tuple[Path, str]], listed: Listed) -> list[Failure]:
    used = {locate(page) for page in listed if transcriptions and isinstance(page, PageSource)}
    return [
        Failure(str(path / member), _UNUSED) for path, member in transcriptions if (path, member) not in used
    ]


def _existing(path: Path) -> Path:
    if not path.is_file():
        raise InputError("no such file")
    return path


def _reader(path: PurePath) -> ModuleType:
    if advice := advice_on(path):  # Pillow would take a raw file's thumbnail for the page
        raise InputError(advice)
    return pdf if path.suffix.lower() == pdf.SUFFIX else images
