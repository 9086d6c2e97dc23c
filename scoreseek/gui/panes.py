"""Panes side by side, of which all but the main one fold away."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QApplication, QSplitter, QSplitterHandle, QWidget

_HANDLE, _GRIP = 10, 44  # pixels: a handle's width, and the length of the button on it


class Panes(QSplitter):
    """From panes with their starting sizes. The largest is the main one, and grows most."""

    def __init__(self, name: str, *panes: tuple[QWidget, int], vertical: bool = False) -> None:
        super().__init__(Qt.Orientation.Vertical if vertical else Qt.Orientation.Horizontal)
        self.setObjectName(name)
        self.setHandleWidth(_HANDLE)
        self._panes = [pane for pane, _ in panes]
        self._unfolded = [size for _, size in panes]
        self._main = self._unfolded.index(max(self._unfolded))
        for index, (pane, _) in enumerate(panes):
            self.addWidget(pane)
            self.setStretchFactor(index, 3 if index == self._main else 1)
        self.setCollapsible(self._main, False)
        self.setSizes(self._unfolded)

    @property
    def sides(self) -> list[int]:
        """Those that can fold, and are not hidden."""
        return [
            index for index, pane in enumerate(self._panes) if index != self._main and not pane.isHidden()
        ]

    def is_folded(self, index: int) -> bool:
        return self.sizes()[index] == 0 and index in self.sides

    def fold(self, index: int, folded: bool) -> None:
        sizes = self.sizes()
        if folded != self.is_folded(index) and any(sizes):
            self._unfolded[index] = sizes[index] or self._unfolded[index]
            size = 0 if folded else self._unfolded[index]
            sizes[self._main] = max(sizes[self._main] + sizes[index] - size, 1)
            sizes[index] = size
            self.setSizes(sizes)

    def beside(self, handle: QSplitterHandle) -> tuple[int, int]:
        """The pane that a handle folds, and the way that it goes: -1 is left or up."""
        index = self.indexOf(handle)
        return (index - 1, -1) if index <= self._main else (index, 1)

    def createHandle(self) -> QSplitterHandle:
        return _Handle(self)


class _Handle(QSplitterHandle):
    """A drag resizes, and a click folds or unfolds."""

    def __init__(self, panes: Panes) -> None:
        super().__init__(panes.orientation(), panes)
        self._panes = panes
        self._pressed = QPointF()
        self.setToolTip("Click to fold or unfold the pane, or drag to resize it")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = event.globalPosition()
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if (event.globalPosition() - self._pressed).manhattanLength() < QApplication.startDragDistance() / 3:
            index, _ = self._panes.beside(self)
            self._panes.fold(index, not self._panes.is_folded(index))

    def paintEvent(self, event: QPaintEvent) -> None:
        index, way = self._panes.beside(self)
        folded, palette = self._panes.is_folded(index), self.palette()
        way = -way if folded else way
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(QRectF(self.rect()).center())
            if self.orientation() == Qt.Orientation.Vertical:
                painter.rotate(90)
            if folded:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(palette.highlight())
                painter.drawRoundedRect(QRectF(-_HANDLE / 2, -_GRIP / 2, _HANDLE, _GRIP), 3, 3)
            painter.setPen(QPen(palette.highlightedText() if folded else palette.placeholderText(), 1.4))
            painter.drawPolyline([QPointF(-1.5 * way, -4), QPointF(1.5 * way, 0), QPointF(-1.5 * way, 4)])


def unfold(widget: QWidget) -> None:
    """Open every pane that the widget lies in."""
    while parent := widget.parentWidget():
        if isinstance(parent, Panes):
            parent.fold(parent.indexOf(widget), False)
        widget = parent


def fold_sides(view: QWidget) -> None:
    """Fold the view's side panes, or unfold them if all are folded."""
    sides = [
        (panes, index)
        for panes in view.findChildren(Panes)
        if panes.isVisible() and panes.orientation() == Qt.Orientation.Horizontal
        for index in panes.sides
    ]
    folded = all(panes.is_folded(index) for panes, index in sides)
    for panes, index in sides:
        panes.fold(index, not folded)


def pane_sizes(view: QWidget) -> dict[str, list[int]]:
    """Of those that have been laid out with every pane shown: a hidden one would count as folded."""
    return {
        panes.objectName(): panes.sizes()
        for panes in view.findChildren(Panes)
        if panes.isVisible() and len(panes.sides) == panes.count() - 1
    }


def restore_pane_sizes(view: QWidget, sizes: dict[str, list[int]]) -> None:
    for panes in view.findChildren(Panes):
        if len(kept := sizes.get(panes.objectName(), [])) == panes.count():
            panes.setSizes(kept)
