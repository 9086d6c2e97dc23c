"""The books and their pages. Titles and folio labels are edited in place."""

from html import escape

from PySide6.QtCore import QAbstractListModel, QPoint, Qt
from PySide6.QtGui import QFont, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QAbstractItemView, QInputDialog

from scoreseek.engine.pages import Book, Page
from scoreseek.engine.pages.pages import Pages
from scoreseek.gui.lists import ROOT, Index, LongList
from scoreseek.gui.manuscripts.workspace import Workspace
from scoreseek.gui.widgets import action, pop_up

_Role = Qt.ItemDataRole


def _state(page: Page) -> str:
    return " (not read yet)" if page.width is None else " (cannot be read)" * (not page.legible)


class PageModel(QAbstractListModel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.rows: list[Book | Page] = []
        self._pages: Pages = workspace.project.pages

    def show(self, rows: list[Book | Page]) -> None:
        if [(type(row), row.id) for row in rows] == [(type(row), row.id) for row in self.rows]:
            self.rows = rows  # a reset would end an edit in progress
            return
        self.beginResetModel()
        self.rows = rows
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.rows)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def data(self, index: Index, role: int = _Role.DisplayRole) -> object:
        match self.rows[index.row()], role:
            case Book(title=title), _Role.DisplayRole | _Role.EditRole:
                return title
            case Book(), _Role.FontRole:
                return QFont(QGuiApplication.font().family(), weight=QFont.Weight.Bold)
            case Page(label=label), _Role.EditRole:
                return label
            case Page() as page, _Role.DisplayRole:
                return f"    {page.label or page.name}{_state(page)}"
            case Page() as page, _Role.ToolTipRole:
                source = self._pages.source(page.id)
                return "<p>" + "<br>".join(
                    map(escape, filter(None, [source.location, source.credit, source.rights]))
                )
        return None

    def setData(self, index: Index, value: str, role: int = _Role.EditRole) -> bool:
        row = self.rows[index.row()]
        if value != self.data(index, _Role.EditRole):
            (self._pages.rename_book if isinstance(row, Book) else self._pages.relabel)(row.id, value)
        return True


class PageList(LongList):
    def __init__(self, workspace: Workspace) -> None:
        self.pages = PageModel(workspace)
        super().__init__(self.pages, "Pages")
        self._workspace = workspace
        self.hint = "No pages yet. Drop images or a folder here, or choose Add."
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.setEditTriggers(
            QAbstractItemView.EditTrigger.DoubleClicked | QAbstractItemView.EditTrigger.EditKeyPressed
        )
        self.remove = action(self, "Remove from the project", self._remove, QKeySequence.StandardKey.Delete)
        self.remove.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self._rename = action(self, "Edit the title or folio label", lambda: self.edit(self.currentIndex()))
        self.foliate = action(self, "Number the selected pages…", self._foliate)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._offer_menu)
        self.chosen.connect(self._open)
        workspace.page_changed.connect(self._follow_page)
        workspace.captions_changed.connect(self._show)

    def _show(self) -> None:
        self.pages.show(list(self._workspace.contents))
        self.viewport().update()
        if not self.currentIndex().isValid():
            self._follow_page()

    def _open(self, row: int) -> None:
        if page := next((page for page in self.pages.rows[row : row + 2] if isinstance(page, Page)), None):
            self._workspace.open(page.id)

    def _follow_page(self) -> None:
        shown = self._workspace.page
        if shown and shown.id not in self._selected():
            rows = (
                n for n, row in enumerate(self.pages.rows) if isinstance(row, Page) and row.id == shown.id
            )
            self.show_row(next(rows, -1))

    def _selected(self) -> set[int]:
        """A selected book stands for all its pages."""
        rows = [self.pages.rows[index.row()] for index in self.selectedIndexes()]
        books = {row.id for row in rows if isinstance(row, Book)}
        in_books = (
            (row for row in self.pages.rows if isinstance(row, Page) and row.book in books) if books else ()
        )
        return {row.id for row in (*rows, *in_books) if isinstance(row, Page)}

    def _foliate(self) -> None:
        selected = self._selected()
        pages = [row.id for row in self.pages.rows if isinstance(row, Page) and row.id in selected]
        question = "The first label, such as 12r, p. 5, iii or 12v–13r:"
        first, accepted = QInputDialog.getText(self, "Number pages", question, text="1r")
        if accepted:
            self._workspace.project.pages.foliate(pages, first)

    def _remove(self) -> None:
        pages, selected = self._workspace.project.pages, self._selected()
        self._workspace.jobs.submit(None, lambda progress: pages.remove(selected))

    def _offer_menu(self, position: QPoint) -> None:
        if self.indexAt(position).isValid():
            pop_up(self.viewport(), position, [self._rename, self.foliate, self.remove])
