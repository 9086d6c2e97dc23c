"""Looking up books, pages, staves and their pixels, and the edits that leave staves alone."""

import json
import sqlite3
from collections.abc import Iterable
from dataclasses import fields, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from scoreseek.engine.folders import cache_folder
from scoreseek.engine.pages.records import HAS_TRUTH, Book, Page, PageStaff
from scoreseek.errors import InputError, decoding, require
from scoreseek.manuscript.sources import PageSource, load_page
from scoreseek.manuscript.sources.iiif import cached_path, is_address
from scoreseek.manuscript.sources.source import check_size
from scoreseek.manuscript.staff import Image, grey, resized
from scoreseek.store.database import Database

_BATCH = 200  # pages fetched at once, so that the window's own look-ups never wait long
_PAGES = "SELECT id, book, name, label, turns, width, height FROM pages"
_STAVES = "SELECT * FROM staves LEFT JOIN readings USING (id)"


def turned_page(source: PageSource, turns: int, width: int | None, height: int | None) -> Image:
    """At the size that its staves were found at, if they have been: a server may send another size later."""
    check_size(width or 0, height or 0)
    page = np.ascontiguousarray(np.rot90(load_page(source, cache_folder()), -turns))
    return resized(page, width, height) if width and height else page


def is_file(source: PageSource) -> bool:
    return not is_address(source.location)


def _source_of(stored: str) -> PageSource:
    with decoding("page's source"):
        source = PageSource(**json.loads(stored))
        require(all(type(getattr(source, field.name)) is field.type for field in fields(source)))
        return source


class Catalogue:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.downloads_freely = True
        self.asked_for: set[str] = set()  # otherwise, the only addresses that may be fetched
        self._image = lru_cache(maxsize=3)(lambda source, identity, *shape: turned_page(source, *shape))

    def __len__(self) -> int:
        return self.database.value("SELECT count(*) FROM pages")

    def written_staves(self) -> int:
        return self.database.value("SELECT count(*) FROM readings")

    def books(self) -> list[Book]:
        return [Book(*row) for row in self.database.rows("SELECT id, title FROM books ORDER BY id")]

    def all(self) -> list[Page]:
        """Book by book, in the order of adding."""
        pages: list[Page] = []
        batch = f"{_PAGES} WHERE id > ? ORDER BY id LIMIT {_BATCH}"
        while rows := self.database.rows(batch, [pages[-1].id if pages else 0]):
            pages += [Page(*row) for row in rows]
        return sorted(pages, key=lambda page: page.book)

    def page(self, id: int) -> Page:
        return Page(*self._row(_PAGES, id, "page"))

    def caption(self, page: int, *, with_book: bool = True) -> str:
        """The book's title and the folio label; nothing once the page is removed."""
        return (
            self.database.value(
                "SELECT iif(?, title || ', ', '') || iif(label = '', name, label) "
                "FROM pages JOIN books ON books.id = book WHERE pages.id = ?",
                [with_book, page],
            )
            or ""
        )

    def staves(self, page: int) -> list[PageStaff]:
        rows = self.database.rows(f"{_STAVES} WHERE page = ? ORDER BY position", [page])
        return [PageStaff.of(row) for row in rows]

    def staff(self, id: int) -> PageStaff:
        return PageStaff.of(self._row(_STAVES, id, "staff"))

    def known_staves(self) -> list[PageStaff]:
        """Those with a transcription or a confirmed reading, in reading order."""
        rows = self.database.rows(f"{_STAVES} WHERE written AND {HAS_TRUTH} ORDER BY page, position")
        return [PageStaff.of(row) for row in rows]

    def judged_staves(self) -> list[PageStaff]:
        """The known staves, and the written ones that their page's transcription has no line for."""
        unlisted = "corrected IS NULL AND page IN (SELECT id FROM pages WHERE transcription != '')"
        rows = self.database.rows(
            f"{_STAVES} WHERE written AND ({HAS_TRUTH} OR {unlisted}) ORDER BY page, position"
        )
        return [PageStaff.of(row) for row in rows]

    def unknown_staves(self, book: int | None = None) -> list[int]:
        """The ids of the other written staves."""
        rows = self.database.rows(
            f"SELECT id FROM staves JOIN readings USING (id) WHERE NOT {HAS_TRUTH} "
            "AND page IN (SELECT id FROM pages WHERE book = ifnull(?, book))",
            [book],
        )
        return [id for (id,) in rows]

    def source(self, page: int) -> PageSource:
        """Where the page is now: a file that has left its place is looked for beside the project."""
        return self._located(*self._row("SELECT source, nearby FROM pages", page, "page"))

    def sources(self) -> dict[int, PageSource]:
        """The same for every page."""
        rows = self.database.rows("SELECT id, source, nearby FROM pages ORDER BY book, id")
        return {page: self._located(stored, nearby) for page, stored, nearby in rows}

    def is_withheld(self, source: PageSource) -> bool:
        """Whether loading the page would call on a server that the user has not agreed to."""
        if self.downloads_freely or is_file(source) or source.location in self.asked_for:
            return False
        return not cached_path(source.location, cache_folder()).exists()

    def withheld(self) -> list[str]:
        """The addresses of such pages."""
        return [source.location for source in self._remote().values() if self.is_withheld(source)]

    def image(self, page: int) -> Image:
        """The turned page, grey or RGB. Do not write to it: the last few are kept."""
        source = self.source(page)
        if is_file(source) and not Path(source.location).exists():
            raise InputError(f"the image {source.location} is missing: relink it")
        if self.is_withheld(source):
            raise InputError("the page is not downloaded: choose Manuscripts › Read the remaining pages")
        return self._image(
            source, *self._row("SELECT identity, turns, width, height FROM pages", page, "page")
        )

    def strip(self, staff: PageStaff) -> Image:
        """The staff as recognisers see it."""
        return staff.geometry.to_read(grey(self.image(staff.page)))

    def relabel(self, page: int, label: str) -> None:
        with self.database.transaction("Change folio label") as sql:
            sql.execute("UPDATE pages SET label = ? WHERE id = ?", [label.strip(), page])

    def rename_book(self, book: int, title: str) -> None:
        with self.database.transaction("Rename book") as sql:
            sql.execute("UPDATE books SET title = ? WHERE id = ?", [title.strip(), book])

    def remove(self, pages: Iterable[int], *, undoable: bool = True) -> None:
        """From the project only: image files are never touched."""
        with self.database.transaction("Remove pages" if undoable else None) as sql:
            sql.executemany("DELETE FROM pages WHERE id = ?", [(page,) for page in pages])
            sql.execute("DELETE FROM books WHERE id NOT IN (SELECT book FROM pages)")

    def _located(self, stored: str, nearby: str | None) -> PageSource:
        source = _source_of(stored)
        if nearby and not Path(source.location).exists() and (self.database.path.parent / nearby).exists():
            return replace(source, location=str((self.database.path.parent / nearby).resolve()))
        return source

    def _remote(self) -> dict[int, PageSource]:
        rows = self.database.rows("SELECT id, source FROM pages WHERE source LIKE '%://%'")
        return {page: source for page, stored in rows if not is_file(source := _source_of(stored))}

    def _row(self, select: str, id: int, kind: str) -> sqlite3.Row:
        rows = self.database.rows(f"{select} WHERE id = ?", [id])
        if not rows:
            raise InputError(f"that {kind} is no longer in the project")
        return rows[0]
