"""Looking up books, pages, staves and their pixels, and the edits that leave staves alone."""

import sqlite3
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from scoreseek.engine.folders import cache_folder
from scoreseek.engine.pages.files import is_file, is_missing, located, nearby_path, thumbnail, turned_page
from scoreseek.engine.pages.foliation import labels_from
from scoreseek.engine.pages.records import (
    BOOK_DETAILS,
    PAGE_COLUMNS,
    Book,
    Checking,
    Page,
    PageStaff,
    geometry_of,
    packed_source,
    source_of,
)
from scoreseek.errors import InputError
from scoreseek.manuscript.sources import PageSource
from scoreseek.manuscript.sources.iiif import cached_path
from scoreseek.manuscript.staff import Image, Staff, grey
from scoreseek.store.database import Database
from scoreseek.store.manuscripts import ManuscriptTables
from scoreseek.text import one_line


class Catalogue:
    """Pages that are set aside are left out of every list but `set_aside`."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self.tables = ManuscriptTables(database)
        self.downloads_freely = True
        self.asked_for: set[str] = set()  # otherwise, the only addresses that may be fetched
        self._image = lru_cache(maxsize=3)(turned_page)

    def __len__(self) -> int:
        return self.tables.page_count()

    def written_staves(self) -> int:
        return self.tables.written_staff_count()

    def books(self) -> list[Book]:
        return [Book(*row) for row in self.tables.books.rows("id", "title", *BOOK_DETAILS)]

    def book(self, id: int) -> Book:
        return Book(*self.tables.books.row(id, "id", "title", *BOOK_DETAILS))

    def all(self) -> list[Page]:
        """Book by book, in reading order."""
        return [Page(*row[: len(PAGE_COLUMNS)]) for row in self.listing(*PAGE_COLUMNS)]

    def set_aside(self) -> list[Page]:
        """The pages whose images were replaced, and which hold work that no present page could take."""
        return [Page(*row) for row in self.tables.pages.rows(*PAGE_COLUMNS, aside=True)]

    def page(self, id: int) -> Page:
        return Page(*self.tables.pages.row(id, *PAGE_COLUMNS))

    def caption(self, page: int) -> str:
        """The book's title and the folio label."""
        found = self.page(page)
        return f"{self.book(found.book).title}, {found.label or found.name}"

    def staves(self, page: int) -> list[PageStaff]:
        """In reading order, the blank ones too."""
        return [PageStaff.of(row) for row in self.tables.staves.rows(page=page, by="position")]

    def staff(self, id: int) -> PageStaff:
        return PageStaff.of(self.tables.staves.row(id))

    def deleted_staves(self, page: int) -> list[Staff]:
        return [geometry_of(row) for row in self.tables.deleted_staves.rows(page=page)]

    def known_staves(self) -> list[PageStaff]:
        """Those with a transcription or a confirmed reading, in reading order."""
        return [PageStaff.of(row) for row in self.tables.known_staves()]

    def judged_staves(self) -> list[PageStaff]:
        """The known staves, and the written ones that their page's transcription has no line for."""
        return [PageStaff.of(row) for row in self.tables.known_staves(or_unlisted=True)]

    def unknown_staves(self, book: int | None = None) -> list[int]:
        """The ids of the other staves that are searched."""
        return self.tables.staves.ids(searched=True, known=False, **({"book": book} if book else {}))

    def unplaced_lines(self) -> dict[int, list[list[str]]]:
        """By page, the lines of its transcription that fit none of its staves."""
        rows = (row for row in self.listing("unplaced") if row["unplaced"])
        return {row["id"]: [line.split() for line in row["unplaced"].splitlines()] for row in rows}

    def source(self, page: int) -> PageSource:
        """Where the page is now."""
        return self.source_in(self.tables.pages.row(page, "source", "nearby"))

    def sources(self) -> dict[int, PageSource]:
        """The same for every page."""
        return {row["id"]: self.source_in(row) for row in self.listing("source", "nearby")}

    def missing(self) -> list[int]:
        """The pages whose files are gone."""
        return [page for page, source in self.sources().items() if is_missing(source)]

    def is_missing(self, page: int) -> bool:
        """Whether it is one of them."""
        return any(
            is_missing(self.source_in(row)) for row in self.tables.pages.rows("source", "nearby", id=page)
        )

    def is_withheld(self, source: PageSource) -> bool:
        """Whether loading the page would call on a server that the user has not agreed to."""
        if self.downloads_freely or is_file(source) or source.location in self.asked_for:
            return False
        return not cached_path(source.location, cache_folder()).exists()

    def withheld(self) -> list[str]:
        """The addresses of such pages."""
        remote = (source_of(row["source"]) for row in self.listing("source") if "://" in row["source"])
        return [source.location for source in remote if self.is_withheld(source)]

    def image(self, page: int) -> Image:
        """The turned page: (height, width) grey or (height, width, 3) RGB. Do not write to it."""
        return self._image(*self._to_load(page, "digest", "turns", "width", "height"))

    def thumbnail(self, page: int) -> Image:
        """The same, 160 pixels on its longer side. No copy is kept, so none outlives the page."""
        return thumbnail(*self._to_load(page, "digest", "turns"))

    def checking(self, page: int) -> Checking:
        """How far the page's written staves are checked."""
        rows = self.tables.staves.rows("known", "corrected", page=page, written=True)
        begun = sum(bool(corrected) and not known for known, corrected in rows)
        return Checking(len(rows), sum(bool(known) for known, _ in rows), begun)

    def _to_load(self, page: int, *columns: str) -> tuple[Any, ...]:
        """The page's source, and then these columns."""
        row = self.tables.pages.row(page, *columns, "source", "nearby")
        if self.is_withheld(source := self.source_in(row)):
            raise InputError("the page is not downloaded: choose Manuscripts › Read the remaining pages")
        return source, *row[: len(columns)]

    def strip(self, staff: PageStaff) -> Image:
        """The staff as recognisers see it."""
        return staff.geometry.to_read(grey(self.image(staff.page)))

    def relabel(self, page: int, label: str) -> None:
        with self.database.transaction("Change folio label"):
            self.tables.pages.update(page, label=label.strip(), labelled=True)

    def foliate(self, pages: Iterable[int], first: str) -> None:
        """Label pages in the order given, from a label such as 12r, p. 5, iii or 12v–13r on."""
        with self.database.transaction("Number pages"):
            for page, label in zip(pages, labels_from(first), strict=False):
                self.relabel(page, label)

    def describe_book(self, book: int, **details: str) -> None:
        """Set any of its library, siglum, shelfmark, credit and rights. Exports cite them."""
        if unknown := details.keys() - {*BOOK_DETAILS}:
            raise InputError(f"a book has no “{min(unknown)}”, only {', '.join(BOOK_DETAILS)}")
        with self.database.transaction("Describe book"):
            for name, text in details.items():
                self.tables.books.update(book, **{name: one_line(text)})

    def rename_book(self, book: int, title: str) -> None:
        with self.database.transaction("Rename book"):
            self.tables.books.update(book, title=title.strip())

    def search_anyway(self, page: int, wanted: bool = True) -> None:
        """Let a page that cannot be read give hits, or hold it back again."""
        with self.database.transaction("Search page anyway" if wanted else "Hold page back"):
            self.tables.pages.update(page, searched_anyway=wanted)

    def remove(self, pages: Iterable[int]) -> None:
        """From the project only: image files are never touched."""
        with self.database.transaction("Remove pages"):
            self.tables.pages.delete(pages)
            self.tables.delete_empty_books()

    def place(self, page: int, source: PageSource) -> None:
        """Record where the page's image lies."""
        nearby = nearby_path(source, self.database.path.parent)
        self.tables.pages.update(page, source=packed_source(source), nearby=nearby)

    def listing(self, *columns: str) -> list[sqlite3.Row]:
        """These columns of every page, and its id and book, in reading order."""
        rows = self.tables.pages.all(*dict.fromkeys([*columns, "id", "book", "position", "aside"]))
        return sorted(
            (row for row in rows if not row["aside"]), key=lambda row: (row["book"], row["position"])
        )

    def source_in(self, row: sqlite3.Row) -> PageSource:
        return located(source_of(row["source"]), row["nearby"], self.database.path.parent)
