"""`project.search`: putting queries to the index, which follows every change to the project."""

import sqlite3
import threading
from collections import deque
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from scoreseek.engine.changes import Changes
from scoreseek.engine.pages.models import Models
from scoreseek.engine.pages.openings import goes_on, openings_of, with_voices
from scoreseek.engine.pages.pages import Pages
from scoreseek.engine.pages.records import EMPTY
from scoreseek.manuscript import continuation
from scoreseek.manuscript.search.concordances import Concordance, concordances
from scoreseek.manuscript.search.index import QUICK_FROM, Explanation, Index, Openings
from scoreseek.manuscript.search.packing import pack
from scoreseek.metrics import Floats
from scoreseek.notebook import html_table
from scoreseek.plurals import counted
from scoreseek.queries.parser import parse
from scoreseek.queries.query import Query, unparse
from scoreseek.store.works import WorkTables

DEFAULT_THRESHOLD = 0.5
_BATCH = 250  # readings held at once
_DISPLAYED = 20  # hits, in a notebook
_NOTHING = pack(EMPTY)
_LISTING = "id", "book", "page_position", "page", "position", "runs_on", "known"

Integers = NDArray[np.int64]


@dataclass(frozen=True)
class Hit:
    staff: int  # its id
    page: int
    number: int  # on the page, from 1
    probability: float
    right: bool | None  # by the transcription, when it is the recogniser that is being tested


@dataclass(frozen=True)
class _Snapshot:
    """The staves' places are in the order of `index.ids`."""

    index: Index
    books: Integers
    pages: Integers
    numbers: Integers
    listing: Integers  # a row a staff, by `_LISTING`
    openings: Openings  # as they are proposed
    known: NDArray[np.bool_]  # whether the truth about the staff is known
    recognised: Index  # of those staves alone, as the recogniser read them

    def within(self, books: Collection[int] | None) -> NDArray[np.bool_]:
        return np.ones(len(self.books), bool) if books is None else np.isin(self.books, list(books))


@dataclass(frozen=True)
class Results:
    """Every staff searched, the likeliest first and then in reading order."""

    query: Query
    tolerance: int
    testing: bool
    quick: bool
    scores: Floats
    relevant: NDArray[np.bool_]  # for each staff of known truth, whether it answers the query
    recogniser_scores: Floats  # and its score by the recogniser's reading
    _snapshot: _Snapshot
    _rows: Integers
    _answers: NDArray[np.bool_]
    _caption: Callable[[int], str]  # of a page

    def count(self, threshold: float) -> int:
        return int(np.count_nonzero(self.scores >= threshold))

    def hits(self, threshold: float = DEFAULT_THRESHOLD) -> list[Hit]:
        return [self.hit(rank) for rank in range(self.count(threshold))]

    def hit(self, rank: int) -> Hit:
        row, at = self._rows[rank], self._snapshot
        right = bool(self._answers[row]) if self.testing and at.known[row] else None
        place = int(at.index.ids[row]), int(at.pages[row]), int(at.numbers[row])
        return Hit(*place, float(self.scores[rank]), right)

    def ranks_on(self, page: int) -> list[int]:
        return np.flatnonzero(self._snapshot.pages[self._rows] == page).tolist()

    def ranks_of(self, staves: Collection[int]) -> dict[int, int]:
        """By their ids, of those that were searched."""
        ids = self._snapshot.index.ids[self._rows]
        return {int(ids[rank]): rank for rank in np.flatnonzero(np.isin(ids, [*staves])).tolist()}

    def explain(self, hit: Hit) -> Explanation:
        index = self._snapshot.index if hit.right is None else self._snapshot.recognised
        return index.explain(self.query, hit.staff, self.tolerance, quick=self.quick)

    def _repr_html_(self) -> str:
        count = self.count(DEFAULT_THRESHOLD)
        hits = map(self.hit, range(min(count, _DISPLAYED)))
        rows = [(self._caption(hit.page), hit.number, f"{hit.probability:.0%}") for hit in hits]
        caption = f"{unparse(self.query)}: {counted(count, 'hit')}"
        return html_table(caption, ("Page", "Staff", "Probability"), rows)


def _listed(row: sqlite3.Row) -> list[int]:
    cells = [cell or 0 for cell in row[-len(_LISTING) :]]
    if row["corrected"]:
        cells[_LISTING.index("runs_on")] = goes_on(row)
    return cells


def _likeliest_first(rows: Integers, scores: Floats) -> Integers:
    """Equal scores keep their order. Two of numpy's vectorised sorts are quicker than its stable one."""
    rows = rows[np.argsort(-scores[rows])]
    ranks = np.cumsum(np.diff(scores[rows], prepend=0) != 0)
    return np.sort(ranks << 32 | rows) & 0xFFFFFFFF


