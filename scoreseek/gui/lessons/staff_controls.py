"""The staff under study, which is that of the Manuscripts tab, and the query put to it."""

from functools import lru_cache, partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit

from scoreseek.engine.changes import Changes
from scoreseek.engine.lessons.queries import example, score
from scoreseek.engine.lessons.staves import one_of_each_kind
from scoreseek.engine.pages.records import PageStaff
from scoreseek.engine.queries import Query, unparse
from scoreseek.errors import InputError
from scoreseek.gui.lessons import frames, queries, recognisers
from scoreseek.gui.lessons.board import Step, Target
from scoreseek.gui.lessons.controls import Controls, Lesson, chooser, fill
from scoreseek.gui.manuscripts.workspace import Workspace
from scoreseek.gui.widgets import STRETCH, action, boxed, button, row

FRAMES, RECOGNISERS, QUERIES = CHAPTERS = "Reading a staff", "Two recognisers", "A query's score"
_NO_STAFF = (
    "there is no staff to study. Add pages in the Manuscripts tab and click a staff, "
    "or choose File › Open the demo"
)
_BLANK = "nothing is written on this staff. Choose another above"
_NUDGE = 8  # columns


class StaffControls(Controls):
    entered = Signal()
    """A new query was given."""
    _column_settled = Signal(float)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._project = workspace, workspace.project
        self._subject = lru_cache(maxsize=4)(partial(frames.Subject.of, self._project))
        self._pages: list[int] | None = None
        self._staff: int | None = None
        self._column: float | None = None  # None is the most doubtful place
        self._column_shown = 0.0
        self._model: str | None = None  # None is the one in use
        self._followed: Query | None = None
        self._asked = ""
        self.page = chooser("Page", "The same as in the Manuscripts tab", self._open, 12)
        self.staff = chooser("Staff", "The staff to follow", self._choose_staff)
        self.model = chooser("Recogniser", "For this lesson only", self._choose_model, 16)
        self.query = QLineEdit(
            placeholderText="Type a query and press Enter; until then, an example is shown"
        )
        self.query.setAccessibleName("Query")
        self.example = action(
            self, "Example", self._ask_example, tip="A query with OR, AND and NOT, for this staff"
        )
        self.earlier = action(self, "◀", partial(self._move, -_NUDGE), tip="Look further left (Up)")
        self.later = action(self, "▶", partial(self._move, _NUDGE), tip="Look further right (Down)")
        self.doubt = action(self, "Most doubtful place", partial(self._look_at, None))
        self._places = boxed(row(button(self.earlier), button(self.later), button(self.doubt), spacing=3))
        self._asking = boxed(row((self.query, 1), button(self.example)))
        self.setLayout(row((self.page, 2), self.staff, self.model, self._places, (self._asking, 6), STRETCH))

        self.query.returnPressed.connect(lambda: self._ask(self.query.text()))
        self._column_settled.connect(self._note_column)
        for signal in (workspace.staves_changed, workspace.results_changed):
            signal.connect(self.changed)

    def prepare(self, chapter: str) -> Lesson:
        self._follow()
        self._show_controls(chapter)
        if (staff := self._workspace.staff) is None or not staff.geometry.written:
            raise InputError(_BLANK if staff else _NO_STAFF)
        if chapter == QUERIES:
            results = self._workspace.results
            tolerance = results.tolerance if results else 0
            return partial(self._query_steps, staff, self._asked, tolerance, self._workspace.threshold)
        return partial(
            self._staff_steps, staff, self.model.currentData(), self._column, chapter == RECOGNISERS
        )

    def pick(self, target: Target) -> None:
        self._look_at(target.value)

    def project_changed(self, changes: Changes) -> None:
        if changes.pages or changes.models:
            self._pages = None
            self._subject.cache_clear()
            self.changed.emit()

    def _staff_steps(self, staff: PageStaff, model: str, column: float | None, both: bool) -> list[Step]:
        subject = self._subject(staff, model)
        column = subject.working.doubt() if column is None else min(max(column, 0), subject.columns - 1)
        self._column_settled.emit(column)
        if both:
            pair = [self._subject(staff, key) for key in one_of_each_kind(self._project.models)]
            return recognisers.steps(pair, column)
        return frames.steps(subject, column)

    def _query_steps(self, staff: PageStaff, text: str, tolerance: int, threshold: float) -> list[Step]:
        query = text.strip() or example(staff.recognised)
        scored = score(self._project.search, query, tolerance, threshold, staff)
        return queries.steps(
            queries.Asked(staff, frames.strip_image(self._project, staff), scored, threshold)
        )

    def _follow(self) -> None:
        """Take up the Manuscripts tab's staff and its query, when they change."""
        staff, results = self._workspace.staff, self._workspace.results
        if (id := staff.id if staff else None) != self._staff:
            self._staff, self._column = id, None
        if (query := results.query if results else None) != self._followed:
            self._followed, self._asked = query, "" if query is None else unparse(query)
            self.query.setText(self._asked)

    def _show_controls(self, chapter: str) -> None:
        workspace, names = self._workspace, self._project.models.names()
        if self._pages is None:
            pages, books = self._project.pages.all(), {b.id: b.title for b in self._project.pages.books()}
            self._pages = [page.id for page in pages]
            fill(self.page, [f"{p.label or p.name}, {books.get(p.book, '')}" for p in pages], -1)
        page = workspace.page.id if workspace.page else None
        self.page.setCurrentIndex(self._pages.index(page) if page in self._pages else -1)
        staves = [
            f"Staff {staff.number}" + " (blank)" * (not staff.geometry.written) for staff in workspace.staves
        ]
        fill(self.staff, staves, workspace.staves.index(workspace.staff) if workspace.staff else -1)
        model = self._model if self._model in names else self._project.models.key
        fill(self.model, list(names.values()), list(names).index(model))
        for index, key in enumerate(names):
            self.model.setItemData(index, key)
        self.setEnabled(bool(self._pages))
        self.model.setVisible(chapter == FRAMES)
        self._places.setVisible(chapter != QUERIES)
        self._asking.setVisible(chapter == QUERIES)

    def _open(self, index: int) -> None:
        if self._pages:
            self._workspace.open(self._pages[index])

    def _choose_staff(self, index: int) -> None:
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
        if staff := self._workspace.staff:
            self.query.setText(unparse(example(staff.recognised)))
            self._ask(self.query.text())

    def _ask(self, text: str) -> None:
        self._asked = text
        self.entered.emit()
        self.changed.emit()
