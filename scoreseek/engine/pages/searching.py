"""`project.search`: putting queries to the index, which follows every change to the project."""

import json
import threading
from collections import deque
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scoreseek.engine.pages.models import Models
from scoreseek.engine.pages.records import EMPTY, HAS_TRUTH, SEARCHED
from scoreseek.manuscript.search.concordances import Concordance, concordances
from scoreseek.manuscript.search.index import QUICK_FROM, Explanation, Index
from scoreseek.manuscript.search.packing import pack
from scoreseek.manuscript.search.parser import parse
from scoreseek.manuscript.search.query import Query
from scoreseek.metrics import Floats
from scoreseek.store.database import Database
from scoreseek.store.journal import Changes

DEFAULT_THRESHOLD = 0.5
_BATCH = 250  # readings fetched at once, so that the window's own look-ups never wait long
_NOTHING = pack(EMPTY)
_LISTING = f"id, (SELECT book FROM pages WHERE pages.id = page), page, position, runs_on, {HAS_TRUTH}"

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
    listing: Integers  # (staves, 6), by `_LISTING`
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
    recogniser_scores: Floats  # and what the recogniser alone gives it
    _snapshot: _Snapshot
    _rows: Integers
    _answers: NDArray[np.bool_]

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

    def explain(self, hit: Hit) -> Explanation:
        index = self._snapshot.index if hit.right is None else self._snapshot.recognised
        return index.explain(self.query, hit.staff, self.tolerance, quick=self.quick)


def _likeliest_first(rows: Integers, scores: Floats) -> Integers:
    """Equal scores keep their order. Two of numpy's vectorised sorts are quicker than its stable one."""
    rows = rows[np.argsort(-scores[rows])]
    ranks = np.cumsum(np.diff(scores[rows], prepend=0) != 0)
    return np.sort(ranks << 32 | rows) & 0xFFFFFFFF


class Search:
    def __init__(self, database: Database, models: Models) -> None:
        self._database = database
        self._models = models
        self._building = threading.Lock()
        self._snapshot: _Snapshot | None = None
        self._changed: deque[int] = deque()  # ids of staves; any thread may add to it
        database.subscribe(self._note)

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
        )

    def concordances(self, books: Collection[int] | None = None, *, between_books: bool) -> list[Concordance]:
        """The passages that recur on different pages, or in different books."""
        at = self._current()
        return concordances(at.index, np.where(at.within(books), at.books if between_books else at.pages, -1))

    def index(self) -> Index:
        return self._current().index

    def vocabulary(self) -> frozenset[str]:
        """What the model can read, and whatever else the transcriptions hold."""
        return self.index().tokens.union(self._models.load().model.vocabulary)

    def _note(self, changes: Changes) -> None:
        if changes.keys() & {"staves", "readings"}:
            self._changed.extend({*changes.get("staves", ()), *changes.get("readings", ())})

    def _current(self) -> _Snapshot:
        self._database.follow_others()
        with self._building:
            if self._snapshot is None or self._changed:
                changed = list(self._changed.copy())
                self._snapshot = self._build(set(changed))
                for _ in changed:  # only now, so that a failure loses no change
                    self._changed.popleft()
            return self._snapshot

    def _build(self, changed: set[int]) -> _Snapshot:
        listing = self._listing(changed)
        ids, books, pages, numbers, runs_on, known = listing.T.copy()
        known = known.astype(bool)
        # Within a page the music is taken to run on; over a page turn, only after a custos.
        continues = (pages == np.roll(pages, 1)) | ((books == np.roll(books, 1)) & (np.roll(runs_on, 1) == 1))
        old, stale = self._snapshot, np.array([*changed], np.int64)
        index, recognised = (old.index, old.recognised) if old else (Index.of([]), Index.of([]))
        index = index.updated(ids, continues, stale, partial(self._readings, SEARCHED))
        both_known = (continues & np.roll(known, 1))[known]
        recognised = recognised.updated(ids[known], both_known, stale, partial(self._readings, "recognised"))
        return _Snapshot(index, books, pages, numbers, listing, known, recognised)

    def _listing(self, changed: set[int]) -> Integers:
        """The written staves in reading order. Only those that have changed are looked up again."""
        if old := self._snapshot:
            ids = list(changed)
            parts = [old.listing[~np.isin(old.index.ids, ids)]]
        else:
            ids = json.loads(self._database.value("SELECT json_group_array(id) FROM readings"))
            parts = [np.empty((0, 6), np.int64)]
        ids.sort()
        for start in range(0, len(ids), _BATCH):
            rows = self._select(_LISTING, ids[start : start + _BATCH])
            parts.append(np.array(rows, np.int64).reshape(-1, 6))
        listing = np.concatenate(parts)
        return listing[np.lexsort(listing.T[3:0:-1])]

    def _readings(self, column: str, ids: list[int]) -> Iterator[bytes]:
        for start in range(0, len(ids), _BATCH):
            batch = ids[start : start + _BATCH]
            packed = dict(self._select(f"id, {column}", batch))
            # A staff deleted since the listing counts as empty, until the notice of that arrives.
            yield from (packed.get(id, _NOTHING) for id in batch)

    def _select(self, columns: str, ids: list[int]) -> list[Any]:
        rows = self._database.rows(
            f"SELECT {columns} FROM staves JOIN readings USING (id) "
            "WHERE id IN (SELECT value FROM json_each(?))",
            [json.dumps(ids)],
        )
        return list(map(tuple, rows))
