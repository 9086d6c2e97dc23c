"""The staff under study, which is that of “Search my manuscript”, and the query put to it."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QLineEdit, QSlider

from scoreseek.engine.changes import Changes
from scoreseek.engine.lessons.queries import Scored, example, most_telling, score
from scoreseek.engine.lessons.staves import most_doubtful, one_of_each_kind, staves_near
from scoreseek.engine.pages.records import Book, Page, PageStaff
from scoreseek.engine.queries import unparse
from scoreseek.errors import InputError
from scoreseek.gui.lessons import frames, queries, recognisers
from scoreseek.gui.lessons.board import Step, Target
from scoreseek.gui.lessons.controls import Controls, Lesson, chooser, fill
from scoreseek.gui.manuscripts.workspace import Workspace
from scoreseek.gui.widgets import STRETCH, action, boxed, button, label, row
from scoreseek.progress import Progress

FRAMES, RECOGNISERS, QUERIES = CHAPTERS = "Reading a staff", "Two recognisers", "A query's score"
_NO_STAFF = "there is no staff to study. Choose Add for your own pages, or File › Open the demo"
_BLANK = "nothing is written on this staff. Choose another above"
_NUDGE = 8  # columns
_Finder = Callable[[list[PageStaff]], PageStaff | None]


class StaffControls(Controls):
    entered = Signal()
    """A new query was given."""
    _column_settled = Signal(float)
    _doubt_found = Signal(object, object)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._project = workspace, workspace.project
        self._subject = lru_cache(maxsize=4)(partial(frames.Subject.of, self._project))
        self._scored = lru_cache(maxsize=1)(self._score)
        self._last_scored: Scored | None = None
        self._staying = False  # until the teacher chooses a staff, each chapter goes to one that suits it
        self._found: tuple[_Finder, int] | None = None  # the last such staff, and how it was found
        self._left: PageStaff | None = None
        self._contents: Sequence[Book | Page] = ()
        self._pages: list[int] = []
        self._staff: int | None = None
        self._column: float | None = None  # None is the most doubtful place
        self._column_shown = 0.0
        self._model: str | None = None  # None is the one in use
        self._asked, self._tolerance = "", 0
        self.page = chooser("Page", "The page that the search has open too", self._open, 12)
        self.staff = chooser("Staff", "The staff to follow", self._choose_staff)
        self.model = chooser("Recogniser", "For this lesson only", self._choose_model, 16)
        self.query = QLineEdit(placeholderText="Type a query and press Enter, or follow the example")
        self.query.setAccessibleName("Query")
        self.example = action(
            self, "Example", self._ask_example, tip="A query with OR, AND and NOT, for this staff"
        )
        self.earlier = action(self, "◀", partial(self._move, -_NUDGE), tip="Look further left (Up)")
        self.later = action(self, "▶", partial(self._move, _NUDGE), tip="Look further right (Down)")
        self.doubt = action(self, "Most doubtful place", partial(self._look_at, None))
        self._places = boxed(row(button(self.earlier), button(self.later), button(self.doubt), spacing=3))
        self.threshold = QSlider(Qt.Orientation.Horizontal)
        self.threshold.setRange(1, 100)
        self.threshold.setAccessibleName("Threshold")
        self.threshold.setValue(round(100 * workspace.threshold))
        self.threshold.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        asking = (self.query, 3), button(self.example), label("Threshold", muted=True), (self.threshold, 1)
        self._asking = boxed(row(*asking))
        self.setLayout(row((self.page, 2), self.staff, self.model, self._places, (self._asking, 6), STRETCH))

        self.query.returnPressed.connect(lambda: self._ask(self.query.text()))
        self._column_settled.connect(self._note_column)
        self._doubt_found.connect(self._go_to_doubt)
        workspace.captions_changed.connect(self._follow_pages)
        for signal in (workspace.staves_changed, self.threshold.valueChanged):
            signal.connect(self.changed)

    def prepare(self, chapter: str) -> Lesson:
        self._follow()
        self._show_controls(chapter)
        find = most_telling if chapter == QUERIES else most_doubtful
        if not self._staying and self._workspace.page and not (self._found and self._found[0] is find):
            return partial(self._seek, find, self._workspace.page.id)
        if (staff := self._workspace.staff) is None or not staff.geometry.written:
            raise InputError(_BLANK if staff else _NO_STAFF)
        if chapter == QUERIES:
            return partial(self._query_steps, staff, self._asked, self._tolerance, self.threshold.value())
        return partial(
            self._staff_steps, staff, self.model.currentData(), self._column, chapter == RECOGNISERS
        )

    def pick(self, target: Target) -> None:
        if target.kind == "threshold":
            self.threshold.setValue(int(target.value))
        else:
            self._look_at(target.value)

    def nudge(self, up: bool) -> None:
        if self._asking.isHidden():
            (self.earlier if up else self.later).trigger()
        elif scored := self._last_scored:
            self.threshold.setValue(scored.next_threshold(self.threshold.value(), 1 if up else -1))

    def return_to_staff(self) -> None:
        """That which was open before a chapter went to one that suits it."""
        if not self._staying and (left := self._left):
            self._workspace.open(left.page, left.id)
        self._staying = True

    def take_query(self) -> None:
        """That of the search."""
        if not (results := self._workspace.results):
            raise InputError("search your manuscript first, and then study the query here")
        self.return_to_staff()
        self.query.setText(unparse(results.query))
        self._ask(self.query.text(), results.tolerance)

    def project_changed(self, changes: Changes) -> None:
        if changes.pages or changes.models:
            self._subject.cache_clear()
        if changes.pages or changes.models or changes.staves:
            self._scored.cache_clear()
            self.changed.emit()

    def _seek(self, find: _Finder, page: int, _: Progress) -> list[Step]:
        if not (found := find(staves_near(self._project.pages, page))):
            raise InputError(_NO_STAFF)
        self._doubt_found.emit(find, found)
        return []

    def _go_to_doubt(self, find: _Finder, staff: PageStaff) -> None:
        if not self._staying:
            self._left = self._left if self._found else self._workspace.staff
            self._found = find, staff.id
            self._workspace.open(staff.page, staff.id)
            self.changed.emit()

    def _staff_steps(
        self, staff: PageStaff, model: str, column: float | None, both: bool, _: Progress
    ) -> list[Step]:
        subject = self._subject(staff, model)
        column = subject.working.doubt() if column is None else min(max(column, 0), subject.columns - 1)
        self._column_settled.emit(column)
        if both:
            pair = [self._subject(staff, key) for key in one_of_each_kind(self._project.models)]
            return recognisers.steps(pair, column)
        return frames.steps(subject, column)

    def _query_steps(
        self, staff: PageStaff, text: str, tolerance: int, percent: int, _: Progress
    ) -> list[Step]:
        image, scored = self._scored(staff, text, tolerance)
        self._last_scored = scored
        return queries.steps(queries.Asked(staff, image, scored, percent))

    def _score(self, staff: PageStaff, text: str, tolerance: int) -> tuple[QImage, Scored]:
        project = self._project
        query = text.strip() or example(
            staff.recognised, [it.recognised for it in staves_near(project.pages, staff.page)]
        )
        return frames.strip_image(project, staff), score(project.search, query, tolerance, staff)

    def _follow(self) -> None:
        """Take up the staff that the search has open, when it changes."""
        staff = self._workspace.staff
        if (id := staff.id if staff else None) != self._staff:
            self._staff, self._column = id, None
            self._staying |= bool(staff and self._found and self._found[1] != id)

    def _show_controls(self, chapter: str) -> None:
        workspace, names = self._workspace, self._project.models.names()
        self._show_pages()
        staves = [
            f"Staff {staff.number}" + " (blank)" * (not staff.geometry.written) for staff in workspace.staves
        ]
        fill(self.staff, staves, workspace.staves.index(workspace.staff) if workspace.staff else -1)
        model = self._model if self._model in names else self._project.models.key
        fill(self.model, list(names.values()), list(names).index(model))
        for index, key in enumerate(names):
            self.model.setItemData(index, key)
        self.model.setVisible(chapter == FRAMES)
        self._places.setVisible(chapter != QUERIES)
        self._asking.setVisible(chapter == QUERIES)

    def _follow_pages(self) -> None:
        if self.isVisible():
            self._show_pages()

    def _show_pages(self) -> None:
        workspace = self._workspace
        if self._contents is not workspace.contents:
            self._contents = workspace.contents
            titles = {book.id: book.title for book in self._contents if isinstance(book, Book)}
            pages = [page for page in self._contents if isinstance(page, Page)]
            self._pages = [page.id for page in pages]
            fill(self.page, [f"{p.label or p.name}, {titles[p.book]}" for p in pages], -1)
        page = workspace.page.id if workspace.page else None
        self.page.setCurrentIndex(self._pages.index(page) if page in self._pages else -1)
        self.setEnabled(bool(self._pages))

    def _open(self, index: int) -> None:
        if self._pages:
            self._staying = True
            self._workspace.open(self._pages[index])

    def _choose_staff(self, index: int) -> None:
        self._staying = True
        self._workspace.choose(self._workspace.staves[index].id)

    def _choose_model(self, index: int) -> None:
        self._model = self.model.itemData(index)
        self.changed.emit()

    def _note_column(self, column: float) -> None:
        self._column_shown = column

    def _move(self, columns: int) -> None:
        self._look_at(self._column_shown + columns)

    def _look_at(self, column: float | None) -> None:
        self._column = column
        self.changed.emit()

    def _ask_example(self) -> None:
        self.query.clear()
        self._ask("")

    def _ask(self, text: str, tolerance: int = 0) -> None:
        self._asked, self._tolerance = text, tolerance
        self.entered.emit()
        self.changed.emit()
