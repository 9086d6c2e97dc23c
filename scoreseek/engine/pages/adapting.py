"""Keeping each book's readings adapted to its hand."""

import hashlib
import sqlite3
from collections.abc import Collection, Iterator, Sequence

from scoreseek.engine.pages.catalogue import Catalogue
from scoreseek.engine.pages.models import Models
from scoreseek.engine.pages.openings import mark_openings
from scoreseek.engine.pages.records import fixes_of
from scoreseek.manuscript import adaptation
from scoreseek.manuscript.continuation import runs_on
from scoreseek.manuscript.correction import fixed
from scoreseek.manuscript.reading import Reading
from scoreseek.manuscript.search.packing import pack, unpack
from scoreseek.manuscript.verification import COPIED, is_copied
from scoreseek.progress import Progress, tracked
from scoreseek.store.database import Database

_STAVES_AT_ONCE = 50


class Adapter(Catalogue):
    """A book's hand is taken from the staves whose digests come first, so no order of adding changes it."""

    def __init__(self, database: Database, models: Models) -> None:
        super().__init__(database)
        self._models = models

    def unadapted_books(self) -> list[int]:
        """Those whose staves have changed since `index` last adapted their readings."""
        return [book for book, *_ in self._unadapted()]

    def unadapted(self, staff: int) -> Reading | None:
        """What the recogniser made of a staff by itself, if the book has changed that."""
        packed = next((row[0] for row in self.tables.tracings.rows("unadapted", id=staff)), None)
        return unpack(packed) if packed else None

    def lay_fixes(self, staff: int) -> None:
        """A staff that only *fix all* has changed follows the recogniser in all its other places."""
        fixes, recognised = self.tables.staves.row(staff, "fixes", "recognised")
        if fixes and recognised:
            self.tables.staves.update(staff, corrected=pack(fixed(unpack(recognised), fixes_of(fixes))))

    def _adapt(self, books: Collection[int] | None, progress: Progress) -> None:
        for book, sample, stamp, stale in self._unadapted():
            if books is not None and book not in books:
                continue
            rows = sorted(self.tables.tracings.each(sample, "digest", "read", "ink"), key=lambda row: row[0])
            staves = [(unpack(read), ink) for _, read, ink in rows]
            hand = adaptation.Hand(staves) if adaptation.is_adaptable([it for it, _ in staves]) else None
            for start in tracked(range(0, len(stale), _STAVES_AT_ONCE), progress, "Adapting to the hand"):
                self._adapt_staves(stale[start : start + _STAVES_AT_ONCE], hand, stamp)

    def _adapt_staves(self, ids: Sequence[int], hand: adaptation.Hand | None, stamp: str) -> None:
        tables, pages = self.tables, set()
        rows = list(tables.tracings.each(ids, "id", "digest", "read", "ink"))
        adapted = [pack(hand.adapted(unpack(read), ink)) if hand else read for _, _, read, ink in rows]
        with self.database.transaction():
            for (id, digest, read, _), packed in zip(rows, adapted, strict=True):
                # A staff that was reshaped meanwhile has another digest.
                for page, truth, old in tables.tracings.rows(
                    "page", "transcribed", "recognised", id=id, digest=digest
                ):
                    tables.tracings.update(id, adapted_to=stamp, unadapted=read if packed != read else None)
                    if packed != old:
                        tables.readings.update(
                            id, recognised=packed, runs_on=runs_on(unpack(truth or packed).best)
                        )
                        self.lay_fixes(id)
                    if hand or packed != old:
                        pages.add(page)
            for page in pages:
                self._refuse_copy(page)
                mark_openings(self, page)

    def _refuse_copy(self, page: int) -> None:
        """`scan_page` knows a transcription for the recogniser's own reading only if that was not adapted."""
        rows = self.tables.tracings.rows("id", "transcribed", "recognised", page=page)
        pairs = {id: (unpack(truth).best, unpack(read)) for id, truth, read in rows if truth}
        if is_copied([*pairs.values()]) and self.tables.pages.ids(id=page, warning="", unplaced=""):
            self.tables.pages.update(page, warning=COPIED)
            for id in pairs:
                self.tables.readings.update(id, transcribed=None)

    def _unadapted(self) -> Iterator[tuple[int, list[int], str, list[int]]]:
        """Each such book, the staves that show its hand, their joint digest, and the staves that lack it."""
        books: dict[int, list[sqlite3.Row]] = {}
        for row in () if self.database.read_only else self.tables.traced_staves():
            books.setdefault(row["book"], []).append(row)
        keys = self._models.keys()
        for book, rows in books.items():
            # The probabilities of HMMs are too sure to be weighed against anything.
            if book not in keys or self._models.load(keys[book]).model.kind != "neural":
                continue
            sample = dict(
                sorted({row["digest"]: row["id"] for row in rows if row["legible"]}.items())[
                    : adaptation.SAMPLE
                ]
            )
            stamp = digest_of(f"{adaptation.VERSION} {' '.join(sample)}".encode())
            if stale := [row["id"] for row in rows if row["adapted_to"] != stamp]:
                yield book, list(sample.values()), stamp, stale


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
