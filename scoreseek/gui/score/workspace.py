"""What the parts of the Score view share: the works, the chosen one's score, and the chosen symbol."""

from collections.abc import Iterator

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QColor

from scoreseek.engine.changes import Changes
from scoreseek.engine.pages import Book, Page, Slot
from scoreseek.engine.project import Project
from scoreseek.engine.works import Change, PageWork, Place, Span, WorkScore
from scoreseek.engine.works.engraving import Engraving
from scoreseek.gui import theme
from scoreseek.gui.jobs import Jobs
from scoreseek.gui.manuscripts.workspace import Workspace
from scoreseek.gui.widgets import sentence
from scoreseek.progress import Progress

# Green and vermilion are kept for changes and clashes.
_COLOURS = theme.BLUE, theme.ORANGE, theme.PURPLE, theme.SKY, QColor("#f0e442"), QColor("#8c8c8c")
_NO_WORKS = "Add pages of music in parts, and their scores appear here."


def voice_colour(index: int) -> QColor:
    return _COLOURS[index % len(_COLOURS)]


class ScoreWorkspace(Workspace):
    """It has a page and a caret of its own, apart from those of the Search view."""

    works_changed = Signal()  # `works`, or which of them is chosen
    score_changed = Signal()  # `engraving` or `hint`
    place_changed = Signal()
    column_wanted = Signal(float)  # for the caret, on the chosen staff

    def __init__(self, project: Project, jobs: Jobs, parent: QObject) -> None:
        super().__init__(project, jobs, parent)
        self.works: list[PageWork] = []
        self._by_staff: dict[int, list[PageWork]] = {}
        self.work: PageWork | None = None
        self.engraving: Engraving | None = None
        self.hint = ""  # why there is no engraving
        self.original = False  # whether the score is in the original note shapes
        self.place: Place | None = None

    @property
    def score(self) -> WorkScore | None:
        return self.engraving.score if self.engraving else None

    @property
    def symbol(self) -> tuple[int, int] | None:
        """The voice and the index in the score of what stands at `place`."""
        return self.score.symbol_at(self.place) if self.score and self.place else None

    @property
    def change(self) -> Change | None:
        """The one that was made at `place`."""
        return next((it for it in self.score.changes if it.place == self.place), None) if self.score else None

    def spans_on(self, staff: int) -> Iterator[tuple[PageWork, int, Span, bool]]:
        """Each with its work, its voice, and whether it opens that voice."""
        for work in self._by_staff.get(staff, ()):
            for index, voice in enumerate(work.voices):
                yield from (
                    (work, index, it, it is voice.spans[0]) for it in voice.spans if it.staff == staff
                )

    def propose(self) -> None:
        """Show the works as they were last found, and meanwhile bring them up to date."""

        def found(works: list[PageWork]) -> None:
            self._say("" if works else _NO_WORKS)
            self._list()

        self._say("Looking for voices and works…")
        self._list()
        self.jobs.submit(
            (self, "propose"), self.project.works.all, found, title="Finding works", patient=True
        )

    def choose_work(self, work: PageWork | None) -> None:
        """Also after an edit, which is then shown at once."""
        old, self.work = self.work, work
        same = old and work and any(work.voice_at(span.staff, span.left) is not None for span in old.spans)
        if not same:
            self.engraving = self.place = None
            self._say("Scoring up…" if work else _NO_WORKS)
        self.works_changed.emit()
        if not same:
            self.show_voice(0)
        self._score_up()

    def show_voice(self, index: int) -> None:
        """Go to where a voice of the chosen work begins."""
        if self.work and (place := self.project.works.opening(self.work.voices[index])):
            self.go_to(place)

    def go_to(self, place: Place) -> None:
        self.open(self.project.pages.staff(place.staff).page, place.staff)
        self.reload_staves()
        self.column_wanted.emit(place.centre)
        self.place = place  # the caret is only near it, if the symbol was supplied
        self.place_changed.emit()

    def put_caret(self, slot: Slot | None) -> None:
        moved = slot and self.staff and slot != self.caret
        super().put_caret(slot)
        if moved and slot and self.staff:
            self.place = Place(self.staff.id, slot.left, slot.right)
            self.place_changed.emit()

    def set_original(self, original: bool) -> None:
        self.original = original
        self._score_up()

    def project_changed(self, changes: Changes) -> None:
        super().project_changed(changes)
        if changes.pages:
            self.propose()
        elif changes.works or changes.books:
            self._list()
        if changes.staves or changes.markings:
            self._score_up(patient=True)

    def score_again(self) -> None:
        """After a correction, without waiting for the notice of it."""
        self._score_up(patient=True)

    def _say(self, hint: str) -> None:
        self.hint = hint
        self.score_changed.emit()

    def _list(self) -> None:
        def look(progress: Progress) -> tuple[list[PageWork], list[Book | Page]]:
            return self.project.works.listed(), [*self.project.pages.books(), *self.project.pages.all()]

        self.jobs.submit((self, "works"), look, lambda found: self._take_works(*found))

    def _take_works(self, works: list[PageWork], contents: list[Book | Page]) -> None:
        freed = {work.id for work in self.works} - {work.id for work in works} - {None}
        self.works, self._by_staff = works, {}
        for work in works:
            for staff in {span.staff for span in work.spans}:
                self._by_staff.setdefault(staff, []).append(work)
        self.know(contents)
        if works or self.work:
            self.choose_work(self._same_work())
        if freed:
            self.propose()

    def _same_work(self) -> PageWork | None:
        """The one that the chosen work has become, or else the first that shows what a score is."""
        same = (
            work for work in self.works if self.work and (work == self.work or work.id == (self.work.id or 0))
        )
        place = self.place
        holding = (
            work for work in self.works if place and work.voice_at(place.staff, place.centre) is not None
        )
        return next(same, None) or next(holding, None) or max(self.works, key=_in_parts, default=None)

    def _score_up(self, *, patient: bool = False) -> None:
        def show(engraving: Engraving | None, hint: str = "") -> None:
            self.engraving = engraving
            self._say(hint)

        if (work := self.work) is None:
            self.jobs.cancel((self, "score"))
            return
        original = self.original

        def engrave(progress: Progress) -> Engraving:
            score, shown = self.project.works.score(work), self.engraving
            same = shown and (shown.score, shown.original) == (score, original)
            return shown if shown and same else Engraving(score, original=original)

        self.jobs.submit(
            (self, "score"), engrave, show, refused=lambda error: show(None, sentence(error)), patient=patient
        )


def _in_parts(work: PageWork) -> int:
    return min(len(work.voices), 3)
