"""The music around a page, on which the pitches and lengths of its notes depend."""

from collections.abc import Iterable

from scoreseek.engine.pages.catalogue import Catalogue
from scoreseek.engine.pages.records import PageStaff
from scoreseek.manuscript.continuation import runs_on
from scoreseek.notation.symbols import MensurationSign, symbol_of

_PAGES_BACK = 3  # that are read in search of a mensuration sign


def around_page(pages: Catalogue, page: int) -> tuple[list[str], list[str]]:
    """The tokens before a page and after it, as far as its melody runs over the turns."""
    book, place = pages.tables.pages.row(page, "book", "position")
    own = [staff for staff in pages.staves(page) if staff.geometry.written]

    def searched(place: int) -> list[PageStaff]:
        ids = pages.tables.pages.ids(book=book, position=place, aside=False)
        rows = (row for id in ids for row in pages.tables.staves.rows(page=id, searched=True, by="position"))
        return list(map(PageStaff.of, rows))

    def turns_over(staves: list[PageStaff]) -> bool:
        return bool(staves) and runs_on(staves[-1].reading.best)

    before: list[str] = []
    for earlier in range(place - 1, place - 1 - _PAGES_BACK, -1):
        if any(isinstance(symbol_of(token), MensurationSign) for token in before):
            break
        if not turns_over(staves := searched(earlier)):
            break
        before = tokens_of(staves) + before
    return before, tokens_of(searched(place + 1)[:1]) if turns_over(own) else []


def around_staff(pages: Catalogue, staff: PageStaff) -> tuple[list[str], list[str]]:
    """The same for one staff of a page."""
    before, after = around_page(pages, staff.page)
    staves = pages.staves(staff.page)
    return (
        before + tokens_of(other for other in staves if other.number < staff.number),
        tokens_of(other for other in staves if other.number > staff.number) + after,
    )


def tokens_of(staves: Iterable[PageStaff]) -> list[str]:
    return [token for staff in staves for token in staff.reading.best]
