"""The stored melodies: adding, listing and editing them. Every edit can be undone."""

import hashlib
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from scoreseek.engine.melodies.adding import Added, Addition
from scoreseek.engine.melodies.importing import READER_VERSION, prepare
from scoreseek.engine.melodies.loading import Loader
from scoreseek.engine.melodies.records import pack_choices, pack_features, plain, unpack_choices
from scoreseek.errors import InputError
from scoreseek.melody.interpret import NO_CHOICES, interpret
from scoreseek.melody.labels import read_labels
from scoreseek.melody.model import Choices, Melody
from scoreseek.melody.ranking.features import Features
from scoreseek.notation.work import Work
from scoreseek.progress import Progress, silent, tracked
from scoreseek.store.database import Database
from scoreseek.store.melodies import MelodyTables

_COLUMNS = "id", "song", "name", "source", "fold"


@dataclass(frozen=True)
class Variation:
    """A melody of the project, as it is listed."""

    id: int
    song: str | None  # None if it belongs to no song
    name: str
    source: str  # the file that it came from, or a remark such as "typed"
    fold: int | None  # from the labels


@dataclass(frozen=True)
class Song:
    """A name, and the melodies that are variations of it."""

    name: str
    variations: tuple[Variation, ...]


class Library:
    def __init__(self, database: Database) -> None:
        self._tables = MelodyTables(database)
        self._rows, self._edit = self._tables.melodies, database.transaction
        self._loader = Loader(self._tables)

    def __len__(self) -> int:
        return self._tables.count()

    def variations(self) -> list[Variation]:
        """Every melody, in the order of adding."""
        return [Variation(*row) for row in self._rows.all(*_COLUMNS)]

    def songs(self) -> list[Song]:
        """By name, and within a song in the order of adding. Melodies that belong to none are left out."""
        return [song for song in self.groups() if song.name]

    def groups(self) -> list[Song]:
        """The songs, and before them any melodies that belong to none, under the name ""."""
        ordered = sorted(self.variations(), key=lambda v: ((v.song or "").casefold(), v.song or ""))
        return [Song(name or "", tuple(group)) for name, group in groupby(ordered, lambda v: v.song)]

    def variation(self, id: int) -> Variation:
        return Variation(*self._rows.row(id, *_COLUMNS))

    def work(self, id: int) -> Work:
        """All the parts, as their file gave them."""
        return Work.from_bytes(self._rows.row(id, "piece")[0])

    def choices(self, id: int) -> Choices:
        """The part, key, metre and pickup that the user has chosen."""
        return unpack_choices(self._rows.row(id, "choices")[0])

    def melody(self, id: int) -> Melody:
        """The one voice that is ranked, in whole bars."""
        return interpret(self.work(id), self.choices(id))

    def add(
        self,
        paths: Iterable[str | Path],
        labels: str | Path | None = None,
        progress: Progress = silent,
        *,
        song: str | None = None,
        no_songs: bool = False,
        workers: int = 1,
    ) -> Added:
        """Add files and folders. The song comes from `labels`, else `song`, its sub-folder or its title.

        With `no_songs`, folders and titles give none. A file that is there already, even if edited or moved,
        takes its old self's place. With more than one worker, a long job starts processes, so a script must
        keep its code under `if __name__ == "__main__"`.

        >>> added = project.melodies.add(["tunes"], labels="labels.csv")  # doctest: +SKIP
        >>> len(added.ids), added.failures  # doctest: +SKIP
        (360, ())
        """
        addition = Addition(self._tables, self._loader, paths, read_labels(Path(labels)) if labels else [])
        return addition.run(song and self._song(song), no_songs, workers, progress)

    def add_pieces(
        self,
        pieces: Iterable[tuple[str | None, str, Work]],
        progress: Progress = silent,
        *,
        source: str = "",
        choices: Choices = NO_CHOICES,
    ) -> Added:
        """Add (song, name, work) triples that come from no file. The song may be None."""
        items = [
            (song if song is None else _named(song), name, prepare(work, interpret(work, choices)))
            for song, name, work in tracked(list(pieces), progress, "Adding melodies")
        ]
        ids, chosen = [], pack_choices(choices)
        with self._edit("Add melodies"):
            for song, name, item in items:
                digest = hashlib.sha256(f"{song}\n{name}\n".encode() + item.piece).hexdigest()
                if not self._rows.ids(digest=digest):
                    origin = {"source": source, "digest": digest, "reader": READER_VERSION}
                    ids.append(
                        self._rows.insert(song=song, name=name, choices=chosen, piece=item.piece, **origin)
                    )
                    self._loader.save(ids[-1], item.piece, chosen, item.features)
        return Added(tuple(ids), len(items) - len(ids))

    def set_choices(self, id: int, choices: Choices) -> None:
        """Take another part, key, metre or pickup for a melody."""
        piece, chosen = self._rows.row(id, "piece")[0], pack_choices(choices)
        features = pack_features(Features.of(interpret(Work.from_bytes(piece), choices)))
        with self._edit("Change part, key or bars"):
            self._rows.update(id, choices=chosen)
            self._loader.save(id, piece, chosen, features)

    def move(self, ids: Iterable[int], song: str | None) -> None:
        """To a song that exists, to a new one, or with None out of any."""
        name = None if song is None else self._song(song)
        with self._edit("Move to song" if name else "Remove from song"):
            for id in ids:
                self._rows.update(id, song=name)

    def rename(self, id: int, name: str) -> None:
        with self._edit("Rename variation"):
            self._rows.update(id, name=_named(name))

    def rename_song(self, song: str, name: str) -> None:
        """Taking the name of another song merges the two."""
        with self._edit("Rename song"):
            self.merge([song], name)

    def merge(self, songs: Iterable[str], into: str) -> None:
        """`into` is one of the songs, or a new name."""
        with self._edit("Merge songs"):
            name = self._song(into)
            for song in songs:
                self._tables.rename_song(song if self._rows.ids(song=song) else self._song(song), name)

    def delete(self, ids: Iterable[int]) -> None:
        with self._edit("Delete melodies"):
            self._rows.delete(ids)

    def _song(self, name: str) -> str:
        """As the project spells it: format 1 kept accents in whichever form they came."""
        name = _named(name)
        decomposed = unicodedata.normalize("NFD", name)
        return decomposed if decomposed != name and self._rows.ids(song=decomposed) else name


def _named(name: str) -> str:
    if not plain(name):
        raise InputError("a name cannot be empty")
    return plain(name)
