"""The books, and their pages as thumbnails that show how far each is checked.

Titles and folio labels are edited in place.
"""

from collections.abc import Sequence
from html import escape

from PySide6.QtCore import QAbstractListModel, QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QBrush, QFont, QGuiApplication, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QInputDialog,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from scoreseek.engine.pages import Book, Checking, Page
from scoreseek.engine.pages.pages import Pages
from scoreseek.gui import theme
from scoreseek.gui.labels import elision
from scoreseek.gui.lists import ROOT, Index, LongList
from scoreseek.gui.manuscripts.previews import Previews
from scoreseek.gui.manuscripts.workspace import Workspace
from scoreseek.gui.widgets import action, pop_up

_Role = Qt.ItemDataRole
_PICTURE, _PAD, _BAR = QSize(76, 72), 4, 5


def _state(page: Page, previews: Previews) -> str:
    thumbnail, checking = previews.thumbnail(page), previews.checking.get(page.id)
    if thumbnail and thumbnail.missing:
        return "Image missing"
    if page.width is None:
        return "Not read yet"
    if not page.legible:
        return "Cannot be read"
    if checking is None:
        return ""
    if not checking.staves:
        return "No music"
    if checking.known == checking.staves:
        return "✓ All checked"
    return f"{checking.known} of {checking.staves} checked"


class PageModel(QAbstractListModel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.rows: Sequence[Book | Page] = ()
        self.previews = Previews(workspace)
        self._pages: Pages = workspace.project.pages

    def show(self, rows: Sequence[Book | Page]) -> None:
        if rows is self.rows or [(type(it), it.id) for it in rows] == [(type(it), it.id) for it in self.rows]:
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
                return page.label or page.name
            case Page() as page, _Role.AccessibleDescriptionRole:
                return _state(page, self.previews)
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


class _PageDelegate(QStyledItemDelegate):
    def __init__(self, pages: PageModel) -> None:
        super().__init__(pages)
        self._pages = pages

    def updateEditorGeometry(self, editor: QWidget, option: QStyleOptionViewItem, index: Index) -> None:
        is_page = isinstance(self._pages.rows[index.row()], Page)
        editor.setGeometry(_line(option, 0).adjusted(-2, -3, 0, 3) if is_page else option.rect)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        page, previews, palette = self._pages.rows[index.row()], self._pages.previews, option.palette
        if isinstance(page, Book):
            super().paint(painter, option, index)
            return
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, palette.base())  # over the view's own, darker highlight
            painter.fillRect(option.rect, theme.translucent(palette.highlight().color(), 0.28))
        picture = QRect(option.rect.topLeft() + QPoint(_PAD, _PAD), _PICTURE)
        if (thumbnail := previews.thumbnail(page)) and not thumbnail.image.isNull():
            fitted = QRect(
                QPoint(), thumbnail.image.size().scaled(_PICTURE, Qt.AspectRatioMode.KeepAspectRatio)
            )
            fitted.moveCenter(picture.center())
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(fitted, thumbnail.image)
        else:
            painter.fillRect(picture.adjusted(10, 0, -10, 0), palette.window())
        inks = palette.text(), palette.placeholderText()
        for number, (text, ink) in enumerate(zip((index.data(), _state(page, previews)), inks, strict=True)):
            painter.setPen(ink.color())
            line = _line(option, number)
            painter.drawText(line, option.fontMetrics.elidedText(text, elision(text), line.width()))
        if (checking := previews.checking.get(page.id)) and checking.staves:
            bar = QRectF(_line(option, 2))
            _paint_progress(
                painter, bar.adjusted(0, _PAD, 0, _PAD + _BAR - bar.height()), checking, palette.mid()
            )
        painter.restore()


def _line(option: QStyleOptionViewItem, number: int) -> QRect:
    """One of the three beside the picture."""
    height, left = option.fontMetrics.height() + 2, _PICTURE.width() + 3 * _PAD
    top = option.rect.center().y() + round((number - 1.3) * height)
    return QRect(option.rect.left() + left, top, option.rect.width() - left - 2 * _PAD, height)


def _paint_progress(painter: QPainter, bar: QRectF, checking: Checking, ground: QBrush) -> None:
    """The checked staves in green, and those that are partly corrected in orange."""
    painter.fillRect(bar, ground)
    for count, colour in (checking.known + checking.begun, theme.ORANGE), (checking.known, theme.RIGHT):
        painter.fillRect(bar.adjusted(0, 0, bar.width() * (count / checking.staves - 1), 0), colour)


class PageList(LongList):
    def __init__(self, workspace: Workspace) -> None:
        self.pages = PageModel(workspace)
        super().__init__(self.pages, "Pages")
        self._workspace = workspace
        self.hint = "No pages yet. Drop images or a folder here, or choose Add."
        self.previews = self.pages.previews
        self.previews.changed.connect(self.viewport().update)
        self.setItemDelegate(_PageDelegate(self.pages))
        self.pages.modelReset.connect(self._fit_books)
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
        self.pages.show(self._workspace.contents)
        self.previews.retry()
        if not self.currentIndex().isValid():
            self._follow_page()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        self.previews.want(
            [it for row in self.visible_rows() if isinstance(it := self.pages.rows[row], Page)]
        )

    def _fit_books(self) -> None:
        self.verticalHeader().setDefaultSectionSize(_PICTURE.height() + 2 * _PAD)
        for number, row in enumerate(self.pages.rows):
            if isinstance(row, Book):
                self.setRowHeight(number, self.fontMetrics().height() + 12)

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
