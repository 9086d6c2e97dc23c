"""Entering pages in the catalogue. No pixels are read: a page is known by the content of its file."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from scoreseek.engine.pages.catalogue import Catalogue
from scoreseek.engine.pages.files import beside, digest_of, file_digest, is_file, is_missing
from scoreseek.engine.pages.indexing import ADDING
from scoreseek.engine.pages.records import source_of
from scoreseek.errors import Failure, InputError
from scoreseek.manuscript.sources import PageSource, page_sources, reading_order, transcription_of
from scoreseek.manuscript.transcription import Transcription
from scoreseek.progress import Progress, tracked

_FOLDER = re.compile(r"[^./]/")  # in a relative path: a folder that keeps its name when the project moves


@dataclass(frozen=True)
class Added:
    """What came of adding pages. The numbers are ids."""

    new: tuple[int, ...]
    already_there: tuple[int, ...]  # perhaps under another name
    failures: tuple[Failure, ...]
    warnings: tuple[Failure, ...] = ()  # about pages that were added all the same
    changed: tuple[int, ...] = ()  # those of `already_there` that have another image now


@dataclass(frozen=True)
class _File:
    """One page of a file or a manifest, as it was offered or as the project knows it."""

    source: PageSource
    digest: str
    transcription: str = ""

    @property
    def content(self) -> Hashable:
        return (self.digest, self.source.number) if is_file(self.source) else self.digest

    @property
    def copy_key(self) -> Hashable:
        """Equal for a page and its copy in another folder."""
        return self.content, self.source.name

    @property
    def holder(self) -> str:
        """Whatever else is offered under this name has taken the page's place."""
        return self.source.location if is_file(self.source) else self.source.canvas or self.source.location

    @property
    def place(self) -> Hashable:
        return (self.holder, self.source.number) if is_file(self.source) else self.holder


@dataclass(frozen=True, kw_only=True)
class _Known(_File):
    id: int
    book: int
    aside: bool
    origins: frozenset[str]  # where it lies, and where it would lie had it been copied with the project

    @property
    def has_left(self) -> bool:
        return self.aside or digest_of(self.source) != self.digest


def enter(catalogue: Catalogue, locations: Iterable[str | Path], progress: Progress) -> Added:
    """A known page keeps its staves wherever it has moved. One whose image was replaced is set aside."""
    offered, failures = _offered(locations, progress)
    catalogue.asked_for |= {file.source.location for file in offered}
    with catalogue.database.transaction(ADDING):
        known = _known(catalogue, offered)
        same, copies = _matches(offered, known)
        books = _books(catalogue, offered, known, same, copies)
        holders, claimed = {file.holder for file in offered}, set(same.values())
        replaced = [page for page in known if page.holder in holders and not (page.aside or page in claimed)]
        freed = {page.place: page.id for page in replaced if not _set_aside(catalogue, page.id)}
        taken = {page.place for page in replaced}
        new: list[int] = []
        already_there: list[int] = []
        changed: list[int] = []
        inserted: dict[Hashable, int] = {}
        for file in offered:
            if page := same.get(file):
                _refresh(catalogue, page.id, file, books[file.source.origin])
                already_there.append(page.id)
            elif id := copies[file].id if file in copies else inserted.get(file.copy_key):
                if file.transcription:
                    _transcribe(catalogue, id, file.transcription)
                already_there.append(id)
            else:
                id = _insert(catalogue, file, books[file.source.origin], freed.pop(file.place, None))
                inserted[file.copy_key] = id
                (changed if file.place in taken else new).append(id)
        catalogue.tables.delete_empty_books()
        for book in set(books.values()):
            put_in_order(catalogue, book)
    return Added(tuple(new), (*already_there, *changed), tuple(failures), changed=tuple(changed))


def put_in_order(catalogue: Catalogue, book: int) -> None:
    rows = catalogue.tables.pages.rows("id", "source", book=book, aside=False)
    for position, (page, _) in enumerate(sorted(rows, key=lambda row: reading_order(source_of(row[1]))), 1):
        catalogue.tables.pages.update(page, position=position)


def relink(catalogue: Catalogue, place: Path, progress: Progress) -> int:
    """Returns how many pages were found."""
    wanted = [page for page in _known(catalogue) if is_missing(page.source) and not page.aside]
    lost = {page.digest: Path(page.source.location) for page in wanted}
    suffixes = {path.suffix.lower() for path in lost.values()}
    if place.is_dir():
        files = [*place.rglob("*")]
    else:
        old = lost.get(file_digest(place) or "")
        moved = [_moved_alike(path, old, place) for path in lost.values()] if old else []
        files = [place, *moved, *place.parent.glob("*")]
    found: dict[str, Path] = {}
    files = [path for path in dict.fromkeys(files) if path == place or path.suffix.lower() in suffixes]
    for path in tracked(files, progress, "Looking for images"):
        if len(found) < len(lost) and (digest := file_digest(path)) and digest in lost:
            found.setdefault(digest, path)
    relinked = [page for page in wanted if page.digest in found]
    with catalogue.database.transaction("Relink images"):
        for page in relinked:
            catalogue.place(page.id, replace(page.source, location=str(found[page.digest].absolute())))
    return len(relinked)


def _moved_alike(path: Path, old: Path, new: Path) -> Path:
    """Where a file would be, had it moved together with the one that went from `old` to `new`."""
    for before, after in zip(old.parents, new.absolute().parents, strict=False):
        if path.is_relative_to(before):
            return after / path.relative_to(before)
    return path


