"""The stored variations: adding, listing and editing them. Every edit can be undone."""

import hashlib
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from scoreseek.engine.melodies.importing import (
    Prepared,
    file_digest,
    find_files,
    match_labels,
    prepare,
    prepare_files,
)
from scoreseek.engine.melodies.records import pack_choices, pack_features, unpack_choices
from scoreseek.errors import Failure, InputError
from scoreseek.melody.interpret import NO_CHOICES, interpret
from scoreseek.melody.labels import read_labels
from scoreseek.melody.model import Choices, Melody
from scoreseek.melody.ranking.features import Features
from scoreseek.notation.work import Work
from scoreseek.progress import Progress, silent, tracked
from scoreseek.store.database import Database

_VARIATIONS = "SELECT id, song, name, source, fold FROM melodies"


@dataclass(frozen=True)
class Variation:
    id: int
    song: str
    name: str
    source: str
    fold: int | None


@dataclass(frozen=True)
class Song:
    name: str
    variations: tuple[Variation, ...]


@dataclass(frozen=True)
class Added:
    ids: tuple[int, ...]
    already_there: int = 0  # files or pieces that the project held before
    failures: tuple[Failure, ...] = ()
    unmatched_labels: tuple[str, ...] = ()  # names in the labels that match no file
    warnings: tuple[str, ...] = ()  # each begins with the name of its melody


