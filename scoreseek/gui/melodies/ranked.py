"""A ranked list, with a bar for each entry's share."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QAbstractListModel, QRectF, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from scoreseek.gui import theme
from scoreseek.gui.engraving.ink import Ink
from scoreseek.gui.labels import elision, tooltip
from scoreseek.gui.lists import Index

NO_SONG = "(no song)"


@dataclass(frozen=True)
class Entry:
    key: str | int | None  # a song, the id of a variation, or None for "none of these"
    name: str
    share: float
    own: bool = False  # it belongs to the song that the query is labelled with
    details: tuple[str, ...] = ()  # further lines
    tip: str = ""


def percent(share: float) -> str:
    """Never 0% or 100%: no ranking is that sure."""
    return "< 1%" if share < 0.005 else "> 99%" if share >= 0.995 else f"{share:.0%}"


def short_name(variation: str, song: str | None) -> str:
    """A name such as "Song (BWV 270)" need not repeat the song that it stands beside."""
    inside = variation.removeprefix(f"{song} (")
    return inside.removesuffix(")") if inside != variation else inside


class RankedList(QListView):
    def __init__(self, name: str) -> None:
        super().__init__()
        self._model = _Model(self)
        self.setModel(self._model)
        self.setItemDelegate(_Delegate(self))
        self.setAccessibleName(name)
        self.setUniformItemSizes(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    @property
    def entries(self) -> Sequence[Entry]:
        return self._model.entries

    @property
    def current(self) -> Entry | None:
        return self.entries[self.currentIndex().row()] if self.currentIndex().isValid() else None

    def show_entries(self, entries: Sequence[Entry]) -> None:
        self._model.beginResetModel()
        self._model.entries = entries
        self._model.endResetModel()

    def choose(self, entry: Entry) -> None:
        self.setCurrentIndex(self._model.index(self.entries.index(entry)))


class _Model(QAbstractListModel):
    entries: Sequence[Entry] = ()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.entries)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        entry = self.entries[index.row()]
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip("\n".join([entry.name, *entry.details, entry.tip]))
        return f"{entry.name}, {percent(entry.share)}" if role == Qt.ItemDataRole.DisplayRole else None


class _Delegate(QStyledItemDelegate):
    def __init__(self, view: RankedList) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        lines = 1 + len(self._view.entries[index.row()].details)
        return QSize(0, lines * self._view.fontMetrics().height() + 16)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        entry, ink, metrics = self._view.entries[index.row()], Ink.of(option.palette), option.fontMetrics
        painter.save()
        painter.setOpacity(1 if self._view.isEnabled() else 0.45)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, ink.wash(0.24 if self._view.hasFocus() else 0.14))
        room = option.rect.adjusted(8, 4, -8, -6)
        figure = percent(entry.share)
        width = room.width() - metrics.horizontalAdvance(figure) - 8
        name = metrics.elidedText("✓ " * entry.own + entry.name, elision(entry.name), width)
        painter.setPen(ink.text)
        painter.drawText(room, Qt.AlignmentFlag.AlignLeft, name)
        painter.drawText(room, Qt.AlignmentFlag.AlignRight, figure)
        painter.setPen(ink.quiet)
        for line, detail in enumerate(entry.details, 1):
            text = metrics.elidedText(detail, Qt.TextElideMode.ElideRight, room.width())
            painter.drawText(
                room.adjusted(0, line * metrics.height(), 0, 0), Qt.AlignmentFlag.AlignLeft, text
            )

        track = QRectF(room.left(), room.bottom() - 2, room.width(), 4)
        painter.fillRect(track, ink.wash(0.08, ink.text))
        track.setWidth(track.width() * entry.share)
        painter.fillRect(
            track, theme.ORANGE if entry.key is None else theme.RIGHT if entry.own else ink.accent
        )
        painter.restore()