class Search:
    def __init__(self, pages: Pages, models: Models) -> None:
        self._pages = pages
        self._models = models
        self._building = threading.Lock()
        self._snapshot: _Snapshot | None = None
        self._changed: deque[Changes] = deque()  # any thread may add to it
        pages.database.subscribe(lambda rows: self._note(Changes.of(rows)))

    def __call__(
        self,
        query: str | Query,
        tolerance: int = 0,
        books: Collection[int] | None = None,
        *,
        testing: bool = False,
        lowest: float = QUICK_FROM,
    ) -> Results:
        """With `testing`, transcriptions do not answer the query: they judge the recogniser's answers.

        `lowest` is the lowest threshold that will be applied. Below the default, sequences take longer.
        """
        at = self._current()
        query = parse(query, self.vocabulary()) if isinstance(query, str) else query
        quick = lowest >= QUICK_FROM
        scores = at.index.scores(query, tolerance, quick=quick)
        answers, recognised = scores >= DEFAULT_THRESHOLD, scores.copy()
        if at.known.any():
            recognised[at.known] = at.recognised.scores(query, tolerance, quick=quick)
        if testing:
            scores = recognised
        chosen = at.within(books)
        possible, ruled_out = np.flatnonzero(chosen & (scores > 0)), np.flatnonzero(chosen & (scores <= 0))
        rows = np.concatenate([_likeliest_first(possible, scores), ruled_out])
        judged = chosen & at.known
        return Results(
            query,
            tolerance,
            testing,
            quick,
            scores[rows],
            answers[judged],
            recognised[judged],
            at,
            rows,
            answers,
            self._pages.caption,
        )

    def concordances(self, books: Collection[int] | None = None, *, between_books: bool) -> list[Concordance]:
        """The passages that recur on different pages, or in different books."""
        at = self._current()
        return concordances(at.index, np.where(at.within(books), at.books if between_books else at.pages, -1))

    def index(self) -> Index:
        return self._current().index

    def vocabulary(self) -> frozenset[str]:
        """What the models in use can read, and whatever else the transcriptions hold."""
        keys = {self._models.key, *self._models.keys().values()}
        return self.index().tokens.union(*(self._models.load(key).model.vocabulary for key in keys))

    def _note(self, changes: Changes) -> None:
        if changes.staves or changes.pages or changes.mendings or changes.works:
            self._changed.append(changes)

    def _current(self) -> _Snapshot:
        self._pages.database.follow_others()
        with self._building:
            if self._snapshot is None or self._changed:
                changed = list(self._changed.copy())
                self._snapshot = self._build(changed)
                for _ in changed:  # only now, so that a failure loses no change
                    self._changed.popleft()
            return self._snapshot

    def _build(self, changed: list[Changes]) -> _Snapshot:
        staves = {staff for changes in changed for staff in changes.staves | changes.mendings}
        listing, proposed = self._listing(staves, {page for changes in changed for page in changes.pages})
        ids, books, places, pages, numbers, running_on, known = listing.T.copy()
        known = known.astype(bool)
        spans = WorkTables(self._pages.database).spans.rows(by="voice, id")
        continues, inside = with_voices(
            ids, continuation.continues(books, places, running_on), proposed, spans
        )
        old, stale = self._snapshot, np.array([*staves], np.int64)
        index, recognised = (old.index, old.recognised) if old else (Index.of([]), Index.of([]))
        index = index.updated(ids, continues, stale, partial(self._readings, "sought"), inside)
        both_known = (continues & np.roll(known, 1))[known]
        recognised = recognised.updated(
            ids[known], both_known, stale, partial(self._readings, "recognised"), inside, index
        )
        return _Snapshot(index, books, pages, numbers, listing, proposed, known, recognised)

    def _listing(self, staves: set[int], pages: set[int]) -> tuple[Integers, Openings]:
        """The searched staves in reading order, and their openings. Only changed ones are looked up again."""
        table = self._pages.tables.staves
        if old := self._snapshot:
            kept = old.listing[~np.isin(old.index.ids, [*staves]) & ~np.isin(old.pages, [*pages])]
            ids = staves.union(id for (id,) in table.each(pages, "id", of="page"))
        else:
            self._pages.restore_readings()
            kept, ids = np.empty((0, len(_LISTING)), np.int64), set(self._pages.tables.written_staff_ids())
        rows, openings = [], {id: it for id, it in old.openings.items() if id not in ids} if old else {}
        for row in table.each(sorted(ids), "searched", "corrected", "openings", *_LISTING):
            if row["searched"]:
                rows.append(_listed(row))
            if row["openings"]:
                openings[row["id"]] = openings_of(row["openings"])
        listing = np.concatenate([kept, np.array(rows, np.int64).reshape(-1, len(_LISTING))])
        return listing[np.lexsort(listing.T[4:0:-1])], openings

    def _readings(self, column: str, ids: list[int]) -> Iterator[bytes]:
        mended = {*WorkTables(self._pages.database).mendings.ids()}
        for start in range(0, len(ids), _BATCH):
            batch = ids[start : start + _BATCH]
            quickest = "reading" if column == "sought" and mended.isdisjoint(batch) else column
            packed = dict(map(tuple, self._pages.tables.staves.each(batch, "id", quickest)))
            # A staff deleted since the listing counts as empty, until the notice of that arrives.
            yield from (packed.get(id) or _NOTHING for id in batch)
