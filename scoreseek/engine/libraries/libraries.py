"""The libraries on this computer, and `project.libraries`: those that a project has turned on."""

import re
import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from pathlib import Path

from scoreseek.engine.folders import data_folder
from scoreseek.engine.libraries.building import build, workshop_of
from scoreseek.engine.libraries.library import About, Library, about_of
from scoreseek.engine.libraries.sources import KNOWN, Source, source_of
from scoreseek.engine.melodies.records import storable
from scoreseek.engine.melodies.voice_ranking import Songs
from scoreseek.errors import Failure, InputError
from scoreseek.progress import Progress, silent
from scoreseek.store.database import Database
from scoreseek.store.table import Table

_SUFFIX = ".library"


@dataclass(frozen=True)
class Built:
    about: About
    failures: tuple[Failure, ...] = ()  # the files that were left out


def all_libraries() -> list[About]:
    """Those that scoreseek knows of, and then the user's own. One that is not built has no works."""
    found = {name: source.about for name, source in KNOWN.items()}
    for name, path in _files().items():
        found.setdefault(name, About(name, name))
        with suppress(InputError):
            found[name] = about_of(path)
    return list(found.values())


def build_library(source: str | Path, progress: Progress = silent, *, workers: int = 1) -> Built:
    """From a known repertory's name, or from a folder. Only "jrp" and "1520s" use the network."""
    chosen = _source(source)
    path = _folder() / f"{chosen.about.name}{_SUFFIX}"
    try:
        (workshop := workshop_of(path)).mkdir(parents=True, exist_ok=True)
        batches, unread = chosen.gather(workshop, progress)
        _opened.cache_clear()  # Windows cannot replace a file that is mapped
        failures = build(path, chosen.about, batches, progress, workers)
    except OSError as error:
        raise InputError(f"{error.filename or path} cannot be used ({error.strerror})") from error
    finally:
        with suppress(OSError):
            workshop_of(path).rmdir()  # only if nothing in it is worth going on from
    return Built(about_of(path), (*unread, *failures))


def delete_library(name: str) -> None:
    """From this computer, with any unfinished build. What it was built from is not touched."""
    begun = {path.stem: path for path in _folder().glob(workshop_of(Path("*")).name)}
    if name not in _files() and name not in begun:
        raise InputError(f"no library called “{name}” is built")
    _opened.cache_clear()
    try:
        if name in begun:
            shutil.rmtree(begun[name])
        if name in _files():
            _files()[name].unlink()
    except OSError as error:
        raise InputError(f"the library “{name}” cannot be deleted ({error.strerror})") from error


class Libraries:
    """
    >>> project.libraries.add("palestrina").about.works
    1318
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._table = Table(database, "libraries", "library")

    def names(self) -> list[str]:
        """Of those that are turned on, whether or not this computer has them."""
        return [str(name) for (name,) in self._table.rows("name")]

    def missing(self) -> list[str]:
        """Those that are turned on, but not built on this computer."""
        return [name for name in self.names() if name not in _files()]

    def in_use(self) -> list[Library]:
        paths = (_files().get(name) for name in self.names())
        return [_opened(path, path.stat().st_mtime_ns) for path in paths if path]

    def songs(self) -> list[Songs]:
        """Of those in use, as `project.melodies.identify` takes them."""
        return [library.songs for library in self.in_use()]

    def add(
        self, source: str | Path, progress: Progress = silent, *, workers: int = 1, again: bool = False
    ) -> Built:
        """Turn a library on. It is first built if it is absent, if it is given by a path, or with `again`."""
        there = [it for it in all_libraries() if it.name == source and it.works and not again]
        built = Built(there[0]) if there else build_library(source, progress, workers=workers)
        self.turn_on([built.about.name])
        return built

    def turn_on(self, names: Iterable[str]) -> None:
        with self._database.transaction("Turn library on"):
            for name in sorted({*names} - {*self.names()}):
                self._table.insert(name=name)

    def turn_off(self, name: str) -> None:
        with self._database.transaction("Turn library off"):
            self._table.delete(self._table.ids(name=name))


def _folder() -> Path:
    return data_folder() / "libraries"


def _files() -> dict[str, Path]:
    """A name from a project or a command is only ever looked up here, and never made into a path."""
    return {path.stem: path for path in sorted(_folder().glob(f"*{_SUFFIX}"))}


@lru_cache(maxsize=64)
def _opened(path: Path, changed: int) -> Library:
    return Library(path)


def _source(source: str | Path) -> Source:
    """A folder keeps its library's name from one build to the next, and never takes another's."""
    if isinstance(source, str) and source in KNOWN:
        return KNOWN[source]
    libraries = all_libraries()
    path = Path(next((it.source for it in libraries if it.name == source and it.source), source))
    if not path.exists():
        raise InputError(f"it is neither a folder nor one of {', '.join(it.name for it in libraries)}")
    path = path.resolve()
    taken = {it.name: it.source for it in libraries if it.works or it.name in KNOWN}
    own = storable(str(path))
    stem = re.sub(r"\W+", "-", storable(path.stem).casefold()).strip("-")[:60] or "library"
    names = (stem + f"-{number}" * (number > 1) for number in count(1))
    earlier = [name for name, other in taken.items() if other == own]
    return source_of(path, earlier[0] if earlier else next(name for name in names if name not in taken))
