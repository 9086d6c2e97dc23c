"""A library that has been built: read-only works with their index."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scoreseek.engine.libraries import file
from scoreseek.engine.melodies.voice_ranking import Songs
from scoreseek.errors import InputError, require
from scoreseek.matching.blobs import Blobs
from scoreseek.matching.index import Index
from scoreseek.matching.lines import VERSION, line_of, pack_lines, unpack_lines
from scoreseek.matching.shelf import Shelf
from scoreseek.notation.work import Work

_INDEX = [field.name for field in fields(Index) if field.name != "words"]


@dataclass(frozen=True)
class Entry:
    """A work as a catalogue names it."""

    song: str  # what it shares with its other copies: a title, a label or a Cantus ID
    title: str
    composer: str
    voices: Sequence[str]
    file: str

    @classmethod
    def of(cls, work: Work, song: str | None, file: str) -> "Entry":
        title = ", ".join(filter(None, [work.work_title, work.title]))
        composer = work.metadata.get("composer") or "".join(
            f"attr. {work.metadata[key]}" for key in work.metadata.keys() & {"COA"}
        )
        return cls(song or title, title, composer, work.voice_names, file)


class Packed(NamedTuple):
    """A work that is ready to be shelved."""

    kin: bytes  # empty if it has no copies
    entry: bytes
    lines: bytes
    work: bytes

    @classmethod
    def of(cls, work: Work, file: str, song: str = "") -> "Packed":
        entry = json.dumps(asdict(Entry.of(work, song, file))).encode()
        return cls(song.encode(), entry, pack_lines([*map(line_of, work.voices)]), work.to_bytes())


@dataclass(frozen=True)
class About:
    """What a library is, and on what terms it may be used."""

    name: str  # by which commands and projects know it
    title: str
    credit: str = ""
    terms: str = ""
    source: str = ""  # the folder or the address that it is built from
    works: int = 0  # 0 until it is built
    voices: int = 0

    @property
    def notice(self) -> list[str]:
        """Its source, credit and terms, a line each."""
        lines = {"From": self.source, "Credit": self.credit, "Terms": self.terms}
        return [f"{label}: {text}" for label, text in lines.items() if text]


class Library:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.about = about_of(path)
        with _reading(path):
            arrays = file.mapped(path)
            words, self._entries, self._works = (
                blobs_in(arrays, name) for name in ("words", "entry", "work")
            )
            index = Index(**{name: arrays[name] for name in _INDEX}, words=words)
            self.shelf = Shelf(index, arrays["firsts"], arrays["kins"])

    @property
    def songs(self) -> Songs:
        """For `Melodies.identify`."""
        return Songs(self.shelf, lambda work: self.entry(work).song)

    def entry(self, work: int) -> Entry:
        with _reading(self.path):
            return Entry(**json.loads(self._entries.at(work)))

    def work(self, work: int) -> Work:
        with _reading(self.path):
            return Work.from_bytes(self._works.at(work))


def about_of(path: Path) -> About:
    with _reading(path):
        header, _ = file.header(path)
        require(header["version"] == VERSION)
        return About(**header["about"] | {"name": path.stem})


def library_file(about: About, works: Sequence[Packed]) -> bytes:
    shelf = Shelf.of([unpack_lines(it.lines) for it in works], [it.kin or n for n, it in enumerate(works)])
    arrays = {name: getattr(shelf.index, name) for name in _INDEX} | {
        "firsts": shelf.firsts,
        "kins": shelf.kins,
    }
    arrays |= arrays_of("words", shelf.index.words)
    for name in "entry", "work":
        arrays |= arrays_of(name, Blobs.of([getattr(it, name) for it in works]))
    counts = {"works": len(works), "voices": len(shelf.index)}
    return file.packed({"version": VERSION, "about": asdict(about) | counts}, arrays)


def arrays_of(name: str, blobs: Blobs) -> dict[str, np.ndarray]:
    return {f"{name} starts": blobs.starts, name: blobs.data}


def blobs_in(arrays: file.Arrays, name: str) -> Blobs:
    return Blobs(arrays[f"{name} starts"], arrays[name])


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, LookupError, TypeError, ValueError, InputError) as error:
        raise InputError(
            f"the library “{path.stem}” is damaged, or of another version: build it again"
        ) from error
