"""Gathering what an export says about each hit: its place, its matched symbols and the user's notes."""

from functools import cache

from scoreseek.engine.pages.catalogue import Catalogue
from scoreseek.engine.pages.notes import Note, Notes
from scoreseek.engine.pages.records import PageStaff
from scoreseek.engine.pages.searching import DEFAULT_THRESHOLD, Hit, Results
from scoreseek.errors import Failure, InputError
from scoreseek.manuscript.exports.records import Finding, Leaf, Passage
from scoreseek.manuscript.search.index import Mark
from scoreseek.progress import Progress


def leaf_of(pages: Catalogue, id: int) -> Leaf:
    page = pages.page(id)
    if page.width is None or page.height is None:
        raise InputError("the page has not been read yet")
    book = pages.book(page.book).title
    return Leaf(pages.source(id), book, page.label, page.turns, page.width, page.height)


def findings_of(
    pages: Catalogue, results: Results, count: int, progress: Progress
) -> tuple[list[Finding], list[Failure]]:
    """The first `count` hits. One whose staff has gone since the search is a failure."""
    leaf = cache(lambda page: leaf_of(pages, page))
    notes = [(note, _staff_of(pages, note)) for note in Notes(pages.database).all() if note.text]

    def passage(staff: PageStaff, marks: list[Mark]) -> Passage:
        own = tuple(mark for mark in marks if mark.staff == staff.id)
        return Passage(staff.page, leaf(staff.page), staff.number, staff.geometry, own)

    findings, failures = [], []
    for rank in range(count):
        progress(rank, count, "Gathering hits")
        hit = results.hit(rank)
        marks = _marks(results, hit)
        staves = dict.fromkeys([hit.staff, *(mark.staff for mark in marks)])
        try:
            passages = tuple(passage(pages.staff(id), sorted(marks, key=lambda m: m.left)) for id in staves)
        except InputError as error:
            failures.append(Failure(f"hit {rank + 1}", str(error)))
            continue
        on_staves = tuple(note.text for note, staff in notes if staff in staves)
        on_page = tuple(note.text for note, staff in notes if staff is None and note.page == hit.page)
        findings.append(Finding(rank + 1, hit.probability, passages, on_staves, on_page))
    return findings, failures


def _marks(results: Results, hit: Hit) -> list[Mark]:
    """Of the terms that make the staff a hit, and not of the unlikely sides of an OR."""
    explanation = results.explain(hit)
    enough = min(explanation.probability, DEFAULT_THRESHOLD)
    terms = [term for term in explanation.terms if not term.negated and term.probability >= enough]
    return list({(mark.staff, mark.left): mark for term in terms for mark in term.marks}.values())


def _staff_of(pages: Catalogue, note: Note) -> int | None:
    """The id of the staff nearest to a note. None for a note on the whole page."""
    place = note.place_among(pages.staves(note.page))
    return place[0].id if place else None
