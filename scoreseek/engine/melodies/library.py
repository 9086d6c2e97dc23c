"""The stored melodies: adding, listing and editing them. Every edit can be undone."""

import hashlib
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from numbers import Integral
from pathlib import Path
from typing import Any

from scoreseek.engine.melodies.adding import Added, Addition
from scoreseek.engine.melodies.exports import SCORE_FORMATS, export_stored, score_paths
from scoreseek.engine.melodies.fields import fields_of, overlaid
from scoreseek.engine.melodies.filing import song_of_title
from scoreseek.engine.melodies.importing import READER_VERSION, prepare
from scoreseek.engine.melodies.loading import Loader
from scoreseek.engine.melodies.parts import Parts, save_parts
from scoreseek.engine.melodies.records import (
    pack_choices,
    pack_features,
    pack_fields,
    plain,
    unpack_choices,
    unpack_fields,
)
from scoreseek.engine.melodies.subjects import OpenMelody, Subject, as_work, is_path
from scoreseek.engine.processes import shared_out
from scoreseek.errors import Failure, InputError
from scoreseek.melody.files.streams import Stream, is_stream
from scoreseek.melody.interpret import NO_CHOICES, interpret
from scoreseek.melody.labels import read_labels
from scoreseek.melody.model import Choices, Melody
from scoreseek.melody.ranking.features import Features
from scoreseek.melody.streams import stream_of
from scoreseek.melody.trees import BarTrees
from scoreseek.notation.work import Work
from scoreseek.progress import Progress, silent, tracked
from scoreseek.store.database import Database
from scoreseek.store.melodies import MelodyTables
from scoreseek.text import one_line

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
        self.parts = Parts(self._tables)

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
        songs: dict[str, list[Variation]] = {}
        for variation in self.variations():
            songs.setdefault(variation.song or "", []).append(variation)
        # Plain texts are sorted much sooner than pairs, and no other thread runs meanwhile.
        names = sorted(songs, key=lambda name: f"{name.casefold()}\0{name}")
        return [Song(name, tuple(songs[name])) for name in names]

    def variation(self, id: int) -> Variation:
        """Its song, name, file and fold."""
        return Variation(*self._rows.row(id, *_COLUMNS))

    def work(self, id: int) -> Work:
        """All the parts, as their file gave them."""
        return Work.from_bytes(self._rows.row(id, "piece")[0])

    def choices(self, id: int) -> Choices:
        """The part, key, metre and pickup that the user has chosen."""
        return unpack_choices(self._rows.row(id, "choices")[0])

    def metadata(self, id: int) -> dict[str, str]:
        """What its file says about it, such as "composer", the other columns of its label, and any edits."""
        return overlaid(fields_of(self.work(id)), *map(unpack_fields, self._rows.row(id, "fields", "edits")))

    def fields(self, id: int) -> dict[str, str]:
        """The other columns of its label and the user's edits alone."""
        return overlaid(*map(unpack_fields, self._rows.row(id, "fields", "edits")))

    def open(self, subject: Subject, choices: Choices | None = None) -> OpenMelody:
        """A melody with its work and trees. `choices` replace any that it has, and are not stored."""
        if isinstance(subject, OpenMelody):
            if choices is None or not subject.work:
                return subject
            return replace(subject, melody=interpret(subject.work, choices), choices=choices)
        if isinstance(subject, Melody):
            if not subject.notes:
                raise InputError("the melody has no notes")
            return OpenMelody(subject, subject.title)
        if isinstance(subject, Integral):
            id, song, name, piece, stored = self._rows.row(
                int(subject), "id", "song", "name", "piece", "choices"
            )
            work, choices = Work.from_bytes(piece), choices or unpack_choices(stored)
            return OpenMelody(interpret(work, choices), name, work, choices, id, song)
        work, choices = as_work(subject), choices or NO_CHOICES
        return OpenMelody(interpret(work, choices), work.title, work, choices)

    def melody(self, subject: Subject) -> Melody:
        """The one voice that is ranked, in whole bars. Times are in quarter notes."""
        return self.open(subject).melody

    def trees(self, subject: Subject) -> BarTrees:
        """One for each bar. `str(tree)` is its bracket form, and a notebook draws them."""
        return self.open(subject).trees

    def stream(self, subject: Subject, *, all_parts: bool = False) -> Stream:
        """A music21 score of the melody as it is ranked, or of the whole work that it is from."""
        opened = self.open(subject)
        return stream_of(opened.work if all_parts and opened.work else opened.melody)

    def export(
        self,
        format: str,
        folder: str | Path,
        progress: Progress = silent,
        *,
        melody_only: bool = False,
        overwrite: bool = False,
        workers: int = 1,
    ) -> list[Path | Failure]:
        """Write every work as "musicxml" or "midi", in a sub-folder for each song, and give each file's path.

        With `melody_only`, it is the melody as it is ranked, under the user's choices.
        `workers` is as in `add`.
        """
        if format not in SCORE_FORMATS:
            raise InputError(f"the format must be {' or '.join(SCORE_FORMATS)}")
        variations = self.variations()
        paths = score_paths(Path(folder), [(v.song, v.name) for v in variations], format)
        rows = [self._rows.row(variation.id, "piece", "choices") for variation in variations]
        tasks = [
            partial(export_stored, path, piece, choices if melody_only else None, overwrite)
            for path, (piece, choices) in zip(paths, rows, strict=True)
        ]
        return shared_out(tasks, workers, progress, "Writing melodies")

    def add(
        self,
        paths: Subject | Iterable[Subject],
        labels: str | Path | None = None,
        progress: Progress = silent,
        *,
        song: str | None = None,
        no_songs: bool = False,
        workers: int = 1,
    ) -> Added:
        """Add files and folders, or melodies in any other form, one or several.

        The song comes from `labels`, else `song`, else a file's sub-folder, else the title; with `no_songs`,
        from the first two alone. A file that is there already, even if edited or moved, takes its old self's
        place. With more than one worker, a long job starts processes, so a script must keep its code under
        `if __name__ == "__main__"`.
        """
        lone = isinstance(paths, str) or is_stream(paths) or not isinstance(paths, Iterable)
        subjects: list[Any] = [paths] if lone else list(paths)  # type: ignore[arg-type]
        files = [subject for subject in subjects if is_path(subject, in_doubt=True)]
        loose = [self.open(subject) for subject in subjects if not is_path(subject, in_doubt=True)]
        rows, song = read_labels(Path(labels)) if labels else [], song and self._song(song)
        added = Addition(self._tables, self._loader, files, rows).run(song, no_songs, workers, progress)
        for choices, alike in groupby(loose, lambda opened: opened.choices):
            works = [(opened.title, opened.work or as_work(opened.melody)) for opened in alike]
            pieces = [
                (song or (None if no_songs else song_of_title(work)), name, work) for name, work in works
            ]
            more = self.add_pieces(pieces, progress, choices=choices)
            added = replace(
                added, ids=added.ids + more.ids, already_there=added.already_there + more.already_there
            )
        return added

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
            (song if song is None else self._song(song), name, prepare(work, interpret(work, choices)))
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
                    save_parts(self._tables, ids[-1], item.piece, item.parts)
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
        """Give a variation another name. Its song stays."""
        with self._edit("Rename variation"):
            self._rows.update(id, name=_named(name))

    def set_field(self, ids: Iterable[int], field: str, text: str) -> None:
        """Give melodies a field, or with no text take it away. "name" renames them, and "song" moves them."""
        field, text = _named(field), one_line(plain(text))
        key = field.casefold()
        if key in ("file", "fold"):
            raise InputError(
                f"a melody's {key} cannot be edited: it comes from the files and labels that are added"
            )
        with self._edit(f"Change {field}"):
            for id in ids:
                if key == "name":
                    self.rename(id, text)
                elif key == "song":
                    self.move([id], text or None)
                else:
                    edits = unpack_fields(self._rows.row(id, "edits")[0])
                    others = {name: value for name, value in edits.items() if name.casefold() != key}
                    self._rows.update(id, edits=pack_fields(others | {field: text}))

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
        """From the project only: their files stay."""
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
