"""`project.identifier`: naming what the pages hold, and finding where else it is written."""

import threading
from collections.abc import Collection, Sequence
from functools import lru_cache

from scoreseek.engine.identification import verdicts
from scoreseek.engine.identification.concordances import Books
from scoreseek.engine.identification.repertory import Repertory
from scoreseek.engine.identification.results import Concordance, Identification
from scoreseek.engine.identification.written import Written
from scoreseek.engine.libraries import Libraries
from scoreseek.engine.melodies import Melodies
from scoreseek.engine.melodies.subjects import Subject, as_work
from scoreseek.engine.pages.records import PageStaff
from scoreseek.engine.works import PageWork, Span, Works
from scoreseek.progress import Progress, silent, tracked

TOP = 10
_REMEMBERED = 4096  # voices


class Identifier:
    """`top` is the most candidates to give, and `books` are ids; by default all are taken.

    >>> for work, found in project.identifier.works():
    ...     print(work.name, found.answer and found.answer.entry.title)
    """

    def __init__(self, works: Works, melodies: Melodies, libraries: Libraries) -> None:
        self._works, self._pages, self._melodies, self._libraries = works, works.pages, melodies, libraries
        self._lock = threading.Lock()
        self._repertory: Repertory | None = None
        self._known = lru_cache(_REMEMBERED)(lambda written: written)  # with the notes that it has worked out

    def repertory(self, progress: Progress = silent) -> Repertory:
        """The project's melodies and its libraries, as they are now."""
        own = [self._melodies.parts.shelf(progress, scores=scores) for scores in (True, False)]
        libraries = self._libraries.in_use()
        with self._lock:
            if self._repertory is None or self._repertory.sources != (*own, *libraries):
                self._repertory = Repertory(self._melodies, own, libraries)
            return self._repertory

    def passage(self, spans: Sequence[Span], top: int = TOP) -> Identification:
        """A voice, a staff or a part of one."""
        return self.repertory().identify([self.written(spans)], top)

    def work(self, work: PageWork, top: int = TOP) -> Identification:
        return self.repertory().identify(self._voices(work), top)

    def voices(self, progress: Progress = silent, top: int = TOP) -> list[Identification]:
        """Each voice alone, in the order in which they begin."""
        repertory, voices = self.repertory(progress), self._works.voices(progress)
        return [
            repertory.identify([self.written(it.spans)], top)
            for it in tracked(voices, progress, "Identifying")
        ]

    def works(
        self, books: Collection[int] | None = None, progress: Progress = silent, top: int = TOP
    ) -> list[tuple[PageWork, Identification]]:
        repertory, works = self.repertory(progress), self._in(books, progress)
        return [
            (it, repertory.identify(self._voices(it), top)) for it in tracked(works, progress, "Identifying")
        ]

    def concordances(
        self,
        books: Collection[int] | None = None,
        progress: Progress = silent,
        *,
        between_books: bool = False,
    ) -> list[Concordance]:
        """One for each pair of works that share music. The same pieces come first, and chance last."""
        works = self._in(books, progress)
        groups = [self.book_of(work) for work in works] if between_books else range(len(works))
        return self.judged(self._books(works, progress).concordances(groups, progress))

    def find(
        self, subject: Subject, books: Collection[int] | None = None, progress: Progress = silent
    ) -> list[Concordance]:
        """The works in which a melody, or any part of a score, is written. It is given as to `Melodies`."""
        work = self._melodies.work(subject) if isinstance(subject, int) else as_work(subject)
        return self.judged(self._books(self._in(books, progress), progress).find(work))

    def judge(self, found: Sequence[Concordance], accepted: bool | None) -> None:
        """Accept or reject concordances, as one edit. None takes their verdicts back.

        >>> project.identifier.judge(project.identifier.concordances()[:1], True)
        """
        verdicts.judge(self._pages, found, accepted)

    def judged(self, found: Sequence[Concordance]) -> list[Concordance]:
        """The same, with the verdicts that they have now."""
        return verdicts.judged(self._pages, found)

    def written(self, spans: Sequence[Span]) -> Written:
        rows = self._pages.tables.staves.each({span.staff for span in spans})
        return self._known(
            Written.of(spans, {row["id"]: PageStaff.of(row) for row in rows if not row["aside"]})
        )

    def book_of(self, work: PageWork) -> int:
        """The id of the book where a work's first voice begins."""
        rows = self._pages.tables.staves.each([span.staff for span in work.spans], "id", "book")
        books = dict(map(tuple, rows))
        return next((books[span.staff] for span in work.spans if span.staff in books), 0)

    def _voices(self, work: PageWork) -> list[Written]:
        return [self.written(voice.spans) for voice in work.voices]

    def _in(self, books: Collection[int] | None, progress: Progress) -> list[PageWork]:
        return [work for work in self._works.all(progress) if books is None or self.book_of(work) in books]

    def _books(self, works: Sequence[PageWork], progress: Progress) -> Books:
        voices = [self._voices(work) for work in works]
        for own in tracked(voices, progress, "Indexing works"):
            [written.line for written in own]  # worked out here, where it can be cancelled
        return Books(works, voices)
