"""`project.works`: the pieces that the books hold, each in its voices, and their scores."""

import sqlite3
import threading
from collections.abc import Sequence

from scoreseek.engine.pages.editing import StaffEditor
from scoreseek.engine.pages.pages import Pages
from scoreseek.engine.pages.records import PageStaff
from scoreseek.engine.works.arranging import Arranger
from scoreseek.engine.works.markings import Marking, Markings
from scoreseek.engine.works.mending import accepted, mend_index
from scoreseek.engine.works.proposals import has_notes
from scoreseek.engine.works.records import PageVoice, PageWork
from scoreseek.engine.works.scores import WorkScore
from scoreseek.engine.works.staves import read_staff
from scoreseek.manuscript import parts
from scoreseek.manuscript.parts import Change, Part, Place, Score, Span
from scoreseek.notation.symbols import NoteSymbol, Rest, symbol_of

_REMEMBERED = 12  # scores


class Works(Arranger):
    """Nothing is worked out until it is asked for.

    >>> for work in project.works.all():
    ...     print(work.name, [len(voice.music.notes) for voice in project.works.score(work).voices])
    """

    def __init__(self, pages: Pages, markings: Markings) -> None:
        super().__init__(pages)
        self._markings = markings
        self._scoring = threading.Lock()
        self._recent: dict[tuple[tuple[Span, ...], ...], tuple[object, list[int], Score]] = {}

    def staves(self, work: PageWork) -> dict[int, PageStaff]:
        """By id, those of its staves that are written and not set aside."""
        return {row["id"]: PageStaff.of(row) for row in self._rows(work)}

    def opening(self, voice: PageVoice) -> Place | None:
        """The place of a voice's first note or rest."""
        staves = self.staves(PageWork((voice,)))
        for span in (span for span in voice.spans if span.staff in staves):
            for slot in staves[span.staff].reading.symbols:
                if span.left <= slot.centre < span.right and isinstance(
                    symbol_of(slot.best), NoteSymbol | Rest
                ):
                    return Place(span.staff, slot.left, slot.right)
        return None

    def score(self, work: PageWork) -> WorkScore:
        """The reading in which the voices sound together. It takes seconds, or less after a correction.

        What it mends also goes into the search index, but never into a staff's own reading.
        """
        rows = self._rows(work)
        markings = self._markings.on(row["id"] for row in rows)
        numbers, score = self._scored(work, rows, [marking for marking in markings if marking.kept])
        if not self.pages.database.read_only:
            mend_index(self.pages.database, rows, work.spans, score.changes)
        return WorkScore.of(work, numbers, score, markings)

    def parts_of(self, work: PageWork) -> dict[int, Part]:
        """What each voice that has notes is read as, with the recogniser's doubt, by the voice's index."""
        return _parts(work, self._rows(work), ())

    def accept(self, change: Change) -> None:
        """Make a change the user's own correction. `Markings.keep` refuses it."""
        staff = self.pages.staff(change.place.staff)
        StaffEditor(self.pages).correct(staff.id, accepted(staff.reading, change), "Accept change")

    def _rows(self, work: PageWork) -> list[sqlite3.Row]:
        ids = dict.fromkeys(span.staff for span in work.spans)
        rows = (row for id in ids for row in self.pages.tables.staves.rows(id=id))
        return [row for row in rows if row["written"] and not row["aside"]]

    def _scored(
        self, work: PageWork, rows: list[sqlite3.Row], kept: list[Marking]
    ) -> tuple[list[int], Score]:
        """Also the indices of the voices that have notes. Words, names and the like change no score."""
        spans, basis = tuple(voice.spans for voice in work.voices), ([*map(PageStaff.of, rows)], kept)
        with self._scoring:
            before, numbers, score = self._recent.pop(spans, (None, [], None))
            if score is None or before != basis:
                found = _parts(work, rows, kept)
                earlier, numbers = score if numbers == list(found) else None, list(found)
                score = parts.score_up([*found.values()], earlier) if found else Score(())
            self._recent = dict([*self._recent.items(), (spans, (basis, numbers, score))][-_REMEMBERED:])
            return numbers, score


def _parts(work: PageWork, rows: Sequence[sqlite3.Row], markings: Sequence[Marking]) -> dict[int, Part]:
    staves = {row["id"]: read_staff(PageStaff.of(row), markings) for row in rows}
    found = (parts.part_of([it for it in voice.spans if it.staff in staves], staves) for voice in work.voices)
    return {number: part for number, part in enumerate(found) if has_notes(part)}
