"""What the manuscript views share: the search, and the page, staff and hit being looked at."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from scoreseek.engine.changes import Changes
from scoreseek.engine.pages import Book, Explanation, Mark, Page, PageStaff, Slot
from scoreseek.engine.pages.searching import DEFAULT_THRESHOLD, Hit, Results
from scoreseek.engine.project import Project
from scoreseek.engine.queries import Query
from scoreseek.errors import InputError
from scoreseek.gui.jobs import Jobs
from scoreseek.gui.manuscripts.pictures import pyramid
from scoreseek.progress import Progress

_FAINTEST_SHOWN = 0.05


@dataclass(frozen=True)
class Passage:
    """A stretch of one staff, in its strip's columns."""

    staff: int
    left: float
    right: float


@dataclass(frozen=True)
class Question:
    query: Query
    tolerance: int
    books: frozenset[int] | None
    testing: bool


class Workspace(QObject):
    page_changed = Signal()  # `page`, `levels` or `trouble`
    captions_changed = Signal()
    staves_changed = Signal()  # `staves`, or which of them is chosen
    results_changed = Signal()
    threshold_changed = Signal()
    marks_changed = Signal()  # `explanations` or `passage`
    pointer_changed = Signal()  # `pointer` or `caret`
    revealed = Signal()  # the user has gone to a place, which should be scrolled into view
    vocabulary_changed = Signal(object)  # the tokens that can be found
    model_changed = Signal()  # `models`
    query_wanted = Signal(object)

    def __init__(self, project: Project, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self.project = project
        self.jobs = jobs
        self.page: Page | None = None
        self.levels: Sequence[QImage] = ()  # of the page's image, each half as large as the one before
        self.trouble = ""  # why there is no image
        self.staves: list[PageStaff] = []
        self.passage: Passage | None = None
        self.pointer: float | None = None  # the column of the chosen staff that is pointed at
        self.caret: Slot | None = None  # the symbol being corrected
        self.results: Results | None = None
        self.models: dict[int | None, str] = {}  # the keys of each book's recogniser, and of the project's
        self.threshold = DEFAULT_THRESHOLD
        self.explanations: dict[int, tuple[Hit, Explanation]] = {}  # of this page's staves, by id
        self.contents: Sequence[Book | Page] = ()  # each book, followed by its pages
        self.resume_at: tuple[int | None, int | None] = None, None  # the page and staff to open first
        self._titles: dict[int, str] = {}  # of books
        self._pages: dict[int, Page] = {}
        self._left: Page | None = None  # the page that was on show until it went from the project
        self._staff: int | None = None
        self._question: Question | None = None
        self._follow = False  # whether to go to the first hit of the search under way
        self._reveal = False
        self._edits: deque[Callable[[], object]] = deque()
        self._editing = threading.Lock()

    @property
    def staff(self) -> PageStaff | None:
        return next((staff for staff in self.staves if staff.id == self._staff), None)

    @property
    def model(self) -> str:
        """The key of the recogniser that reads the page on show."""
        return self.models.get(self.page.book if self.page else None, "")

    def know(self, contents: Sequence[Book | Page]) -> None:
        """Keep the books and pages at hand, so that drawing never waits for the project file."""
        self.contents = contents
        self._titles = {book.id: book.title for book in contents if isinstance(book, Book)}
        self._pages = {page.id: page for page in contents if isinstance(page, Page)}
        self.captions_changed.emit()
        if self.page is None and self._pages:
            (page, staff), self.resume_at = self.resume_at, (None, None)
            self.open(*(page, staff) if page in self._pages else (self._successor(),))

    def announce(self) -> None:
        """Tell a view that has just been built how things stand."""
        for changed in (self.page_changed, self.captions_changed, self.staves_changed, self.results_changed):
            changed.emit()

    def caption(self, id: int) -> str:
        if (page := self._pages.get(id)) is None:
            return ""
        return f"{self._titles[page.book]}, {page.label or page.name}"

    def label(self, id: int) -> tuple[str, str]:
        """A page's label, and its book's title if there are several books."""
        if (page := self._pages.get(id)) is None:
            return "", ""
        return page.label or page.name, self._titles[page.book] if self.has_several_books else ""

    @property
    def has_several_books(self) -> bool:
        return len(self._titles) > 1

    def is_hit(self, staff: int) -> bool:
        return staff in self.explanations and self.explanations[staff][0].probability >= self.threshold

    def marks_on(self, staff: int) -> list[Mark]:
        """The matched symbols there of the hits, and of the chosen staff even below the threshold."""
        return [
            mark
            for id, (_, explanation) in self.explanations.items()
            if self.is_hit(id) or (id == self._staff and explanation.probability >= _FAINTEST_SHOWN)
            for mark in wanted_marks(explanation)
            if mark.staff == staff
        ]

    def open(self, page: int | None, staff: int | None = None, passage: Passage | None = None) -> None:
        """Without a staff, the first written one is chosen. Another page's staves arrive a little later."""
        self._reveal = staff is not None
        if page is None or self.page is None or page != self.page.id:
            self._turn_to((self._pages.get(page) or self.project.pages.page(page)) if page else None)
        self.choose(staff or self._first_written(), passage)
        self._explain()

    def turn(self, by: int) -> None:
        ids = list(self._pages)
        if self.page and self.page.id in ids and 0 <= (index := ids.index(self.page.id) + by) < len(ids):
            self.open(ids[index])

    def choose(self, staff: int | None, passage: Passage | None = None) -> None:
        """A staff of the page on show."""
        self.passage = passage
        if staff != self._staff:
            self._staff, self.pointer = staff, None
            self.staves_changed.emit()
        self.marks_changed.emit()

    def point_at(self, column: float | None) -> None:
        if column != self.pointer:
            self.pointer = column
            self.pointer_changed.emit()

    def put_caret(self, slot: Slot | None) -> None:
        self.caret = slot
        self.pointer_changed.emit()

    def ask(self, question: Question | None) -> None:
        self._question, self._follow = question, True
        self._search()

    def stay(self) -> None:
        """The search under way is not to turn the page."""
        self._follow = False

    def search_again(self) -> None:
        if self._question:
            self._search(patient=True)

    def set_threshold(self, threshold: float) -> None:
        self.threshold = threshold
        self.threshold_changed.emit()

    def edit(self, change: Callable[[], object]) -> None:
        """Change the page's staves, off the window's thread, and after the changes asked for earlier."""

        def make_next(progress: Progress) -> None:
            with self._editing:
                self._edits.popleft()()

        self._edits.append(change)
        self.jobs.submit(None, make_next, title="Reading the page again")

    def edit_staff(self, change: Callable[[PageStaff], object]) -> None:
        """`change` is given the chosen staff as the earlier changes have left it."""
        if staff := self.staff:
            self.edit(lambda: change(self.project.pages.staff(staff.id)))

    def reload_vocabulary(self) -> None:
        vocabulary = self.project.search.vocabulary
        self.jobs.submit(
            (self, "vocabulary"), lambda progress: vocabulary(), self.vocabulary_changed.emit, patient=True
        )

    def reload_staves(self) -> None:
        """At once, for an edit that the next key builds on."""
        self.jobs.cancel((self, "staves"))
        if self.page:
            self._take_staves(self.project.pages.staves(self.page.id))

    def retry_page(self) -> None:
        if self.page:
            self._reload_page(self.page)

    def project_changed(self, changes: Changes) -> None:
        if self.page and self.page.id in changes.pages:
            self._reload_page(self.page)
        if changes.staves or changes.pages:
            self._fetch_staves()

    def follow(self, changes: Changes | None) -> None:
        """With the pages, the vocabulary and the models. None is the first look at the project."""
        if changes:
            self.project_changed(changes)
        if not changes or changes.books or changes.pages:
            self.jobs.submit((self, "contents"), lambda _: self._list_contents(), self.know, patient=True)
        if not changes or changes.staves or changes.pages or changes.models:
            self.reload_vocabulary()
        if not changes or changes.models:
            self.models = model_keys(self.project)
            self.model_changed.emit()

    def _list_contents(self) -> list[Book | Page]:
        by_book: dict[int, list[Book | Page]] = {book.id: [book] for book in self.project.pages.books()}
        for page in self.project.pages.all():
            by_book.get(page.book, []).append(page)
        return [row for book in by_book.values() for row in book]

    def _fetch_staves(self) -> None:
        """Off the window's thread, which would otherwise wait whenever the indexer is writing."""
        if page := self.page:
            self.jobs.submit(
                (self, "staves"), lambda progress: self.project.pages.staves(page.id), self._take_staves
            )
        else:
            self.jobs.cancel((self, "staves"))

    def _take_staves(self, staves: list[PageStaff]) -> None:
        if staves != self.staves:
            arrived, self.staves = not self.staves, staves
            if self.staff is None:
                self._staff = self._first_written()
            self.staves_changed.emit()
            if arrived:
                self.revealed.emit()

    def _first_written(self) -> int | None:
        return next((staff.id for staff in self.staves if staff.geometry.written), None)

    def _reload_page(self, old: Page) -> None:
        try:
            self.page = self.project.pages.page(old.id)
        except InputError:
            self.page = None
        if self.page is None or self.page.aside:
            self._left = old
            self.open(None)
        elif (self.page.turns, self.page.digest) != (old.turns, old.digest) or self.trouble:
            self._turn_to(self.page)
        elif self.page.width != old.width:
            self.staves_changed.emit()  # it has been read, even if nothing was found
        self.captions_changed.emit()

    def _successor(self) -> int:
        """The page that has taken the name of the one last shown, else the first."""
        place = self._left and (self._left.book, self._left.name)
        return next(
            (id for id, page in self._pages.items() if (page.book, page.name) == place),
            next(iter(self._pages)),
        )

    def _turn_to(self, page: Page | None) -> None:
        self.page, self.levels, self.trouble, self.explanations = page, (), "", {}
        self.staves = []
        self._fetch_staves()
        self.page_changed.emit()
        self.staves_changed.emit()
        if page is None:
            self.jobs.cancel((self, "page"))
            return

        def show(levels: Sequence[QImage], trouble: str = "") -> None:
            self.levels, self.trouble = levels, trouble
            self.page_changed.emit()

        self.jobs.submit(
            (self, "page"),
            lambda progress: pyramid(self.project.pages.image(page.id)),
            show,
            refused=lambda error: show((), str(error)),
        )

    def _search(self, *, patient: bool = False) -> None:
        asked = self._question
        if asked is None:
            self.jobs.cancel((self, "search"))
            self._show_results(None)
            return
        self.jobs.submit(
            (self, "search"),
            lambda progress: self.project.search(
                asked.query, asked.tolerance, asked.books, testing=asked.testing
            ),
            self._show_results,
            # While pages pour in, each search must be let finish, or none would ever be shown.
            patient=patient,
        )

    def _show_results(self, results: Results | None) -> None:
        self.results = results
        self.results_changed.emit()
        if self._follow and results and results.count(self.threshold):
            self._follow = False
            # The page on show is kept if it has a hit: the user may be building the query from it.
            ranks = results.ranks_on(self.page.id)[:1] if self.page else []
            hit = results.hit(ranks[0] if ranks and results.scores[ranks[0]] >= results.scores[0] else 0)
            self.open(hit.page, hit.staff)
        else:
            self._explain()

    def _explain(self) -> None:
        results, page = self.results, self.page

        def explain(progress: Progress) -> dict[int, tuple[Hit, Explanation]]:
            if not (results and page):
                return {}
            return {
                hit.staff: (hit, results.explain(hit)) for hit in map(results.hit, results.ranks_on(page.id))
            }

        self.jobs.submit((self, "explain hits"), explain, self._show_explanations)

    def _show_explanations(self, explanations: dict[int, tuple[Hit, Explanation]]) -> None:
        self.explanations = explanations
        self.marks_changed.emit()
        if self._reveal:
            self._reveal = False
            self.revealed.emit()


def model_keys(project: Project) -> dict[int | None, str]:
    """Of each book's recogniser, and under None of the project's."""
    return dict([(None, project.models.key), *project.models.keys().items()])


def wanted_marks(explanation: Explanation) -> list[Mark]:
    """Leaves out what the query wants absent, and the faint terms of an OR that another term answers."""
    return list(dict.fromkeys(mark for marks in explanation.occurrences() for mark in marks))
