"""The tree of songs and their variations."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QEvent, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent, QHelpEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QToolTip,
    QTreeWidget,
    QTreeWidgetItem,
)

from scoreseek.engine.melodies import Song, Variation
from scoreseek.engine.project import SUFFIX
from scoreseek.gui.labels import elision, tooltip
from scoreseek.gui.lists import Index
from scoreseek.gui.melodies.ranked import NO_SONG, short_name

_OPENED_BY_FILTER = 200  # variations
_AT_ONCE = 500  # songs
_HAS_CHILDREN = QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator


class SongTree(QTreeWidget):
    """Songs get their rows as they are scrolled to, and variations when their song is opened."""

    picked = Signal(int)
    dragged = Signal(list, str)
    """The ids of variations, and the song that they were dropped on."""
    files_dropped = Signal(list)

    def __init__(self) -> None:
        super().__init__()
        self.songs: Sequence[Song] = ()
        self._flags: Mapping[int, str] = {}
        self._opened: set[str] = set()
        self._open_all = False
        self.setAccessibleName("Songs and variations")
        self.setColumnCount(2)
        self.setHeaderHidden(True)
        self.setUniformRowHeights(True)
        self.setIndentation(14)
        self.setItemDelegateForColumn(0, _NameDelegate(self))
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().setMinimumSectionSize(0)
        self.setColumnWidth(1, self.fontMetrics().horizontalAdvance("0000"))
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.setDragDropMode(QAbstractItemView.DragDropMode.DragDrop)
        self.setDragDropOverwriteMode(True)
        self.itemExpanded.connect(self._open)
        self.itemCollapsed.connect(lambda item: self._opened.discard(self._song_of(item).name))
        self.itemSelectionChanged.connect(self._announce)
        self.verticalScrollBar().valueChanged.connect(self._follow_scrolling)

    def show_songs(self, songs: Sequence[Song], flags: Mapping[int, str], *, narrowed: bool) -> None:
        """`flags` gives the reason to doubt a variation. A short, `narrowed` list is shown opened."""
        scrolled = self.verticalScrollBar().value()
        with QSignalBlocker(self):
            self.clearSelection()
            self.invisibleRootItem().takeChildren()  # `clear` takes a second for 10,000 rows
            self.songs, self._flags = songs, flags
        self._open_all = narrowed and sum(len(it.variations) for it in songs) <= _OPENED_BY_FILTER
        self._list(scrolled + _AT_ONCE)
        self.executeDelayedItemsLayout()
        self.verticalScrollBar().setValue(scrolled)

    def point_at(self, id: int | None) -> None:
        """Select a variation, or nothing, without announcing it."""
        with QSignalBlocker(self):
            self.clearSelection()
            for row, song in enumerate(self.songs if id else ()):
                for place, variation in enumerate(song.variations):
                    if variation.id == id and (item := self._item_of(row)):
                        self._open(item)
                        item.setExpanded(True)
                        self.setCurrentIndex(self.model().index(place, 0, self.indexFromItem(item)))
                        return

    def selectAll(self) -> None:
        self._list(len(self.songs))
        super().selectAll()

    def selected_songs(self) -> list[str]:
        return [self._song_of(item).name for item in self.selectedItems() if not item.parent()]

    def selected_variations(self) -> list[Variation]:
        """A selected song stands for all its listed variations."""
        return list(dict.fromkeys(v for item in self.selectedItems() for v in self._variations_of(item)))

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (item := self.itemAt(event.pos())):
            variation = self._variations_of(item)[0]
            lines = (
                [variation.name, self._flags.get(variation.id), variation.source]
                if item.parent()
                else [variation.song]
            )
            QToolTip.showText(event.globalPos(), tooltip("\n".join(filter(None, lines))), self)
            return True
        return super().viewportEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(event.source() is self or bool(_paths(event)))

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        super().dragMoveEvent(event)  # scrolls at the edges, and marks the row
        on_row = event.source() is self and self.itemAt(event.position().toPoint()) is not None
        event.setAccepted(on_row or bool(_paths(event)))

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := _paths(event):
            self.files_dropped.emit(paths)
        elif item := self.itemAt(event.position().toPoint()):
            self.dragged.emit(
                [variation.id for variation in self.selected_variations()], self._song_of(item).name
            )
        # As a copy, or Qt would itself remove the dragged rows.
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.stopAutoScroll()
        self.setState(QAbstractItemView.State.NoState)

    def _list(self, count: int) -> None:
        """Give rows to the first so many songs."""
        songs = self.songs[self.topLevelItemCount() : count]
        items = [QTreeWidgetItem([song.name or NO_SONG, str(len(song.variations))]) for song in songs]
        for item in items:
            item.setChildIndicatorPolicy(_HAS_CHILDREN)
        with QSignalBlocker(self):
            self.addTopLevelItems(items)
            for song, item in zip(songs, items, strict=True):
                if self._open_all or song.name in self._opened:
                    self._fill(item, song)
                    item.setExpanded(True)

    def _follow_scrolling(self, value: int) -> None:
        bar = self.verticalScrollBar()
        if value and value > bar.maximum() - bar.pageStep():
            self._list(self.topLevelItemCount() + _AT_ONCE)

    def _item_of(self, row: int) -> QTreeWidgetItem | None:
        if row >= self.topLevelItemCount():
            self._list(row + _AT_ONCE)
        return self.topLevelItem(row)

    def _song_of(self, item: QTreeWidgetItem) -> Song:
        return self.songs[self.indexOfTopLevelItem(item.parent() or item)]

    def _variations_of(self, item: QTreeWidgetItem) -> Sequence[Variation]:
        variations, parent = self._song_of(item).variations, item.parent()
        return [variations[parent.indexOfChild(item)]] if parent else variations

    def _open(self, item: QTreeWidgetItem) -> None:
        song = self._song_of(item)
        self._opened.add(song.name)
        if not item.childCount():
            self._fill(item, song)

    def _fill(self, item: QTreeWidgetItem, song: Song) -> None:
        item.addChildren(
            [
                QTreeWidgetItem([short_name(v.name, v.song), "⚠" * (v.id in self._flags)])
                for v in song.variations
            ]
        )

    def _announce(self) -> None:
        if len(items := self.selectedItems()) == 1:
            self.picked.emit(self._variations_of(items[0])[0].id)


class _NameDelegate(QStyledItemDelegate):
    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        option.textElideMode = elision(option.text)


def _paths(event: QDropEvent) -> list[Path]:
    paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
    return [path for path in paths if path.suffix != SUFFIX]
