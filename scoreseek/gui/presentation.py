"""Presentation mode: the whole window fills the screen, with type and drawings enlarged to suit its size."""

from collections.abc import Callable, Iterator

from PySide6.QtCore import QDataStream, QEvent, QObject
from PySide6.QtGui import QFont, QFontInfo, QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QLabel,
    QLayout,
    QMainWindow,
    QPlainTextEdit,
    QSplitter,
    QTableView,
    QTabWidget,
    QTreeView,
    QWidget,
)

from scoreseek.gui.widgets import action, toggle

_WIDTH_IN_TYPE, _HEIGHT_IN_TYPE = 80, 45
"""The room that the fullest view needs, in multiples of the size of its type."""

_PANES = 0.85  # side panes grow less than the type, to leave the rest its room
_OWN_SIZE = 0x2  # QFont::SizeResolved, which PySide does not name
_Resize = Callable[[float], object]


class Presentation(QObject):
    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self._window = window
        self._font = QApplication.font()
        self._scale = 1.0
        self._state = window.windowState()
        self._resizers: list[_Resize] = []
        self.action = toggle(window, "&Presentation mode", self._switch, "Full screen, with large type")
        self.action.setShortcuts([QKeySequence("F5"), QKeySequence("F11")])
        self._escape = action(window, "Leave presentation mode", self.leave, "Esc")
        self._escape.setEnabled(False)

    def leave(self) -> None:
        if self.action.isChecked():
            self.action.trigger()

    def adopt(self, view: QWidget) -> None:
        """Take in a view that has just been built, and has measured itself by the enlarged type."""
        if self.action.isChecked():
            built_at = self._scale
            for child in view.findChildren(QWidget):
                for resize in _resizers(child):
                    base = 1 if isinstance(child, QSplitter) else built_at
                    self._resizers.append(lambda scale, resize=resize, base=base: resize(scale / base))  # type: ignore[misc]
                    self._resizers[-1](built_at)
            _zoom_scores(view, built_at)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._fit()
        return False

    def _switch(self) -> None:
        window = self._window
        self._escape.setEnabled(self.action.isChecked())
        if self.action.isChecked():
            self._state = window.windowState()
            self._resizers = [resize for child in window.findChildren(QWidget) for resize in _resizers(child)]
            window.setMinimumSize(1, 1)  # or large type could push the window's edges off the screen
            window.installEventFilter(self)
            window.showFullScreen()
            self._fit()
        else:
            window.removeEventFilter(self)
            self._enlarge(1)
            window.setMinimumSize(0, 0)
            window.setWindowState(self._state)

    def _fit(self) -> None:
        pixels = min(self._window.width() // _WIDTH_IN_TYPE, self._window.height() // _HEIGHT_IN_TYPE)
        self._enlarge(max(pixels / QFontInfo(self._font).pixelSize(), 1))

    def _enlarge(self, scale: float) -> None:
        if scale != self._scale:
            QApplication.setFont(_scaled(self._font, scale))
            QApplication.sendPostedEvents(None, QEvent.Type.ApplicationFontChange)
            # A hidden view would otherwise go on measuring itself by the old font.
            for widget in self._window.findChildren(QWidget):
                widget.updateGeometry()
            for layout in self._window.findChildren(QLayout):
                layout.invalidate()
            for resize in self._resizers:
                resize(scale)
            _zoom_scores(self._window, scale / self._scale)
            self._scale = scale


def _zoom_scores(parent: QWidget, factor: float) -> None:
    from scoreseek.gui.engraving import ScoreView

    for score in parent.findChildren(ScoreView):
        score.zoom_by(factor)


def _resizers(widget: QWidget) -> Iterator[_Resize]:
    """Most widgets follow the application's font by themselves. These are for those that measured it once."""
    font, line, height = QFont(widget.font()), widget.fontMetrics().height(), widget.minimumHeight()
    if isinstance(widget, QLabel | QPlainTextEdit) and font.resolveMask() & _OWN_SIZE:
        yield lambda scale: widget.setFont(_scaled(font, scale))
    if isinstance(widget, QTableView):
        row = widget.verticalHeader().defaultSectionSize()
        yield lambda scale: widget.verticalHeader().setDefaultSectionSize(round(row * scale))
    if isinstance(widget, QTreeView) and widget.header().count() > 1:
        width = widget.columnWidth(1)
        yield lambda scale: widget.setColumnWidth(1, round(width * scale))
    if isinstance(widget, QTableView | QPlainTextEdit | QTabWidget) and height == widget.maximumHeight():
        text = 2 * line if isinstance(widget, QTabWidget) else height
        yield lambda scale: widget.setFixedHeight(height + round(text * (scale - 1)))
    if isinstance(widget, QSplitter):
        sizes = _wanted_sizes(widget)
        yield lambda scale: widget.setSizes([round(size * max(_PANES * scale, 1)) for size in sizes])


def _wanted_sizes(splitter: QSplitter) -> list[int]:
    """`sizes()` means nothing for a view that has not been shown yet, but the saved state has them."""
    state = QDataStream(splitter.saveState())
    _marker, _version, count = (state.readInt32() for _ in range(3))
    return [state.readInt32() for _ in range(count)]


def _scaled(font: QFont, scale: float) -> QFont:
    scaled = QFont(font)
    scaled.setPointSizeF(font.pointSizeF() * scale)
    return scaled
