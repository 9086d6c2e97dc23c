"""Gathering what an export says about each hit: its place, its matched symbols and the user's notes."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

from scoreseek.engine.pages.catalogue import Catalogue
from scoreseek.engine.pages.notes import Note, Notes
from scoreseek.engine.pages.records import PageStaff
from scoreseek.engine.pages.searching import DEFAULT_THRESHOLD, Results
from scoreseek.engine.pages.verdicts import Verdicts
from scoreseek.errors import Failure, InputError
from scoreseek.manuscript.exports.records import Finding, Leaf, Passage
from scoreseek.manuscript.search.index import Explanation, Mark
from scoreseek.progress import Progress, tracked


def leaf_of(pages: Catalogue, id: int) -> Leaf:
    page = pages.page(id)
    if page.width is None or page.height is None:
        raise InputError("the page has not been read yet")
    book, source = pages.book(page.book), pages.source(id)
    source = replace(source, credit=book.credit or source.credit, rights=book.rights or source.rights)
    shelfmark = f"{book.siglum} {book.shelfmark}".strip()
    return Leaf(source, book.title, page.label, page.turns, page.width, page.height, shelfmark)


def chosen_ranks(pages: Catalogue, results: Results, threshold: float, only_accepted: bool) -> list[int]:
    """The hits that reach the threshold or that the user has accepted, less those rejected."""
    verdicts, count = Verdicts(pages).of(results.query), results.count(threshold)
    judged = {rank: verdicts[staff] for staff, rank in results.ranks_of(verdicts).items()}
    return sorted(rank for rank in {*range(0 if only_accepted else count), *judged} if judged.get(rank, True))


def findings_of(
    pages: Catalogue, results: Results, ranks: Sequence[int], progress: Progress
) -> tuple[list[Finding], list[Failure]]:
    """A hit whose staff has gone since the search is a failure."""
    leaf = cache(lambda page: leaf_of(pages, page))
    notes = [(note, _staff_of(pages, note)) for note in Notes(pages.database).all() if note.text]

    def passage(staff: PageStaff, *marks: Iterable[Mark]) -> Passage:
        own = (sorted({it for it in some if it.staff == staff.id}, key=lambda it: it.left) for some in marks)
        return Passage(staff.page, leaf(staff.page), staff.number, staff.geometry, *map(tuple, own))

    findings, failures = [], []
    verdicts = Verdicts(pages).of(results.query)
    for rank in tracked(ranks, progress, "Gathering hits"):
        hit = results.hit(rank)
        marks, occurrences = _marks(results.explain(hit))
        every = [mark for occurrence in occurrences for mark in occurrence]
        staves = dict.fromkeys([hit.staff, *(mark.staff for mark in every)])
        try:
            passages = tuple(passage(pages.staff(id), marks, every) for id in staves)
        except InputError as error:
            failures.append(Failure(f"hit {rank + 1}", str(error)))
            continue
        on_staves = tuple(note.text for note, staff in notes if staff in staves)
        on_page = tuple(note.text for note, staff in notes if staff is None and note.page == hit.page)
        facts = len(occurrences), verdicts.get(hit.staff, False), results.tolerance
        findings.append(Finding(rank + 1, hit.probability, passages, on_staves, on_page, *facts))
    return findings, failures


def _marks(explanation: Explanation) -> tuple[list[Mark], list[tuple[Mark, ...]]]:
    """The likeliest place and all the occurrences of the terms that make the staff a hit."""
    enough = min(explanation.probability, DEFAULT_THRESHOLD)
    terms = [term for term in explanation.terms if not term.negated and term.probability >= enough]
    return list(
        {(mark.staff, mark.left): mark for term in terms for mark in term.marks}.values()
    ), explanation.occurrences(enough)


def _staff_of(pages: Catalogue, note: Note) -> int | None:
    """The id of the staff nearest to a note. None for a note on the whole page."""
    place = note.place_among(pages.staves(note.page))
    return place[0].id if place else None
