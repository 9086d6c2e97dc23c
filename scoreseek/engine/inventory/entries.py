"""`project.inventory`: an entry for each work."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from scoreseek.engine.identification import Identifier
from scoreseek.engine.pages import Book, Page
from scoreseek.engine.works import PageWork, Works
from scoreseek.manuscript.exports.incipits import Incipit, incipit_of
from scoreseek.notation.symbols import Other
from scoreseek.progress import Progress, silent, tracked


@dataclass(frozen=True)
class InventoryEntry:
    number: int  # in its book, from 1
    book: Book
    work: PageWork
    folios: str
    incipits: tuple[Incipit, ...]  # of each voice
    concordances: tuple[str, ...]

    @property
    def clefs(self) -> str:
        return " ".join(incipit.clef.replace("+", "") or "?" for incipit in self.incipits)

    def mentions(self, text: str) -> bool:
        """Whether it has every word of the text, whatever the case and the accents."""
        book, work = self.book, self.work
        fields = (
            book.title,
            book.library,
            book.siglum,
            book.shelfmark,
            work.composer,
            work.title,
            work.incipit,
        )
        own = _plain(
            " ".join([*fields, self.folios, *(voice.name for voice in work.voices), *self.concordances])
        )
        return all(word in own for word in _plain(text).split())


class Inventory:
    """
    >>> [(entry.folios, entry.work.title) for entry in project.inventory.entries() if entry.mentions("ave")]
    """

    def __init__(self, works: Works, identifier: Identifier) -> None:
        self._pages, self._identifier = works.pages, identifier

    def entries(self, progress: Progress = silent) -> list[InventoryEntry]:
        """Book by book. Concordances are the same piece in the repertory, and the pairs that hold."""
        identified = self._identifier.works(None, progress, 3)
        elsewhere: dict[PageWork, list[str]] = {}
        for pair in self._identifier.concordances(None, progress):
            if pair.other and pair.holds:
                elsewhere.setdefault(pair.work, []).append(pair.other.caption)
                elsewhere.setdefault(pair.other, []).append(pair.work.caption)
        listed = self._pages.all()
        books, pages = (
            {it.id: it for it in self._pages.books()},
            {it.id: (n, it) for n, it in enumerate(listed)},
        )
        entries: list[InventoryEntry] = []
        for work, found in tracked(identified, progress, "Listing works"):
            own = sorted(
                {pages[staff.page] for voice in found.voices for staff in voice.staves if staff.page in pages}
            )
            if not own:
                continue
            book = books[own[0][1].book]
            number = entries[-1].number + 1 if entries and entries[-1].book == book else 1
            known = [
                it.citation for it in found.candidates if it.probability > 0.1 and not found.none_of_these
            ]
            incipits = tuple(
                incipit_of([it for it in voice.notes.events if it.symbol != Other()])
                for voice in found.voices
            )
            folios = _folios(own, books, book)
            entries.append(
                InventoryEntry(number, book, work, folios, incipits, (*known, *elsewhere.get(work, ())))
            )
        return entries


def _folios(pages: Sequence[tuple[int, Page]], books: dict[int, Book], own: Book) -> str:
    """Pages that follow each other make a range. Those of another book, as of partbooks, name it."""
    ranges = []
    for (book, _), group in groupby(enumerate(pages), lambda it: (it[1][1].book, it[1][0] - it[0])):
        labels = [page.label or page.name for _, (_, page) in group]
        ranges.append(
            f"{books[book].title} " * (book != own.id) + " – ".join(dict.fromkeys([labels[0], labels[-1]]))
        )
    return "; ".join(ranges)


def _plain(text: str) -> str:
    return "".join(
        it for it in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(it)
    )
