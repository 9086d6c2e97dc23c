"""The passages that recur between pages or books, one above the other."""

from collections.abc import Callable, Collection, Sequence
from functools import partial

from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from scoreseek.engine import bridge
from scoreseek.engine.pages import Mark
from scoreseek.engine.queries import SHORTEST_CONCORDANCE, Concordance
from scoreseek.gui.freshness import WhenShown
from scoreseek.gui.manuscripts.pictures import Snippet, paint_snippets, snippets
from scoreseek.gui.manuscripts.workspace import Passage, Workspace
from scoreseek.gui.widgets import Table, action, boxed, button, choice, column, label, row, splitter
from scoreseek.progress import Progress

_INTERVALS = ("", "second", "third", "fourth", "fifth", "sixth", "seventh", "octave")


class _Side(QWidget):
    """One place of a concordance."""

    def __init__(self) -> None:
        super().__init__()
        self.pieces: Sequence[Snippet] = ()
        self.setMinimumHeight(60)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.pieces:
            with QPainter(self) as painter:
                paint_snippets(painter, self.pieces, QRectF(self.rect()))


class ConcordanceView(QWidget):
    left = Signal()  # for the page or the search that the user asked to see

    def __init__(self, workspace: Workspace, books: Callable[[], Collection[int] | None]) -> None:
        super().__init__()
        self._workspace, self._books = workspace, books
        self.forget = WhenShown(self, self._look).expire
        self.found: list[Concordance] = []
        self.scope = choice("Compare", ["Between pages", "Between books"])
        self.summary = label(muted=True, wrap=True)
        self.table = Table(("Here", "And here", "Notes", "Differing", "Transposed"))
        self.sides = _Side(), _Side()
        self._titles = label(bold=True), label(bold=True)
        self.everywhere = action(self, "Find it everywhere", self._find_everywhere)
        self.opens = [
            action(self, f"Open the {place} page", partial(self._open, side))
            for side, place in enumerate(("upper", "lower"))
        ]
        places = (
            (boxed(column(title, (side, 1), spacing=2)), 1)
            for title, side in zip(self._titles, self.sides, strict=True)
        )
        self.places = boxed(column(*places, spacing=10))
        panes = splitter("concordances", (self.table, 240), (self.places, 330), vertical=True)
        self.setLayout(
            column(
                row(self.scope, (self.summary, 1), *map(button, (*self.opens, self.everywhere))),
                (panes, 1),
                margin=6,
            )
        )
        self.scope.currentIndexChanged.connect(lambda: self.forget())
        self.table.itemSelectionChanged.connect(self._cut)

    def _look(self) -> None:
        self.summary.setText("Looking for passages that recur…")
        project, books, between_books = self._workspace.project, self._books(), self.scope.currentIndex() == 1

        def place(marks: Sequence[Mark]) -> str:
            return bridge.staff_title(project.pages, project.pages.staff(marks[0].staff))

        def look(progress: Progress) -> list[tuple[Concordance, str, str]]:
            found = project.search.concordances(books, between_books=between_books)
            return [(pair, place(pair.first), place(pair.second)) for pair in found]

        self._workspace.jobs.submit("concordances", look, self._show, patient=True)

    def _show(self, found: list[tuple[Concordance, str, str]]) -> None:
        self.table.clearSelection()
        self.found = [pair for pair, _, _ in found]
        size = f"{SHORTEST_CONCORDANCE} notes or more"
        self.summary.setText(
            f"Passages of {size} that recur at any pitch, the least likely by chance first."
            if found
            else f"No passage of {size} recurs. Add more pages or books to compare."
        )
        self.table.show_rows(
            [
                [*places, str(len(p.first)), str(p.differences or ""), _transposition(p.transposition)]
                for p, *places in found
            ]
        )
        self.places.setVisible(bool(found))
        for entry in (*self.opens, self.everywhere):
            entry.setEnabled(bool(found))
        self.table.selectRow(0)

    def _chosen(self) -> Concordance | None:
        return self.found[self.table.currentRow()] if self.table.selectedItems() else None

    def _cut(self) -> None:
        pair, pages = self._chosen(), self._workspace.project.pages
        if pair is None:
            return

        def show(sides: list[list[Snippet]]) -> None:
            for side, pieces in zip(self.sides, sides, strict=True):
                side.pieces = pieces
                side.update()

        for title, cell in zip(self._titles, self.table.selectedItems(), strict=False):
            title.setText(cell.text())
        places = pair.first, pair.second
        self._workspace.jobs.submit(
            "concordance", lambda progress: [snippets(pages, m[0].staff, m, 0) for m in places], show
        )

    def _open(self, side: int) -> None:
        if pair := self._chosen():
            marks = (pair.first, pair.second)[side]
            staff = self._workspace.project.pages.staff(marks[0].staff)
            right = max(mark.right for mark in marks if mark.staff == staff.id)
            self.left.emit()
            self._workspace.open(staff.page, staff.id, Passage(staff.id, marks[0].left, right))

    def _find_everywhere(self) -> None:
        if pair := self._chosen():
            self.left.emit()
            self._workspace.query_wanted.emit(pair.query)


def _transposition(steps: int) -> str:
    if not steps:
        return ""
    size = (
        f"a {_INTERVALS[abs(steps)]}".replace("a o", "an o")
        if abs(steps) < len(_INTERVALS)
        else f"{abs(steps)} steps"
    )
    return f"{'up' if steps > 0 else 'down'} {size}"