def _offered(locations: Iterable[str | Path], progress: Progress) -> tuple[list[_File], list[Failure]]:
    listed = [item for location in locations for item in page_sources(location)]
    files, failures = {}, []
    for item in tracked(listed, progress, "Listing pages"):
        if isinstance(item, Failure):
            failures.append(item)
        elif digest := digest_of(item):
            file = _File(item, digest, _transcription(item, failures))
            files[file.place, file.content] = file
        else:
            failures.append(Failure(item.location, "the file cannot be opened"))
    return list(files.values()), failures


def _transcription(source: PageSource, failures: list[Failure]) -> str:
    cited = source.location
    try:
        if found := transcription_of(source):
            data, cited = found
            return str(Transcription.from_bytes(data))
    except InputError as error:
        failures.append(Failure(cited, str(error)))
    return ""


def _known(catalogue: Catalogue, offered: Sequence[_File] | None = None) -> list[_Known]:
    """Looking for every file of a large project is slow, so `offered` narrows it to the likely books."""
    rows = catalogue.tables.pages.all("id", "book", "aside", "digest", "source", "nearby")
    if offered is not None:
        digests = {file.digest for file in offered}
        names = {json.dumps(Path(file.source.origin).name)[1:-1] for file in offered}  # as they are stored
        books = {
            book
            for _, book, _, digest, source, nearby in rows
            if digest in digests or not _FOLDER.search(nearby or "") or any(name in source for name in names)
        }
        rows = [row for row in rows if row["book"] in books]
    known, folder = [], catalogue.database.path.parent
    for row in rows:
        source = catalogue.source_in(row)
        origins = frozenset(it.origin for it in (source, beside(source, row["nearby"], folder)))
        known.append(_Known(source, row["digest"], id=row[0], book=row[1], aside=row[2], origins=origins))
    return known


def _matches(
    offered: Sequence[_File], known: Sequence[_Known]
) -> tuple[dict[_File, _Known], dict[_File, _Known]]:
    """The known page that each file is, and else the one that it is a copy of."""
    alike: defaultdict[Hashable, list[_Known]] = defaultdict(list)
    for page in sorted(known, key=lambda page: page.aside):
        alike[page.content].append(page)
    same: dict[_File, _Known] = {}
    rules: list[Callable[[_File, _Known], bool]] = [
        lambda file, page: page.place == file.place,
        lambda file, page: page.source.name == file.source.name and page.has_left,
        lambda file, page: page.has_left,
    ]
    claimed: set[int] = set()
    for rule in rules:
        for file in offered:
            free = (page for page in alike[file.content] if page.id not in claimed)
            if file not in same and (found := next((page for page in free if rule(file, page)), None)):
                same[file] = found
                claimed.add(found.id)
    copies = {
        file: page
        for file in offered
        for page in alike[file.content]
        if file not in same
        and page.source.name == file.source.name
        and (page.id in claimed or not page.aside)
    }
    return same, copies


def _books(
    catalogue: Catalogue,
    offered: Sequence[_File],
    known: Sequence[_Known],
    same: dict[_File, _Known],
    copies: dict[_File, _Known],
) -> dict[str, int]:
    """Each origin's book: the one that lies there, else the one that it mostly holds, else a new one."""
    moved = {page.id for file, page in same.items() if page.place != file.place}
    lying = {origin: page.book for page in known[::-1] if page.id not in moved for origin in page.origins}
    at_place = {page.place: page for page in known}
    sizes = Counter(page.book for page in known)
    by_origin: defaultdict[str, list[_File]] = defaultdict(list)
    for file in offered:
        by_origin[file.source.origin].append(file)
    books: dict[str, int] = {}
    made: dict[Hashable, int] = {}
    for origin, files in by_origin.items():
        pages = (same.get(file) or copies.get(file) or at_place.get(file.place) for file in files)
        held = Counter(page.book for page in pages if page)
        held.update(made[file.copy_key] for file in files if file.copy_key in made)
        mostly = (
            book
            for book, count in held.most_common()
            if 2 * count > min(len(files), sizes[book] or len(files))
        )
        book = (
            lying.get(origin)
            or next(mostly, None)
            or catalogue.tables.books.insert(title=files[0].source.book)
        )
        made |= {file.copy_key: book for file in files}
        books[origin] = book
    return books


def _set_aside(catalogue: Catalogue, page: int) -> bool:
    """Returns False if the page held none of the user's work, and was deleted instead."""
    if has_work := catalogue.tables.pages.row(page, "has_work")[0]:
        catalogue.tables.pages.update(page, aside=True)
    else:
        catalogue.tables.pages.delete([page])
    return has_work


def _insert(catalogue: Catalogue, file: _File, book: int, id: int | None) -> int:
    id = catalogue.tables.pages.insert(id=id, book=book, digest=file.digest, name="", label="", source="")
    _refresh(catalogue, id, file, book)
    return id


def _refresh(catalogue: Catalogue, page: int, file: _File, book: int) -> None:
    table, source = catalogue.tables.pages, file.source
    labelled, label, aside, to_find = table.row(page, "labelled", "label", "aside", "to_find")
    label = label if labelled else source.label or source.name
    # Some staves of a page that was set aside may have gone to another.
    table.update(page, book=book, name=source.name, label=label, aside=False, to_find=to_find or aside)
    catalogue.place(page, source)
    _transcribe(catalogue, page, file.transcription)


def _transcribe(catalogue: Catalogue, page: int, transcription: str) -> None:
    """The old transcription stops being truth at once. The new one is paired when the page is read again."""
    tables = catalogue.tables
    if tables.pages.row(page, "transcription")[0] != transcription:
        tables.pages.update(page, transcription=transcription, model="", warning="", unplaced="")
        for staff, transcribed in tables.staves.rows("id", "transcribed", page=page):
            if transcribed:
                tables.readings.update(staff, transcribed=None)
