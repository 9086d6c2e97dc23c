"""The inventory as a spreadsheet or a web page. The headings are RISM's, with their MARC fields."""

from collections.abc import Iterator, Sequence
from html import escape
from itertools import groupby
from pathlib import Path

from scoreseek.engine.inventory.entries import InventoryEntry
from scoreseek.engine.pages import Book
from scoreseek.manuscript.exports.report import document
from scoreseek.spreadsheet import write_csv
from scoreseek.writing import write_file

_BOOK = "Source", "Library (852 $e)", "Library siglum (852 $a)", "Shelfmark (852 $c)", "Credit", "Rights"
_WORK = "Composer (100 $a)", "Standardized title (240 $a)", "Text incipit (031 $t)", "Folios", "Concordances"
_INCIPIT = (
    *("Voice (031 $m)", "Clef (031 $g)", "Key signature (031 $n)"),
    *("Time signature (031 $o)", "Music incipit (031 $p)"),
)


def export_inventory(entries: Sequence[InventoryEntry], path: Path) -> None:
    """HTML if the name ends in .html, and else CSV, with a row for each voice."""
    if path.suffix.lower() in (".html", ".htm"):
        books = (_book(book, list(own)) for book, own in groupby(entries, lambda entry: entry.book))
        remark = "Incipits are in Plaine & Easie code, from the readings as they stand."
        write_file(path, document("Inventory", "An inventory", remark, "\n".join(books)).encode())
    else:
        write_csv(path, (*_BOOK, "Number", *_WORK, *_INCIPIT), (row for it in entries for row in _rows(it)))


def _book_cells(book: Book) -> tuple[str, ...]:
    return book.title, book.library, book.siglum, book.shelfmark, book.credit, book.rights


def _work_cells(entry: InventoryEntry) -> tuple[str, ...]:
    return (
        entry.work.composer,
        entry.work.title,
        entry.work.incipit,
        entry.folios,
        "; ".join(entry.concordances),
    )


def _rows(entry: InventoryEntry) -> Iterator[tuple[object, ...]]:
    for name, incipit in zip(entry.work.voice_names, entry.incipits, strict=True):
        yield *_book_cells(entry.book), entry.number, *_work_cells(entry), name, *incipit


def _book(book: Book, entries: Sequence[InventoryEntry]) -> str:
    articles = []
    for entry in entries:
        incipits = map(str, entry.incipits)
        fields = _fields((*_WORK, *entry.work.voice_names), (*_work_cells(entry), *incipits))
        articles.append(
            f"<article><h3>{entry.number}. {escape(entry.work.title or 'Untitled')}</h3>{fields}</article>"
        )
    return f"<h2>{escape(book.title)}</h2>{_fields(_BOOK[1:], _book_cells(book)[1:])}{''.join(articles)}"


def _fields(names: Sequence[str], values: Sequence[str]) -> str:
    pairs = ((name.partition(" (")[0], value) for name, value in zip(names, values, strict=True) if value)
    return (
        "<table>"
        + "".join(f"<tr><th>{escape(a)}</th><td>{escape(b)}</td></tr>" for a, b in pairs)
        + "</table>"
    )
