"""The music around a page, on which the pitches and lengths of its notes depend.

It reaches as far as a search would follow a melody, so a voice never takes another's clef or mensuration.
"""

import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from operator import itemgetter

import numpy as np

from scoreseek.engine.pages.catalogue import Catalogue
from scoreseek.engine.pages.openings import goes_on, openings_of, with_voices
from scoreseek.engine.pages.records import PageStaff
from scoreseek.manuscript.continuation import continues
from scoreseek.manuscript.exports.records import ReadMelody, ReadStaff
from scoreseek.manuscript.search.packing import unpack
from scoreseek.notation.symbols import MensurationSign, symbol_of
from scoreseek.store.works import WorkTables

_PAGES_BACK = 3  # that are read in search of a mensuration sign


def melodies_on(pages: Catalogue, page: int, staves: Mapping[int, ReadStaff]) -> list[ReadMelody]:
    """A page's staves, given by their ids, cut wherever a melody ends."""
    near = _melodies_near(pages, page)
    melody_of = {staff["id"]: melody for melody in near for staff in melody}
    return [
        ReadMelody([staves[id] for id in ids], *_around(melody or [], "page", page))
        for melody, ids in groupby(staves, melody_of.get)
    ]


def around_staff(pages: Catalogue, staff: PageStaff) -> tuple[list[str], list[str]]:
    """The tokens of its melody before a staff and after it."""
    own = (
        melody for melody in _melodies_near(pages, staff.page) if any(it["id"] == staff.id for it in melody)
    )
    return _around(next(own, []), "id", staff.id)


def _melodies_near(pages: Catalogue, page: int) -> list[list[sqlite3.Row]]:
    """The staves from some pages back to the first of the next page, cut wherever a melody ends."""
    tables, works = pages.tables, WorkTables(pages.database)
    book, place = tables.pages.row(page, "book", "position")

    def searched(position: int) -> list[sqlite3.Row]:
        ids = tables.pages.ids(book=book, position=position, aside=False)
        return [row for id in ids for row in tables.staves.rows(page=id, searched=True, by="position")]

    rows = [row for earlier in range(place - _PAGES_BACK, place) for row in searched(earlier)]
    rows += [*tables.staves.rows(page=page, written=True, by="position"), *searched(place + 1)[:1]]
    ids = [row["id"] for row in rows]
    voices = {voice for (voice,) in works.spans.each(ids, "voice", of="staff")}
    joined, _ = with_voices(
        np.array(ids, np.int64),
        continues([book] * len(rows), [row["page_position"] for row in rows], [*map(goes_on, rows)]),
        {row["id"]: openings_of(row["openings"] or "") for row in rows},
        sorted(works.spans.each(voices, of="voice"), key=itemgetter("voice", "id")),
    )
    melodies = groupby(zip(np.cumsum(~joined), rows, strict=True), itemgetter(0))
    return [[row for _, row in melody] for _, melody in melodies]


def _around(staves: Sequence[sqlite3.Row], column: str, value: int) -> tuple[list[str], list[str]]:
    """The tokens before and after the staves that have that value."""
    if not (own := [index for index, staff in enumerate(staves) if staff[column] == value]):
        return [], []
    before: list[str] = []
    for page, earlier in groupby(reversed(staves[: own[0]]), itemgetter("page")):
        before = _tokens([*earlier][::-1]) + before
        if page != staves[own[0]]["page"] and any(
            isinstance(symbol_of(it), MensurationSign) for it in before
        ):
            break
    return before, _tokens(staves[own[-1] + 1 :])


def _tokens(staves: Iterable[sqlite3.Row]) -> list[str]:
    return [slot.drawn for it in staves if it["reading"] for slot in unpack(it["reading"]).symbols]
