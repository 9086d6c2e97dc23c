"""The files in a zip archive. Nothing is unpacked onto the disk."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from scoreseek.errors import InputError
from scoreseek.manuscript.sources.names import folded, is_hidden

SUFFIXES = (".zip", ".cbz")
MAX_MEMBERS = 50_000
MAX_MEMBER_BYTES = 500_000_000
MAX_TOTAL_BYTES = 100_000_000_000

_DAMAGED = (BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError)
_ENCRYPTED = 1


@contextmanager
def opened(path: Path) -> Iterator[ZipFile]:
    try:
        try:
            archive = ZipFile(path, metadata_encoding="utf-8")  # a Mac writes UTF-8 without saying so
        except UnicodeDecodeError:
            archive = ZipFile(path)
    except _DAMAGED as error:
        raise InputError(f"the zip cannot be read ({error})") from error
    with archive:
        if len(archive.filelist) > MAX_MEMBERS:
            raise InputError(f"the zip is over the limit of {MAX_MEMBERS:,} files")
        if sum(member.file_size for member in archive.filelist) > MAX_TOTAL_BYTES:
            raise InputError(f"the zip is over the limit of {MAX_TOTAL_BYTES // 10**9} GB unpacked")
        yield archive


def members(archive: ZipFile) -> dict[PurePosixPath, str]:
    """The files that are not hidden: each one's relative path, and its name as the zip spells it."""
    paths = {path_of(name): name for name in archive.namelist() if not name.endswith(("/", "\\"))}
    return {path: name for path, name in paths.items() if path.parts and not any(map(is_hidden, path.parts))}


def is_unpacked(path: Path, files: Iterable[Path]) -> bool:
    """Whether each file of the zip is among `files`, by its name, size and checksum."""
    by_name = defaultdict(list)
    for file in files:
        by_name[folded(file.name)].append(file)
    with suppress(InputError, OSError), opened(path) as archive:
        packed = {inner: archive.getinfo(name) for inner, name in members(archive).items()}
        return bool(packed) and all(
            any(_is_copy(file, member) for file in by_name[folded(inner.name)])
            for inner, member in packed.items()
        )
    return False


def _is_copy(file: Path, member: ZipInfo) -> bool:
    if not file.stat().st_size == member.file_size <= MAX_MEMBER_BYTES:
        return False
    return zlib.crc32(file.read_bytes()) == member.CRC


def path_of(member: str) -> PurePosixPath:
    """Some Windows programs separate folders with backslashes."""
    return PurePosixPath(*(part for part in member.replace("\\", "/").split("/") if part != ".."))


@contextmanager
def opened_member(archive: ZipFile, name: str) -> Iterator[IO[bytes]]:
    if name not in archive.NameToInfo:
        raise InputError(f"the zip no longer holds {name}")
    member = archive.getinfo(name)
    if member.file_size > MAX_MEMBER_BYTES:
        raise InputError(f"over the limit of {MAX_MEMBER_BYTES // 10**6} MB for a file in a zip: unpack it")
    if member.flag_bits & _ENCRYPTED:
        raise InputError("locked with a password: unpack the zip")
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # Python inflates the others without a limit
        raise InputError("compressed by an unusual method: unpack the zip")
    try:
        with archive.open(member) as file:
            yield file
    except _DAMAGED as error:
        raise InputError(f"the zip cannot be read ({error})") from error