class Library:
    def __init__(self, database: Database) -> None:
        self.database = database

    def __len__(self) -> int:
        return self.database.value("SELECT count(*) FROM melodies")

    def songs(self) -> list[Song]:
        """By name, and within a song in the order of adding."""
        rows = self.database.rows(f"{_VARIATIONS} ORDER BY song COLLATE NOCASE, song, id")
        variations = (Variation(*row) for row in rows)
        return [Song(name, tuple(group)) for name, group in groupby(variations, lambda v: v.song)]

    def variation(self, id: int) -> Variation:
        return Variation(*self._row(_VARIATIONS, id))

    def piece(self, id: int) -> Work:
        return Work.from_bytes(self._row("SELECT piece FROM melodies", id)[0])

    def choices(self, id: int) -> Choices:
        return unpack_choices(self._row("SELECT choices FROM melodies", id)[0])

    def melody(self, id: int) -> Melody:
        return interpret(self.piece(id), self.choices(id))

    def add(
        self,
        paths: Iterable[str | Path],
        labels: str | Path | None = None,
        progress: Progress = silent,
        *,
        song: str | None = None,
        workers: int = 1,
    ) -> Added:
        """Add files and folders. The song comes from `labels`, else `song`, its sub-folder or its title.

        A file that is already there is not read again, but takes its new labels. With more than one worker, a
        long job starts processes, so a script must keep its code under `if __name__ == "__main__"`.
        """
        rows = read_labels(Path(labels)) if labels else []
        files, failures = find_files(paths)
        stored = {digest for (digest,) in self.database.rows("SELECT digest FROM melodies")}
        matches = match_labels([file.path for file in files], rows)
        new, relabelled, already_there = {}, [], 0
        for file, label in zip(files, matches, strict=True):
            try:
                digest = file_digest(file.path)
            except OSError as error:
                failures.append(Failure(str(file.path), error.strerror or str(error)))
                continue
            if digest in stored or digest in new:
                already_there += 1
                relabelled += [(label.song or None, label.fold, digest)] if label else []
            else:
                new[digest] = file, label

        results = prepare_files([file.path for file, _ in new.values()], workers, progress)
        ids, warnings = [], []
        with self.database.transaction("Add melodies") as sql:
            sql.executemany(
                "UPDATE melodies SET song = ifnull(?, song), fold = ? WHERE digest = ?", relabelled
            )
            for (digest, (file, label)), items in zip(new.items(), results, strict=True):
                for item in items:
                    if isinstance(item, Failure):
                        failures.append(item)
                        continue
                    name = file.path.stem if len(items) == 1 else item.title
                    its_song = (label and label.song) or song or file.sub_folder or item.title
                    fields = its_song, name, str(file.path.absolute()), digest, label and label.fold
                    ids.append(_insert(sql, fields, NO_CHOICES, item))
                    warnings += [f"{name}: {warning}" for warning in item.warnings]
        matched = set(matches)
        unmatched = tuple(row.file for row in rows if row not in matched)
        return Added(tuple(ids), already_there, tuple(failures), unmatched, tuple(warnings))

    def add_pieces(
        self,
        pieces: Iterable[tuple[str, str, Work]],
        progress: Progress = silent,
        *,
        source: str = "",
        choices: Choices = NO_CHOICES,
    ) -> Added:
        """Add (song, name, piece) triples that come from no file."""
        items = [
            (_named(song), name, prepare(piece, interpret(piece, choices)))
            for song, name, piece in tracked(list(pieces), progress, "Adding melodies")
        ]
        ids = []
        with self.database.transaction("Add melodies") as sql:
            for song, name, item in items:
                digest = hashlib.sha256(f"{song}\n{name}\n".encode() + item.piece).hexdigest()
                if not self.database.rows("SELECT id FROM melodies WHERE digest = ?", [digest]):
                    ids.append(_insert(sql, (song, name, source, digest, None), choices, item))
        return Added(tuple(ids), len(items) - len(ids))

    def set_choices(self, id: int, choices: Choices) -> None:
        """Read a variation with another part, key, metre or pickup."""
        features = pack_features(Features.of(interpret(self.piece(id), choices)))
        with self.database.transaction("Change reading") as sql:
            sql.execute("UPDATE melodies SET choices = ? WHERE id = ?", [pack_choices(choices), id])
            sql.execute("UPDATE sketches SET forest = ?, line = ? WHERE id = ?", [*features, id])

    def move(self, ids: Iterable[int], song: str) -> None:
        """To a song that exists or to a new one."""
        self._edit(
            "Move to song", "UPDATE melodies SET song = ? WHERE id = ?", [(_named(song), i) for i in ids]
        )

    def rename(self, id: int, name: str) -> None:
        self._edit("Rename variation", "UPDATE melodies SET name = ? WHERE id = ?", [(_named(name), id)])

    def rename_song(self, song: str, name: str) -> None:
        """Taking the name of another song merges the two."""
        self._edit("Rename song", "UPDATE melodies SET song = ? WHERE song = ?", [(_named(name), song)])

    def merge(self, songs: Iterable[str], into: str) -> None:
        self._edit(
            "Merge songs", "UPDATE melodies SET song = ? WHERE song = ?", [(_named(into), s) for s in songs]
        )

    def delete(self, ids: Iterable[int]) -> None:
        self._edit("Delete melodies", "DELETE FROM melodies WHERE id = ?", [(id,) for id in ids])

    def _edit(self, label: str, statement: str, parameters: Sequence[Sequence[object]]) -> None:
        with self.database.transaction(label) as sql:
            sql.executemany(statement, parameters)

    def _row(self, select: str, id: int) -> sqlite3.Row:
        rows = self.database.rows(f"{select} WHERE id = ?", [id])
        if not rows:
            raise InputError("that melody is no longer in the project")
        return rows[0]


def _insert(sql: sqlite3.Connection, fields: Sequence[object], choices: Choices, item: Prepared) -> int:
    (id,) = sql.execute(
        "INSERT INTO melodies (song, name, source, digest, fold, choices, piece) "
        "VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id",
        [*fields, pack_choices(choices), item.piece],
    ).fetchone()
    sql.execute("INSERT INTO sketches VALUES (?, ?, ?)", [id, *item.features])
    return id


def _named(name: str) -> str:
    if not name.strip():
        raise InputError("a name cannot be empty")
    return name.strip()
