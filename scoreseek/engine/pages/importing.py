"""Entering pages in the catalogue, and finding their files again after a move. No pixels are read."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path

from scoreseek.engine.pages.catalogue import Catalogue, is_file
from scoreseek.errors import Failure, InputError
from scoreseek.manuscript.sources import PageSource, page_sources
from scoreseek.manuscript.transcription import format_transcription, read_transcription
from scoreseek.progress import Progress, tracked


@dataclass(frozen=True)
class Added:
    new: tuple[int, ...]
    already_there: tuple[int, ...]
    failures: tuple[Failure, ...]
    warnings: tuple[Failure, ...] = ()  # about pages that were added all the same


@dataclass(frozen=True)
class _Entry:
    source: PageSource
    origin: str
    identity: str
    transcription: str | None


def enter(catalogue: Catalogue, locations: Iterable[str | Path], progress: Progress) -> Added:
    """A page that is already there keeps its staves, and takes its present place and transcription."""
    entries, failures = _entries(locations, progress)
    catalogue.asked_for |= {entry.source.location for entry in entries}
    new, already_there = [], []
    with catalogue.database.transaction() as sql:
        known: dict[object, int] = {}
        sources = catalogue.sources()
        for page, identity in catalogue.database.rows("SELECT id, identity FROM pages"):
            source = sources[page]
            known[identity] = known[source.location, source.number, source.canvas] = page
        for entry in entries:
            place = entry.source.location, entry.source.number, entry.source.canvas
            page = known.get(place) or known.get(entry.identity)
            if page is None:
                page = known[entry.identity] = _insert(sql, entry)
                new.append(page)
            else:
                already_there.append(page)
            _refresh(sql, page, entry)
            _set_source(catalogue, page, entry.source)
    return Added(tuple(new), tuple(already_there), tuple(failures))


def missing_pages(catalogue: Catalogue) -> list[int]:
    sources = catalogue.sources().items()
    return [page for page, source in sources if is_file(source) and not Path(source.location).exists()]


def relink(catalogue: Catalogue, folder: Path, progress: Progress) -> int:
    """Look under `folder` for the missing images, by their content. Returns how many pages were found."""
    wanted = {
        catalogue.database.value("SELECT identity FROM pages WHERE id = ?", [page]): page
        for page in missing_pages(catalogue)
    }
    suffixes = {Path(catalogue.source(page).location).suffix.lower() for page in wanted.values()}
    files = [path for path in folder.rglob("*") if path.suffix.lower() in suffixes and path.is_file()]
    found = {_digest(path): path for path in tracked(files, progress, "Looking for images")}
    relinked = {
        page: found[digest]
        for identity, page in wanted.items()
        if (digest := identity.partition(":")[0]) in found
    }
    with catalogue.database.transaction("Relink images"):
        for page, path in relinked.items():
            _set_source(catalogue, page, replace(catalogue.source(page), location=str(path.absolute())))
    return len(relinked)


def _entries(locations: Iterable[str | Path], progress: Progress) -> tuple[list[_Entry], list[Failure]]:
    listed = [(str(location), item) for location in locations for item in page_sources(location)]
    entries, failures, digest = [], [], cache(_digest)
    for location, item in tracked(listed, progress, "Listing pages"):
        if isinstance(item, Failure):
            failures.append(item)
        elif is_file(item):
            entries.append(_file_entry(item, digest, failures))
        else:
            entries.append(_Entry(item, location, f"{item.canvas} {item.location}", None))
    return entries, failures


def _file_entry(source: PageSource, digest: Callable[[Path], str], failures: list[Failure]) -> _Entry:
    path, transcription = Path(source.location), None
    beside = path.parent / f"{source.name}.agnostic"
    try:
        if beside.is_file():
            transcription = format_transcription(read_transcription(beside))
    except (InputError, OSError) as error:
        failures.append(Failure(str(beside), str(error)))
    origin = path if "/" in source.name else path.parent
    return _Entry(source, str(origin), f"{digest(path)}:{source.name}", transcription)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _insert(sql: sqlite3.Connection, entry: _Entry) -> int:
    source = entry.source
    sql.execute("INSERT OR IGNORE INTO books (origin, title) VALUES (?, ?)", [entry.origin, source.book])
    return sql.execute(
        "INSERT INTO pages (book, identity, name, label, source) "
        "SELECT id, ?, ?, ?, '' FROM books WHERE origin = ? RETURNING id",
        [entry.identity, source.name, source.label or source.name, entry.origin],
    ).fetchone()[0]


def _refresh(sql: sqlite3.Connection, page: int, entry: _Entry) -> None:
    """Have the page indexed again if its image or its transcription has changed."""
    sql.execute(
        "UPDATE pages SET identity = ?1, width = NULL, height = NULL WHERE id = ?2 AND identity != ?1",
        [entry.identity, page],
    )
    retranscribed = sql.execute(
        "UPDATE pages SET transcription = ?1 WHERE id = ?2 AND transcription != ?1",
        [entry.transcription, page],
    )
    if retranscribed.rowcount:
        sql.execute(
            "UPDATE readings SET model = '' WHERE id IN (SELECT id FROM staves WHERE page = ?)", [page]
        )


def _set_source(catalogue: Catalogue, page: int, source: PageSource) -> None:
    folder = catalogue.database.path.parent
    same_drive = is_file(source) and Path(source.location).drive == folder.drive
    nearby = Path(os.path.relpath(source.location, folder)).as_posix() if same_drive else None
    with catalogue.database.transaction() as sql:
        sql.execute(
            "UPDATE pages SET source = ?, nearby = ? WHERE id = ?", [json.dumps(asdict(source)), nearby, page]
        )
