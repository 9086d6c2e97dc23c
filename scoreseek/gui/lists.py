"""A list that costs the same at any length."""

from PySide6.QtCore import QAbstractItemModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPaintEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from scoreseek.gui.widgets import paint_hint

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()


class LongList(QTableView):
    """A table of one column, because QListView asks a Python model about every row to lay itself out."""

    chosen = Signal(int)  # a row, by the user's click or key

    def __init__(self, model: QAbstractItemModel, name: str) -> None:
        super().__init__()
        self.hint = ""  # shown while the list is empty
        self.setModel(model)
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.horizontalHeader().hide()
        self.horizontalHeader().setStretchLastSection(True)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.pressed.connect(lambda index: self.chosen.emit(index.row()))

    def show_row(self, row: int) -> None:
        """Select it without `chosen`; a row that is not there selects nothing."""
        if (index := self.model().index(row, 0)) != self.currentIndex():
            self.setCurrentIndex(index)

    def visible_rows(self) -> range:
        last = self.rowAt(self.viewport().height())
        return range(max(self.rowAt(0), 0), last + 1 if last >= 0 else self.model().rowCount())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        before = self.currentIndex()
        super().keyPressEvent(event)
        entered = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if self.currentIndex().isValid() and (entered or self.currentIndex() != before):
            self.chosen.emit(self.currentIndex().row())

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.model().rowCount():
            paint_hint(self, self.hint)
