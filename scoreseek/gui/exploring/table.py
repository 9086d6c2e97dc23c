"""The table of all the melodies. It costs the same at any length, since it draws only what is in sight."""

from pathlib import PureWindowsPath

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QAbstractTableModel, QItemSelectionModel, QItemSelectionRange, Qt, Signal
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from scoreseek.engine.exploring import FILE, FOLD, OCCURRENCES, Listing, Record
from scoreseek.gui.labels import tooltip
from scoreseek.gui.lists import ROOT, Index
from scoreseek.gui.widgets import paint_hint

_Role = Qt.ItemDataRole
_WIDEST, _SAMPLE, _LONGEST_SHOWN = 230, 40, 300  # pixels, rows, characters
_MEASURED = 60  # characters, which are wider than any column


def _shown(text: str, field: str) -> str:
    return PureWindowsPath(text).name if field == FILE else text[:_LONGEST_SHOWN]


class _Model(QAbstractTableModel):
    edited = Signal(int, str, str)
    listing = Listing.empty()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.listing.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.listing.fields)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole
    ) -> str | None:
        if role != _Role.DisplayRole or orientation != Qt.Orientation.Horizontal:
            return None
        field = self.listing.fields[section].strip()
        return field[:1].upper() + field[1:]

    def data(self, index: Index, role: int = _Role.DisplayRole) -> str | None:
        if role not in (_Role.DisplayRole, _Role.EditRole, _Role.ToolTipRole):
            return None
        field = self.listing.fields[index.column()]
        text = self.listing.text(index.row(), field)
        if role == _Role.DisplayRole:
            return _shown(text, field)
        return tooltip(text[: 4 * _LONGEST_SHOWN]) if role == _Role.ToolTipRole else text

    def flags(self, index: Index) -> Qt.ItemFlag:
        fixed = not index.isValid() or self.listing.fields[index.column()] in (FILE, FOLD, OCCURRENCES)
        return super().flags(index) | (Qt.ItemFlag.NoItemFlags if fixed else Qt.ItemFlag.ItemIsEditable)

    def setData(self, index: Index, value: str, role: int = _Role.EditRole) -> bool:
        field = self.listing.fields[index.column()]
        if value != self.listing.text(index.row(), field):
            self.edited.emit(self.listing.record(index.row()).id, field, value)
        return True


class MelodyTable(QTableView):
    order_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.hint = ""  # shown while the table is empty
        self.order: tuple[str, bool] | None = None  # a field, and whether it descends
        self._model = _Model(self)
        self.edited = self._model.edited
        self.setModel(self._model)
        self.setAccessibleName("Melodies")
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setEditTriggers(self.EditTrigger.DoubleClicked | self.EditTrigger.EditKeyPressed)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setAlternatingRowColors(True)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        header = self.horizontalHeader()
        header.setSelectionModel(QItemSelectionModel(self._model))  # or it asks about every selected row
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setStretchLastSection(True)
        header.sectionClicked.connect(self._sort)

    @property
    def listing(self) -> Listing:
        return self._model.listing

    @property
    def current(self) -> Record | None:
        return self.listing.record(self.currentIndex().row()) if self.currentIndex().isValid() else None

    def spans(self) -> list[QItemSelectionRange]:
        selection = self.selectionModel().selection()
        return [*map(selection.at, range(selection.count()))]

    def selected_ids(self) -> list[int]:
        ids: NDArray[np.int64] = self.listing.ids
        spans = (ids[span.top() : span.bottom() + 1].tolist() for span in self.spans())
        return list(dict.fromkeys(id for span in spans for id in span))

    def show_listing(self, listing: Listing) -> None:
        """The current melody stays so if it is still listed. If only texts differ, nothing moves."""
        old, current, column = self.listing, self.current, max(self.currentIndex().column(), 0)
        if old.fields == listing.fields and np.array_equal(old.ids, listing.ids):
            self._model.listing = listing
            self.viewport().update()
        else:
            self._model.beginResetModel()
            self._model.listing = listing
            self._model.endResetModel()
            if old.fields != listing.fields or not len(old.rows):
                self._fit_columns()
            places = np.flatnonzero(listing.ids == (current.id if current else 0))
            column = min(column, len(listing.fields) - 1)
            self.setCurrentIndex(self._model.index(int(places[0]) if len(places) else 0, column))
        field, descending = self.order or ("", False)
        header = self.horizontalHeader()
        header.setSortIndicatorShown(field in listing.fields)
        if field in listing.fields:
            order = Qt.SortOrder.DescendingOrder if descending else Qt.SortOrder.AscendingOrder
            header.setSortIndicator(listing.fields.index(field), order)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not len(self.listing.rows):
            paint_hint(self, self.hint)

    def _fit_columns(self) -> None:
        """To rows from all over the collection, since the widths stay while it is filtered and sorted."""
        header, records = self.horizontalHeader(), self.listing.catalogue.records
        most = max(_WIDEST, self.viewport().width() // 4)
        sample = records[:: len(records) // _SAMPLE + 1]
        for column, field in enumerate(self.listing.fields):
            texts = [_shown(record.text(field), field)[:_MEASURED] for record in sample]
            widest = max(map(self.fontMetrics().horizontalAdvance, texts), default=0)
            header.resizeSection(column, min(max(widest, header.sectionSizeHint(column)) + 20, most))

    def _sort(self, column: int) -> None:
        field = self.listing.fields[column]
        descending = not self.order[1] if self.order and self.order[0] == field else field == OCCURRENCES
        self.order = field, descending
        self.order_changed.emit()
